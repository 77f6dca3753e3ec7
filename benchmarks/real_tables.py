"""The public tables that models are measured on, a case for each response. docs/benchmarks/models.md credits them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.common import SHARED_DATA
from fruitcore.study.study import Study
from fruitcore.study.variable import Variable

_OLIVE = ["Temperature (Uncoded)", "Extraction time (Uncoded)", "Ramp time (Uncoded)"]
_SUGARS = ["Soluble solids", "TA", "fructose", "glucose", "sucrose"]
_APPLES = ["acidity_16_harv", "date_jul_16_harv", "weight_avg_16_harv", "brix_avg_16_harv", "firmness_avg_16_harv"]

# File, inputs (None: all other columns), responses, lot.
Table = tuple[str, list[str] | None, list[str], str | None]
MAIN: list[Table] = [
    ("process/olive_pomace_ccd", _OLIVE, ["Tyrosol (mg/g)", "Verbacoside (mg/g)", "Oleuropein (mg/g)"], None),
    ("process/derringer_suich_tyre", None, ["abrasion", "modulus", "elongation", "hardness"], None),
    ("process/lecithin_fractionation_ccd", ["z1", "z2", "z3", "z4"], ["Yield", "PCE"], None),
    ("process/dressing_factorial", ["press", "stab", "emul"], ["visc"], None),
    ("process/coffee_bag_sealing_ccd", ["v", "p", "g"], ["Tear", "Leakage"], None),
    ("quality/blueberry_flavour", _SUGARS, ["liking", "sweetness"], "Genotype ID"),
    ("quality/uci_yacht", None, ["residuary_resistance"], None),
    ("quality/uci_wine_red", None, ["quality"], None),
]
OTHERS: list[Table] = [
    ("process/montgomery_chemical_ccd", ["Time", "Temp"], ["Y", "Visc", "Mw"], None),
    ("process/prickly_pear_pigment_bbd", None, ["betacyanin_mg_100g", "betaxanthin_mg_100g"], None),
    ("process/dressing_factorial", ["press", "stab", "emul"], ["rheo_rhe1", "rheo_rhe2", "rheo_rhe5"], None),
    ("process/apple_slices_storage", ["Antiox", "Cover", "Day"], ["L", "Weight_loss", "Bacteria", "DPPH"], None),
    (
        "process/beetroot_drying_curves",
        ["pretreatment", "slice", "temperature_program_C", "time_min"],
        ["mass_g"],
        "run",
    ),
    ("quality/blueberry_flavour", [*_SUGARS, "firmness", "citric"], ["sour", "intensity"], "Genotype ID"),
    ("quality/apple_biodiversity_phenotypes", _APPLES, ["firmness_avg_16_stor", "acidity_16_stor"], None),
]


@dataclass(frozen=True)
class Case:
    title: str
    study: Study
    rows: pd.DataFrame
    beside: pd.DataFrame | None = None
    """The table's rows that lack this response but have others. The study then declares those too."""

    @property
    def response(self) -> str:
        return self.study.responses[0].name

    def training(self, out: np.ndarray) -> pd.DataFrame:
        """The table without the rows that are `out`, and without any others of their groups."""
        if self.beside is None:
            return self.rows[~out]
        held = self.beside.set_index(self.grouped_by).index.isin(self.rows[out].set_index(self.grouped_by).index)
        return pd.concat([self.rows[~out], self.beside[~held]], ignore_index=True)

    @property
    def grouped_by(self) -> list[str]:
        return [lot] if (lot := self.study.column("lot")) else [v.name for v in self.study.inputs]

    def folds(self, seed: int, count: int = 5) -> list[np.ndarray]:
        """Whether each row is held out: by lot where there is one, else by identical inputs."""
        groups = self.rows.groupby(self.grouped_by, dropna=False).ngroup().to_numpy()
        fold = np.random.default_rng(seed).permutation(groups.max() + 1)[groups] % count
        return [fold == each for each in np.unique(fold)]


def case_of(title: str, table: pd.DataFrame, inputs: list[str], responses: list[str], lot: str | None = None) -> Case:
    """For the first of `responses`. Declared as an upload would be: no bounds, no units."""
    table = table.dropna(subset=responses, how="all").dropna(subset=inputs, how="all")
    has = table[responses[0]].notna()

    def declared(name: str, role: str) -> Variable:
        levels = sorted(table[name].dropna().unique()) if role != "lot" and table[name].dtype == "str" else []
        return Variable.checked({"name": name, "role": role, "category": bool(levels), "levels": levels})

    # Responses that were measured on the same rows lend nothing, so fitting them would only take time.
    variables = [declared(name, "setting") for name in inputs]
    variables += [declared(name, "response") for name in (responses[:1] if has.all() else responses)]
    variables += [declared(lot, "lot")] if lot else []
    study = Study(name="case", title=title, variables=tuple(variables))
    return Case(title, study, table[has].reset_index(drop=True), None if has.all() else table[~has])


def cases(tables: list[Table]) -> Iterator[Case]:
    for file, inputs, responses, lot in tables:
        rows = pd.read_csv(SHARED_DATA / f"{file}.csv")
        for response in responses:
            title = f"{file.split('/')[1].replace('_', ' ')}: {response}"
            ordered = [response, *(other for other in responses if other != response)]
            yield case_of(title, rows, inputs or [name for name in rows if name not in responses], ordered, lot)
