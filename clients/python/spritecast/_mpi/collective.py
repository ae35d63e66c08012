"""Steps that all ranks take together, so that if one fails, all raise."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from .._errors import Error
from .._extras import require

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm as Intracomm
else:  # Importing it would start MPI.
    Intracomm = Any

_T = TypeVar("_T")


def on_every_rank(comm: Intracomm, work: Callable[[], _T]) -> _T:
    """A rank that raised alone would leave the others waiting for it for ever."""
    require("mpi4py.MPI", "mpi")
    try:
        result = work()
    except Exception as error:
        comm.allreduce([(comm.rank, str(error), getattr(error, "code", None))], op=first)
        raise
    for rank, message, code in comm.allreduce([], op=first):
        raise Error(f"rank {rank} failed: {message}", code or "invalid_argument")
    return result


def on_first_rank(comm: Intracomm, work: Callable[[], _T]) -> _T | None:
    return on_every_rank(comm, lambda: None if comm.rank else work())


def first(ours: list[_T], theirs: list[_T]) -> list[_T]:
    return ours or theirs
