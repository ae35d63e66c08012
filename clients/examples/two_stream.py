"""Two electron beams stream through each other, and roll up into vortices in phase space.

It is an electrostatic particle-in-cell code in one dimension. With `--picture NAME.png` it also
makes a figure of three panels with Matplotlib: NAME-panels.pdf, and the same as a PNG.
"""

from pathlib import Path

import numpy as np
from _example import example
from matplotlib.figure import Figure
from numpy.typing import NDArray

import spritecast as sc

Array = NDArray[np.float64]

# In mm and ns, so that a speed of 1 is 10⁶ m/s. There are 10¹⁶ electrons in a cubic metre.
PLASMA_FREQUENCY, BEAM_SPEED, THERMAL_SPEED = 5.64, 5.0, 0.9
# Of the fastest-growing wave between cold beams.
WAVELENGTH = 2 * np.pi * BEAM_SPEED / (np.sqrt(3 / 8) * PLASMA_FREQUENCY)
GROWTH_RATE = PLASMA_FREQUENCY / np.sqrt(8)
LENGTH, CELLS, COUNT, DT, STEPS = 3 * WAVELENGTH, 256, 400_000, 0.025, 280
K = 2 * np.pi * np.fft.rfftfreq(CELLS, LENGTH / CELLS)
FIELD = "field energy / total"


def push(x: Array) -> tuple[Array, float]:
    """Each electron's acceleration, by cloud-in-cell, and the field's energy for each unit mass."""
    place = x * (CELLS / LENGTH)
    left = place.astype(int)
    part = place - left
    charge = np.bincount(left % CELLS, 1 - part, CELLS) + np.bincount(
        (left + 1) % CELLS, part, CELLS
    )
    modes = np.fft.rfft(charge * (CELLS / COUNT))
    mesh = np.fft.irfft(np.append(0, modes[1:] / (1j * K[1:]))) * PLASMA_FREQUENCY**2
    felt = mesh.take(left, mode="wrap") * (1 - part) + mesh.take(left + 1, mode="wrap") * part
    return felt, float(np.mean(mesh**2)) / (2 * PLASMA_FREQUENCY**2)


def draw_energy(figure: Figure, scene: sc.Scene, marks: dict[str, int]) -> None:
    ax = figure.axes[2]
    series = scene.series(FIELD)
    time, energy = (series["steps"] + 1) * DT, series["values"]
    ax.semilogy(time, energy, color="black", linewidth=1, label="simulation")
    peak = time[energy.argmax()]
    early = np.array([0.3, 0.75]) * peak
    theory = 4 * np.interp(early[1], time, energy) * np.exp(2 * GROWTH_RATE * (early - early[1]))
    ax.plot(
        early, theory, "--", color="gray", linewidth=1, label=r"cold beams, $\omega_p/\sqrt{8}$"
    )
    for name, step in marks.items():
        at = time[step], energy[step]
        ax.plot(*at, "o", color="black", markersize=3)
        ax.annotate(name, at, (0, -16), textcoords="offset points", ha="center")
    ax.set(xlabel="t (ns)", ylabel=FIELD)
    ax.set_title("(c)  the wave grows, and saturates", loc="left", fontsize="medium")
    ax.legend(frameon=False, loc="lower right")


with example(__doc__, picture_step=STEPS, lettering=1.3) as run:
    scene, random = run.scene, np.random.default_rng(3)
    backward = np.arange(COUNT) % 2
    x = (np.arange(COUNT) + 0.5) * (LENGTH / COUNT)
    x = (x + 0.004 * np.sin(2 * np.pi * x / WAVELENGTH)) % LENGTH
    v = BEAM_SPEED * (1 - 2 * backward) + THERMAL_SPEED * random.normal(size=COUNT)
    electrons = scene.create(
        "electrons",
        np.column_stack([x, v]),
        data={"beam": np.array(["forward", "backward"])[backward]},
        color_by="beam",
        colormap=["#0072b2", "#d55e00"],
        blend="density",
        shape="glow",
        size_px=6,
        range=(0, 3000),
    )
    scene.camera(rect=(0, -13, LENGTH, 26), stretch=True)
    scene.view(background="white", ticks={"x": "x (mm)", "y": "v (10⁶ m/s)"})
    scene.view(legend=electrons, plot=[FIELD])

    figure = Figure(figsize=(11, 3.2), dpi=200, layout="constrained")
    panels = figure.subplots(1, 3)
    marks = {"(a)": run.count * 4 // 7, "(b)": run.count - 1} if run.picture and run.count else {}
    for step in run.steps():
        acceleration, field = push(x)
        v += acceleration * DT
        x = (x + v * DT) % LENGTH
        electrons.update(position=np.column_stack([x, v]))
        time = f"t = {(step + 1) * DT:.2f} ns"
        scene.step(time, values={FIELD: field / (field + np.mean(v**2) / 2)})
        for ax, (name, marked) in zip(panels, marks.items(), strict=False):
            if step == marked:
                scene.imshow(ax)
                ax.set_title(f"{name}  {time}", loc="left", fontsize="medium")

    if run.picture:
        panels[0].legend(
            frameon=False, ncols=2, loc="upper center", borderaxespad=0, handletextpad=0
        )
        draw_energy(figure, scene, marks)
        for suffix in (".pdf", ".png"):
            figure.savefig(f"{Path(run.picture).with_suffix('')}-panels{suffix}")
