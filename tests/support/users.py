"""A second user of the machine, whom only root can become."""

import os
import socket
import subprocess
import sys

import pytest

from support.server import PATIENCE

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")

# It imports first, as that user may be unable to read the interpreter's files.
_PRELUDE = f"""
import encodings.idna, os, sys
import spritecast as sc
sc.connect
os.setgroups([]); os.setgid({NOBODY}); os.setuid({NOBODY})
"""


def run_as_nobody(script, *arguments):
    """What a Python script prints. It has `sys` and `sc`."""
    command = [sys.executable, "-c", _PRELUDE + script, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
    assert done.returncode == 0, done.stderr
    return done.stdout


def socket_of_nobody(family=socket.AF_INET):
    """To the system it is that user's, as one that the user has made."""
    sock = socket.socket(family)
    os.fchown(sock.fileno(), NOBODY, NOBODY)
    sock.settimeout(PATIENCE)
    return sock
