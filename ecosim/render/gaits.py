"""Which clips an animal plays, and how far it has got in them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.rays import bodies
from ecosim.rays.bodies import Source, Table
from ecosim.render import models
from ecosim.render.models import CLIP_CODES
from ecosim.render.models.animation import POUNCE_LANDS, POUNCE_SECONDS, Rig
from ecosim.render.tracks import LAP_SECONDS, STANDING_PACE, Track, smoothstep
from ecosim.render.view import Floats

STANCE = np.dtype(
    [("row", "i8"), ("clips", "2i4"), ("phases", "2f4"), ("share", "f4")], align=True
)  # es_stance

_BY_STATE = {
    "Fleeing": "run",
    "ChasingPrey": "run",
    "Attacking": "attack",
    "Eating": "eat",
    "Drinking": "eat",
}
_IDLE, _WALK, _RUN, _ATTACK, _DIE, _POUNCE = (
    CLIP_CODES[name] for name in ("idle", "walk", "run", "attack", "die", "pounce")
)
_QUICKEST_WALK = 3  # strides a second
_BLEND_SECONDS = 0.14  # to either side of a change of clip
_STILL_SLACK = 30  # legs that do not show take this many times their share of a lap's odd part of a stride
_KILL_METRES = 4


def _rigs(source: Source, table: Table) -> list[Rig]:
    return [models.rig_of(species.model) for species in bodies.species_of(source, table)]


def _strides(source: Source, table: Table, clip: str) -> Floats:
    """In metres, for a grown animal of each species."""
    sizes = [species.size for species in bodies.species_of(source, table)]
    return np.multiply([rig.stride_metres(clip) for rig in _rigs(source, table)], sizes)


def _clips_of_states(table: Table, states: NDArray[Any], **others: str) -> NDArray[np.uint8]:
    codes = [CLIP_CODES[(_BY_STATE | others).get(state, "walk")] for state in table.labels("state")]
    return np.asarray(np.array(codes, np.uint8).take(states))


def _by_pace(
    source: Source, table: Table, clips: NDArray[np.uint8], paces: NDArray[Any]
) -> NDArray[np.uint8]:
    quickest = (_QUICKEST_WALK * _strides(source, table, "walk")).astype(np.float32)
    clips[(clips == _WALK) & (paces > quickest.take(table["species"]))] = _RUN
    clips[((clips == _WALK) | (clips == _RUN)) & (paces < STANDING_PACE)] = _IDLE
    return clips


def clips(source: Source, table: Table) -> NDArray[np.uint8]:
    """The one clip that each animal's present state and pace call for."""
    if "state" not in table:
        codes = np.full(len(table), _WALK if "pace" in table else _IDLE, np.uint8)
    else:
        codes = _clips_of_states(table, table["state"], **({} if "pace" in table else {"Idle": "idle"}))
    return _by_pace(source, table, codes, table["pace"]) if "pace" in table else codes


def _leg_clips(source: Source, table: Table, track: Track, stated: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Whoever moves uses its legs, whatever its state was when it set out. The dying keep their last gait."""
    moving = track.paces >= STANDING_PACE
    moving[-1] = False
    codes = _by_pace(
        source, table, np.where(moving & (stated != _RUN), _WALK, stated).astype(np.uint8), track.paces
    )
    last = len(codes) - 1 - track.alive[::-1].argmax(axis=0)
    return np.take_along_axis(codes, np.minimum(np.arange(len(codes))[:, None], last), axis=0)


def _stride_phases(source: Source, table: Table, track: Track, codes: NDArray[np.uint8]) -> Floats:
    """Strides walked. Every lap is stretched to a whole number of them, so the next can start from none."""
    time = source.time
    lap = time // LAP_SECONDS * LAP_SECONDS
    times = np.array([lap, time, lap + LAP_SECONDS])
    if "age" in table:  # one size for the whole lap
        table = table.changed(age=np.maximum(table["age"] - (time - lap), 0))
    grown = bodies.NEWBORN_SCALE + (1 - bodies.NEWBORN_SCALE) * bodies.growth(source, table)
    walk, run = (_strides(source, table, clip).take(table["species"]) * grown for clip in ("walk", "run"))
    strides = track.total(abs(track.moves) / np.where(codes[:-1] == _RUN, run, walk), times)
    under_way = track.total(track.seconds * (track.paces[:-1] >= STANDING_PACE), times)
    slack = _STILL_SLACK * times[:, None] - (_STILL_SLACK - 1) * under_way
    (_, so_far, in_all), (_, used, whole) = strides - strides[0], slack - slack[0]
    return np.asarray(so_far + (np.rint(in_all) - in_all) * used / whole + table["id"] % 97 * 0.618)


def _last_attacks(track: Track, stated: NDArray[np.uint8], until: float) -> Floats:
    """When each last began to attack, up to a time; or minus infinity."""
    begins = (stated[1:] == _ATTACK) & (stated[:-1] != _ATTACK) & (track.times[1:, None] <= until)
    return np.asarray(np.where(begins, track.times[1:, None], -np.inf).max(axis=0))


def _has_prey(source: Source, table: Table) -> NDArray[np.bool_]:
    """Whether a fresh body lies before it. Otherwise its attack has failed."""
    dead = source.tables.get("carcasses")
    if not dead or "died" not in dead:
        return np.zeros(len(table), bool)
    fresh = source.time - dead["died"] < bodies.BODY_SECONDS
    gaps = np.hypot(*(table[axis][:, None] - dead[axis][fresh] for axis in "xy"))
    return np.asarray((gaps < _KILL_METRES).any(axis=1))


def stances(source: Source, table: Table, track: Track) -> NDArray[np.void]:
    """The two clips that count most for each animal of a track, as it goes from one to the next."""
    time, columns = source.time, np.arange(len(table))
    stated = _clips_of_states(table, track.states) if "state" in table else np.full_like(track.states, _WALK)
    codes = _leg_clips(source, table, track, stated)
    weights, phases = np.zeros((len(CLIP_CODES), len(table))), np.full((len(CLIP_CODES), len(table)), np.nan)
    # With frames far apart, a blend is over by the frame, so that a picture of it shows the recorded state.
    early = _BLEND_SECONDS * smoothstep(2 * (track.times[1] - track.times[0]) - 0.5)
    np.add.at(weights, (codes, columns), track.leg_weights(time + early, _BLEND_SECONDS)[:, None])
    phases[[_WALK, _RUN]] = _stride_phases(source, table, track, codes) % 1

    attackers = np.flatnonzero(weights[_ATTACK])
    missed = attackers[~_has_prey(source, table.take(attackers))]
    weights[_IDLE, missed] += weights[_ATTACK, missed]
    weights[_ATTACK, missed] = 0

    leap = POUNCE_LANDS * POUNCE_SECONDS
    phases[_POUNCE] = np.maximum(
        (time + leap - _last_attacks(track, stated, time + leap)) / POUNCE_SECONDS, 0
    )
    fall = np.array([rig.clip_seconds()[_DIE] for rig in _rigs(source, table)]).take(table["species"])
    phases[_DIE] = (time - track.died) / fall
    pouncing = smoothstep(phases[_POUNCE] / 0.2) * smoothstep((1.2 - phases[_POUNCE]) / 0.35)
    for clip, weight in ((_POUNCE, pouncing), (_DIE, smoothstep(phases[_DIE] / 0.3))):
        weights *= 1 - weight
        weights[clip] = weight
    return _two_heaviest(weights, np.clip(phases, 0, 1))


def _two_heaviest(weights: Floats, phases: Floats) -> NDArray[np.void]:
    """Less the weight of the third, so that nothing jumps when the second and the third change places."""
    order = np.argsort(-weights, axis=0)[:3]
    first, second, third = np.take_along_axis(weights, order, axis=0)
    made = np.zeros(weights.shape[1], STANCE)
    made["clips"], made["phases"] = order[:2].T, np.take_along_axis(phases, order[:2], axis=0).T
    made["share"] = (second - third) / np.maximum(first + second - 2 * third, 1e-9)
    return made
