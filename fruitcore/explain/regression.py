"""Least squares with the classical tests: of each term, and of lack of fit against pure error."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy  # Loads its parts on first use, which keeps every command quick to start.
from scipy.special import fdtrc, stdtr

from fruitcore.errors import UserError


@dataclass(frozen=True)
class LackOfFit:
    f: float
    p: float
    df: int
    pure_error_df: int


@dataclass(frozen=True, eq=False)
class Regression:
    table: pd.DataFrame
    """term, coefficient, standard_error, p. All blank for a term that the rows cannot tell from earlier ones."""
    n: int
    r2: float
    adjusted_r2: float
    predicted_r2: float
    """From leaving out each set of identical runs in turn, but for those that the fit cannot do without."""
    p: float
    """The chance of so close a fit if no term mattered."""
    lack_of_fit: LackOfFit | None
    """None without repeated runs that differ."""

    @property
    def coefficients(self) -> np.ndarray:
        return self.table["coefficient"].fillna(0).to_numpy()

    @property
    def dropped(self) -> list[str]:
        return self.table["term"][self.table["coefficient"].isna()].tolist()


def regress(names: list[str], columns: np.ndarray, y: np.ndarray) -> Regression:
    """The first of `columns` is the intercept."""
    run = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(columns + 0.0), index=False))[0]
    counts = np.bincount(run)
    means, distinct = np.bincount(run, y) / counts, columns[np.unique(run, return_index=True)[1]]
    weighted = distinct * np.sqrt(counts)[:, None]
    kept = _independent(weighted)
    if (df := len(y) - len(kept)) < 1:
        raise UserError(f"{len(y)} batches are too few for {len(kept)} terms. Choose fewer inputs, or add batches.")
    q, r = np.linalg.qr(weighted[:, kept])
    coefficients = scipy.linalg.solve_triangular(r, q.T @ (means * np.sqrt(counts)))
    misses = means - distinct[:, kept] @ coefficients
    pure, misfit, total = np.square(y - means[run]).sum(), counts @ misses**2, np.square(y - y.mean()).sum()
    variance = max((pure + misfit) / df, 1e-30 * total)
    errors = np.sqrt(variance) * np.linalg.norm(scipy.linalg.solve_triangular(r, np.eye(len(kept))), axis=1)
    tests = {"coefficient": coefficients, "standard_error": errors, "p": 2 * stdtr(df, -np.abs(coefficients / errors))}
    slack = 1 - np.square(q).sum(axis=1)
    held_out = pure + counts @ (misses / np.where(slack > 0.01, slack, 1)) ** 2
    terms = max(len(kept) - 1, 1)
    return Regression(
        table=pd.DataFrame({"term": names}).join(pd.DataFrame(tests, index=kept)),
        n=len(y),
        r2=float(1 - (pure + misfit) / total),
        adjusted_r2=float(1 - variance * (len(y) - 1) / total),
        predicted_r2=float(1 - held_out / total),
        p=float(fdtrc(terms, df, max(total - pure - misfit, 0) / terms / variance)),
        lack_of_fit=_lack_of_fit(misfit, len(counts) - len(kept), pure, len(y) - len(counts), total),
    )


def _independent(columns: np.ndarray) -> list[int]:
    """The columns that those before them do not span."""
    reduced = np.asarray(np.linalg.qr(columns, mode="r"))
    basis, kept = np.empty((len(reduced), 0)), []
    for i, column in enumerate(reduced.T):
        rest = column - basis @ (basis.T @ column)
        if (size := np.linalg.norm(rest)) > 1e-6 * np.linalg.norm(reduced[:, 0]):
            basis = np.column_stack([basis, rest / size])
            kept.append(i)
    return kept


def _lack_of_fit(misfit: float, df: int, pure: float, pure_df: int, total: float) -> LackOfFit | None:
    if not df or not pure_df or pure <= 1e-20 * total:
        return None
    f = float(misfit / df / (pure / pure_df))
    return LackOfFit(f, float(fdtrc(df, pure_df, f)), df, pure_df)
