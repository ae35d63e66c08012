"""The conformance cases as runs of calls. Between them they use every method and key.

Run as a script, it writes them and some pictures into a folder, as seeds for the libFuzzer targets.
"""

import sys
from pathlib import Path

from PIL import Image

from spritecast._conformance.cases import CASES
from spritecast._conformance.codec import encode
from spritecast._conformance.steps import Call

LONGEST = 16384


def _calls(case):
    for step in case.steps:
        call = step if isinstance(step, Call) else getattr(step, "call", None)
        if call and isinstance(call.params, list) and len(encode(call.params)) < LONGEST:
            yield call.method, call.params


RUNS = [calls for case in CASES if (calls := list(_calls(case)))]

if __name__ == "__main__":
    for number, run in enumerate(RUNS):
        seed = b"".join(encode([2, method, params]) for method, params in run)
        Path(sys.argv[1], f"case-{number}").write_bytes(seed[:LONGEST])
    picture = Image.frombytes("RGB", (4, 3), bytes(range(0, 252, 7)))
    for mode in ("RGB", "RGBA", "L", "P"):
        picture.convert(mode).save(Path(sys.argv[1], f"{mode}.bmp"))
        picture.convert(mode).save(Path(sys.argv[1], f"{mode}.tga"), rle=mode != "RGB")
