"""Many files, files that grow, and frames taken in any order."""

import functools
import gzip
import io
import itertools
import queue
import threading
import time
import tracemalloc

import numpy as np
import pytest

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.sources import format_detection
from support.files import dump


def moving(step):
    return dump("id x y z", f"1 {step}.5 2 3", "2 0 0 1.25", step=step)


@pytest.mark.parametrize("numbers", [["2", "9", "10"], ["0.25", "0.5", "10.0"], ["1.9", "1.10"]])
@pytest.mark.parametrize("given", ["pattern", "folder", "list"])
def test_files_play_in_numeric_order(write, tmp_path, numbers, given):
    paths = [write(f"t{number}.csv", f"x,y\n{k},0\n") for k, number in enumerate(numbers)]
    write("job.log", "finished")
    frames = sc.read(
        {"pattern": tmp_path / "t*.csv", "folder": tmp_path, "list": paths[::-1]}[given]
    )
    assert [frame.position[0, 0] for frame in frames] == list(range(len(numbers)))


def test_a_fault_in_a_series_names_its_file(write, tmp_path):
    write("a1.dump", moving(1))
    write("a2.dump", moving(2)[:-12])
    frames = sc.read(tmp_path / "a*.dump")
    assert frames[0].step == 1
    with pytest.raises(FileError, match=r"^a2\.dump: line 4 announces 2 rows"):
        len(frames)
    with pytest.raises(FileError, match="matches no file"):
        sc.read(tmp_path / "b*.dump")


@pytest.mark.parametrize(
    "encode",
    [str.encode, lambda text: gzip.compress(text.encode()), lambda text: text.encode("utf-16")],
    ids=["plain", "gzip", "UTF-16"],
)
def test_frames_in_any_order(write, encode):
    frames = sc.read(write("a.dump", encode("A title\r\n" + "".join(map(moving, range(300))))))
    order = [250, 0, 299, 7, 8, 7]
    assert [frames[k].position[0, 0] for k in order] == [k + 0.5 for k in order]
    assert (len(frames), frames[-2].step) == (300, 298)


def test_frames_in_any_order_from_a_library_that_reads_onwards(write):
    head = "H\n1\n4 0 0\n0 4 0\n0 0 4\nH\n1\n"
    text = "".join(f"Direct configuration= {k + 1}\n{k / 4} 0 0\n" for k in range(4))
    frames = sc.read(write("XDATCAR", head + text))
    assert [frames[k].position[0, 0] for k in (3, 1, 2, 0)] == [3, 1, 2, 0]


def test_an_index_holds_no_frames(write):
    frame = "2000\n\n" + "H 1.5 2.5 3.5\n" * 2000
    peaks = []
    for count in (1, 5, 50):
        path = write("a.xyz", frame * count)
        tracemalloc.start()
        assert len(sc.read(path)) == count
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


class Follower:
    def __init__(self, path, count):
        self._frames = queue.Queue()
        frames = iter(sc.read(path, follow=True))
        self._work = lambda: [self._frames.put(next(frames)) for _ in range(count)]
        threading.Thread(target=self._work, daemon=True).start()

    def next(self):
        return self._frames.get(timeout=30)

    def waits(self):
        with pytest.raises(queue.Empty):
            self._frames.get(timeout=0.35)
        return True


def append(path, text):
    with path.open("a") as file:
        file.write(text)


def test_following_waits_on_a_half_written_number(tmp_path):
    path = tmp_path / "a.dump"
    follower = Follower(path, 2)
    append(path, moving(1) + moving(2)[:-2])
    assert follower.next().step == 1
    assert follower.waits()
    append(path, "5\n")
    assert follower.next().position[1].tolist() == [0, 0, 1.25]


def test_following_a_table_that_grows(write):
    path = write("a.csv", "x,y\n1,2\n")
    follower = Follower(path, 2)
    assert len(follower.next().position) == 1
    append(path, "3,4.2")
    assert follower.waits()
    append(path, "5\n")
    assert follower.next().position[1, 1] == 4.25


def test_following_a_folder_of_binary_files(tmp_path):
    np.save(tmp_path / "a9.npy", np.full((9, 3), 0.5))
    whole = (tmp_path / "a9.npy").read_bytes()
    follower = Follower(tmp_path, 2)
    assert len(follower.next().position) == 9
    (tmp_path / "a10.npy").write_bytes(whole[:-30])
    assert follower.waits()
    (tmp_path / "a10.npy").write_bytes(whole)
    assert len(follower.next().position) == 9


def test_following_an_hdf5_file_that_a_job_adds_to(tmp_path):
    h5py = pytest.importorskip("h5py")
    versions = []
    for count in (2, 3):
        with h5py.File(tmp_path / "a.h5", "w") as file:
            file["positions"] = np.arange(count)[:, None, None] + np.full((1, 5, 3), 0.5)
        versions.append((tmp_path / "a.h5").read_bytes())
    (tmp_path / "a.h5").write_bytes(versions[0])
    follower = Follower(tmp_path / "a.h5", 3)
    assert [follower.next().position[0, 0] for _ in range(2)] == [0.5, 1.5]
    (tmp_path / "a.h5").write_bytes(versions[1])
    assert follower.next().position[0, 0] == 2.5


def test_following_moves_on_to_the_next_dump(write, tmp_path):
    write("a1.dump", moving(1))
    follower = Follower(tmp_path / "a*.dump", 3)
    assert follower.next().step == 1
    write("a2.dump", moving(2) + moving(3))
    assert [follower.next().step for _ in range(2)] == [2, 3]


def overwrite(path, content):
    """In place, so that it is never seen shorter."""
    with path.open("r+b") as file:
        file.write(content)
        file.truncate()


def rename(path, content):
    path.with_suffix(".tmp").write_bytes(content)
    path.with_suffix(".tmp").replace(path)


def remove_first(path, content):
    path.unlink()
    time.sleep(0.25)  # for the follower to find it gone
    path.write_bytes(content)


def as_npy(*xs):
    np.save(saved := io.BytesIO(), np.multiply.outer(xs, np.ones((5, 3))))
    return saved.getvalue()


SPELLINGS = {
    "xyz": lambda *xs: "".join(f"1\n\nAr {x} 0 0\n" for x in xs).encode(),
    "npy": as_npy,
}


@pytest.mark.parametrize("again", [overwrite, rename, remove_first])
@pytest.mark.parametrize("suffix", SPELLINGS)
def test_following_a_file_that_is_written_again(write, suffix, again):
    versions = [[1], [2], [3, 4, 5], [3, 6]]  # as long, longer, shorter
    path = write(f"a.{suffix}", SPELLINGS[suffix](*versions[0]))
    follower = Follower(path, 7)
    assert follower.next().position[0, 0] == 1
    for xs in versions[1:]:
        again(path, SPELLINGS[suffix](*xs))
        assert [follower.next().position[0, 0] for _ in xs] == xs


def test_following_a_file_that_changes_as_it_is_opened_again(write, monkeypatch):
    path = write("a.xyz", SPELLINGS["xyz"](3, 4, 5))
    follower = Follower(path, 5)
    assert [follower.next().position[0, 0] for _ in range(3)] == [3, 4, 5]
    index, openings = format_detection.index, itertools.count(1)
    change = functools.cache(lambda: rename(path, SPELLINGS["xyz"](3, 6)))

    def changing(file):
        if next(openings) == 2:
            change()
        return index(file)

    monkeypatch.setattr(format_detection, "index", changing)
    rename(path, path.read_bytes())
    time.sleep(0.35)  # for the follower to open it, perhaps twice
    change()
    assert [follower.next().position[0, 0] for _ in range(2)] == [3, 6]


def test_following_a_copy_that_is_replaced_as_it_grows(write):
    path = write("a.xyz", SPELLINGS["xyz"](1, 2, 3))
    follower = Follower(path, 4)
    assert [follower.next().position[0, 0] for _ in range(3)] == [1, 2, 3]
    rename(path, SPELLINGS["xyz"](1, 2, 3, 4))
    assert follower.next().position[0, 0] == 4


def test_following_a_series_whose_job_starts_again(write, tmp_path):
    for k in (1, 2):
        write(f"a{k}.csv", f"x,y\n{k},0\n")
    follower = Follower(tmp_path / "a*.csv", 3)
    assert [follower.next().position[0, 0] for _ in range(2)] == [1, 2]
    rename(tmp_path / "a1.csv", b"x,y\n7,0\n")
    assert follower.next().position[0, 0] == 7


def test_a_followed_frame_outlasts_its_file(write):
    frames = sc.read(path := write("a.csv", "x,y\n1,2\n"), follow=True)
    assert frames[0].position[0, 0] == 1
    path.write_text("x,y\n3,4\n5,6\n")
    assert frames[1].position[0, 0] == 3
    path.unlink()
    assert frames[1].position[0, 0] == frames[0].position[0, 0] == 3


def test_following_neither_waits_for_old_files_nor_reads_them_twice(write, tmp_path, monkeypatch):
    for k in range(30):
        write(f"a{k}.csv", f"x,y\n{k},0\n")
    opened, index = [], format_detection.index
    monkeypatch.setattr(format_detection, "index", lambda f: opened.append(f.path) or index(f))
    monkeypatch.setattr("time.sleep", None)
    frames = itertools.islice(sc.read(tmp_path, follow=True), 30)
    assert [frame.position[0, 0] for frame in frames] == list(range(30))
    assert len(opened) <= 31  # The first also tells whether the files are parts.


def test_following_an_old_trajectory_that_grows_again(write, tmp_path):
    path = write("a1.dump", moving(1) + moving(2))
    write("a2.dump", moving(7))
    follower = Follower(tmp_path, 4)
    assert [follower.next().step for _ in range(3)] == [1, 2, 7]
    append(path, moving(3))
    assert follower.next().step == 3


def test_following_waits_for_every_rank(write, tmp_path):
    def part(step, rank):
        path = write(".part", dump("id x y z", f"{rank} {rank} 2 3", step=step))
        path.rename(tmp_path / f"dump.{step}.{rank}")

    for rank in range(3):
        part(0, rank)
    follower = Follower(tmp_path, 2)
    assert len(follower.next().position) == 3
    part(10, 2)
    part(10, 0)
    assert follower.waits()
    part(10, 1)
    frame = follower.next()
    assert (frame.step, len(frame.position)) == (10, 3)
