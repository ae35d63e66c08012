"""What shadows cost."""

import cloud
from cloud import check
from programs import server
from result import Result, ms
from rows.against_peers import MILLION, stream_to
from timing import median_seconds


def shadows() -> list[Result]:
    """The cloud's loop, on spheres that are 6 px wide at its centre, and on a lattice of them."""
    results = []
    size = cloud.SPHERE_PX * cloud.EYE / cloud.FOCAL_PX
    for layout, name in (("gaussian", "a cloud"), ("crystal", "a crystal")):
        with server() as plain, server() as shaded:
            streams = [
                stream_to(scene, MILLION, layout=layout, shape="sphere", size=size, size_px=None)
                for scene in (plain, shaded)
            ]
            shaded.view(shadows=1)
            without, ours = median_seconds(*streams)
            for scene in (plain, shaded):
                scene["cloud"].update(position=cloud.positions(MILLION))
            before, after = (
                s.screenshot()[..., :3].sum(axis=2, dtype=int) for s in (plain, shaded)
            )
        share = (after < 0.7 * before).sum() / (before > 0).sum()
        check(0.1 < share < 0.9 and (after <= before).all(), f"{share:.0%} of it is in shadow")
        measure = f"Shadows on {name} of 1M spheres, `cpu`"
        results.append(Result(measure, ms(ours), f"without: {ms(without)}", ours / without, "≤", 2))
    return results


ROWS = {"shadows": shadows}
