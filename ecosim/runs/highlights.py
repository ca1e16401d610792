"""The kills, births and dances of a run that are worth filming."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim.runs import dataframes
from ecosim.runs.recording import Recording
from ecosim.scenarios import clock
from ecosim.terrain import Terrain

KINDS = ("kill", "birth", "dance")
_TYPES = {"kind": str, "title": str, "time": float, "id": np.int64, "other": np.int64}
_TYPES |= dict.fromkeys(("x", "y", "start", "stop", "score"), float)
_SECONDS = {"kill": (6, 2.4), "birth": (2, 4)}  # of a film, before the event and after it
_WILDLIFE_STEPS = {"kill": (6, 2), "birth": (1, 2)}
_CLEARING = 12  # m round an event
_RUSH = 5  # s at a run's start, in which all scouts leave at once
_LONGEST_DANCE = 6  # s of a film


def span(recording: Recording) -> tuple[float, float]:
    """The first and the last time that can be replayed."""
    store, dt = recording.store, recording.scenario.dt
    first, last = (clock.time_after(steps, dt) for steps in recording.planned_steps)
    sampled = [group for group in ("frames", "counts") if store.columns(group)]
    if store.status != "complete" and sampled:
        last = float(np.max(store.read(f"{sampled[0]}/time"), initial=first))
    return first, last


def covered(terrain: Terrain, places: NDArray[np.complex128]) -> NDArray[np.bool_]:
    """Whether a tree, a boulder or the world's edge is at each of these places, given as east + i north."""
    row, column = (np.floor(part / terrain.cell_size).astype(np.intp) for part in (places.imag, places.real))
    rows, columns = terrain.cover.shape
    inside = (row >= 0) & (row < rows) & (column >= 0) & (column < columns)
    return np.asarray(~inside | (terrain.cover[row * inside, column * inside] > 0))


def _openness(terrain: Terrain, events: pd.DataFrame) -> NDArray[np.float64]:
    """From 1 in a clearing, towards 0 in a forest."""
    count = 200
    spiral = _CLEARING * np.sqrt(np.arange(count) / count) * np.exp(2.39996j * np.arange(count))
    places = events["x"].to_numpy(float) + 1j * events["y"].to_numpy(float)
    return np.asarray(1 / (1 + 15 * sum(covered(terrain, places + offset) for offset in spiral) / count))


def _stature(pedigree: pd.DataFrame | None, ids: Any, times: Any) -> Any:
    """From a half at birth to 1 at maturity, as they are drawn; 1 if that is not known."""
    if pedigree is None or "maturity" not in pedigree:
        return 1
    born, maturity = pedigree.reindex(ids)[["born", "maturity"]].to_numpy(float).T
    return 0.5 + 0.5 * np.fmin((times.to_numpy() - born) / np.maximum(maturity, 1e-6), 1)


def _named(species: Any) -> Any:
    return (
        species.astype(str)
        .str.replace("_", " ")
        .map(lambda name: f"{'an' if name[0] in 'aeiou' else 'a'} {name}")
    )


def _kills(recording: Recording, events: pd.DataFrame, pedigree: pd.DataFrame | None) -> pd.DataFrame:
    kills = events[(events["kind"] == "death") & (events["other"] >= 0)]
    hunters = pd.Series("predator", kills.index)
    if pedigree is not None:
        hunters[:] = pedigree["species"].astype(str).reindex(kills["other"]).fillna("predator").to_numpy()
    score = np.prod([_stature(pedigree, kills[who], kills["time"]) for who in ("id", "other")], axis=0)
    if not recording.start_date:
        meat = kills["species"].astype(str).map(lambda name: recording.scenario.species[name].carcass_value)
        score = score * (0.5 + 0.5 * meat / max(meat.max(), 1e-9))
    return kills.assign(
        kind="kill", title=_named(hunters) + " kills " + _named(kills["species"]), score=score
    )


def _births(events: pd.DataFrame) -> pd.DataFrame:
    born = events[(events["kind"] == "birth") & (events["other"] >= 0)]
    litters = born.assign(young=born.groupby(["time", "other"])["id"].transform("size"))
    litters = litters.drop_duplicates(["time", "other"])
    many = " to " + litters["young"].astype(str) + " young"
    title = _named(litters["species"]) + " gives birth" + many.where(litters["young"] > 1, "")
    return litters.assign(kind="birth", title=title, score=0.8 * litters["young"] / (1 + litters["young"]))


def _never_seen(events: pd.DataFrame, pedigree: pd.DataFrame | None) -> Any:
    """The ids of those that died in the step of their birth, and so are in no frame."""
    if pedigree is not None:
        return pedigree.index[pedigree["died"] <= pedigree["born"]]
    ends = events[events["kind"].isin(["birth", "death"])]
    return ends["id"][ends.duplicated(["id", "time"])]


def _of_animals(recording: Recording) -> list[pd.DataFrame]:
    store, wildlife = recording.store, bool(recording.start_date)
    events = dataframes.flat(store, "events")
    pedigree = dataframes.pedigree(store) if store.columns("pedigree") else None
    events, found = events[~events["id"].isin(_never_seen(events, pedigree))], []
    for kind, table in (("kill", _kills(recording, events, pedigree)), ("birth", _births(events))):
        before, after = (
            np.multiply(_WILDLIFE_STEPS[kind], recording.scenario.dt) if wildlife else _SECONDS[kind]
        )
        score = table["score"] * (1 if wildlife else _openness(recording.terrain, table))
        found.append(table.assign(start=table["time"] - before, stop=table["time"] + after, score=score))
    return found


def _dances(recording: Recording) -> pd.DataFrame:
    """A long dance is best, and better still with pollen in the baskets."""
    dances, rules = (
        dataframes.flat(recording.store, "bees/trips").query("circuits > 0"),
        recording.scenario.bees,
    )
    vigour = dances["circuits"] / dances["circuits"].max()
    seconds = (dances["circuits"] * rules.circuit_time / rules.time_scale).clip(
        recording.scenario.dt, _LONGEST_DANCE
    )
    in_the_rush = dances["left"] < span(recording)[0] + _RUSH
    plants = dances["plant"].astype(str).str.replace("_", " ")
    return dances.assign(
        kind="dance",
        title="a bee dances for "
        + plants
        + " "
        + dances["distance"].map("{:,.0f} m away".format).astype(str),
        id=dances["bee"],
        other=dances["hive"],
        start=dances["left"],
        stop=dances["time"] + seconds,
        score=0.3
        - 0.1 * in_the_rush
        + 0.3 * vigour
        + 0.3 * (dances["pollen"] / rules.pollen_load).clip(0, 1),
    )


def highlights(recording: Recording, kind: str | None, count: int) -> pd.DataFrame:
    """See `Run.highlights`."""
    kinds = KINDS if kind is None else (arguments.choice("kind", kind, KINDS),)
    count, store = arguments.whole("count", count, low=1), recording.store
    if not (store.columns("events") or store.columns("bees/trips")):
        raise ScenarioError("this run has no highlights: they come from Record.events, which was off")
    found = _of_animals(recording) if store.columns("events") and kind != "dance" else []
    found += [_dances(recording)] if store.columns("bees/trips") and "dance" in kinds else []
    parts = [part[list(_TYPES)].astype(_TYPES) for part in found if len(part)]
    table = pd.concat(parts) if parts else pd.DataFrame(columns=list(_TYPES)).astype(_TYPES)
    first, last = span(recording)
    table = table[table["kind"].isin(kinds) & (table["time"] > first) & (table["time"] <= last)]
    cut = table.assign(start=table["start"].clip(lower=first), stop=table["stop"].clip(upper=last))
    whole = (cut["stop"] - cut["start"]) / (table["stop"] - table["start"])
    cut = cut.assign(score=(cut["score"] * whole).round(2)).sort_values(
        ["score", "time", "id"], ascending=[False, True, True]
    )
    return cut.groupby("kind").head(count).reset_index(drop=True)
