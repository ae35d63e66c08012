"""`spritecast conformance` against the real server."""

import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from spritecast._conformance.cases import CASES
from spritecast._conformance.rules import RULES


@pytest.mark.parametrize("section", sorted({rule.partition(".")[0] for rule in RULES}))
def test_the_server_conforms(conformance, server_path, backend, section):
    result = conformance("--server", server_path, "--backend", backend, "--rule", section)
    assert result.status == 0, result.out + result.err
    count = sum(case.rule.startswith(f"{section}.") for case in CASES)
    assert f"back end {backend}" in result.out
    assert f"{count} cases passed, 0 failed, 0 skipped" in result.out


def test_the_command_checks_the_installed_server_by_default(tmp_path):
    program = "import sys; from spritecast._cli import main; sys.exit(main())"
    command = [sys.executable, "-c", program, "conformance", "--rule", "1.1"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "pass  1.1   Messages (4 of 4)" in done.stdout


def test_a_running_server_at_its_default_size(conformance, start_server, tmp_path):
    server = start_server("--backend", "cpu")
    rules = ("--rule", "1.7", "--rule", "4.1", "--rule", "7.4")
    result = conformance(server.address, *rules, "--junit", tmp_path / "report.xml")
    assert result.status == 0, result.out
    assert "skip  1.7" in result.out
    (suite,) = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert (suite.get("failures"), suite.get("skipped")) == ("0", "2")
    assert int(suite.get("tests")) == len(suite) == sum(case.rule in rules for case in CASES)
    client = server.connect()
    assert client.call("list") == {"objects": []}
    assert client.call("clock")["rate"] == 1


@pytest.mark.parametrize(
    ("method", "args"),
    [
        ("create", {"sprites": {"position": [[0, 0]]}}),
        ("texture", {"pixels": np.zeros((1, 1, 3), "u1")}),
    ],
)
def test_a_scene_is_cleared_only_by_force(conformance, start_server, method, args):
    server = start_server("--backend", "cpu")
    client = server.connect()
    client.call(method, id="precious", **args)
    refusal = conformance(server.address, "--rule", "1.1")
    assert refusal.status == 2
    assert "--force" in refusal.err
    stats = client.call("stats")
    assert stats["objects"] + stats["textures"] == 1
    assert conformance(server.address, "--rule", "1.1", "--force").status == 0


def test_the_token_comes_from_the_environment(conformance, start_server, monkeypatch):
    server = start_server("--backend", "cpu", env={"SPRITECAST_TOKEN": "open sesame"})
    refusal = conformance(server.address, "--rule", "1.4")
    assert refusal.status == 2
    assert "unauthorized" in refusal.err
    monkeypatch.setenv("SPRITECAST_TOKEN", "open sesame")
    assert conformance(server.address, "--rule", "1.4").status == 0


def test_a_frame_too_small_to_draw_in(conformance, start_server):
    result = conformance(start_server("--backend", "cpu", "--size", "32x32").address)
    assert result.status == 2
    assert "larger frame" in result.err


def test_a_port_where_nothing_listens(conformance):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        result = conformance("{}:{}".format(*reserved.getsockname()))
    assert result.status == 2
    assert "cannot connect" in result.err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["no-port"], "is not HOST:PORT"),
        (["--server", "no/such/program"], "cannot start no/such/program"),
        (["--backend", "teletype"], "teletype"),
        (["--junit", Path("no/such/folder/report.xml")], "report.xml"),
    ],
)
def test_a_run_that_cannot_start_says_why(conformance, server_path, words, cause):
    result = conformance(*words)
    assert result.status == 2
    assert cause in result.err


def test_a_server_that_exits_badly_fails_the_run(conformance, server_path, tmp_path):
    wrapper = tmp_path / "wrapper"
    wrapper.write_text(
        '#!/bin/sh\ntrap \'kill $!; wait; exit 3\' TERM\n"$SPRITECAST_SERVER" "$@" &\nwait\n'
    )
    wrapper.chmod(0o755)
    result = conformance("--server", wrapper, "--backend", "cpu", "--rule", "1.8")
    assert result.status == 2
    assert "ended with status 3" in result.err
