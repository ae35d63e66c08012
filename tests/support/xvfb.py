"""A private X server with no screen."""

import subprocess
from contextlib import contextmanager


@contextmanager
def virtual_display(size="1600x1000"):
    """Runs an Xvfb on a display number of its own choice, and gives the value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", f"{size}x24", "-nolisten", "tcp"]
    # Without -noreset it restarts when its last client leaves, and refuses the next for a moment.
    with subprocess.Popen(
        [*command, "-noreset"], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            number = process.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            process.terminate()
