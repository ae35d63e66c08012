"""The route `mpi`: two ranks share each object's rows. Their merged picture is that of one server,
or else they all say that it cannot be merged."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager, suppress

import numpy as np

import spritecast as sc
import spritecast.mpi
from reliability.simulation.observation import picture_difference
from reliability.simulation.program import Call, generate
from reliability.simulation.reused_server import resetting_calls
from reliability.simulation.tree import SERVER, SIDE
from support.mpi import OPEN_MPI, launcher

ROW_KEYS = {"indices", "offset", "keys"}  # Calls with these are left out.
ELEMENTS = {"links": ("pairs", 2), "faces": ("triangles", 3)}
ROW_PARTS = {"codes", "times", "integers", "missing"}  # Of a column that is a map.
# Few random scenes can be merged, so most seeds force one of these on each object in turn.
BLENDS = (["opaque"], ["additive"], ["opaque"], ["density", "opaque", "density"], [None])


def _forced(style, id, seed):
    style = style and {name: style[name] for name in style.keys() - {"key"}}  # It moves rows.
    blends = BLENDS[seed % len(BLENDS)]
    if not (blend := blends[len(id) * ord(id[0]) % len(blends)]):
        return style
    forced = {"blend": blend, "layer": seed // 5 % 2, "space": "world", "range": [0.1, 3]}
    if blend == "density":
        forced |= {"range": None}
    return (style or {}) | forced | ({"trail": 0} if seed % 3 else {})


def _on_one_side(keys, name, width, count):
    """Without the elements that join two ranks' rows, or arrays that do not come with theirs."""
    rows = keys.get(name)
    if rows is None:
        return {key: value for key, value in keys.items() if not _is_array(value)}
    rows = np.array([[0, 1]]) if isinstance(rows, str) else np.reshape(rows, (-1, width))
    sides = rows < count // 2
    fitting = {k: v for k, v in keys.items() if not _is_array(v) or len(v) == len(rows)}
    widths = {} if name != "pairs" or fitting.keys() & {"size", "size_px"} else {"size_px": 2}
    keys = {"value": None} | widths | fitting | {name: rows}
    return _chosen(keys, sides.all(axis=1) | ~sides.any(axis=1))


def _is_array(value):
    return isinstance(value, np.ndarray) or value == []


def _chosen(keys, mask):
    return {
        key: np.asarray(value)[mask] if _is_array(value) else value for key, value in keys.items()
    }


def _divisible(program, seed):
    """Its calls in a form that two ranks can share: no row changes its place or sees the others."""
    counts = {}
    for method, given in program:
        args = {key: given[key] for key in given.keys() - {"history", "fit", "follow"}}
        if method in ("append", "control") or args.keys() & ROW_KEYS:
            continue
        if method == "animate" and "data" in args:  # It needs a key.
            continue
        position = (args.get("sprites") or {}).get("position")
        if method == "create":
            counts[args["id"]] = len(position)
        if position is not None and len(position) != counts.get(args["id"]):
            continue
        if method in ("create", "update"):
            args["style"] = _forced(args.get("style", {}), args["id"], seed)
        for table, (name, width) in ELEMENTS.items():
            if args.get(table):
                args[table] = _on_one_side(args[table], name, width, counts.get(args["id"], 0))
        yield Call(method, args), counts.get(args.get("id"), 0)


def _share(args, count, rank):
    first, end = (0, count // 2, count)[rank : rank + 2]

    def rows(column):
        if isinstance(column, dict):
            return column | {key: rows(column[key]) for key in column.keys() & ROW_PARTS}
        return None if column is None else column[first:end]

    args = args | {
        part: {name: rows(column) for name, column in args[part].items()}
        for part in ("sprites", "data")
        if args.get(part)
    }
    for table, (name, _) in ELEMENTS.items():
        if (named := (args.get(table) or {}).get(name)) is not None:
            own = _chosen(args[table], (first <= named[:, 0]) & (named[:, 0] < end))
            args[table] = own | {name: own[name] - first}
    return args


def _compare(part, whole, comm):
    """Returns whether the pictures merged, and any difference."""
    try:
        merged = sc.mpi.screenshot(part, comm)
    except sc.Error as error:
        is_allowed = error.code == "unsupported" or "the ranks differ" in str(error)
        return False, None if is_allowed else str(error)
    if comm.rank:
        return True, None
    listed = whole.call("list", details=True)
    blends = {item["blend"] for item in listed["objects"]}
    # Each rank rounds its own light to 8 bits, and its depths and fields to floats.
    is_rounded = blends - {"opaque"} or listed["occlusion"] or listed["outline"]
    return True, picture_difference(merged, whole.screenshot(), 3 if is_rounded else 0)


def _run_seed(seed, part, whole, comm):
    for scene in (part, whole):
        for method, args in resetting_calls([]):
            scene.call(method, **args)
    steps, first_wrong = 0, None
    for call, count in _divisible(generate(seed), seed):
        with suppress(sc.Error):  # It may need a call that was left out.
            whole.call(call.method, **call.args)
            part.call(call.method, **_share(call.args, count, comm.rank))
        if call.label:
            merged, wrong = _compare(part, whole, comm)
            steps += merged
            first_wrong = first_wrong or (wrong and f"step {call.label}: {wrong}")
    return steps, first_wrong


def _serve_seeds():
    from mpi4py.MPI import COMM_WORLD as COMM

    options = {"size": (SIDE, SIDE), "backend": "cpu", "threads": 1, "max_memory": "1G"}
    with sc.mpi.spawn(COMM, **options) as part, sc.spawn(headless=True, **options) as whole:
        while line := COMM.bcast(None if COMM.rank else sys.stdin.readline()):
            outcome = _run_seed(int(line), part, whole, COMM)
            if not COMM.rank:
                print(json.dumps(outcome), flush=True)


@contextmanager
def checker(folder):
    command = [*launcher(2), "-m", __name__]
    env = os.environ | OPEN_MPI | {"SPRITECAST_SERVER": str(SERVER)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=env, **pipes) as ranks:

        def check(seed):
            print(seed, file=ranks.stdin, flush=True)
            steps, wrong = json.loads(ranks.stdout.readline())
            assert not wrong, wrong
            return steps

        yield check


if __name__ == "__main__":
    _serve_seeds()
