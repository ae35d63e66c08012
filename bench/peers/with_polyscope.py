"""Polyscope with the "quad" mode that it recommends for large clouds, unlit, with no ground."""

import numpy as np
import polyscope as ps

import cloud


def prepare(xyz: cloud.Positions, rgba: cloud.Bytes, look: cloud.Look) -> cloud.Draw:
    ps.set_verbosity(0)
    ps.set_use_prefs_file(False)
    ps.set_window_size(cloud.WIDTH, cloud.HEIGHT)
    ps.init("openGL3_egl")
    ps.set_max_fps(-1)
    ps.set_SSAA_factor(1)
    ps.set_ground_plane_mode("none")
    ps.set_background_color((0, 0, 0))
    mode, material = ("sphere", "clay") if look == "spheres" else ("quad", "flat")
    points = ps.register_point_cloud("cloud", xyz, point_render_mode=mode, material=material)
    # It has no sizes in pixels; this is the right size at the centre of the cloud.
    points.set_radius(cloud.size_px(look) / 2 * cloud.EYE / cloud.FOCAL_PX, relative=False)
    points.add_color_quantity("color", rgba[:, :3] / 255, enabled=True)
    if look == "alpha":
        points.add_scalar_quantity("alpha", rgba[:, 3] / 255)
        points.set_transparency_quantity("alpha")
        ps.set_transparency_mode("simple")
    ps.set_automatically_compute_scene_extents(False)
    ps.set_vertical_fov_degrees(cloud.FOV)
    ps.look_at((0, 0, cloud.EYE), (0, 0, 0))

    def draw(xyz: cloud.Positions) -> cloud.Bytes:
        points.update_point_positions(xyz)
        return np.asarray(ps.screenshot_to_buffer(transparent_bg=False))

    return draw
