"""One column of a study."""

import math
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from fruitcore.errors import UserError, quoted
from fruitcore.study.declaration import Declaration
from fruitcore.study.derived import Rule

Role = Literal["setting", "given", "response", "id", "lot", "time", "block"]


def folded(text: str) -> str:
    """The form in which two spellings of a level are compared."""
    return " ".join(text.split()).casefold()


class Recipe(Declaration):
    """Which model to fit. fruitcore.models knows the kinds and their options."""

    kind: str = "auto"
    options: dict[str, bool | int | float | str] = Field(default_factory=dict)


class Description(Declaration):
    """What a study says about a column, finished or not."""

    name: str
    """The header as the plant types it. The command line and exports use it."""
    role: Role | None
    label: str = ""
    """What pages call it, without the unit. Defaults to the name."""
    unit: str = ""
    sheet_unit: str = ""
    """The unit as the plant's sheet writes it, where the study was told to call it something else."""
    category: bool = False
    levels: tuple[str, ...] = ()
    low: float | None = None
    high: float | None = None
    """An input's range, or a response's physical bounds."""
    step: float | None = Field(default=None, gt=0)
    """The dial's step: a setting takes whole multiples of it."""
    hold: float | None = Field(default=None, ge=0)
    """The line holds this setting to within plus or minus this much."""
    today: float | str | None = None
    """Today's setpoint."""
    price: float | None = None
    """What one unit of this response costs, in the study's currency."""
    aliases: tuple[str, ...] = ()
    """Other headers that mean this variable."""

    @property
    def caption(self) -> str:
        return self.label or self.name

    @property
    def title(self) -> str:
        """The caption with its unit, for axes and table headers."""
        return f"{self.caption} ({self.unit})" if self.unit else self.caption


class Variable(Description):
    name: str = Field(min_length=1)
    role: Role
    rule: Rule | None = None
    recipe: Recipe | None = None
    """This response's model, where it differs from the study's."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.low is not None and self.high is not None and self.low > self.high:
            raise UserError(
                f"{quoted(self.name)}: the low end {self.low:g} is above the high end {self.high:g}. Swap them."
            )
        if self.levels and not self.category:
            raise UserError(f"{quoted(self.name)} lists levels but is not a category. Set category = true.")
        if self.rule and (self.role != "response" or self.category):
            raise UserError(f"{quoted(self.name)} has a rule, which only a numeric response can have.")
        return self

    def level_index(self, level: str) -> int:
        """Where `level` stands among the levels, whatever its case or spacing."""
        known = [folded(known) for known in self.levels]
        if folded(level) not in known:
            raise UserError(
                f"{quoted(self.name)}: {quoted(level)} is not in the data. Use one of {quoted(self.levels[:20])}."
            )
        return known.index(folded(level))

    def on_dial(self, values: ArrayLike, toward: Literal["nearest", "up", "down"] = "nearest") -> np.ndarray:
        """`values` moved onto the dial's steps."""
        numbers = np.asarray(values, dtype=float)
        if self.step is None:
            return numbers
        # Rounding first keeps 0.3 / 0.1 from counting as just under three steps.
        steps = np.round(numbers / self.step, 6)
        whole = {"nearest": np.rint, "up": np.ceil, "down": np.floor}[toward](steps)
        return np.round(whole * self.step, 9 - math.floor(math.log10(self.step))) + 0.0


def round_step(span: float) -> float:
    """A step of 1, 2 or 5 times a power of ten, near 1% of `span`."""
    if span <= 0:
        return 1.0
    power = math.floor(math.log10(span / 100))
    steps = [float(f"{digit}e{power}") for digit in (1, 2, 5, 10)]
    return min(steps, key=lambda step: abs(math.log(100 * step / span)))
