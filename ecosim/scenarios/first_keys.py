"""The keys of the first release, by their section's class and in their order. This list never changes.

Only these keys take a bare number where they have a unit, and that release's fingerprints hold them.
"""

from pydantic import BaseModel

_KEYS = {
    "Bees": (
        "time_scale speed flight_cost flower_power flight_height nectar_load pollen_load sugar_energy"
        " unload_nectar unload_pollen risk sight zigzag search_time patience most_visits constancy"
        " carry_over rest scouting giving_up dancing circuits most_circuits circuit_time followers"
        " recruit_success pollen_scouts pollen_reserve pollen_worth honey_energy upkeep starving_time"
        " worker_honey worker_pollen brood_days laying most_eggs honey_reserve bush hazards"
    ),
    "Blossoms": ("like nectar concentration pollen blossoms probes handling refill blossom_life"),
    "Bushes": ("count start growth interval capacity berry_value pollinator_dependence"),
    "Carcasses": ("decay"),
    "Carrots": ("count rate value decay"),
    "Food": ("bushes carrots grass carcasses"),
    "Gene": ("values range single single_range"),
    "Genes": (
        "hunger_rate hunger_threshold thirst_rate thirst_threshold vision speed gestation maturity"
        " litter_size flight_distance chase_time"
    ),
    "Grass": ("walk bout capacity regrowth interval patch_size"),
    "Ground": ("to only area path width above below"),
    "Hazard": ("area risk"),
    "Hive": ("x y area on count bees honey pollen room"),
    "Intervention": ("at set ground kill spawn"),
    "Kill": ("species count share area cause carcass"),
    "OwnColumn": (
        "dtype table default range labels unit meaning heritable values mutation_rate mutation mutation_sd"
    ),
    "Plant": (
        "x y area on count like nectar concentration pollen blossoms probes handling refill blossom_life"
        " patches patch_radius"
    ),
    "Rules": (
        "metabolic_cost pregnancy_factor tie_margin start_stamina sprint_factor sprint_cost"
        " sprint_threshold drink_rate eat_rate memory_spacing wander_spread flee_lookahead alarm_time"
        " idle_time"
    ),
    "Scenario": (
        "description duration dt founders mutation_rate max_animals world rules food species bees hives"
        " plants columns interventions"
    ),
    "Spawn": ("species count x y area"),
    "Species": (
        "count founders eats scavenges endurance reach carcass_value pause agility water_memory"
        " mutation_rate mutation mutation_sd lifespan lifespan_spread litter_size mating_cooldown"
        " inherits_memory attack_failure attack_recovery flight_distance chase_time chase_rest sense_every"
        " food_memory newborn_carcass_share growth_time model color size genes markers"
    ),
    "World": (
        "seed size cell_size water_level slope_limit trees boulders water rivers lake_size relief"
        " hill_size beach elevation height_scale band ground classes window resolution"
    ),
}


def first_keys(section: type[BaseModel]) -> list[str]:
    """Empty for a section that came later."""
    return next((_KEYS[kind.__name__].split() for kind in section.__mro__ if kind.__name__ in _KEYS), [])
