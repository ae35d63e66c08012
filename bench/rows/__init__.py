"""The rows of the table, in its order, by the names that `scripts/bench` takes."""

from collections.abc import Callable

from result import Result
from rows import against_peers, drawing, ingest, queries, recording

ROWS: dict[str, Callable[[], list[Result]]] = {
    "cloud": against_peers.opaque,
    "alpha": against_peers.alpha,
    "gl": against_peers.on_gl,
    "memory": against_peers.memory,
    "scale": against_peers.scale,
    "spheres": drawing.spheres,
    "flipbooks": drawing.flipbooks,
    "batching": drawing.batching,
    "objects": drawing.small_objects,
    "culling": drawing.culling,
    "pile-up": drawing.pile_up,
    "upload": drawing.upload,
    "ingest": ingest.whole_columns,
    "small": ingest.single_sprites,
    "age": ingest.picture_age,
    "collide": queries.collide,
    "seek": recording.seek,
    "record": recording.cost,
}
