"""VisPy's Markers as GL points, with no edge and no smoothing."""

import numpy as np
from vispy import scene

import cloud


def prepare(xyz: cloud.Positions, rgba: cloud.Bytes, look: cloud.Look) -> cloud.Draw:
    canvas = scene.SceneCanvas(size=(cloud.WIDTH, cloud.HEIGHT), bgcolor="black", app="egl")
    view = canvas.central_widget.add_view()
    view.camera = scene.TurntableCamera(
        fov=cloud.FOV, distance=cloud.EYE, elevation=90, azimuth=0, center=(0, 0, 0)
    )
    markers = scene.visuals.Markers(
        parent=view.scene, antialias=0, method="points", spherical=look == "spheres"
    )
    markers.set_gl_state("translucent" if look == "alpha" else "opaque")
    color = (rgba / 255).astype(np.float32)

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        markers.set_data(xyz, size=cloud.size_px(look), edge_width=0, face_color=color)
        return np.asarray(canvas.render())

    draw(xyz)
    return draw
