"""`ecosim plot`, `report` and `export`: files made from a run or a sweep."""

import inspect
import json
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

import ecosim
from ecosim._base.errors import brief, suggest
from ecosim._base.outputs import check_output
from ecosim.cli.options import Force, parse_settings, quantity_option
from ecosim.report import write_report

RunOrSweep = Annotated[Path, typer.Argument(metavar="RUN", help="A run file, or a folder of results.")]

_KINDS = (
    "For a run: populations, deaths, food, states, series, drivers, phase, gene_mean, gene_boxes,"
    " gene_carriers, map, heatmap, layer, scene, family_tree, descendants, colony, forage_map,"
    " visits_by_distance, inbreeding, heterozygosity, fst, isolation_by_distance, effective_size,"
    " age_pyramid, age_structure, life_table, kill_rates, group_sizes, group_counts or territories."
    " Of its movement: tracks, step_lengths, turns, home_ranges, selection_ratios, use or forage."
    " For a sweep: populations, deaths, series, bands, response, heatmap, extinction_risk or facets."
    " For a calibration: posterior, pair, predictive or outcomes."
)
_OPEN_OPTIONS = {"**labels": "the measure's axes (such as species)", "**options": "those of the plot"}
_MAPS = (
    "A GeoTIFF of use, deaths, kills, elevation, ground, layers.NAME or forage.NAME (the last four at the"
    " end); may be repeated."
)


def beside(path: Path, suffix: str) -> Path:
    """A name for an output, next to the run or the sweep that it shows."""
    return path.with_suffix(suffix) if path.is_file() else Path(f"{path.resolve()}{suffix}")


def _method(plots: object, kind: str, options: dict[str, Any]) -> Callable[..., Any]:
    kinds = [name for name in dir(plots) if not name.startswith("_")]
    if (name := kind.replace("-", "_")) not in kinds:
        raise ecosim.UnknownNameError(f"unknown kind of plot {brief(kind)}; {suggest(name, kinds)}")
    method: Callable[..., Any] = getattr(plots, name)
    signature = inspect.signature(method)
    try:
        signature.bind(ax=None, **options)
    except TypeError as error:
        known = [option for option in signature.parameters if option != "ax"]
        named = ", ".join(
            _OPEN_OPTIONS.get(str(signature.parameters[each]).partition(":")[0], each) for each in known
        )
        raise ecosim.ScenarioError(
            f"{kind}: {error}; its options, for --with, are {named or 'none'}"
        ) from None
    return method


def _where(text: str) -> dict[str, Any]:
    """What follows `--with where=`: a dict as Python's plots take it, a TOML table, or KEY=VALUE."""
    with suppress(ValueError, RecursionError):
        if isinstance(values := json.loads(text), dict):
            return values
    if "=" not in text:
        raise ecosim.ScenarioError(f"cannot read where={brief(text)}; write --where food.bushes.count=400")
    if text.startswith("{"):
        return dict(parse_settings([f"where={text}"], "--with")["where"])
    return parse_settings([text], "--where")


def _plot_options(options: list[str], where: list[str], *, log: bool) -> dict[str, Any]:
    points, others = parse_settings(where, "--where"), []
    for option in options:
        name, _, text = (part.strip() for part in option.partition("="))
        if name == "where":
            points |= _where(text)
        else:
            others.append(option)
    chosen = parse_settings(others, "--with")
    if style := {
        key.removeprefix("style."): chosen.pop(key) for key in list(chosen) if key.startswith("style.")
    }:
        if "style" in chosen:
            raise ecosim.ScenarioError("give either style=... or its parts, as in style.units=km")
        chosen["style"] = style
    return chosen | ({"where": points} if points else {}) | ({"log": True} if log else {})


def _as_flags(message: str) -> str:
    """The plots' messages end by naming Python's arguments, as in "name prey= and predator="."""
    message = re.sub(r"\bwhere=(?=\s|$)", "--where KEY=VALUE", message)
    return re.sub(r"\b([\w.]+)=(?= and |$)", r"--with \1=VALUE", message)


def plot(
    path: RunOrSweep,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", help="PNG, TIFF, JPEG, PDF or SVG; by default RUN.png.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help=_KINDS)] = None,
    options: Annotated[
        list[str] | None,
        typer.Option(
            "--with",
            metavar="OPTION=VALUE",
            help="An option of the plot, as in gene=speed or style.units=km.",
        ),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE", help="Only a sweep's points with this value, as in point=3; may be repeated."
        ),
    ] = None,
    log: Annotated[bool, typer.Option("--log", help="Use a logarithmic axis.")] = False,
    force: Force = False,
    width: Annotated[float, typer.Option(metavar="MM", min=30, max=1000, help="In millimetres.")] = 177.8,
    height: Annotated[float, typer.Option(metavar="MM", min=30, max=1000, help="In millimetres.")] = 101.6,
    dpi: Annotated[float, typer.Option(help="Pixels an inch, also of the maps within a PDF.")] = 200,
    transparent: Annotated[bool, typer.Option("--transparent", help="Leave the background clear.")] = False,
) -> None:
    """Plot a run or a sweep; by default its populations, or with only bees its colonies."""
    from ecosim.analysis.exports import files_of
    from ecosim.plots import axes, saving

    chosen = _plot_options(options or [], where or [], log=log)
    with ecosim.open(path) as source:
        out = out or beside(path, ".png")
        check_output(out, overwrite=force, inputs=files_of(source))
        saving.check_figure_path(out, overwrite=force, transparent=transparent)
        only_bees = isinstance(source, ecosim.Run) and source.scenario.hives and not source.scenario.species
        usual = "posterior" if isinstance(source, ecosim.Calibration) else "populations"
        draw = _method(source.plot, kind or ("colony" if only_bees else usual), chosen)
        figure: Any = (ax := axes.new_axes((width / 25.4, height / 25.4))).figure
        try:
            draw(ax=ax, **chosen)
        except ecosim.ScenarioError as error:
            raise ecosim.ScenarioError(_as_flags(str(error))) from None
        saving.save_figure(figure, out, dpi=dpi, transparent=transparent, overwrite=force)
    print(out)


def report(
    path: RunOrSweep,
    out: Annotated[Path | None, typer.Option("--out", "-o", help="By default RUN.html.")] = None,
    force: Force = False,
) -> None:
    """Write one self-contained HTML page about a run, a sweep or a calibration."""
    with ecosim.open(path) as source:
        out = out or beside(path, ".html")
        write_report(source, out, overwrite=force)
    print(out)


def export(
    path: RunOrSweep,
    out: Annotated[Path, typer.Option("--out", "-o", help="The folder to write in.")],
    json: Annotated[bool, typer.Option("--json", help="Write JSON in place of CSV.")] = False,
    tables: Annotated[
        list[str] | None,
        typer.Option(
            "--table", metavar="NAME", help="Only this one; may be repeated. animals has all frames."
        ),
    ] = None,
    force: Force = False,
    tracks: Annotated[
        list[str] | None,
        typer.Option(metavar="FORMAT", help="A run's tracks, as csv (Movebank's) or gpkg; may be repeated."),
    ] = None,
    maps: Annotated[list[str] | None, typer.Option("--map", metavar="NAME", help=_MAPS)] = None,
    species: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this one in tracks and maps; may be repeated."),
    ] = None,
    cell: Annotated[
        float | None, quantity_option("m", "LENGTH", "The side of a square in maps of use, deaths and kills.")
    ] = None,
) -> None:
    """Write the tables of a run or a sweep as CSV or JSON files, or a run's tracks and maps."""
    from ecosim import analysis
    from ecosim.analysis.gis_exports import Writers, gis_writers

    if (species and not (tracks or maps)) or (cell is not None and not maps):
        raise ecosim.ScenarioError("--species goes with --tracks or --map, and --cell with --map")
    paths, writers = list[Path](), Writers()
    with ecosim.open(path) as source:
        if tracks or maps:
            if not isinstance(source, ecosim.Run):
                raise ecosim.ScenarioError(f"tracks and maps come from a run, and {path} is a sweep")
            writers = gis_writers(source, out, tracks or (), maps or (), species, cell, overwrite=force)
        if tables or json or not writers:
            format: Any = "json" if json else "csv"
            paths = analysis.export(source, out, format=format, tables=tables, overwrite=force)
        for write in writers.values():
            write()
    print(*paths, *writers, sep="\n")
