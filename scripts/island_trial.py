"""Runs `island` with many seeds, against an earlier trial and a second program, and with shorter steps."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import ecosim

DAY, YEARS, EARLY_YEARS = 86_400, 60, 15
DAILY = ecosim.Record(counts=DAY, frames=None, genes=None, events=None, pedigree=False)
# A third program's figures for 20 seeds. All but the first and the last are of those in which wolves lasted.
TRIAL = {
    "wolves last": 15 / 20,
    "wolves": 24.5,
    "wolves, SD over years": 8,
    "moose": 1520,
    "moose, SD over years": 440,
    "kills a year": 190,
    "moose without wolves": 2270,
}


def core(seed: int, *, years: float = YEARS, wolves: int = 20, steps_a_day: int = 1) -> pd.DataFrame:
    """The moose and the wolves alive at the end of each day, and the kills in it."""
    scenario = ecosim.scenario("island").replace({"dt": DAY / steps_a_day, "species.wolf.count": wolves})
    days = round(years * 365.25)
    with ecosim.Simulation(scenario, seed=seed, threads=1) as sim:
        run = sim.run(seconds=days * DAY, record=DAILY, progress=False)
    table = run.populations.assign(kills=run.deaths["moose", "predation"].diff()).iloc[1:]
    return table.set_axis(pd.date_range("1960-01-01", periods=days, name="date"))


def reference(seed: int, **options: int) -> pd.DataFrame:
    from benchmarks.baselines import island  # Numba takes a minute to compile it

    return island.run(seed, **options)


def early_means(days: pd.DataFrame, years: float = EARLY_YEARS) -> dict[str, float]:
    means = days.iloc[: round(years * 365.25)].mean()
    return {"wolves": means["wolf"], "moose": means["moose"], "kills a year": means["kills"] * 365.25}


def whole_run(days: pd.DataFrame) -> dict[str, float]:
    """Animals are counted at the end of each year."""
    if days["wolf"].iloc[-1] == 0:
        return {"wolves last": 0}
    years = days.resample("YE").last()
    measures = {"wolves last": 1, "kills a year": days["kills"].mean() * 365.25}
    for name, counts in (("wolves", years["wolf"]), ("moose", years["moose"])):
        measures |= {name: counts.mean(), f"{name}, SD over years": counts.std()}
    return measures


def without_wolves(days: pd.DataFrame) -> dict[str, float]:
    return {"moose without wolves": days["moose"].resample("YE").last().iloc[YEARS // 2 :].mean()}


def p_value(ours: pd.Series, theirs: pd.Series) -> float:
    """By Welch's test, or Fisher's for the share of seeds."""
    if ours.name == "wolves last":
        return stats.fisher_exact([np.bincount(side, minlength=2) for side in (ours, theirs)]).pvalue
    return stats.ttest_ind(ours, theirs, equal_var=False).pvalue


def compare(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """From a row a seed: the means of each measure, their standard errors, and how far apart they are."""
    table = pd.DataFrame({"mean": ours.mean(), "sem": ours.sem()})
    table = table.assign(other=theirs.mean(), other_sem=theirs.sem())
    table["difference"] = table["other"] - table["mean"]
    table["error"] = np.hypot(table["sem"], table["other_sem"])
    table["p"] = [p_value(ours[name].dropna(), theirs[name].dropna()) for name in table.index]
    return table


def depends_on_the_step(daily: pd.DataFrame, shorter: pd.DataFrame) -> pd.Series:
    """For each measure, whether it changes by 5 % plus two standard errors."""
    table = compare(daily, shorter)
    return table["difference"].abs() >= 0.05 * table["mean"] + 2 * table["error"]


def against_the_trial(ours: pd.DataFrame) -> pd.DataFrame:
    """The trial gave no errors. If it ran the same model, its seeds spread as ours do."""
    table = ours.agg(["mean", "sem"]).T.assign(trial=pd.Series(TRIAL))
    seeds = pd.Series(15, table.index).mask(table.index == "moose without wolves", 1)
    table["trial's sem"] = ours.std() / np.sqrt(seeds)
    table.loc["wolves last", "trial's sem"] = np.sqrt(TRIAL["wolves last"] * (1 - TRIAL["wolves last"]) / 20)
    table["errors apart"] = (table["mean"] - table["trial"]) / np.hypot(table["sem"], table["trial's sem"])
    return table


def runs(program: Callable[..., pd.DataFrame], seeds: int, out: Path, **options: int) -> list[pd.DataFrame]:
    tables = []
    for seed in range(1, seeds + 1):
        path = out / ("-".join([program.__name__, *(f"{k}={v}" for k, v in options.items()), f"{seed}.csv"]))
        if not path.exists():
            program(seed, **options).to_csv(unfinished := path.with_suffix(".part"))
            unfinished.replace(path)
        tables.append(pd.read_csv(path, index_col="date", parse_dates=True))
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.island_trial", description=__doc__)
    parser.add_argument(
        "out", type=Path, help="a folder for the runs' counts; those that it has are not run again"
    )
    parser.add_argument("--seeds", type=int, default=20)
    options = parser.parse_args()
    out, seeds = options.out, options.seeds
    out.mkdir(parents=True, exist_ok=True)
    whole, early = {}, {}
    for program in (core, reference):
        full, alone = runs(program, seeds, out), runs(program, 2, out, wolves=0)
        whole[program] = pd.DataFrame(map(whole_run, full)).join(pd.DataFrame(map(without_wolves, alone)))
        early[program] = pd.DataFrame(map(early_means, full))
    shorter = pd.DataFrame(map(early_means, runs(core, seeds, out, years=EARLY_YEARS, steps_a_day=4)))
    for title, table in {
        "ecosim against the trial": against_the_trial(whole[core]),
        "ecosim against the reference": compare(whole[core], whole[reference]),
        "the same in the first years": compare(early[core], early[reference]),
        "steps of a day against 6 hours": compare(early[core], shorter),
        "changes by 5 % plus two standard errors": depends_on_the_step(early[core], shorter),
    }.items():
        print(f"\n{title}\n{table.round(2).to_string()}")


if __name__ == "__main__":
    main()
