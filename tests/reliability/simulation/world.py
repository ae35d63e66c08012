"""A client's route: a job, a relay and real servers, held against the plain route."""

import multiprocessing
import resource
import signal
import threading
import time
from contextlib import ExitStack, suppress

import numpy as np

from reliability.simulation.job import work
from reliability.simulation.observation import EXTRA, Observer, difference
from reliability.simulation.plan import TIGHT_FLAGS, TIMEOUT
from reliability.simulation.reference import ballast
from reliability.simulation.relay import Relay
from reliability.simulation.tree import serve
from support.wire import Wire, pack


class World:
    """The job calls its public methods."""

    def __init__(self, seed, plan, reference, folder):
        self.plan, self._seed, self._reference, self._folder = plan, seed, reference, folder
        self.reached = multiprocessing.RawValue("i")  # The number of the job's present action.
        self._relay = Relay(seed)
        self._unix_address = f"unix:{folder}/socket"
        self._running = ExitStack()
        self._recordings, self._taken_ids = [], []
        self._server = self._timer = None

    def _serve(self, *flags):
        self._server = serve(self._folder / "server.log", *flags)
        self._running.callback(self._server.kill)
        self._relay.port = self._server.port

    def start(self):
        self._recordings.append(self._folder / f"{len(self._recordings)}.scast")
        listen = ("--listen", "127.0.0.1:0", "--listen", self._unix_address)
        flags = (*TIGHT_FLAGS * self.plan.tight, *listen * self.plan.shared_memory)
        self._serve("--record", self._recordings[-1], *flags)
        if self.plan.disk:
            resource.prlimit(self._server.process.pid, resource.RLIMIT_FSIZE, (self.plan.disk,) * 2)

    def start_player(self):
        self._serve("--play", self._reference.recording)

    def kill(self):
        self._relay.port = None
        assert self._server.process.poll() is None, f"the server died:\n{self._server.log()}"
        self._server.kill()

    def set_weather(self, delay, splits):
        self._relay.delay, self._relay.splits = delay, splits

    def cut_after(self, size):
        self._relay.cut_after = size

    def hold(self, what, seconds):
        self.release()
        if what == "link":
            self._relay.flowing.clear()
        else:
            self._server.process.send_signal(signal.SIGSTOP)
        if seconds:
            self._timer = threading.Timer(seconds, self.release)
            self._timer.start()

    def release(self):
        if self._timer:
            self._timer.cancel()
        self._relay.flowing.set()
        self._server.process.send_signal(signal.SIGCONT)

    def heal(self):
        self.cut_after(None)
        self.release()

    def _call(self, *calls):
        """As another client."""
        with Observer(self._server) as wire:
            return wire.results(*calls)

    def _ids(self):
        return [item["id"] for item in self._call(("list", {}))[0]["objects"]]

    def differ(self, made, *extra_ids):
        if extra_ids and (missing := {*extra_ids} - {*self._ids()}):
            return f"the server lacks {missing}"
        with Observer(self._server) as wire:
            return difference(wire.scene(), self._reference.scenes[made])

    def count_rows(self):
        return self._call(("stats", {}))[0]["sprites"]

    def pause_at(self, time):
        """A person pauses. Then the time is set, as it depends on how quick they were."""
        self._call(("input", {"type": "key", "key": "space"}), ("clock", {"time": time}))

    def take_ids(self):
        self._taken_ids = self._ids()
        sprites = {"position": [[0, 0]], "value": [1]}
        self._call(*(("create", {"id": id, "sprites": sprites}) for id in self._taken_ids))

    def remove_taken_ids(self):
        self._call(*(("remove", {"prefix": id}) for id in self._taken_ids))

    def clear(self):
        self._call(("clear", {}))

    def take_memory(self):
        """It leaves enough for messages, and too little for the job's ballast."""
        hello, stats = self._call(("hello", {}), ("stats", {}))
        for hog in range((hello["limits"]["max_memory"] - stats["memory"]) // 480_000):
            with Observer(self._server) as wire:
                if wire.ask(ballast(40_000, f"hog{hog}"))[0][0]:
                    break

    def free_memory(self):
        self._call(("remove", {"prefix": EXTRA + "hog"}))

    def abandon_picture(self):
        """Another client asks for a picture that takes many seconds, and leaves."""
        position = np.random.default_rng(0).standard_normal((10_000, 3))
        style = {"size_px": 4000, "opacity": 0.01, "blend": "additive"}
        with Wire(self._server.address, TIMEOUT) as wire:
            wire.call("create", id="slow", sprites={"position": position}, style=style)
            with Wire(self._server.address) as leaver:
                leaver.send(pack([0, 1, "screenshot", [{"size": [1280, 720]}]]))
                time.sleep(0.02)
            wire.call("remove", id="slow")
            try:
                wire.call("screenshot")
            except TimeoutError:
                raise AssertionError("an abandoned picture holds up the next") from None

    def _follow(self, library):
        """Runs the job to its end."""
        ours, theirs = multiprocessing.Pipe()
        address = self._unix_address if self.plan.shared_memory else self._relay.address
        arguments = (self.plan, theirs, self.reached, address, library)
        job = multiprocessing.get_context("fork").Process(target=work, args=arguments)
        job.start()
        self._running.callback(job.join)
        self._running.callback(job.kill)
        theirs.close()
        self._relay.start()
        with suppress(EOFError):
            while True:
                assert ours.poll(6 * TIMEOUT), "the job hangs"
                name, *arguments = ours.recv()
                assert name != "fail", arguments[0]
                ours.send(getattr(self, name)(*arguments))
        job.join()
        assert job.exitcode == 0, f"the job ended with status {job.exitcode}"

    def _last_scene(self):
        """A program that exits leaves its last calls with the kernel, so they may take a moment."""
        deadline = time.monotonic() + TIMEOUT
        with Observer(self._server) as wire:
            while wire.results(("stats", {}))[0]["clients"] > 1 and time.monotonic() < deadline:
                time.sleep(0.005)
            scene = wire.scene()
        if self.plan.ending == "loss":
            assert self._reference.has_had(scene), "a cut left a scene that the job never had"
        else:
            wrong = difference(scene, self._reference.scenes[-1])
            assert not wrong, f"at the end: {wrong}"
        return scene

    def _check_recordings(self):
        """Each server has recorded the steps that reached it. Returns those, and the last scene."""
        arrived = []
        for recording in self._recordings:
            labels, played = self._reference.check_replay(
                recording, self._seed, self.plan.unchecked
            )
            assert labels == sorted(labels, key=int), f"the steps come in the order {labels}"
            arrived += labels
        return arrived, played

    def _check_end(self):
        plan = self.plan
        scene = self._last_scene()
        self._server.check_exit = not plan.disk  # It says so if its recording is not whole.
        self._server.stop()
        assert self._server.process.returncode in (0, 1)
        is_whole, is_plain = self._server.process.returncode == 0, not (plan.drop or plan.reconnect)
        arrived, played = self._check_recordings()
        if is_whole:
            assert not (wrong := difference(played, scene)), f"at the recording's end: {wrong}"
        if is_whole and is_plain and plan.ending != "loss":
            assert arrived == list(self._reference.steps), f"only the steps {arrived} arrive"
        if not is_whole and is_plain:
            # A person's pause passes through times that the plain route never has.
            is_paused = any(action[0] == "pause_at" for action in plan.actions)
            assert is_paused or self._reference.has_had(played), "a full disk left a false scene"
        return len({*arrived} - plan.unchecked)

    def run(self, library):
        """Returns how many steps arrived and were compared."""
        with self._running:
            self.start()
            self._follow(library)
            self.heal()
            return self._check_end()
