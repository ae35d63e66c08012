"""The scene as the protocol describes it, in the plainest terms: no chunks, grid or lazy motion.

Each method takes a call's arguments, and raises `Refused` before it changes anything. The clock
only goes forward, so motion is simply added up at each tick.
"""

import numpy as np

WIDTHS = {"position": (3,), "drift": (3,), "value": (), "lifetime": ()}


class Refused(Exception):
    """Holds the error code."""


def require(condition, code="invalid_argument"):
    if not condition:
        raise Refused(code)


def count_of(sprites):
    """The number of rows, which all the columns must share."""
    counts = {len(rows) for rows in sprites.values() if rows is not None}
    require(len(counts) <= 1)
    return counts.pop() if counts else 0


class Object:
    def __init__(self):
        self.columns = {"position": np.zeros((0, 3))}
        # What the protocol remembers of each row besides its columns.
        self.hidden = {"age": np.zeros(0), "serial": np.zeros(0), "gained": np.zeros((0, 3))}
        # A row with a `duration` is on its way from `start` to `end`, or there.
        self.hidden |= {name: np.zeros((0, 3)) for name in ("start", "end")}
        self.hidden |= {name: np.zeros(0) for name in ("elapsed", "duration")}
        self.style = {"acceleration": np.zeros(3), "capacity": None}
        self.transform = {"position": np.zeros(3), "drift": np.zeros(3)}
        self.tween = None  # of the transform: (start, end, elapsed, duration)
        self.serials = 0

    @property
    def count(self):
        return len(self.columns["position"])

    def alive(self):
        return self.hidden["age"] < self.columns.get("lifetime", np.inf)

    def keep(self, rows):
        for table in (self.columns, self.hidden):
            table.update({name: values[rows] for name, values in table.items()})

    def grow(self, count):
        for table in (self.columns, self.hidden):
            for name, values in table.items():
                table[name] = np.concatenate([values, np.zeros((count, *values.shape[1:]))])

    def bear(self, rows):
        self.hidden["age"][rows] = 0
        self.hidden["serial"][rows] = self.serials + np.arange(len(rows))
        self.serials += len(rows)

    def write(self, sprites, rows):
        for name, values in sprites.items():
            if values is None:
                self.columns.pop(name, None)
            else:
                self.columns.setdefault(name, np.zeros((self.count, *WIDTHS[name])))[rows] = values
            if name in ("position", "drift"):
                self.hidden["gained"][rows] = 0
                self.hidden["duration"][rows] = 0

    def configure(self, style, transform):
        self.style |= style
        self.transform |= {key: np.array(value, float) for key, value in transform.items()}
        if "acceleration" in style:
            self.hidden["duration"][:] = 0
        if transform:
            self.tween = None

    def tick(self, seconds):
        hidden = self.hidden
        glides = hidden["duration"] > 0
        pull = np.array(self.style["acceleration"], float) * ~glides[:, None]
        speed = self.columns.get("drift", 0) + self.hidden["gained"]
        self.columns["position"] += speed * seconds + pull * seconds**2 / 2
        self.hidden["gained"] += pull * seconds
        self.hidden["age"] += seconds
        self.transform["position"] += self.transform["drift"] * seconds
        hidden["elapsed"] = np.minimum(hidden["elapsed"] + seconds, hidden["duration"])
        start, end = hidden["start"][glides], hidden["end"][glides]
        share = hidden["elapsed"][glides] / hidden["duration"][glides]
        self.columns["position"][glides] = start + (end - start) * share[:, None]
        if self.tween:
            start, end, elapsed, duration = self.tween
            elapsed = min(elapsed + seconds, duration)
            self.transform["position"] = start + (end - start) * elapsed / duration
            self.tween = (start, end, elapsed, duration)


class Scene:
    def __init__(self):
        self.objects = {}
        self.time = 0

    def find(self, id):
        require(id in self.objects, "not_found")
        return self.objects[id]

    def create(self, id, sprites, style, transform):
        made, rows = Object(), np.arange(count_of(sprites))
        made.grow(len(rows))
        made.bear(rows)
        made.write(sprites, rows)
        made.configure(style, transform)
        self.objects.pop(id, None)
        self.objects[id] = made

    def update(self, id, sprites=(), style=(), transform=(), offset=None, indices=None):
        target, sprites = self.find(id), dict(sprites)
        count = count_of(sprites)
        if offset is not None or indices is not None:
            rows = offset + np.arange(count) if indices is None else np.array(indices)
            require(len(rows) == count and (rows < target.count).all())
            require(sprites.keys() <= target.columns.keys())
        elif "position" in sprites and count != target.count:
            require(0 in (count, target.count) or target.columns.keys() <= sprites.keys())
            target.columns = {"position": target.columns["position"]}
            rows, kept = np.arange(count), min(count, target.count)
            target.keep(rows[:kept])
            target.hidden["serial"].sort()
            target.grow(count - kept)
            target.bear(rows[kept:])
        else:
            require(count == target.count or all(rows is None for rows in sprites.values()))
            rows = np.arange(target.count)
        target.write(sprites, rows)
        target.configure(dict(style), dict(transform))

    def append(self, id, sprites):
        target, count = self.find(id), count_of(sprites)
        require(target.count == 0 or target.columns.keys() == sprites.keys())
        if target.count == 0:
            target.columns = {name: np.zeros((0, *WIDTHS[name])) for name in sprites}
        capacity = target.style["capacity"]
        if capacity is None:
            target.keep(target.alive())
        before = target.count
        target.grow(count if capacity is None else min(count, capacity - before))
        oldest_first = np.argsort(target.hidden["serial"][:before])
        places = np.concatenate([np.arange(before, target.count), oldest_first])
        rows = np.resize(places, count)
        target.bear(rows)
        target.write(sprites, rows)

    def animate(self, id, duration, sprites=None, transform=None):
        target = self.find(id)
        if sprites:
            require(count_of(sprites) == target.count)
            target.style["acceleration"] = np.zeros(3)
            target.hidden["gained"][:] = 0
            target.columns.get("drift", np.zeros(0))[:] = 0
            target.hidden["start"][:] = target.columns["position"]
            target.hidden["end"][:] = sprites["position"]
            target.hidden["elapsed"][:] = 0
            target.hidden["duration"][:] = duration
        if transform:
            target.transform["drift"] = np.zeros(3)
            start = target.transform["position"].copy()
            target.tween = (start, np.array(transform["position"]), 0, duration)

    def remove(self, id=None, indices=None, prefix=None):
        if prefix is not None:
            self.objects = {
                id: kept for id, kept in self.objects.items() if not id.startswith(prefix)
            }
            return
        target = self.find(id)
        if indices is None:
            del self.objects[id]
        else:
            require(max(indices) < target.count)
            target.keep(np.delete(np.arange(target.count), indices))

    def clear(self):
        self.objects = {}

    def clock(self, time):
        for target in self.objects.values():
            target.tick(time - self.time)
        self.time = time
