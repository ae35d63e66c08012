"""A running engine's frames, over versions 2 and 3 of the Interactive Molecular Dynamics protocol.

imdclient must be told the number of atoms before it connects, which takes a topology file. The
stream states that number itself.
"""

from __future__ import annotations

import marshal
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Literal
from urllib.parse import urlsplit

import numpy as np

from ..._server_process import detach_options
from ..model import cell_origin
from ..model.errors import FileError, log
from ..model.reader_interface import File, Loads, ready
from ..model.table import Table
from . import imd_relay
from .imd_relay import VECTORS, Kind, Packets

SCHEME = "imd://"

_HANDSHAKE_SECONDS = 30
_ENERGIES = (
    "temperature",
    *(f"{kind}_energy" for kind in ("total", "potential", "van_der_waals", "coulomb")),
    *(f"{kind}_energy" for kind in ("bond", "angle", "dihedral", "improper")),
)
_ITEMS: dict[int, str] = {
    Kind.ENERGIES: f"i4,({len(_ENERGIES)},)f4",  # after the step
    Kind.TIME: "f8,f8,i8",
    Kind.BOX: "(3,3)f4",
    **dict.fromkeys(VECTORS, "3f4"),
}


def read(file: File) -> Loads:
    address = urlsplit(file.path)
    if not address.hostname or not address.port:
        raise FileError("wanted imd://HOST:PORT")
    told, shift = False, None
    with _relayed(address.hostname, address.port) as stream:
        try:
            while not isinstance(message := marshal.load(stream), str):
                order, packets, skipped = message
                if skipped and not told:
                    told = True
                    log.warning("frames come faster than they are taken, so some are skipped")
                table = _table(order, packets)
                if table.cell and table.vectors:
                    if shift is None:
                        shift = cell_origin.shift_for(table.matrix(range(3)), table.cell.edges)
                    table.cell = cell_origin.placed(shift, table.cell.edges)
                yield ready(table)
        except EOFError:
            message = "the process that held the connection has been killed"
    if message:
        raise FileError(message)


@contextmanager
def _relayed(host: str, port: int) -> Iterator[IO[bytes]]:
    relay = subprocess.Popen(
        [sys.executable, "-I", "-S", imd_relay.__file__, host, str(port), str(_HANDSHAKE_SECONDS)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        **detach_options(),
    )
    assert relay.stdin and relay.stdout
    threading.Thread(target=relay.wait, name="spritecast-relay", daemon=True).start()
    owner = os.getpid()
    with relay.stdin, relay.stdout:
        try:
            yield relay.stdout
        finally:
            if os.getpid() == owner:  # A forked child holds the pipe too, so closing is not enough.
                with suppress(OSError):
                    os.write(relay.stdin.fileno(), b"\n")


def _table(order: Literal["<", ">"], packets: Packets) -> Table:
    found = {
        kind: np.frombuffer(body, np.dtype(_ITEMS[kind]).newbyteorder(order))
        for kind, body in packets.items()
    }
    table = Table.of({k.name.lower(): found[k] for k in VECTORS if k in found}, atomic=True)
    if Kind.ENERGIES in found:
        step, energies = found[Kind.ENERGIES][0]
        table.step = int(step)
        table.add_values(dict(zip(_ENERGIES, energies, strict=True)))
    if Kind.TIME in found:
        _, table.time, table.step = found[Kind.TIME][0].tolist()
    if Kind.BOX in found:
        table.cell = cell_origin.at_zero(found[Kind.BOX][0])
    return table
