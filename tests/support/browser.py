"""Headless Chromium, and `spritecast web` for it to open."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]


@contextmanager
def chromium():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert path, "install chromium, or set CHROMIUM to its path"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@contextmanager
def web_view(address, port=0, env=None):
    """Gives the link that the command prints, and checks that SIGTERM ends it cleanly."""
    command = [sys.executable, "-m", "spritecast", "web", "--connect", address, "--port", str(port)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=os.environ | (env or {}), text=True, **pipes) as process:
        try:
            link = process.stdout.readline().strip()
            assert link, process.stderr.read()
            yield link
        finally:
            process.terminate()
            log = process.communicate(timeout=30)[1]
    assert process.returncode == 0 and "Traceback" not in log, log
