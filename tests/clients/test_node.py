"""The docs' Node client, with a stock MessagePack library."""

import shutil

import numpy as np

from support.native import ROOT, run

EXAMPLE = ROOT / "clients/examples/node"


def test_the_sample_draws_a_helix(start_server, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "node")
    run("npm", "install", "--prefer-offline", "--no-audit", "--no-fund", cwd=folder)
    server = start_server("--size", "320x180")
    run("node", "helix.mjs", server.address, cwd=folder)

    wire = server.connect()
    t = np.arange(500) / 10
    position = wire.call("get", id="helix")["sprites"]["position"]
    np.testing.assert_allclose(position, np.c_[np.cos(t), t / 15, np.sin(t)], atol=1e-5)
    assert wire.picture()[..., :3].any()


def test_the_docs_show_the_sample_as_it_is():
    assert (EXAMPLE / "helix.mjs").read_text() in (ROOT / "docs/c.md").read_text()
