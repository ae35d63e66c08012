"""Small files in four formats, for `spritecast show`."""

import numpy as np


def _fcc(*cells):
    points = np.indices(2 * np.array(cells)).reshape(3, -1).T
    return points[points.sum(axis=1) % 2 == 0] + 0.5


def dump(folder, frames=1):
    """Two metals that mix as they melt."""
    rng, xyz, path = np.random.default_rng(0), _fcc(7, 7, 6), folder / "melt.lammpstrj"
    kind = 1 + (xyz[:, 2] > 6)
    with path.open("w") as file:
        for frame in range(frames):
            velocity = rng.normal(0, 1, xyz.shape) * np.exp(-abs(xyz[:, 2:] - 6) / 2)
            xyz = (xyz + 0.25 * velocity) % (14, 14, 12)
            head = f"ITEM: TIMESTEP\n{frame * 500}\nITEM: NUMBER OF ATOMS\n{len(xyz)}\n"
            head += "ITEM: BOX BOUNDS pp pp pp\n0 14\n0 14\n0 12\nITEM: ATOMS id type x y z c_ke"
            rows = np.c_[np.arange(len(xyz)) + 1, kind, xyz, (velocity**2).sum(axis=1) / 2]
            np.savetxt(file, rows, "%.4g", header=head, comments="")
    return path


def table(folder):
    rows, (x, y, z) = [], (1, 1, 20)
    for _ in range(20_000):
        vx, vy, vz = 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z
        x, y, z = x + 0.003 * vx, y + 0.003 * vy, z + 0.003 * vz
        rows.append((x, y, z, vx, vy, vz))
    np.savetxt(folder / "lorenz.csv", rows, "%g", ",", header="x,y,z,vx,vy,vz", comments="")
    return folder / "lorenz.csv"


def salt(folder):
    cells = np.indices((6, 6, 6)).reshape(3, -1).T
    lines = [str(len(cells)), 'Lattice="16.92 0 0 0 16.92 0 0 0 16.92"']
    for cell in cells:
        lines.append(" ".join([("Na", "Cl")[cell.sum() % 2], *map(str, 2.82 * cell + 1.41)]))
    (folder / "salt.xyz").write_text("\n".join(lines) + "\n")
    return folder / "salt.xyz"


def scan(folder):
    u, v = np.indices((240, 80)).reshape(2, -1) * 2 * np.pi / [[240], [80]]
    ring = 1 + 0.4 * np.cos(v)
    color = 150 + 100 * np.cos(u[:, None] + [0, 2, 4])
    rows = np.c_[ring * np.cos(u), ring * np.sin(u), 0.4 * np.sin(v), color.round()]
    head = ["ply", "format ascii 1.0", f"element vertex {len(rows)}"]
    head += [f"property float {name}" for name in "xyz"]
    head += [f"property uchar {name}" for name in ("red", "green", "blue")]
    np.savetxt(
        folder / "ring.ply", rows, "%g", header="\n".join([*head, "end_header"]), comments=""
    )
    return folder / "ring.ply"
