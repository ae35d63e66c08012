"""PyVista's fastest way: unlit square GL points, with no multisampling and no depth peeling."""

from typing import Any

import numpy as np
import pyvista as pv
from vtkmodules.vtkRenderingCore import vtkGlyph3DMapper

import cloud
import triangles


def _plotter() -> pv.Plotter:
    plotter = pv.Plotter(off_screen=True, window_size=[cloud.WIDTH, cloud.HEIGHT], lighting="none")
    plotter.disable_anti_aliasing()
    plotter.set_background("black")
    return plotter


def prepare(xyz: cloud.Positions, rgba: cloud.Bytes, look: cloud.Look) -> cloud.Draw:
    plotter = _plotter()
    mesh = pv.PolyData(xyz)
    mesh["color"] = rgba if look == "alpha" else np.ascontiguousarray(rgba[:, :3])
    style: dict[str, Any] = {"lighting": False}
    if look == "spheres":
        plotter.add_light(pv.Light(light_type="headlight"))
        style = {"render_points_as_spheres": True, "ambient": 0.25}
    plotter.add_points(mesh, scalars="color", rgb=True, point_size=cloud.size_px(look), **style)
    # Plain blending in index order. The default, order-independent blending, takes more passes.
    plotter.renderer.SetUseOIT(False)
    return _shown(plotter, mesh)


def prepare_bonds(xyz: cloud.Positions, rgba: cloud.Bytes) -> cloud.Draw:
    """GL points and lines, shaded as spheres and tubes by one lamp. Glyphs are far slower."""
    plotter = _plotter()
    plotter.add_light(pv.Light(light_type="headlight"))
    lines = pv.CellArray.from_regular_cells(cloud.bonds(len(xyz)))
    atoms = pv.CellArray.from_regular_cells(np.arange(len(xyz))[:, None])
    mesh = pv.PolyData(xyz, verts=atoms, lines=lines)
    mesh.point_data["color"] = np.ascontiguousarray(rgba[:, :3])
    solid = {"render_points_as_spheres": True, "render_lines_as_tubes": True}
    plotter.add_mesh(
        mesh, scalars="color", rgb=True, point_size=6, line_width=3, ambient=0.25, **solid
    )
    return _shown(plotter, mesh)


def prepare_glyphs(
    xyz: cloud.Positions, rgba: cloud.Bytes, turns: cloud.Positions, shape: pv.PolyData
) -> cloud.Draw:
    """VTK's instanced glyph mapper, with back faces culled. `turns` are x, y, z, w."""
    plotter = _plotter()
    plotter.add_light(pv.Light(light_type="headlight"))
    mesh = pv.PolyData(xyz)
    mesh["color"] = np.ascontiguousarray(rgba[:, :3])
    mesh["turn"] = np.roll(turns, 1, axis=1)
    mapper = vtkGlyph3DMapper(input_data=mesh, source_data=shape, scaling=False)
    mapper.SetOrientationModeToQuaternion()
    mapper.SetOrientationArray("turn")
    mapper.SetColorModeToDirectScalars()
    actor = pv.Actor(mapper=mapper)
    actor.prop.ambient, actor.prop.culling = 0.25, "back"
    plotter.renderer.AddActor(actor)
    return _shown(plotter, mesh)


def prepare_cubes(xyz: cloud.Positions, rgba: cloud.Bytes) -> cloud.Draw:
    side = cloud.CUBE_PX * cloud.EYE / cloud.FOCAL_PX
    cube = pv.Cube(x_length=side, y_length=side, z_length=side)
    return prepare_glyphs(xyz, rgba, cloud.orientations(len(xyz)), cube)


def prepare_sheet(xyz: cloud.Positions, rgba: cloud.Bytes) -> cloud.Draw:
    plotter = _plotter()
    plotter.add_light(pv.Light(light_type="headlight"))
    mesh = pv.PolyData.from_regular_faces(xyz, triangles.sheet_triangles())
    mesh.point_data["color"] = np.ascontiguousarray(rgba[:, :3])
    plotter.add_mesh(mesh, scalars="color", rgb=True, ambient=0.25)
    return _shown(plotter, mesh)


def prepare_grains(xyz: cloud.Positions, rgba: cloud.Bytes) -> cloud.Draw:
    grain = pv.PolyData.from_regular_faces(*triangles.icosahedron())
    return prepare_glyphs(xyz, rgba, cloud.orientations(len(xyz)), grain)


def _shown(plotter: pv.Plotter, mesh: pv.PolyData) -> cloud.Draw:
    plotter.camera_position = [(0, 0, cloud.EYE), (0, 0, 0), (0, 1, 0)]
    plotter.camera.view_angle = cloud.FOV
    plotter.camera.clipping_range = (0.1, 100)
    plotter.show(auto_close=False)

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        mesh.points = xyz
        plotter.render()
        return np.asarray(plotter.image)

    return draw
