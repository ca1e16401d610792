"""What this process may use of its machine."""

import os
import resource
import sys
from collections.abc import Iterator
from pathlib import Path

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError

_CGROUPS = Path("/sys/fs/cgroup")


def _numbers(path: Path) -> list[int]:
    """The whole numbers in a file; none if it is missing or says "max"."""
    try:
        return [int(word) for word in path.read_text().split()]
    except (OSError, ValueError):
        return []


def _own_cgroups(controller: str) -> Iterator[Path]:
    """The folders of this process's control group and of those above it, in either version."""
    listing = Path("/proc/self/cgroup")
    for line in listing.read_text().splitlines() if listing.exists() else ():
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            group = Path(name.lstrip("/"))
            yield from (_CGROUPS / controllers / folder for folder in (group, *group.parents))


def _cpu_quotas() -> Iterator[int]:
    for group in _own_cgroups("cpu"):
        old = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        quota = _numbers(group / "cpu.max") or old
        if len(quota) == 2 and quota[0] > 0:
            yield max(1, quota[0] // quota[1])


def cores() -> int:
    """The least of the CPU affinity and the cgroup quota."""
    return min([len(os.sched_getaffinity(0)), *_cpu_quotas()])


def default_threads() -> int:
    """The cores, or OMP_NUM_THREADS if that is less."""
    asked = os.environ.get("OMP_NUM_THREADS", "").split(",")[0].strip()
    limits = [cores(), *([int(asked)] if asked.isdigit() else [])]
    return int(lib.es_usable_threads(min(limits)))


def vector_path() -> bool:
    """Whether steps use AVX2. ECOSIM_VECTOR=0 turns it off."""
    return bool(lib.es_vector_available()) and os.environ.get("ECOSIM_VECTOR") != "0"


def address_room() -> int:
    """The bytes of address space that `ulimit -v` leaves this process."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    return limit - sum(_numbers(Path("/proc/self/statm"))[:1]) * resource.getpagesize()


def memory_limit() -> int:
    """The most bytes that this process can have, by the machine, its cgroup and `ulimit -v`."""
    limits = [os.sysconf("SC_PHYS_PAGES") * resource.getpagesize()]
    for group in _own_cgroups("memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(*limits, address_room())


def require_memory(bytes_by_key: dict[str, float]) -> None:
    """Refuse what cannot fit, naming the scenario key that asks for most."""
    needed = sum(bytes_by_key.values())
    if needed > 16e6 and needed > (limit := memory_limit()):
        largest = max(bytes_by_key, key=bytes_by_key.__getitem__)
        raise ScenarioError(
            f"{largest}: too large for memory; it needs about {needed / 1e9:,.1f} GB,"
            f" and this process can have {limit / 1e9:,.1f} GB"
        )
