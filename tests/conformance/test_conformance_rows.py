"""Random edits of an object of several blocks, against plain NumPy."""

import numpy as np
import pytest

BLOCK = 8192


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server("--backend", "cpu", "--size", "200x200")


class Model:
    """Each row has a number that never changes, by which its links are kept."""

    def __init__(self, random):
        self.random, self.made = random, 0
        self.columns = self.fresh(6 * BLOCK + int(random.integers(BLOCK)))
        self.pairs = random.integers(len(self), size=(3000, 2))

    def __len__(self):
        return len(self.columns["key"])

    def fresh(self, count):
        self.made += count
        scale = self.random.choice([1, 2**30, 2**55])
        return {
            "key": np.arange(self.made - count, self.made),
            "position": self.random.random((count, 3)).astype(self.random.choice(["f4", "f8"])),
            "n": self.random.integers(-99, 99, count) * scale + 1,
            "t": np.array([f"t{i}" for i in self.random.integers(self.made, size=count)], object),
        }

    def write(self, rows, new, names):
        self.columns["position"] = self.columns["position"].astype("f8")
        for name in names:
            self.columns[name][rows] = new[name]

    def keep(self, rows):
        self.columns = {name: column[rows] for name, column in self.columns.items()}

    def append(self, new, capacity):
        room = int(np.clip(capacity - len(self), 0, len(new["key"])))
        self.columns = {k: np.concatenate([v, new[k][:room]]) for k, v in self.columns.items()}
        oldest = np.argsort(self.columns["key"])[: len(new["key"]) - room]
        self.write(oldest, {name: column[room:] for name, column in new.items()}, new)

    def links(self):
        row_of = np.full(self.made, -1)
        row_of[self.columns["key"]] = np.arange(len(self))
        pairs = row_of[self.pairs]
        return pairs[(pairs >= 0).all(axis=1)]


def as_args(columns):
    data = {"n": columns["n"], "t": columns["t"].tolist()}
    return {"id": "a", "sprites": {"position": columns["position"]}, "data": data}


def send(wire, random, method, columns, indices=None, **last):
    """In one to three parts, cut at a block's end or anywhere."""
    count = len(columns["key"])
    cuts = [random.choice([min(BLOCK, count), random.integers(count + 1)]) for _ in range(2)]
    ends = [0, *sorted(cuts[: random.integers(3)]), count]
    for index in range(len(ends) - 1):
        rows = slice(ends[index], ends[index + 1])
        args = as_args({name: column[rows] for name, column in columns.items()})
        args |= {} if indices is None else {"indices": indices[rows]}
        args |= last if index == len(ends) - 2 else {}
        wire.call(method, part=[index, len(ends) - 1], **args)


def edit(wire, model, random):
    count = min(int(random.choice([1, 300, BLOCK])), len(model) // 2)
    match random.integers(4):
        case 0:
            first = min(int(random.choice([BLOCK, 77])), len(model) - count)
            new = model.fresh(count)
            send(wire, random, "update", new, offset=first)
            model.write(slice(first, first + count), new, ("position", "n", "t"))
        case 1:
            rows, new = random.permutation(len(model))[:count], model.fresh(count)
            send(wire, random, "update", new, indices=rows)
            model.write(rows, new, ("position", "n", "t"))
        case 2:
            capacity = len(model) + int(random.choice([0, 100, 10**6, 10**6, 10**6]))
            new = model.fresh(count)
            wire.call("update", id="a", style={"capacity": capacity})
            send(wire, random, "append", new)
            model.append(new, capacity)
        case 3:
            scattered, first = random.integers(len(model), size=count), np.arange(count)
            rows = random.choice([scattered, first, len(model) - 1 - first])
            wire.call("remove", id="a", indices=rows)
            model.keep(np.setdiff1d(np.arange(len(model)), rows))


@pytest.mark.parametrize(("seed", "linked"), [(0, True), (1, True), (2, False), (3, False)])
def test_columns_data_and_links_stay_in_step(server, seed, linked):
    """Without links and trails, a small edit copies only the blocks that it touches."""
    random = np.random.default_rng(seed)
    model = Model(random)
    with server.connect() as wire:
        send(wire, random, "create", model.columns, style={"trail": 2 * linked})
        wire.call("update", id="a", links={"pairs": model.pairs if linked else None})
        for _ in range(14):
            edit(wire, model, random)
            wire.call("step")
            got = wire.call("get", id="a")
            assert np.array_equal(got["sprites"]["position"], model.columns["position"])
            assert np.array_equal(got["data"]["n"], model.columns["n"])
            assert got["data"]["t"] == model.columns["t"].tolist()
            assert not linked or np.array_equal(got["links"]["pairs"], model.links())
            assert wire.call("stats")["sprites"] == len(model)


def test_rows_of_a_large_object_keep_times_of_their_own(server):
    count = 5 * BLOCK
    ones = {"position": np.zeros((BLOCK, 3)), "drift": np.ones((BLOCK, 3))}
    with server.connect() as wire:
        wire.call("clock", time=0, rate=0)
        sprites = {name: np.tile(rows, (5, 1)) for name, rows in ones.items()}
        wire.call("create", id="a", sprites=sprites, style={"lifetime": 10})
        wire.call("clock", time=1)
        wire.call("update", id="a", offset=BLOCK, sprites=ones)
        wire.call("clock", time=2)
        wire.call("append", id="a", sprites=ones)
        wire.call("append", id="a", sprites=ones)
        wire.call("remove", id="a", indices=[count + 5])
        wire.call("clock", time=5)
        expected = np.repeat([5, 4, 5, 3], [BLOCK, BLOCK, 3 * BLOCK, 2 * BLOCK - 1])
        assert np.array_equal(wire.call("get", id="a")["sprites"]["position"][:, 0], expected)
        wire.call("clock", time=10)
        wire.call("append", id="a", sprites=ones)
        assert wire.call("get", id="a")["count"] == 3 * BLOCK - 1


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
def test_where_and_log_colours_agree_with_numpy(server, dtype):
    random = np.random.default_rng(0)
    values = (10 ** random.uniform(0, 17 if dtype == "i8" else 8, 150 * 150)).astype(dtype)
    listed = values[:40]
    low, high = np.sort(values)[[3000, 19000]]
    tests = {"min": low.item(), "max": high.item(), "not": listed}
    style = {"size_px": 1, "color_by": "v", "norm": "log", "colormap": "gray"}
    position = np.indices((150, 150))[::-1].reshape(2, -1).T + 0.5
    with server.connect() as wire:
        wire.call("camera", rect=[0, 0, 200, 200])
        wire.call("view", background="#ff0000")
        wire.call("create", id="a", sprites={"position": position}, data={"v": values}, style=style)
        wire.call("update", id="a", style={"where": {"v": tests}})
        pixels = wire.picture()[:150, :150].reshape(-1, 4).astype(int)
    shown = pixels[:, 0] == pixels[:, 1]
    assert np.array_equal(shown, (values >= low) & (values <= high) & ~np.isin(values, listed))
    logs = np.log(values.astype("f8"))
    grays = 255 * (logs - logs.min()) / np.ptp(logs)
    assert np.abs(pixels[shown, 0] - grays[shown]).max() < 0.6


def test_a_label_that_keeps_changing_takes_no_more_memory(server):
    with server.connect() as wire:
        wire.call("create", id="a", sprites={"position": np.eye(3), "text": ["x", "y", "z"]})
        used = []
        for step in range(3000):
            wire.notify("update", id="a", offset=1, sprites={"text": [f"step {step:0100}"]})
            if step % 100 == 0:
                used.append(wire.call("stats")["memory"])
        assert wire.call("get", id="a")["sprites"]["text"] == ["x", f"step {2999:0100}", "z"]
    assert max(used[15:]) < max(used[:15]) + 200_000
