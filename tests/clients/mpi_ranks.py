"""What each rank does for test_mpi.py, in an empty folder. Its argument is the back end."""

import json
import sys
from pathlib import Path

import numpy as np
import psutil
from mpi4py import MPI

import spritecast as sc
import spritecast.mpi

comm = MPI.COMM_WORLD
scene = sc.mpi.spawn(comm, size=(320, 200), backend=sys.argv[1])
pictures, fields, results = {}, {}, {}
results["memory"] = comm.gather(scene.call("hello")["limits"]["max_memory"])
with sc.mpi.spawn(comm, backend="cpu", max_memory="64M" if comm.rank == 0 else None) as other:
    results["own memory"] = comm.gather(other.call("hello")["limits"]["max_memory"])

random = np.random.default_rng(5)
XYZ = random.normal(size=(3000, 3)) * [2, 1, 1] + [100, 0, 0]
VALUE = random.normal(size=3000)
XYZ[7], VALUE[9] = np.nan, np.inf
# Uneven shares, and with four ranks one is empty.
mine = np.split(np.arange(3000), [1800, 1800, 2000] if comm.size == 4 else [])[comm.rank]


def draw(xyz=XYZ, **keys):
    scene.clear()
    scene.view(background="#102030", box=None, occlusion=0, outline=0, shadows=0, light=None)
    scene.camera(position=(1, 2, 3), target=(0, 0, 0), projection="perspective", flip_y=False)
    results["range"] = sc.mpi.color_range(comm, VALUE[mine])
    scene.create("a", xyz[mine], value=VALUE[mine], **{"range": results["range"], **keys})
    sc.mpi.fit(scene, comm, xyz[mine])


def keep(name, **options):
    picture = sc.mpi.screenshot(scene, comm, **options)
    assert (picture is None) == (comm.rank > 0)
    # Alone, the reference is the server's own picture, with no merging code in its way.
    pictures[name] = picture if comm.size > 1 else scene.screenshot(size=options.get("size"))
    pictures[f"{name}, merged"] = picture


def keep_field(name):
    shot = sc.mpi.screenshot(scene, comm, field="a")
    if comm.rank == 0:
        _, fields[name], results[name] = shot if comm.size > 1 else scene.screenshot(field="a")
    keep(name)


def refuse(name, call=lambda: sc.mpi.screenshot(scene, comm)):
    try:
        call()
        outcome = None
    except (sc.Error, ValueError) as error:
        outcome = str(error)
    results[name] = comm.gather(outcome)


draw(size=0.3, shape="sphere")
keep("spheres")
keep("resized", size=(101, 77))
scene.view(background=(0, 0, 0, 0))
keep("transparent")
draw(size_px=5)
keep("discs")
scene.camera(projection="orthographic")
sc.mpi.fit(scene, comm, XYZ[mine])
keep("orthographic")
scene.camera(position=(100, 0, 0.5), target=(100, 0, 0))
keep("from inside")
draw(XYZ[:, :2], size_px=9)
scene.camera(rect=(0, 0, 1, 1))
sc.mpi.fit(scene, comm, XYZ[mine, :2])
keep("flat")

draw(size_px=9, blend="additive", opacity=0.3)
keep("additive")
scene.view(box=[(96, -2, -2), (104, 2, 2)])
keep("additive in a box")
keep("additive in a box again")

# Each rank has other texts.
draw(size=0.3, shape="sphere")
kinds = np.array(["Zn", "O", "", "Cu", "H"])[np.arange(3000) // 600]
for name, colormap in (("texts", None), ("texts in own colours", ["red", "lime", "#4080ff"])):
    scene.update("a", data={"kind": list(kinds[mine])}, color_by="kind", colormap=colormap)
    keep(name)

# On gl, every rank would spend seconds on compiling the shaders for these.
if sys.argv[1] == "cpu":
    draw(size=0.6, shape="sphere", layer=1)
    scene.view(box=[(96, -2, -2), (104, 2, 2)])
    keep("over guides")
    draw(XYZ[:, :2], size_px=9)
    scene.camera(rect=(94, -3, 12, 6))
    scene.create("b", XYZ[::-1][mine, :2] * 0.999, size_px=3)
    keep("flat objects")
    draw(size_px=3, blend="additive", opacity=0.3, trail=2)
    scene.step()
    scene.update("a", XYZ[mine] + 0.2)
    keep("additive trails")
    draw(size=0.3, shape="cube")
    grain = scene.mesh("grain", np.eye(4, 3), [(0, 1, 2), (0, 1, 3), (0, 2, 3), (1, 2, 3)])
    scene.create("b", XYZ[::-1][mine] * 1.001, mesh=grain, size=0.5)
    corners = (XYZ[mine, None] + np.eye(3) / 2).reshape(-1, 3)
    faces = {"triangles": np.arange(len(corners)).reshape(-1, 3), "value": VALUE[mine]}
    scene.create("c", corners, faces=faces, range=(-2, 2))
    keep("cubes, meshes and faces")

    draw(size=0.6, shape="sphere")
    scene.view(occlusion=1, outline=0.6)
    keep("shaded")
    scene.call("camera", aspect=2.5)
    keep("shaded, widened")
    scene.camera(projection="orthographic")
    keep("shaded, orthographic")
    scene.view(box=[(96, -2, -2), (104, 2, 2)], grid=True)
    keep("shaded, with guides, orthographic")
    scene.camera(projection="perspective")
    keep("shaded, with guides")
    scene.update("a", layer=1)
    keep("shaded, over guides")
    scene.create("a", XYZ[mine], size=0.7, shape="glow", blend="density")
    keep("density with guides and effects")
    scene.view(grid=False)

    draw(size=np.geomspace(0.01, 4, 3000)[mine], shape="glow", blend="density", range=None)
    keep_field("density: a mean")
    scene.create("a", XYZ[mine], weight=1e30, size=0.7, shape="glow", blend="density", norm="log")
    keep_field("density")
    scene.view(box=[(96, -2, -2), (104, 2, 2)])
    scene.create("stars", XYZ[mine[mine % 50 == 0]], size=0.4, shape="sphere")
    keep("density among spheres")
    for name, way in (("before", 2), ("behind", -4)):
        scene.update("a", transform={"position": np.multiply((1, 2, 3), way)})
        keep(f"density {name} the target")
    scene.camera(rect=(94, -3, 12, 6), flip_y=True)
    scene.update("a", transform={"position": (0, 0, -20)})
    keep("density under spheres, flat")
    scene.clear()
    scene.view(box=None)
    scene.create("a", XYZ[mine], blend="density", size=0.3)
    scene.camera(rect=(94, -3, 12, 6), flip_y=True)
    keep_field("density, flat")
    scene.update("a", weight=1e60)
    keep_field("density, past floats")
    kinds = np.array([f"kind {row // 500}" for row in mine])  # Ranks may have different ones.
    look = {"blend": "density", "shape": "glow", "size": 0.5, "norm": "log", "color_by": "kind"}
    scene.create("a", XYZ[mine], data={"kind": kinds}, **look)
    keep_field("density of categories")

    scene.create("a", XYZ[mine] * (1e-3, 1e7, 0), value=VALUE[mine], blend="density", size=2e-4)
    scene.camera(rect=(0.094, -3e7, 0.012, 6e7), stretch=True)
    scene.view(ticks={"x": "x (m)", "y": "v (m/s)"}, grid=True)
    keep_field("density, stretched, with ticks")
    scene.view(grid=False)
    draw(size_px=5)
    refuse("ticks")
    scene.view(box=[(96, -2, -2), (104, 2, 2)])
    keep("ticks in 3D")
    scene.camera(stretch=True, fit=True)
    keep("ticks")
    scene.view(ticks=None, box=None)

    # Each rank has a row of its own, and all rows drift alike, on clocks that disagree.
    scene.clear()
    scene.camera(rect=(0, 0, 320, 200))
    scene.clock(time=0, rate=0)
    scene.create("a", [(0, 10 + 20 * comm.rank)], drift=[(1, 0)], shape="square", size=4)
    scene.clock(time=100 + 20 * comm.rank, rate=1e-3)
    picture = sc.mpi.screenshot(scene, comm)
    results["clocks"] = comm.gather(scene.clock())
    if comm.rank == 0:
        results["drifted"] = np.flatnonzero((picture[..., 0] == 255).any(axis=0)).tolist()

slabs = XYZ[np.argsort(np.nan_to_num(-XYZ[:, 2]))]
draw(slabs, size_px=9, opacity=0.5)
refuse("alpha")
scene.camera(position=(100, 0, 12), target=(100, 0, 0))
keep("slabs", stack_at=np.nanmean(slabs[mine], axis=0) if len(mine) else (0, 0, 0))
results["background"] = scene.screenshot()[0, 0].tolist()

last = comm.rank == comm.size - 1
draw(blend="additive" if last else "opaque")
refuse("mixed")
draw(trail=2)
scene.step()
refuse("trails")
draw(shape="liquid" if last else "sphere")
refuse("liquid")
draw()
names = ["y", "x"] if last else ["z", "x"]
column = {"codes": mine % 2, "names": names}
scene.call("update", id="a", data={"kind": column}, style={"color_by": "kind"})
refuse("texts")
draw()
kinds = {"kind": ["y" if last else "x"] * len(mine)}
scene.update(
    "a", data=kinds, color_by="kind", links={"pairs": [(0, 1)], "value": [1.0]} if last else None
)
refuse("texts and link values")
draw(layer=int(last))
refuse("layers")
draw(range=None)
refuse("ranges")
draw(blend="density", norm="log" if last else "linear", range=None)
refuse("norms")
draw()
refuse("no field", lambda: sc.mpi.screenshot(scene, comm, field="a"))
scene.view(outline=int(last))
refuse("outlines")
draw()
scene.view(shadows=int(last))
refuse("shadows")
scene.view(shadows=0, light=(1, 0, int(last)))
refuse("lights")
draw()
refuse("sizes", lambda: sc.mpi.screenshot(scene, comm, size=(10 + last, 10)))
refuse("rows", lambda: sc.mpi.fit(scene, comm, [1, 2, 3, 4] if last else XYZ))
results["nothing"] = [sc.mpi.fit(scene, comm, []) == scene.camera(), sc.mpi.color_range(comm, [])]
scene.camera(fov=45 + last)
refuse("cameras")
if last:
    scene.close()
refuse("closed")
results["children"] = [
    one.name() for one in psutil.Process().children() if "spritecast" in one.name()
]

if comm.rank == 0:
    np.savez("pictures.npz", **pictures)
    np.savez("fields.npz", **fields)
    finite = VALUE[np.isfinite(VALUE)]
    results["true range"] = [finite.min(), finite.max()]
    Path("results.json").write_text(json.dumps(results))
