"""Things that have a place, and the food that keeps still."""

from typing import TYPE_CHECKING

from mesa.experimental.continuous_space import ContinuousSpace, ContinuousSpaceAgent

if TYPE_CHECKING:
    from benchmarks.baselines.in_mesa.model import Ecosystem


class Thing(ContinuousSpaceAgent):
    """An agent that keeps its position as a complex number too, which is quicker to reckon with."""

    model: "Ecosystem"

    def __init__(self, model: "Ecosystem", space: ContinuousSpace, place: complex) -> None:
        super().__init__(space, model)
        self.put(place)

    def put(self, place: complex) -> None:
        self.place = place
        self.position = (place.real, place.imag)


class Food(Thing):
    """Its `value` is the hunger that it can take away."""

    def __init__(self, model: "Ecosystem", space: ContinuousSpace, place: complex, value: float) -> None:
        super().__init__(model, space, place)
        self.value = value

    def take(self, wanted: float) -> float:
        taken = min(wanted, self.value)
        self.value -= taken
        return taken


class Bush(Food):
    def grow(self) -> None:
        bushes = self.model.food.bushes
        gain = self.random.randint(*bushes.growth)
        self.value = min(self.value + gain * bushes.berry_value, bushes.capacity * bushes.berry_value)


class Perishable(Food):
    def rot(self, rate: float) -> None:
        self.value -= rate * self.model.dt
        if self.value <= 0:
            self.remove()


class Carcass(Perishable):
    """It keeps what an eater leaves."""


class Carrot(Perishable):
    """It is gone after one bite."""

    def take(self, wanted: float) -> float:
        taken, self.value = min(wanted, self.value), 0.0
        return taken
