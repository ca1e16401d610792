"""Draws bodies apart that the model lets overlap. Each shift changes smoothly with the places: decoration."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ecosim.render.tracks import Places, smoothstep
from ecosim.render.view import Floats

_GOLDEN_TURN = 0.381966  # litter-mates have consecutive ids, which this spreads evenly round a circle
_BITE = 0.88  # of the usual gap, between a hunter and its prey
_FARTHEST = 3  # gaps: two that are farther apart now do not count, however near they were or will be


@dataclass(frozen=True)
class Bodies:
    """Those to keep apart."""

    ids: NDArray[np.int64]
    room: Floats  # the radius in metres that each keeps clear
    give: Floats  # two share their shift in proportion to this
    solidity: Floats  # from 1, to 0 for one that others pass through
    back: Places  # the way in which a hunter backs off from others; 0 for the rest

    def is_hunt(self, one: NDArray[np.intp], other: NDArray[np.intp]) -> NDArray[np.bool_]:
        """Whether just one of each two is a hunter."""
        return np.asarray((self.back[one] == 0) != (self.back[other] == 0))


def _unit(vectors: Places, softness: float | Floats = 1e-9) -> Places:
    return np.asarray(vectors / np.hypot(abs(vectors), softness))


def _preferred_ways(bodies: Bodies, one: NDArray[np.intp], other: NDArray[np.intp]) -> Places:
    """From `other` to `one`, if they are on one spot. The longer, the more they keep to it."""
    own = np.exp(2j * np.pi * _GOLDEN_TURN * (bodies.ids % 2**20))
    return np.where(
        bodies.is_hunt(one, other),
        2 * (bodies.back[one] - bodies.back[other]),
        0.5 * _unit(own[one] - own[other]),
    )


def shifts(bodies: Bodies, places: Places, weights: Floats) -> Places:
    """For each body, as the weighted mean over rows of `places`, whose middle one is the present."""
    now = places[len(places) // 2].astype(np.complex64)
    close = abs(now[:, None] - now) < _FARTHEST * (bodies.room[:, None] + bodies.room).astype(np.float32)
    np.fill_diagonal(close, False)
    one, other = np.nonzero(close)
    gap, between = bodies.room[one] + bodies.room[other], places[:, one] - places[:, other]
    gap *= np.where(bodies.is_hunt(one, other), _BITE, 1)
    overlap = np.maximum(0, 1 - abs(between) / gap)
    parted = gap * _unit(between + overlap * gap * _preferred_ways(bodies, one, other), 0.1 * gap)
    force = np.minimum(1, 4 * overlap) * bodies.solidity[one] * bodies.solidity[other]
    force *= smoothstep(_FARTHEST - abs(between[len(places) // 2]) / gap)
    share = bodies.give[one] / np.maximum(bodies.give[one] + bodies.give[other], 1e-9)
    total, crowding = np.zeros(len(now), complex), np.zeros(len(now))
    np.add.at(total, one, share * (weights @ (force * (parted - between))))
    np.add.at(crowding, one, weights @ (force * overlap))
    total /= np.sqrt(np.maximum(crowding, 1))  # or a whole litter would fly far apart
    # A hunter that stops dead would then slide back by its shift, so it brakes instead.
    braking = np.bincount(
        one, (weights @ force) * (bodies.back[one] != 0) * (bodies.back[other] == 0), len(now)
    )
    return np.asarray(total + np.minimum(6 * braking, 1) * (weights @ places - places[len(places) // 2]))
