"""A real JupyterLab, in Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
from contextlib import contextmanager

import nbformat

from support.browser import chromium
from support.links import free_port
from support.scenes import eventually

OFFLINE = [
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


@contextmanager
def jupyterlab(notebook, folder, subshells=True):
    """Gives a page with `notebook` open. All of Jupyter's own files go into `folder`.

    Without `subshells`, a widget's input waits for a running cell, as in other front ends.
    """
    program = shutil.which("jupyter-lab")
    assert program, "pip install jupyterlab"
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, folder / "notebook.ipynb")
    settings = folder / ".jupyter/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    if not subshells:
        (settings / "kernels-settings.jupyterlab-settings").write_text(
            json.dumps({"commsOverSubshells": "disabled"})
        )

    port, token, log = free_port(), secrets.token_hex(), folder / "lab.log"
    command = [program, "--allow-root", "--no-browser", "--ip=127.0.0.1", f"--port={port}"]
    env = os.environ | {"HOME": str(folder), "JUPYTER_TOKEN": token}
    with (
        log.open("w") as errors,
        subprocess.Popen([*command, *OFFLINE], cwd=folder, env=env, stderr=errors) as process,
    ):
        try:
            with chromium() as browser:
                eventually(lambda: "is running at" in log.read_text() or process.poll(), 90)
                assert process.poll() is None, log.read_text()
                page = browser.new_page(viewport={"width": 1000, "height": 900})
                page.goto(f"http://127.0.0.1:{port}/doc/tree/notebook.ipynb?token={token}")
                page.get_by_text("| Idle").wait_for(timeout=60_000)
                yield page
        finally:
            process.terminate()


def run_cell(page, index):
    """Runs the code cell of that number to its end, and gives it."""
    cell = page.locator(".jp-CodeCell").nth(index)
    prompt = cell.locator(".jp-InputPrompt")

    def taken():
        """Just after it opens, JupyterLab ignores the keys."""
        cell.locator(".cm-content").click()
        page.keyboard.press("Control+Enter")
        page.wait_for_timeout(1500)
        return re.search(r"[*\d]", prompt.inner_text())

    eventually(taken)
    prompt.filter(has_text=re.compile(r"\d")).wait_for()
    return cell
