"""Hunting and grazing against results that are known on paper."""

import numpy as np
import pandas as pd
import pytest
from known_answers import DAY, advance, at_steps, expect, start

import ecosim

MEALS = ecosim.Record(counts=None, frames=None, genes=None, events="feeding", pedigree=False)


@at_steps(3, 0.25)
@pytest.mark.parametrize("density", [30, 100, 300])
def test_kills_follow_hollings_disc_equation(dt, density):
    """A handling time spans three of the short steps, and a long step holds up to four kills."""
    hunters, days, search, handling, radius, side = 12, 240, 0.012, 0.8, 1, 6  # in km and days
    inland = f"max(abs(x / km - {side / 2}), abs(y / km - {side / 2})) < {side / 2 - radius}"
    hunt = {"radius": f"{radius} km", "search": f"{search} * km ** 2 / day", "handling": f"{handling} days"}
    hunter = {
        "count": hunters,
        "where": inland,
        "movement": {"length": {"shape": 2, "scale": "1 km"}, "selection": f"100 * ({inland})"},
        "hunts": {"prey": hunt},
    }
    prey = density * side**2
    # Prey are scattered anew, so that hunters wear no holes in them.
    scatter = {"species": "prey", "every": "3 days", "set": dict.fromkeys("xy", f"{side} * km * random()")}
    species = {"animal": hunter, "prey": {"count": prey}}
    sim, kills = start(dt, species, size=side * 1000, processes={"scatter": scatter}), 0
    for _ in range(days // 3):
        advance(sim, 3 * DAY)
        kills += (missing := prey - sim.counts()["prey"])
        sim.spawn("prey", missing)
    searching = 1 / (search * density)
    theory = 1 / (searching + handling)  # a n / (1 + a h n)
    error = np.sqrt(searching**2 * theory**3 / (hunters * days))  # of a renewal process
    # The prey that a hunter meets vary by chance, and are thinned until they are replaced. It starts unfed.
    thinned = (
        1 / (density * np.pi * radius**2) + 3 * hunters * theory / (density * (side - 2 * radius) ** 2) / 2
    )
    bias = thinned * searching * theory**2 + 0.5 / days
    rival = 1 / (searching + 1.5 * handling) if density > 30 else 1 / searching
    expect("kills a day", kills / (hunters * days), error, theory=theory, bias=bias, rival=rival)


def bodies(sim):
    return pd.DataFrame({name: sim.animals[name] for name in ("reserve", "need")}, sim.animals["id"])


def standing_forage(sim):
    return np.dot(sim.forage["amount"].astype(float), sim.forage["area"])


@at_steps(7, 2)
def test_energy_eaten_is_spent_stored_or_lost_with_the_dead(dt):
    """Growing, breeding grazers eat up a pasture that does not regrow, and then starve."""
    grazer = {
        "count": 200,
        "age": "3 * year * random()",
        "mass": "(10 + 20 * min(age / year, 2)) * kg",
        "movement": {"length": {"shape": 2, "scale": "100 m"}, "selection": "grass / (MJ / ha) / 500"},
        "energy": {"need": "0.5 * MJ / day * (mass / kg) ** 0.75", "store": "20 * day * need"}
        | {"grazes": {"grass": "2.5 * need * random()"}},
        "mortality": {"natural": "2 / year"},
        "breeding": {"maturity": "1 year", "rate": "9 / year", "radius": "2 km", "gestation": "14 days"},
    }
    grass = {"patch_size": "300 m", "capacity": "(500 + x / m) * MJ / ha", "growth": 0}
    sim = start(dt, grazer, forage={"grass": grass})
    first, pasture = bodies(sim), standing_forage(sim)
    eaten = spent = lost = starved = born = 0
    for _ in range(round(84 * DAY / dt)):
        before = bodies(sim)
        events = sim.run(seconds=dt, record=MEALS, progress=False).events
        meals = events["amount"].astype(float).groupby(events["id"]).sum().reindex(before.index, fill_value=0)
        dead = before.index.difference(sim.animals["id"])
        burnt = np.minimum(before["need"] * dt, before["reserve"] + meals)
        left = (before["reserve"] + meals - burnt)[dead]
        eaten, spent, lost = eaten + meals.sum(), spent + burnt.sum(), lost + left.sum()
        starved, born = starved + (left == 0).sum(), born + len(bodies(sim).index.difference(before.index))
    stored = bodies(sim)["reserve"].sum() - first["reserve"].sum()
    print(f"\nenergy unaccounted for: {1 - (spent + stored + lost) / eaten:.1g} of that eaten", end="")
    assert min(starved, born, len(sim.animals)) > 10
    assert min(lost, abs(stored)) > 0.01 * eaten
    # The bound is the rounding of 32-bit floats.
    assert spent + stored + lost == pytest.approx(eaten, rel=1e-6)
    assert pasture - standing_forage(sim) == pytest.approx(eaten, rel=1e-6)


@at_steps(2, 0.25)
@pytest.mark.parametrize("pressure", [0.5, 0.99, 1.01])
def test_a_steady_offtake_lasts_up_to_a_quarter_of_growth_times_capacity(dt, pressure):
    """In steps the limit is tanh(r dt / 4) K / dt, which is less by a share of (r dt)² / 48, or 0.0002."""
    growth, capacity, herd = 0.05, 1000, 4  # a day; MJ in the whole pasture of 1 ha
    energy = {"need": f"{pressure * growth * capacity / 4 / herd} * MJ / day", "store": "5 * day * need"}
    grass = {"patch_size": "100 m", "capacity": f"{capacity} * MJ / ha", "growth": f"{growth} / day"}
    grazer = {"count": herd, "energy": energy | {"grazes": {"grass": "2 * need"}}}
    sim = start(dt, grazer, size=100, forage={"grass": grass})
    advance(sim, 2000 * DAY)  # a collapse at 1.01 takes 2 π / (r √0.01), or 1,260 days
    assert len(sim.animals) == (herd if pressure < 1 else 0)
    if pressure < 1:
        level = (1 + np.sqrt(1 - pressure)) / 2
        a_steps_meal = pressure * growth / 4 * dt / DAY
        left = standing_forage(sim) / (capacity * 1e6)
        expect("forage / capacity", left, 0, theory=level, bias=a_steps_meal, rival=1 - level)
