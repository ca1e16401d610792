"""A run's tracks and maps as files in a folder, for `ecosim export`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from ecosim._base.outputs import PathLike, check_output, make_folder
from ecosim.analysis import maps
from ecosim.analysis.choices import known_names
from ecosim.analysis.exports import file_stem, files_of
from ecosim.analysis.geotiffs import write_map
from ecosim.analysis.track_writer import write_tracks
from ecosim.analysis.tracks import Names, tracks_of
from ecosim.runs.run import Run

Writers = dict[Path, Callable[[], None]]


def _maps_of(run: Run, species: Names, cell: float | None) -> dict[str, Callable[[], Any]]:
    return {
        "use": partial(maps.use_map, run, species=species, cell=cell),
        "deaths": partial(maps.death_map, run, species=species, cell=cell),
        "kills": partial(maps.death_map, run, species=species, cause="predation", cell=cell),
        **{name: partial(maps.layer_map, run, name) for name in ("elevation", "ground")},
        **{f"layers.{name}": partial(maps.layer_map, run, name) for name in run.layers},
        **{
            f"forage.{kind}": partial(maps.forage_map, run, kind)
            for kind in run.scenario.labels().get("forage", ())
        },
    }


def gis_writers(
    run: Run,
    folder: PathLike,
    formats: Iterable[str],
    names: Iterable[str],
    species: Names,
    cell: float | None,
    *,
    overwrite: bool,
) -> Writers:
    """What writes the tracks in each format, and the map of each name. All are made and checked first."""
    known, writers = _maps_of(run, species, cell), Writers()
    made = {name: known[name]() for name in known_names("map", names, known)}
    endings = known_names("format of tracks", formats, ("csv", "gpkg"))
    tracks = tracks_of(run, species=species) if endings else None
    target = make_folder(folder)
    for name, values in made.items():
        path = target / f"{file_stem(name)}.tif"
        writers[path] = partial(write_map, values, path, run, overwrite=overwrite)
    for path in (target / f"tracks.{ending}" for ending in endings):
        assert tracks is not None
        writers[path] = partial(write_tracks, tracks, path, run, overwrite=overwrite)
    for path in writers:
        check_output(path, overwrite=overwrite, inputs=files_of(run))
    return writers
