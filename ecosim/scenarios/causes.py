"""What the animals of a wildlife scenario can die of."""

from ecosim.scenarios.genomes import load_causes
from ecosim.scenarios.model import Scenario


def wildlife_causes(scenario: Scenario) -> list[str]:
    """The model's own, and then those of `mortality`, of the rules and of the interventions."""
    named = [cause for species in scenario.species.values() for cause in species.mortality or ()]
    named += [rule.kill for rule in scenario.processes.values() if rule.kill and rule.table == "animals"]
    named += [one.kill.cause for one in scenario.interventions if one.kill]
    named += load_causes(scenario.species)
    return list(dict.fromkeys(["starvation", "predation", *named]))
