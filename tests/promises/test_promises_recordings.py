"""Recordings keep opening. What each fixture shows is checked in tests/recording."""

from recording.scast import FILE_HEADER
from support.native import ROOT


def test_every_format_up_to_todays_has_a_fixture_that_plays(start_server, tmp_path):
    def version_of(path):
        return FILE_HEADER.unpack_from(path.read_bytes())[1]

    start_server("--backend", "cpu", "--record", tmp_path / "new.scast").stop()
    today = version_of(tmp_path / "new.scast")
    assert today >= 1
    for version in range(1, today + 1):
        fixture = ROOT / f"tests/recording/format{version}.scast"
        assert version_of(fixture) == version
        player = start_server("--backend", "cpu", "--play", fixture)
        wire = player.connect()
        assert wire.call("playback", time=1e6)["steps"] and wire.call("list")["objects"]
        assert "warning" not in player.log()


def test_the_last_releases_fixtures_are_untouched(release):
    fixtures = [*release.glob("tests/recording/format*.scast")]
    assert fixtures
    for path in fixtures:
        assert (ROOT / path.relative_to(release)).read_bytes() == path.read_bytes()
