"""200 clients, some of them misbehaving, share one server on loopback for five minutes.

It prints how many calls were lost, whether memory stayed flat, and how long a well-behaved client
waited for its replies. The status is 1 if a call was lost or memory grew.
"""

import argparse
import itertools
import mmap
import os
import random
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import msgpack
import numpy as np

import spritecast as sc
from programs import BUILD

PATIENCE = 60  # Seconds without an answer, after which a call counts as lost.
PROBE_PAUSE = 0.005
ALLOWED_GROWTH = 1.1
SLOTS = 8  # Ids that each churning client cycles through.


def notification(method: str, **args: Any) -> bytes:
    return bytes(msgpack.packb([2, method, [args]]))


def request(method: str, **args: Any) -> bytes:
    return bytes(msgpack.packb([0, 1, method, [args]]))


def ask(link: socket.socket, method: str, **args: Any) -> Any:
    link.sendall(request(method, **args))
    with link.makefile("rb", buffering=0) as stream:
        _, _, error, result = next(msgpack.Unpacker(stream, read_size=1 << 16))
    if error:
        raise RuntimeError(f"{method} was refused: {error}")
    return result


@dataclass
class Client:
    """One of the crowd. Each public method is one turn of a role."""

    name: str
    port: int
    path: str
    deadline: float
    dice: random.Random
    tally: Counter[str] = field(default_factory=Counter)
    _counts: dict[str, int] = field(default_factory=dict)

    def churn(self) -> None:
        """Changes its objects over one connection for a while, and checks them after each burst."""
        with self._dial() as link:
            for _ in range(self.dice.randint(1, 40)):
                link.sendall(self._burst())
                failures = ask(link, "sync")
                self.tally["lost"] += len(failures["errors"]) + failures["dropped"]
                self._audit(link, 0)
                if not self._pause(0.5):
                    break

    def hasty(self) -> None:
        """Sends a burst and closes at once, then checks from another connection."""
        with self._dial() as link:
            link.sendall(self._burst())
        self._pause(0.5)
        with self._dial() as link:
            self._audit(link, PATIENCE)

    def watch(self) -> None:
        with self._dial() as link:
            while self._pause(0.4):
                ask(link, "screenshot", format="jpeg")
                self.tally["pictures"] += 1

    def local(self) -> None:
        """Streams through shared memory, and reads back what must be just the same."""
        rows = np.random.default_rng(self.dice.getrandbits(32)).random((30_000, 3), "f4")
        with sc.connect(f"unix:{self.path}", timeout=PATIENCE) as scene:
            for part in range(2):
                scene.call("create", id=self.name, sprites={"position": rows[:9]}, part=(part, 2))
            sprites = scene.create(self.name, rows, visible=False)
            for _ in range(5):
                rows += 1
                sprites.update(position=rows)
                self.tally["checked"] += 1
                self.tally["lost"] += not np.array_equal(sprites.get()["sprites"]["position"], rows)
                self._pause(1)

    def illustrate(self) -> None:
        """Every kind of sprite, column and figure, with a few rows each."""
        rows = np.random.default_rng(self.dice.getrandbits(32)).random((20, 4))
        names = [f"kind {self.dice.randrange(99)}" for _ in rows]
        looks: list[dict[str, Any]] = [
            {"shape": self.dice.choice(["line", "rod", "arrow"]), "direction": rows[:, 1:]},
            {"shape": "rod", "direction": (0, 0, 1), "length": 2},
            {"text": "note", "space": "screen", "corner": (1, 1), "mirror_y": rows[:, 0] > 0.5},
            {"shape": "ellipsoid", "size": (0.1, 0.2, 0.3), "orientation": rows},
            {"billboard": "direction", "direction": rows[:, 1:], "stretch": 1, "mirror_x": True},
            {"links": {"pairs": "strip", "shape": "rod", "max_length": 1}, "trail": 3},
            {"text": names, "opacity": rows[:, 0]},
            {"color_by": "kind", "where": {"mass": {"min": 0.5}}, "repeat": (2, 1, 1)},
            {"blend": "density", "weight": rows[:, 0], "norm": "log"},
        ]
        figure: dict[str, Any] = {
            "occlusion": 0.5,
            "outline": 0.5,
            "tripod": True,
            "scale_bar": "nm",
            "navigation": self.dice.random() < 0.5,
        }
        cell = {"origin": (0, 0, 0), "vectors": np.eye(3)}
        with sc.connect(f"127.0.0.1:{self.port}", timeout=PATIENCE) as scene:
            data = {"kind": names, "mass": rows[:, 3]}
            look = self.dice.choice(looks)
            sprites = scene.create(self.name, rows[:, :3], data=data, **look)
            scene.view(clip=[(0, 0, 1, 250)], cell=cell, **figure)
            for _ in range(5):
                sprites.update(position=sprites.get()["sprites"]["position"] + 0.1)
                scene.step()
                self._pause(1)
            camera = {"follow": {"id": self.name, "index": 0}, "aspect": 2}
            scene.screenshot(size=(160, 90), scale=0.5, overlay="figure", camera=camera)
            scene.call("query", sphere={"center": (0, 0, 0), "radius": 1}, typed=True)
            scene.call("collide", a=self.name, typed=True)
            if look.get("blend"):
                scene.screenshot(size=(160, 90), field=self.name)
            self.tally["pictures"] += 1

    def steer(self) -> None:
        """Offers a slider and a timeline, uses them as a person would, and must hear of it."""
        with sc.connect(f"127.0.0.1:{self.port}", timeout=PATIENCE) as scene:
            slider = scene.slider(self.name, 0, 1, value=0)
            others = [scene.toggle(f"{self.name}/on"), scene.button(f"{self.name}/go")]
            others.append(scene.choice(f"{self.name}/kind", ["a", "b"]))
            for event in ("click", "drag", "select", "key_up", "seek", "panel"):
                scene.on(event, lambda _: self.tally.update(["events"]))
            scene.timeline(steps=10, playing=True)
            self._browse(scene)
            scene.call("input", type="control", id=self.name, value=0.5)
            deadline = time.monotonic() + PATIENCE
            while slider.value != 0.5 and time.monotonic() < deadline:
                time.sleep(0.05)
            self.tally["checked"] += 1
            self.tally["lost"] += slider.value != 0.5
            for control in (slider, *others):
                control.remove()
        self._pause(2)

    def scribble(self) -> None:
        """Announces a piece of shared memory, changes it at once, and leaves."""
        data = notification("clear", padding=bytes(200_000))[:-1]
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(self.path)
            link.sendall(msgpack.packb([4, 0, 0]))
            descriptors = socket.recv_fds(link, 64, 2)[1]
            with mmap.mmap(descriptors[0], len(data)) as memory:
                memory[:] = data
                link.sendall(msgpack.packb([3, 0, len(data)]))
                memory[:] = b"\xc1" * len(data)
            for descriptor in descriptors:
                os.close(descriptor)
        self.tally["misdeeds"] += 1
        self._pause(2)

    def flood(self) -> None:
        """Sends good and bad notifications as fast as the server takes them."""
        pair = notification("create", id=self.name, sprites={"position": [[0, 0]]})
        block = (pair + notification("no such method")) * 2000
        with self._dial() as link:
            while time.monotonic() < self.deadline:
                link.sendall(block)
                self.tally["flooded"] += 4000

    def never_read(self) -> None:
        self._misbehave(request("list") * 500, 20)

    def stall(self) -> None:
        self._misbehave(notification("clear", padding=bytes(200_000))[:100_000], 20)

    def lie(self) -> None:
        self._misbehave(notification("clear", padding=None)[:-1] + b"\xc6\x0c\x00\x00\x00", 20)

    def babble(self) -> None:
        self._misbehave(b"GET / HTTP/1.1\r\n\r\n" + self.dice.randbytes(1000), 1)

    def vanish(self) -> None:
        self._misbehave(request("screenshot", size=[320, 180]) + request("clear")[:-1], 0)
        self._pause(10)

    def _browse(self, scene: sc.Scene) -> None:
        """What a person does in a page."""
        frame = scene.call("screenshot", size=(160, 90), overlay=True, draft=True)["frame"]
        for modifiers, end in (([], 40), ([], 60), (["ctrl"], 60)):
            for kind, x in (("down", 40), ("move", end), ("up", end)):
                scene.input(kind, x=x, y=x, modifiers=modifiers, frame=frame)
        for kind in ("key", "key_up"):
            scene.input(kind, key="j")
        for kind in ("hide", "show"):
            scene.input(kind, id="probe")
        for kind in ("fit", "restore", "leave"):
            scene.input(kind)
        scene.input("seek", step=3, playing=False)
        scene.call("panel")

    def _misbehave(self, data: bytes, seconds: float) -> None:
        """Sends the bytes, reads nothing, and ends with a reset, as a killed process may."""
        with self._dial() as link, suppress(ConnectionError):
            link.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            link.sendall(data)
            self._pause(seconds)
        self.tally["misdeeds"] += 1

    def _dial(self) -> socket.socket:
        link = socket.create_connection(("127.0.0.1", self.port), PATIENCE)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.tally["connections"] += 1
        return link

    def _pause(self, longest: float) -> bool:
        """Waits a random time, and says whether the soak goes on."""
        time.sleep(max(0, min(self.dice.uniform(0, longest), self.deadline - time.monotonic())))
        return time.monotonic() < self.deadline

    def _burst(self) -> bytes:
        """A call for each slot. Each changes a row count, so that the loss of any one shows."""
        calls = []
        for id in (f"{self.name}/{slot}" for slot in range(SLOTS)):
            rows = self.dice.choice([n for n in (1, 10, 100, 1000) if n != self._counts.get(id)])
            data = self.dice.randbytes(3 * rows)
            args: dict[str, Any] = {
                "sprites": {"position": {"dtype": "u1", "shape": [rows, 3], "data": data}}
            }
            methods = ["create", "update", "append", "remove"] if id in self._counts else ["create"]
            method = self.dice.choice(methods)
            if method == "remove":
                args = {}
                del self._counts[id]
            else:
                self._counts[id] = rows + (self._counts[id] if method == "append" else 0)
            calls.append(notification(method, id=id, **args))
        self.tally["checked"] += len(calls)
        return b"".join(calls)

    def _audit(self, link: socket.socket, patience: float) -> None:
        deadline = time.monotonic() + patience
        while True:
            listed = ask(link, "list", prefix=f"{self.name}/")["objects"]
            counts = {entry["id"]: entry["count"] for entry in listed}
            if counts == self._counts or time.monotonic() > deadline:
                break
            time.sleep(0.05)
        self.tally["lost"] += len({id for id, _ in counts.items() ^ self._counts.items()})
        self._counts = counts


# With the client that is timed, these make 200.
ROLES: dict[Callable[[Client], None], int] = {
    Client.churn: 130,
    Client.local: 2,
    Client.illustrate: 4,
    Client.steer: 2,
    Client.scribble: 2,
    Client.hasty: 18,
    Client.watch: 1,
    Client.flood: 2,
    Client.never_read: 8,
    Client.stall: 8,
    Client.lie: 8,
    Client.babble: 7,
    Client.vanish: 7,
}


def crowd(port: int, path: str, seconds: float) -> Counter[str]:
    deadline = time.monotonic() + seconds

    def play(number: int, role: Callable[[Client], None]) -> Counter[str]:
        client = Client(f"client {number}", port, path, deadline, random.Random(number))
        while time.monotonic() < deadline:
            role(client)
        return client.tally

    roles = [role for role, count in ROLES.items() for _ in range(count)]
    with ThreadPoolExecutor(len(roles)) as threads:
        return sum(threads.map(play, itertools.count(), roles), Counter())


def probe(scene: sc.Scene, pid: int, seconds: float) -> Iterator[tuple[float, int]]:
    """The reply time of a 100-sprite `update`, and the server's resident bytes, over and over."""
    pages = Path(f"/proc/{pid}/statm")
    position = np.random.default_rng(0).uniform(0, 255, (100, 3)).astype("f4")
    scene.create("probe", position)
    deadline = time.perf_counter() + seconds
    while (start := time.perf_counter()) < deadline:
        scene.call("update", id="probe", sprites={"position": position})
        yield time.perf_counter() - start, int(pages.read_text().split()[1]) * mmap.PAGESIZE
        time.sleep(PROBE_PAUSE)


def reply_times(samples: list[tuple[float, int]]) -> str:
    median, p99, worst = np.percentile([1000 * seconds for seconds, _ in samples], [50, 99, 100])
    return (
        f"median {median:.2f} ms, p99 {p99:.2f} ms, worst {worst:.1f} ms ({len(samples):,} calls)"
    )


@contextmanager
def serve(path: str) -> Iterator[tuple[sc.Scene, int]]:
    """A server on TCP and on a Unix socket at a known path, and its process id."""
    program = os.environ.get("SPRITECAST_SERVER", BUILD / "spritecast-server")
    flags = ["--headless", "--backend", "cpu", "--max-memory", "1G", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        [program, *flags, "--listen", f"unix:{path}"],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ) as process:
        assert process.stdout
        try:
            with sc.connect(process.stdout.readline().split()[-1]) as scene:
                yield scene, process.pid
        finally:
            process.terminate()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=300, help="default: 300")
    seconds = parser.parse_args().seconds
    if not 5 <= seconds <= 3600:
        parser.error("--seconds must be from 5 to 3600")

    # The crowd has a process of its own, or the timed client would wait for Python's lock.
    with (
        ProcessPoolExecutor(1, get_context("spawn")) as other,
        tempfile.TemporaryDirectory() as folder,
        serve(f"{folder}/socket") as (scene, pid),
    ):
        other.submit(int).result()
        alone = list(probe(scene, pid, 2))
        running = other.submit(
            crowd, int(scene.address.rpartition(":")[2]), f"{folder}/socket", seconds
        )
        loaded = list(probe(scene, pid, seconds))
        tally = running.result()
        scene.clear()
        left = scene.stats()["memory"]

    fifths = [statistics.median(part) / 1e6 for part in np.array_split([m for _, m in loaded], 5)]
    growth = fifths[-1] / fifths[1]  # The first fifth includes filling the scene.
    print(f"{sum(ROLES.values()) + 1} clients for {seconds:g} s")
    print(f"calls checked     {tally['checked']:,}, lost {tally['lost']:,}")
    others = ("flooded", "misdeeds", "pictures", "events", "connections")
    print("other load        " + ", ".join(f"{tally[kind]:,} {kind}" for kind in others))
    print(f"resident MB       {' '.join(f'{mb:.1f}' for mb in fifths)} (median of each fifth)")
    print(f"growth            {growth:.3f} (last fifth over second)")
    print(f"once cleared      {left / 1e6:.1f} MB of the budget in use")
    print(f"replies, alone    {reply_times(alone)}")
    print(f"replies, in crowd {reply_times(loaded)}")
    return int(tally["lost"] > 0 or growth > ALLOWED_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
