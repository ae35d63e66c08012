"""The viewer's WebAssembly module under Node."""

import json
import subprocess

from support.native import ROOT

MODULE = ROOT / "build-wasm/spritecast-viewer.wasm.gz"


def replay(recording, **screenshot_keys):
    """The pixels of each step, one after another, and what it logged."""
    assert MODULE.exists(), "run scripts/build-viewer"
    command = "node", ROOT / "tests/wasm/run.mjs", MODULE, recording, json.dumps(screenshot_keys)
    done = subprocess.run(command, capture_output=True, check=False, timeout=120)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout, done.stderr.decode()
