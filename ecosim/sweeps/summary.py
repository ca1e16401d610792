"""A sweep's state in a few lines."""

from datetime import timedelta

from ecosim.sweeps.results import Sweep
from ecosim.sweeps.rows import FAILED, LIMIT, LOST, PENDING

_MOST_REASONS = 5


def summary(results: Sweep) -> str:
    statuses: dict[int, str] = {}
    walls: dict[int, float] = {}
    reasons: dict[int, str] = {}
    for row in results.contents.rows():
        statuses[row["run"]], reasons[row["run"]] = row["status"], row["reason"]
        walls |= {row["run"]: row["wall"]} if "wall" in row else {}
    counts = results.counts()
    lines = [
        f"sweep     {results.path}",
        f"design    {len(results) // results.replicates:,} points x {results.replicates:,} replicates",
        f"varies    {', '.join(results.parameters) or 'nothing'}",
        f"seed      {results.seed} (model version {results.model_version})",
        f"runs      {', '.join(f'{count:,} {status}' for status, count in counts.items() if count)}",
    ]
    if walls:
        spent, left = sum(walls.values()), counts[PENDING] + counts[LOST]
        outlook = f", and about {_clock(spent / len(walls) * left)} left" if left else ""
        lines.append(f"work      {_clock(spent)} of one core's time spent{outlook}")
    troubled = sorted(run for run, status in statuses.items() if status in (FAILED, LIMIT, LOST))
    for run in troubled[:_MOST_REASONS]:
        point, replicate = divmod(run, results.replicates)
        lines.append(
            f"{statuses[run]:<10}point {point}, replicate {replicate}: {' '.join(reasons[run].split()):.200}"
        )
    if len(troubled) > _MOST_REASONS:
        lines.append(f"          and {len(troubled) - _MOST_REASONS:,} more")
    return "\n".join(lines)


def _clock(seconds: float) -> timedelta:
    return timedelta(seconds=round(seconds))
