"""Each row has an animation of its own, for each column that can have one."""

from dataclasses import dataclass

import numpy as np
import pytest

from support.stage import BLUE, RED, WHITE, assert_pixels, lit, rgb

BLOCK = 8192
KEYS = ("position", "size", "color", "opacity", "rotation")
STYLE = {"size": 6.0, "color": [255, 0, 0, 255], "opacity": 1.0, "rotation": 0.25}


def random_rows(rng, key, count):
    if key == "color":
        return rng.integers(0, 256, (count, 4)).astype(np.uint8)
    if key == "position":
        return (rng.uniform(8, 88, (count, 3)) * (1, 1, 0)).astype(rng.choice(["f4", "f8"]))
    return rng.uniform(*{"size": (3, 14), "opacity": (0.2, 1), "rotation": (-9, 9)}[key], count)


@dataclass
class Tween:
    call: int
    start: float
    to: np.ndarray
    duration: float
    loop: str
    easing: str

    def progress(self, time):
        rounds = max(time - self.start, 0) / self.duration
        u = {"once": min(rounds, 1), "repeat": rounds % 1, "pingpong": 1 - abs(rounds % 2 - 1)}
        u = u[self.loop]
        return u * u * (3 - 2 * u) if self.easing == "smooth" else u


class Program:
    """Makes random calls, and works out a row at a time what they should do."""

    def __init__(self, stage, seed, hidden=0, **style):
        self.stage, self.rng, self.hidden = stage, np.random.default_rng(seed), hidden
        self.calls, self.ended = 0, set()
        self.sent = ["position", *(key for key in KEYS[1:] if self.rng.random() < 0.5)]
        columns, self.rows = self.new_rows(6)
        # The rows that it follows come after some that are out of sight.
        for key, rows in columns.items():
            away = rows[:1] + 1000 if key == "position" else rows[:1]
            columns[key] = np.concatenate([away.repeat(hidden, axis=0), rows])
        self.style = {"shape": "square", "blend": "alpha"} | style
        own = STYLE | {"color": rgb(RED)}
        stage.call("create", id="a", sprites=columns, style=own | self.style)

    def new_rows(self, count):
        columns = {key: random_rows(self.rng, key, count) for key in self.sent}
        values = [STYLE | {key: rows[i] for key, rows in columns.items()} for i in range(count)]
        return columns, [{key: (np.array(row[key], float), None) for key in KEYS} for row in values]

    def value(self, row, key):
        start, tween = row[key]
        value = start + (tween.to - start) * tween.progress(self.stage.time) if tween else start
        return np.floor(value + 0.5) if key == "color" else value

    def some(self):
        return self.rng.integers(0, len(self.rows), self.rng.integers(1, 4))

    def animate(self):
        rng, whole = self.rng, not self.hidden and self.rng.random() < 0.3
        chosen = np.arange(len(self.rows)) if whole else self.some()
        keys = [str(key) for key in rng.choice(KEYS, rng.integers(1, 4), replace=False)]
        targets = {key: random_rows(rng, key, len(chosen)) for key in keys}
        timing = {
            "duration": float(rng.choice([0.5, 0.75, 3])),
            "loop": str(rng.choice(["once", "once", "repeat", "pingpong"])),
            "easing": str(rng.choice(["linear", "smooth"])),
        }
        part = {} if whole else {"indices": chosen + self.hidden}
        self.stage.call("animate", id="a", sprites=targets, **timing, **part)
        self.calls += 1
        for key, rows in targets.items():
            for index, to in dict(zip(chosen, rows, strict=True)).items():
                tween = Tween(self.calls, self.stage.time, to.astype(float), **timing)
                self.rows[index][key] = (self.value(self.rows[index], key), tween)

    def update(self):
        chosen, key = self.some(), str(self.rng.choice(self.sent))
        rows = random_rows(self.rng, key, len(chosen))
        self.stage.call("update", id="a", indices=chosen + self.hidden, sprites={key: rows})
        for index, value in zip(chosen, rows, strict=True):
            self.rows[index][key] = (value.astype(float), None)

    def append(self):
        columns, rows = self.new_rows(2)
        self.stage.call("append", id="a", sprites=columns)
        self.rows += rows

    def remove(self):
        if len(self.rows) > 4:
            gone = self.some()
            self.stage.call("remove", id="a", indices=gone + self.hidden)
            self.rows = [row for i, row in enumerate(self.rows) if i not in gone]

    def tick(self):
        self.stage.at(self.stage.time + float(self.rng.choice([0.125, 0.25, 1, -0.25])))
        tweens = [tween for row in self.rows for _, tween in row.values() if tween]
        time = self.stage.time
        self.ended |= {t.call for t in tweens if t.loop == "once" and t.start + t.duration <= time}

    def step(self):
        moves = [self.animate] * 3 + [self.tick] * 3 + [self.update, self.append, self.remove]
        moves[self.rng.integers(len(moves))]()

    def columns(self):
        return {key: np.array([self.value(row, key) for row in self.rows]) for key in KEYS}


@pytest.mark.parametrize(
    ("seed", "hidden"), [*((seed, 0) for seed in range(8)), (8, 5 * BLOCK - 4)]
)
def test_random_calls_do_to_each_row_what_they_would_to_it_alone(cpu, seed, hidden):
    program = Program(cpu.at(0), seed, hidden)
    cpu.call("subscribe", events=["animation_end"])
    for _ in range(80):
        program.step()
        got = cpu.call("get", id="a")["sprites"]
        for key, rows in program.columns().items():
            held = got[key][hidden:] if key in got else np.broadcast_to(STYLE[key], rows.shape)
            assert held == pytest.approx(rows, abs=1.01 if key == "color" else 1e-9), key
        assert len(cpu.events) == len(program.ended)
    assert program.ended


def still_picture(stage, program):
    columns = program.columns()
    columns["color"] = columns["color"].astype(np.uint8)
    stage.call("update", id="a", style={"visible": False})
    stage.call("create", id="still", sprites=columns, style=program.style)
    picture = stage.picture()
    stage.call("remove", id="still")
    stage.call("update", id="a", style={"visible": True})
    return picture


# `gl` takes seconds to compile each further variant that has rows' animations.
SLOW_GL = [pytest.mark.gl, pytest.mark.slow]


@pytest.mark.parametrize(
    ("backend", "hidden"),
    [
        ("cpu", 0),
        ("cpu", BLOCK - 3),
        pytest.param("gl", 0, marks=pytest.mark.gl),
        pytest.param("gl", BLOCK - 3, marks=SLOW_GL),
    ],
)
def test_rows_on_their_way_look_as_still_ones_do_there(stage, hidden):
    program = Program(stage.at(1e6), 20 + hidden, hidden)
    for _ in range(8):
        for _ in range(6):
            program.step()
        picture = stage.picture()
        wrong = np.abs(picture.astype(int) - still_picture(stage, program)).max(axis=2) > 2
        assert lit(picture).sum() > 30 and wrong.sum() <= 1


@pytest.mark.parametrize("loop", ["once", "repeat", "pingpong"])
def test_a_row_that_comes_from_afar_is_placed_to_the_pixel(stage, loop):
    stage.add("a", [[-3e8 + 20, 20], [60, 60]], shape="square", size=4)
    far = {"position": [[6e8 + 20, 20]]}
    stage.at(0.1).call("animate", id="a", indices=[0], duration=3, loop=loop, sprites=far)
    assert stage.at(1.1 if loop == "once" else 7.1).extent() == (18, 18, 44, 44)
    assert stage.picked(20, 20) == ("a", 0)


def test_a_row_is_found_wherever_it_has_come_to(stage):
    stage.add("a", np.full((BLOCK + 2, 2), -500.0), shape="square", size=2)
    stage.square("b", [-900, 0])
    targets = {"position": [[30, 30]], "size": [12]}
    stage.call("animate", id="a", indices=[BLOCK + 1], duration=2, sprites=targets)
    assert stage.extent() is None
    assert stage.at(2).extent() == (24, 24, 12, 12)
    found = stage.call("query", sphere={"center": [36, 30, 0], "radius": 1})
    assert found["hits"] == [{"id": "a", "indices": [BLOCK + 1]}]
    stage.square("b", [36, 30])
    assert stage.call("collide", a="b", b="a")["pairs"] == [[0, BLOCK + 1]]


def test_a_fit_holds_rows_where_they_are_now(cpu):
    cpu.add("a", [[0, 0], [10, 10]], size=1)
    before = cpu.call("camera", fit=True)
    targets = {"position": [[900, 900]], "size": [50]}
    cpu.call("animate", id="a", indices=[1], duration=1, sprites=targets)
    assert cpu.call("camera", fit=True)["rect"] == pytest.approx(before["rect"])
    assert cpu.at(1).call("camera", fit=True)["rect"][3] > 900


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gl", marks=SLOW_GL)])
def test_links_and_trails_go_with_a_row(stage):
    stage.add("a", [[10, 10], [10, 50]], size=0, trail=2)
    stage.call("update", id="a", links={"pairs": [[0, 1]], "size": 4})
    stage.call("step")
    stage.call("animate", id="a", indices=[1], duration=2, sprites={"position": [[90, 50]]})
    stage.at(1)
    assert stage.pixel(30, 30) == WHITE and stage.pixel(30, 50) != (0, 0, 0)
    assert stage.pixel(10, 30) == stage.pixel(70, 50) == (0, 0, 0)


def test_rows_go_on_with_the_styles_animation_when_one_parts_from_it(stage):
    stage.call("subscribe", events=["animation_end"])
    stage.add("a", [[10, 10], [30, 10]], shape="square", size=4, color=rgb(RED))
    stage.call("animate", id="a", duration=4, style={"color": rgb(BLUE), "size": 12})
    own = {"color": rgb(WHITE), "size": [2, 20]}
    stage.at(1).call("animate", id="a", duration=1, indices=[0], style=own)
    assert stage.at(2).pixel(10, 18) == WHITE and stage.pixel(33, 13) == (128, 0, 128)
    stage.call("append", id="a", sprites={"position": [[60, 10]]})
    assert stage.at(4).pixel(35, 15) == stage.pixel(65, 15) == BLUE
    assert len(stage.events) == 2


def test_a_row_is_blended_only_while_it_fades(stage):
    """Only an opaque object has outlines."""
    stage.add("a", [[20, 20], [60, 20]], {"opacity": [0, 1]}, shape="sphere", size=30)
    stage.call("view", outline=1)
    stage.call("animate", id="a", indices=[0], duration=2, style={"opacity": 1})
    half = stage.at(1).pixel(20, 20)
    arrived = stage.at(2).picture()
    stage.call("update", id="a", sprites={"opacity": None})
    assert_pixels(arrived, stage.picture())
    assert half == pytest.approx(arrived[20, 20, :3] / 2, abs=2)


def test_an_object_with_no_rows_ends_only_what_began_without_any(cpu):
    cpu.call("subscribe", events=["animation_end"])
    cpu.add("emptied", [[0, 0]])
    cpu.add("empty", [])
    cpu.call("animate", id="emptied", duration=1, sprites={"position": [[1, 1]]})
    cpu.call("animate", id="empty", duration=1, sprites={"position": []})
    cpu.call("remove", id="emptied", indices=[0])
    cpu.at(2).call("sync")
    assert list(cpu.events) == [("animation_end", {"id": "empty"})]


def test_many_objects_end_in_the_order_of_their_times(cpu):
    cpu.call("subscribe", events=["animation_end"])
    durations = np.random.default_rng(0).permutation(40).tolist()
    for duration in durations:
        cpu.add(str(duration), [[0, 0]])
        cpu.call("animate", id=str(duration), duration=duration + 1, style={"opacity": 0})
    for duration in durations[::3]:
        cpu.call("remove", id=str(duration))
    cpu.at(20).at(50).call("sync")
    left = sorted(set(durations) - set(durations[::3]))
    assert [int(event["id"]) for _, event in cpu.events] == left
