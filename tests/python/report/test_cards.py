import re

import ecosim
from ecosim.cli.info import summary


def test_reprs_give_the_numbers_and_outlast_closing(forest):
    numbers = [
        int(n)
        for n in re.findall(r"<td>(\d+)</td>", forest._repr_html_().split("rabbit")[1].split("</tr>")[0])
    ]
    first, born, *died, last = numbers
    assert (first, last) == (69, forest.populations["rabbit"].iloc[-1])
    assert first + born - sum(died) == last
    with ecosim.Simulation("testing-ground") as sim, ecosim.open(forest.path) as run:
        assert "<td>6</td>" in sim._repr_html_()
    assert "closed" in sim._repr_html_()
    assert "closed" in run._repr_html_()


def test_ledgers_count_spawned_animals(forest):
    hook = ecosim.every(lambda sim: sim.spawn("rabbit", 3), seconds=1)
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=2, hooks=[hook])
    header, rabbits = (line.split() for line in summary(run).split("\n\n")[1].splitlines()[:2])
    assert (header[:3], rabbits[:4], rabbits[-1]) == (
        ["start", "born", "added"],
        ["rabbit", "6", "0", "6"],
        "12",
    )
    cells = re.findall(r"<td>(\d+)</td>", run._repr_html_().split("rabbit")[1].split("</tr>")[0])
    assert cells == ["6", "0", "6", "12"]
    assert "added" not in summary(forest) + forest._repr_html_()
