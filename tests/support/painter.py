"""A slow reference renderer, written from the protocol alone. It casts a ray for each pixel.

It knows discs, squares and magnified nearest-filtered textures. It marks the pixels that the
protocol leaves open (on an edge, or under a minified texture) as unsure.
"""

from typing import NamedTuple

import numpy as np

from support.geometry import quads

# The protocol places things within 0.1 px, so each pixel is also sampled that far around.
SAMPLES = 0.5 + 0.1 * np.array([[0, 0], [-1, -1], [1, -1], [-1, 1], [1, 1]])
# An alpha sprite is in two of them: "solid" has its pixels that are fully opaque.
PASSES = ("opaque", "solid", "alpha", "additive")


def _rgba(color):
    scale = 255 if np.asarray(color).dtype == np.uint8 else 1
    return np.append(np.divide(color, scale), 1)[:4]


def _blend(created, frames):
    keys = created["style"] | created["sprites"]
    if keys.get("blend", "auto") != "auto":
        return keys["blend"]
    colors = created["sprites"].get("color", [keys.get("color", [1, 1, 1])])
    alphas = [_rgba(color)[3] for color in colors] + [keys.get("opacity", 1)]
    if frames is not None:
        alphas += list(np.unique(frames[..., 3]) / 255)
    return "alpha" if keys.get("fade") or any(0 < alpha < 1 for alpha in alphas) else "opaque"


def _frame(keys, frames, age):
    sequence = keys.get("sequence", range(len(frames)))
    first, fps = keys.get("frame", 0), keys.get("fps", 0)
    lead = (first % 1 == 0) - 1e-4 if fps < 0 else 1e-4
    place = int(np.floor(first + lead + fps * age))
    last = len(sequence) - 1
    place = place % (last + 1) if keys.get("loop", True) else np.clip(place, 0, last)
    frame = frames[sequence[place]] / 255
    if keys.get("fill", "texture") != "texture":
        frame[..., :3] = 1 if keys["fill"] == "white" else frame[0, 0, :3].copy()
    return frame


def _tint(keys, age):
    fade = 1 - age / keys.get("lifetime", np.inf) if keys.get("fade") else 1
    return _rgba(keys.get("color", [1, 1, 1])) * [1, 1, 1, keys.get("opacity", 1) * fade]


def _region(quad):
    """The rows and columns that the quad may touch."""
    if quad.camera.perspective and (quad.camera.depth(quad.corners) <= 0).any():
        return np.s_[:, :]
    corners = quad.camera.project(quad.corners)
    low = np.clip(corners.min(axis=0) - 2, 0, quad.camera.size).astype(int)
    high = np.clip(corners.max(axis=0) + 2, 0, quad.camera.size).astype(int)
    return np.s_[low[1] : high[1], low[0] : high[0]]


class Fragments(NamedTuple):
    """A blended sprite's samples in a region."""

    region: tuple
    source: np.ndarray
    alpha: np.ndarray
    depth: np.ndarray
    blend: str
    surface: bool


class Painting:
    """What a scene must look like. `objects` are the arguments of `create` calls, oldest first."""

    def __init__(self, objects, textures, camera, age):
        width, height = camera.size.astype(int)
        self._pixels = np.stack(np.meshgrid(range(width), range(height)), -1)[:, :, None] + SAMPLES
        shape = self._pixels.shape[:3]
        self._color = np.zeros((*shape, 3))
        self._depth = np.full(shape, np.inf)
        self._distance = np.full(shape, np.inf)  # NaN under a sprite in screen space
        self._rank = np.zeros(shape, int)
        self._top = np.full(shape, -1)
        self._unsure = np.zeros(shape, bool)
        self._cover = np.zeros(shape, int)
        self._blended = []  # The Fragments of the present layer, in the order of their passes.
        self._top_depth = np.full(shape, np.inf)  # Of a blended sprite that is on top.
        self._top_is_surface = np.zeros(shape, bool)
        self._age = age
        self._camera = camera
        self.quads = []

        jobs = []
        for created in objects:
            frames = textures.get(created["style"].get("texture"))
            blend = _blend(created, frames)
            for quad in quads(
                created, camera, age, None if frames is None else frames.shape[2:0:-1]
            ):
                group = (quad.keys.get("layer", 0), quad.keys.get("space") == "screen")
                far_first = -quad.camera.depth(quad.centre) if blend == "alpha" else 0
                jobs.append((group, PASSES.index(blend), far_first, len(self.quads), frames))
                if blend == "alpha":
                    jobs.append((group, PASSES.index("solid"), 0, len(self.quads), frames))
                self.quads.append(quad)
        last_group = None
        for group, blend, _, rank, frames in sorted(jobs, key=lambda job: job[:4]):
            if group != last_group:
                self._composite()
                self._depth[:] = np.inf
                last_group = group
            if self.quads[rank].keys.get("visible", True):
                self._paint(rank, PASSES[blend], frames)
        self._composite()

        self.color = self._color[:, :, 0] * 255
        self.cover = self._cover[..., 0]
        self.top = self._top[..., 0]
        self.sure = ~self._unsure.any(axis=2) & (np.ptp(self._top, axis=2) == 0)
        self.sure &= np.ptp(self._color, axis=2).max(axis=2) == 0

    def _sample(self, quad, region, frames):
        """The shape's or texture's RGBA at each sample, and its depth."""
        pixels = self._pixels[region]
        u, v, depth = quad.intersect(pixels)
        inside = (u >= 0) & (u < 1) & (v >= 0) & (v < 1)
        if quad.camera.perspective:
            inside &= depth > 0
        sides = np.linalg.norm([quad.across, quad.down], axis=1)
        if 0 < sides.max() / quad.camera.pixel_size(quad.centre) < 1.5:
            offset = quad.camera.project(quad.centre) - pixels
            inside = ((offset >= -0.5) & (offset < 0.5)).all(axis=-1)
            self._unsure[region] |= inside & (frames is not None)
            texel = np.ones(4)
            if quad.keys.get("blend") == "additive":
                texel[3] = np.prod(sides / quad.camera.pixel_size(quad.centre))
                texel[3] *= np.pi / 4 if quad.keys.get("shape", "disc") == "disc" else 1
            return texel * inside[..., None], np.full_like(u, quad.camera.depth(quad.centre))
        if frames is None:
            if quad.keys.get("shape", "disc") == "disc":
                inside &= np.hypot(u - 0.5, v - 0.5) < 0.5
            return np.ones(4) * inside[..., None], depth
        frame = _frame(quad.keys, frames, self._age)
        rows, columns = frame.shape[:2]
        for step in np.eye(2):
            next_u, next_v, _ = quad.intersect(pixels + step)
            minified = np.hypot((next_u - u) * columns, (next_v - v) * rows) > 1 + 1e-9
            self._unsure[region] |= inside & minified
        texel = frame[(v * rows * inside).astype(int), (u * columns * inside).astype(int)]
        return texel * inside[..., None], depth

    def _paint(self, rank, blend, frames):
        quad = self.quads[rank]
        region = _region(quad)
        texel, depth = self._sample(quad, region, frames)
        source = texel * _tint(quad.keys, self._age)
        alpha = source[..., 3]
        if blend in ("solid", "alpha"):
            self._unsure[region] |= (alpha > 0.99) & (alpha < 1)
            alpha = alpha * ((alpha == 1) == (blend == "solid"))
        gap = self._depth[region] - depth
        tied = np.abs(gap) < 1e-12
        self._unsure[region] |= (alpha > 0) & ~tied & (np.abs(gap) < 1e-4 * np.abs(depth))
        shown = np.where(tied, rank > self._rank[region], gap > 0) & (alpha > 0)
        color = self._color[region]
        if blend in ("opaque", "solid"):
            self._unsure[region] |= np.abs(alpha - 0.5) < 0.01
            shown &= alpha >= 0.5
            color[shown] = source[shown][:, :3]
            self._depth[region][shown] = depth[shown]
            on_screen = quad.keys.get("space") == "screen"
            self._distance[region][shown] = np.nan if on_screen else depth[shown]
            self._rank[region][shown] = rank
            self._cover[region][shown] = 0
        self._cover[region] += shown
        on_top = shown & (texel[..., 3] >= 0.5)
        if blend in ("alpha", "additive"):
            surface = blend == "alpha" and quad.keys.get("billboard") == "none"
            depth = depth - 1e-9 * (rank if blend == "alpha" else len(self.quads))  # For ties.
            self._blended.append(Fragments(region, source, alpha * shown, depth, blend, surface))
            by_depth = self._top_is_surface[region] | surface
            on_top &= ~by_depth | (depth <= self._top_depth[region])
            self._top_depth[region][on_top] = depth[on_top]
            self._top_is_surface[region][on_top] = surface
        self._top[region][on_top] = rank

    def _composite(self):
        """Blends a layer's fragments: surfaces by depth, and between those the rest in turn."""
        surfaces = [one for one in self._blended if one.surface]
        depths = np.full((len(surfaces), *self._depth.shape), np.inf)
        alphas = np.zeros_like(depths)
        for depth, alpha, one in zip(depths, alphas, surfaces, strict=True):
            depth[one.region] = np.where(one.alpha > 0, one.depth, np.inf)
            alpha[one.region] = one.alpha
        self._unsure |= np.isfinite(depths).sum(axis=0) > 4
        last_slab, turns, lights = np.full(self._depth.shape, np.inf), [], []
        for one in self._blended:
            gaps, there = one.depth - depths[(..., *one.region, slice(None))], one.alpha > 0
            close = (np.abs(gaps) > 1e-6) & (np.abs(gaps) < 1e-4 * np.abs(one.depth))
            self._unsure[one.region] |= there & close.any(axis=0)
            slab = (gaps > 0).sum(axis=0)  # How many surfaces are in front of it.
            if one.blend == "additive":
                lights.append(
                    (one, (1 - alphas[(..., *one.region, slice(None))] * (gaps > 0)).prod(axis=0))
                )
                continue
            if not one.surface:  # Its centre and a surface may ask for opposite orders.
                self._unsure[one.region] |= there & (slab > last_slab[one.region])
                last_slab[one.region][there] = slab[there]
            turns += [(-k, not one.surface, one, slab == k) for k in np.unique(slab[there])]
        for *_, one, within in sorted(turns, key=lambda turn: turn[:2]):
            color = self._color[one.region]
            color += (one.source[..., :3] - color) * (one.alpha * within)[..., None]
        for one, through in lights:
            self._color[one.region] += one.source[..., :3] * (one.alpha * through)[..., None]
        self._color.clip(max=1, out=self._color)
        self._blended = []
        self._top_depth[:] = np.inf

    def check_depths(self, depths, eye):
        """Asserts that each of a screenshot's depths lies among those of its pixel's samples."""
        distance = np.nan_to_num(self._distance - self._camera.depth(np.array(eye)), posinf=np.inf)
        least, most = distance.min(axis=2), distance.max(axis=2)
        wrong = np.argwhere(self.sure & ~((depths >= least - 2e-3) & (depths <= most + 2e-3)))
        for y, x in wrong[:1]:
            raise AssertionError(
                f"{len(wrong)} wrong depths; ({x}, {y}) is {depths[y, x]}, not {least[y, x]}"
            )

    def check(self, picture):
        """Asserts that a picture on a black background is this painting."""
        # Each blend may round once more.
        error = np.abs(picture[..., :3] - self.color).max(axis=2)
        wrong = np.argwhere(self.sure & (error > np.maximum(2, self.cover)))
        for y, x in wrong[:1]:
            top = self.quads[self.top[y, x]] if self.top[y, x] >= 0 else None
            raise AssertionError(
                f"{len(wrong)} wrong pixels; ({x}, {y}) is {picture[y, x, :3]}, not "
                f"{self.color[y, x].round()}, of {top and (top.id, top.index, top.keys)}"
            )
