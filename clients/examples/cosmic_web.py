"""Half a million particles collapse into a cosmic web, shown as a surface density.

It is a particle-mesh simulation of an expanding universe in two dimensions. Each particle is an SPH
kernel as wide as the space about it, so voids are smooth and filaments are sharp.
"""

import numpy as np
from _example import example
from numpy.typing import NDArray

Array = NDArray[np.float64]

COLUMNS, ROWS, CELL = 960, 540, 0.25  # A particle and a mesh cell for each; Mpc.
MASS = 2.5e9  # Of a particle, in solar masses.
START, GROWTH, STEPS = 0.05, 1.1, 32  # The scale factor, and how a step multiplies it.

KX, KY = np.meshgrid(2 * np.pi * np.fft.rfftfreq(COLUMNS), 2 * np.pi * np.fft.fftfreq(ROWS))
K = np.maximum(np.hypot(KX, KY), 1e-9)


def pull(contrast: NDArray[np.complex128]) -> Array:
    """Minus the gradient of the potential, from the Fourier modes of the overdensity."""
    return np.array([np.fft.irfft2(1j * np.sin(k) * contrast / K**2).ravel() for k in (KX, KY)])


def gravity(xy: Array) -> tuple[Array, Array]:
    """The pull on each particle, and the density about it, by cloud-in-cell."""
    corner, part = np.divmod(xy, 1)
    x, y = corner.astype(int)
    shares = [
        ((y + j) % ROWS * COLUMNS + (x + i) % COLUMNS, abs(1 - i - part[0]) * abs(1 - j - part[1]))
        for i in (0, 1)
        for j in (0, 1)
    ]
    density = np.sum([np.bincount(*share, ROWS * COLUMNS) for share in shares], axis=0)
    modes = np.fft.rfft2(density.reshape(ROWS, COLUMNS) - 1)
    mesh = np.vstack([pull(modes), np.fft.irfft2(modes * np.exp(-2 * K**2)).ravel() + 1])
    felt = np.sum([mesh.take(cell, axis=1) * weight for cell, weight in shares], axis=0)
    return felt[:2], felt[2]


def ripples() -> Array:
    """The displacement that each particle would have today, if it moved in a straight line."""
    noise = np.fft.rfft2(np.random.default_rng(7).normal(size=(ROWS, COLUMNS)))
    spectrum = K**0.5 / (1 + (K / 0.03) ** 1.25) * np.exp(-(K**2) / 3)
    shift = pull(noise * spectrum)
    return 24 * shift / float(shift.std())


with example(__doc__, picture_step=STEPS, lettering=1.3) as run:
    shift, a = ripples(), START
    xy = np.indices((ROWS, COLUMNS))[::-1].reshape(2, -1) + 0.5 + a * shift
    momentum = (a * GROWTH**-0.5) ** 1.5 * shift
    run.scene.camera(rect=(0, 0, COLUMNS * CELL, ROWS * CELL))
    matter = run.scene.create(
        "solar masses",
        xy.T * CELL,
        blend="density",
        shape="glow",
        weight=MASS,
        norm="log",
        colormap="inferno",
    )
    run.scene.view(legend="solar masses", scale_bar="Mpc")
    for step in run.steps():
        if step >= STEPS:
            continue
        force, density = gravity(xy)
        momentum += 3 * a**0.5 * (GROWTH**0.25 - GROWTH**-0.25) * force
        xy += 2 * a**-0.5 * (1 - GROWTH**-0.5) * momentum
        xy %= [[COLUMNS], [ROWS]]
        a *= GROWTH
        matter.update(position=xy.T * CELL, size=CELL * (3 + 5 / np.sqrt(density.clip(0.01))))
        run.scene.step(f"redshift {max(1 / a - 1, 0):.1f}")
