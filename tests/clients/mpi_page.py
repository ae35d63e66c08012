"""Run by two ranks. People on rank 0 use the live page, whose pictures must be one server's."""

import asyncio
import io
import threading
from urllib.parse import urlsplit

import aiohttp
import numpy as np
from mpi4py import MPI
from PIL import Image

import spritecast as sc
import spritecast.mpi

comm = MPI.COMM_WORLD
SIZE = (400, 300)
CAMERA = {"position": (3, -7, 4), "target": (0, 0, 0), "up": (0, 0, 1)}
random = np.random.default_rng(0)
XYZ = random.normal(size=(2000, 3))
XYZ = XYZ[np.argsort(XYZ[:, 0])]
KINDS = np.where(XYZ[:, 0] < -0.5, "Cu", np.where(XYZ[:, 0] < 1, "O", "Ag"))
TIMES = np.datetime64("2024-03-01") + np.arange(2000).astype("m8[h]")
MINE = slice(1000 * comm.rank, 1000 * (comm.rank + 1))
SPHERES = {"shape": "sphere", "size": 0.3}


def looks(rows):
    height = {"value": XYZ[rows, 2], "range": (-2, 2)}
    span = TIMES[[0, -1]]
    yield {"data": {"kind": KINDS[rows]}, "color_by": "kind", **SPHERES}, {"outline": 1}
    yield {"size_px": 5, "colormap": "magma", **height}, {"background": "white", "axes": True}
    yield {"data": {"born": TIMES[rows]}, "color_by": "born", "range": span, **SPHERES}, {}
    yield {"blend": "density", "norm": "log", "shape": "glow", "size": 1}, {}
    yield {"blend": "density", "size_px": 9, "value": XYZ[rows, 2]}, {}


def fill(scene, rows, style, view):
    scene.clear()
    scene.create("atoms", XYZ[rows], **style)
    scene.create("heat", XYZ[rows], value=XYZ[rows, 0], range=(-3, 3), size=0)
    plain = {"outline": 0, "background": "black", "axes": False}
    scene.view(
        title="<b>A</b>", legend=["atoms", "heat"], tripod=True, scale_bar="nm", **plain | view
    )
    scene.view(plot=["energy", "gone"])
    scene.samples("gone", *([[0, 1], [2, 3]] if view else []), replace=True)
    scene.step("t = 3", values={"energy": len(style)})
    scene.camera(**CAMERA)


def assert_alike(merged, whole):
    wrong = (np.abs(merged.astype(int) - whole) > 3).any(axis=2)
    assert not wrong.any(), f"{wrong.sum()} pixels differ"


def check_overlays(scene, one):
    for mine, whole in zip(looks(MINE), looks(slice(None)), strict=True):
        fill(scene, MINE, *mine)
        keys = {"size": (600, 450), "scale": 1.5, "overlay": "figure"}
        merged = sc.mpi.screenshot(scene, comm, **keys)
        if comm.rank == 0:
            fill(one, slice(None), *whole)
            assert_alike(merged, one.screenshot(**keys))
            assert (merged != one.screenshot(size=(600, 450), scale=1.5)).any()


class Person:
    def __init__(self, ws):
        self.ws, self.panel, self.notice = ws, None, ""

    async def do(self, type, **keys):
        await self.ws.send_json({"type": type, **keys})

    async def read(self):
        message = await self.ws.receive(30)
        await self.do("arrived")
        if message.type == aiohttp.WSMsgType.BINARY:
            return message.data
        told = message.json()
        self.panel, self.notice = told.get("panel", self.panel), told.get("text", self.notice)
        return told

    async def until(self, condition):
        while not condition():
            await self.read()

    async def picture(self, save=True):
        if save:
            await self.do("save")
        while not isinstance(told := await self.read(), dict) or told.get("save") != (
            "png" if save else ""
        ):
            pass
        data = b""
        while len(data) < told["bytes"]:
            piece = await self.read()
            data += piece if isinstance(piece, bytes) else b""
        return np.asarray(Image.open(io.BytesIO(data)).convert("RGBA"))


def drag(send):
    return [
        send(kind, x=x, y=150, size=SIZE) for kind, x in (("down", 200), ("move", 260), ("up", 260))
    ]


async def use_the_page(link, one):
    link = urlsplit(link)
    url, origin = f"ws://{link.netloc}/stream?{link.query}", f"http://{link.netloc}"
    async with aiohttp.ClientSession() as session:
        people = []
        for _ in range(2):
            people.append(person := Person(await session.ws_connect(url, origin=origin)))
            await person.do("size", width=SIZE[0], height=SIZE[1])
            assert (await person.picture(save=False)).shape == (300, 400, 4)
        leader, other = people
        home = one.screenshot(overlay="figure")
        assert_alike(await leader.picture(), home)

        for sending in drag(other.do):
            await sending
        drag(lambda kind, **keys: one.call("input", type=kind, **keys))
        turned = one.screenshot(overlay="figure")
        assert (turned != home).mean() > 0.02
        assert_alike(await other.picture(), turned)
        assert_alike(await leader.picture(), home)

        await other.do("hide", id="marker")
        one.update("marker", visible=False)
        assert_alike(await other.picture(), one.screenshot(overlay="figure"))
        assert_alike(await leader.picture(), home)

        await leader.do("fit")
        one.update("marker", visible=True)
        one.camera(**CAMERA)
        one.call("input", type="fit")
        assert_alike(await leader.picture(), one.screenshot(overlay="figure"))

        await leader.until(lambda: leader.panel and leader.panel["controls"])
        await leader.do("control", id="opacity", value=0.5)
        await leader.until(lambda: "alpha-blended sprites may interleave" in leader.notice)
        await leader.do("control", id="opacity", value=1)
        await leader.until(lambda: not leader.notice)


def check_page(scene, one):
    for target, rows in ((scene, MINE), (one, slice(None))):
        fill(target, rows, next(looks(rows))[0], {})
        target.create("marker", [(0, -3, 2)], color="red", size=1)
    opacity = scene.slider("opacity", 0, 1, value=1)
    view, failures, seen = sc.mpi.web(scene, comm), [], []

    def people():
        try:
            asyncio.run(use_the_page(view.link, one))
        except BaseException as error:
            failures.append(error)

    frames = scene.stats()["frames"]
    view.refresh()
    view.wait(0.01)
    assert scene.stats()["frames"] == frames, "nobody is watching"
    thread = threading.Thread(target=people if comm.rank == 0 else None)
    thread.start()
    while comm.bcast(thread.is_alive()):
        view.refresh()
        view.wait(0.02)
        if seen[-1:] != [opacity.value]:
            seen.append(opacity.value)
            scene.update("atoms", opacity=opacity.value)
        assert len(set(comm.allgather(opacity.value))) == 1
    for failure in failures:
        raise failure
    assert seen == [1, 0.5, 1]


with (
    sc.mpi.spawn(comm, size=SIZE, backend="cpu") as own,
    sc.spawn(headless=True, size=SIZE, backend="cpu") as single,
):
    check_overlays(own, single)
    check_page(own, single)
print("checked")
