"""Pygfx's Points at one sample a pixel, with every kind of smoothing off."""

import numpy as np
import pygfx as gfx
from rendercanvas.offscreen import RenderCanvas

import cloud


def prepare(xyz: cloud.Positions, rgba: cloud.Bytes, look: cloud.Look) -> cloud.Draw:
    canvas = RenderCanvas(size=(cloud.WIDTH, cloud.HEIGHT), pixel_ratio=1)
    renderer = gfx.WgpuRenderer(canvas, pixel_ratio=1, pixel_filter="nearest", ppaa="none")
    geometry = gfx.Geometry(positions=xyz, colors=(rgba / 255).astype(np.float32))
    mode = "blend" if look == "alpha" else "solid"
    material = gfx.PointsMaterial(
        size=cloud.SIZE_PX, color_mode="vertex", aa=False, alpha_mode=mode
    )
    scene = gfx.Scene()
    scene.add(gfx.Points(geometry, material))
    camera = gfx.PerspectiveCamera(cloud.FOV, 1, depth_range=(0.1, 100))
    camera.local.z = cloud.EYE
    canvas.request_draw(lambda: renderer.render(scene, camera))

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        geometry.positions.set_data(xyz)
        return np.asarray(canvas.draw())

    return draw
