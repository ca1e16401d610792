"""The one detail texture, made from filtered noise so that it tiles."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

_SIZE = 512


def _noise(
    seed: int, coarsest: float, finest: float, falloff: float, stretch: float = 1
) -> NDArray[np.float64]:
    """Noise of deviation 1 with from `coarsest` to `finest` waves across the texture."""
    waves = np.hypot(np.fft.fftfreq(_SIZE, 1 / _SIZE)[:, None], stretch * np.fft.rfftfreq(_SIZE, 1 / _SIZE))
    waves[0, 0] = 1e-9
    spectrum = waves**-falloff * (1 - np.exp(-((waves / coarsest) ** 4))) * np.exp(-((waves / finest) ** 2))
    phases = np.random.default_rng(seed).random(waves.shape)
    field = np.fft.irfft2(spectrum * np.exp(2j * np.pi * phases))
    return np.asarray(field / field.std())


@cache
def detail_texture() -> NDArray[np.uint8]:
    """Grass, sand, rock and ripples as the four channels, each with a mean of one half."""
    channels = [
        _noise(1, 5, 220, 0.75),
        _noise(2, 6, 260, 0.55),
        _noise(3, 4, 120, 1.45),
        _noise(4, 9, 34, 0.7, stretch=2.2),
    ]
    return np.rint(255 * np.clip(0.5 + 0.14 * np.stack(channels, axis=-1), 0, 1)).astype(np.uint8)
