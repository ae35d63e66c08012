"""PyVista's fastest way: unlit square GL points, with no multisampling and no depth peeling."""

import numpy as np
import pyvista as pv

import cloud


def prepare(xyz: cloud.Positions, rgba: cloud.Bytes, alpha: bool) -> cloud.Draw:
    plotter = pv.Plotter(off_screen=True, window_size=[cloud.WIDTH, cloud.HEIGHT], lighting="none")
    plotter.disable_anti_aliasing()
    plotter.set_background("black")
    mesh = pv.PolyData(xyz)
    mesh["color"] = rgba if alpha else np.ascontiguousarray(rgba[:, :3])
    plotter.add_points(mesh, scalars="color", rgb=True, point_size=cloud.SIZE_PX, lighting=False)
    # Plain blending in index order. The default, order-independent blending, takes more passes.
    plotter.renderer.SetUseOIT(False)
    plotter.camera_position = [(0, 0, cloud.EYE), (0, 0, 0), (0, 1, 0)]
    plotter.camera.view_angle = cloud.FOV
    plotter.camera.clipping_range = (0.1, 100)
    plotter.show(auto_close=False)

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        mesh.points = xyz
        plotter.render()
        return np.asarray(plotter.image)

    return draw
