"""A connection with the short words that render tests use, and ways to read pictures."""

import numpy as np

from support.geometry import Camera
from support.painter import Painting
from support.wire import Wire

WIDTH, HEIGHT = 128, 96
SIZE_FLAGS = ("--size", f"{WIDTH}x{HEIGHT}")

BLACK, WHITE = (0, 0, 0), (255, 255, 255)
RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)
YELLOW, CYAN, MAGENTA = (255, 255, 0), (0, 255, 255), (255, 0, 255)
SIX = (RED, GREEN, BLUE, YELLOW, CYAN, MAGENTA)
# Each corner differs, so any turn or mirror shows.
CORNERS = ((RED, GREEN), (BLUE, YELLOW))


def rgb(color, alpha=1):
    """A colour of bytes, as the protocol's numbers from 0 to 1."""
    return [*(channel / 255 for channel in color), alpha]


def lit(picture):
    return picture[..., :3].any(axis=2)


def showing(picture, color):
    return (picture[..., :3] == color).all(axis=2)


def extent(mask):
    """The x, y, width and height of the true pixels, or None."""
    rows, columns = np.nonzero(mask)
    if not len(rows):
        return None
    return int(columns.min()), int(rows.min()), int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1


def centroid(mask):
    assert mask.any(), "nothing is drawn"
    return np.argwhere(mask).mean(axis=0)[::-1] + 0.5


def blocks(*rectangles, size=(WIDTH, HEIGHT)):
    """A black picture with each `(x, y, width, height, colour or pixels)` laid on it in turn."""
    picture = np.zeros((size[1], size[0], 3), np.uint8)
    for x, y, width, height, color in rectangles:
        picture[y : y + height, x : x + width] = color
    return picture


def assert_pixels(actual, expected, within=0):
    """Compares as many channels as `expected` has. It may be one colour for all pixels."""
    expected = np.asarray(expected, float)
    actual = np.asarray(actual)[..., : expected.shape[-1]]
    assert actual.size, "no pixels to compare"
    expected = np.broadcast_to(expected, actual.shape)
    wrong = np.argwhere(np.atleast_1d(np.abs(actual - expected).max(axis=-1) > within))
    if len(wrong):
        at = tuple(wrong[0].tolist()) if actual.ndim > 1 else ()
        raise AssertionError(f"{len(wrong)} wrong pixels; {at} is {actual[at]}, not {expected[at]}")


class Stage(Wire):
    """Remembers what it creates, so that the reference painter can draw the same scene."""

    def __init__(self, address):
        super().__init__(address)
        self.objects = {}
        self.textures = {}
        self.camera = None
        self.time = 0

    def reset(self):
        """An empty black scene, a clock held at 0, and a 2D view in which a unit is a pixel."""
        self.call("clear")
        self.call("view", background=None, box=None, cell=None, clip=None, occlusion=0, outline=0)
        self.call("view", shadows=0, light=None)
        self.call("clock", time=0, rate=0)
        self.look(position=[0, 0, 10])  # or an earlier test's `fov` would outlast the rect
        self.look(rect=[0, 0, WIDTH, HEIGHT])

    def look(self, **keys):
        """Sets the whole camera: what is not given goes back to its default."""
        if "rect" not in keys:
            plain = {"target": [0, 0, 0], "up": [0, 1, 0], "fov": 45, "flip_y": False}
            projection = "orthographic" if "height" in keys else "perspective"
            keys = plain | {"projection": projection} | keys
        self.call("camera", **keys)
        self.camera = Camera((WIDTH, HEIGHT), **keys)

    def at(self, time):
        self.call("clock", time=time)
        self.time = time
        return self

    def add(self, id, position, columns=None, transform=None, **style):
        sprites = {"position": position} | (columns or {})
        created = {"id": id, "sprites": sprites, "style": style, "transform": transform or {}}
        self.call("create", **created)
        self.objects.pop(id, None)
        self.objects[id] = created

    def square(self, id, position, side=4, color=WHITE, **options):
        """Adds an object of one square, sized in world units."""
        style = {"shape": "square", "size": side, "color": rgb(color)} | options
        self.add(id, [position], **style)

    def texture(self, id, pixels, columns=1, rows=1, filter="nearest"):
        pixels = np.asarray(pixels, np.uint8)
        self.call("texture", id=id, pixels=pixels, columns=columns, rows=rows, filter=filter)
        sheet = np.dstack([pixels, np.full(pixels.shape[:2], 255)])[..., :4]
        strips = np.split(sheet, rows)
        self.textures[id] = np.concatenate([np.split(strip, columns, axis=1) for strip in strips])

    def pixel(self, x, y):
        return tuple(self.picture()[y, x, :3].tolist())

    def extent(self):
        return extent(lit(self.picture()))

    def centre(self, color=WHITE):
        """The middle of the pixels of one colour."""
        return tuple(centroid(showing(self.picture(), color)).tolist())

    def picked(self, x, y):
        hit = self.call("pick", x=x, y=y)
        return hit and (hit["id"], hit["index"])

    def frame_stats(self):
        self.picture()
        return self.call("stats")

    def painting(self):
        """The reference picture, given that every object was created at time 0 and left alone."""
        return Painting(self.objects.values(), self.textures, self.camera, self.time)

    def check_painting(self):
        painting = self.painting()
        assert (painting.sure & (painting.cover > 0)).sum() > 20, "the scene shows too little"
        painting.check(self.picture())
        return painting
