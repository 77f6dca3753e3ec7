"""pymoo's NSGA-II on the unit cube, started warm, remembering every point that it tries, and polished."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any

import moocore
import numpy as np
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.core.problem import Problem
from pymoo.core.survival import Survival
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.selection.tournament import TournamentSelection
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance

from fruitcore.optimise.search import Search
from fruitcore.progress import Progress, silent

_POLISHED_AT_ONCE = 500

Evaluate = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]
"""Rows of the unit cube to their costs (a column per goal) and their violation (0 where feasible)."""


@dataclass(frozen=True, eq=False)
class Trials:
    unit: np.ndarray
    costs: np.ndarray
    violation: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "Trials":
        return Trials(self.unit[rows], self.costs[rows], self.violation[rows])

    @staticmethod
    def joined(*parts: "Trials") -> "Trials":
        return Trials(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Trials)))

    def best(self, most: int | None = None) -> "Trials":
        """The feasible points that none dominates, thinned evenly to `most`; or the one least infeasible."""
        feasible = self[self.violation <= 0]
        if not len(feasible.unit):
            return self[np.argsort(self.violation)[:1]]
        front = feasible[moocore.is_nondominated(feasible.costs)]
        return front[_spread(front.costs, most)] if most else front


class _Remembering(Problem):
    def __init__(self, evaluate: Evaluate, first: Trials) -> None:
        super().__init__(n_var=first.unit.shape[1], n_obj=first.costs.shape[1], n_ieq_constr=1, xl=0.0, xu=1.0)
        self._costs_of = evaluate
        self.tried = [first]

    def _evaluate(self, x: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"], out["G"] = self._costs_of(x)
        self.tried.append(Trials(x, out["F"], out["G"]))


def pareto_search(evaluate: Evaluate, known: np.ndarray, search: Search, progress: Progress = silent) -> Trials:
    """`known` holds starting points worth trying, such as the batches; it may have no rows."""
    rng = np.random.default_rng(search.seed)
    # Stretched past the cube and clipped, since the best settings often lie on its faces.
    sample = np.clip(rng.uniform(-0.08, 1.08, (max(search.sample, search.population), known.shape[1])), 0, 1)
    unit = np.vstack([known, sample]) if search.sample else sample
    first = Trials(unit, *evaluate(unit))
    problem = _Remembering(evaluate, first)
    algorithm = _Ordered(pop_size=search.population, sampling=_parents(first, search.population), **_operators(search))
    generations = search.generations_for(known.shape[1])
    algorithm.setup(problem, termination=("n_gen", generations), seed=search.seed)
    for generation in range(generations):
        progress(generation / generations, f"generation {generation + 1} of {generations}")
        algorithm.next()
    best = Trials.joined(*problem.tried).best()
    for _ in range(2 * known.shape[1] if search.sample else 0):
        unit = _nearby(best.unit, rng)
        best = Trials.joined(best, Trials(unit, *evaluate(unit))).best()
    return best.best(search.points)


def _nearby(front: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Steps along the front and a little off it. In bulk, a point costs a tenth of what it does in a generation."""
    start, one, other = front[rng.integers(len(front), size=(3, _POLISHED_AT_ONCE))]
    along = rng.uniform(0, 0.7, (len(start), 1)) * (one - other) * (rng.random(start.shape) < 0.7)
    size = 10 ** rng.uniform(-2.2, -0.7, (len(start), 1))
    off = size * rng.standard_normal(start.shape) * (rng.random(start.shape) < 2 / start.shape[1])
    return np.clip(start + along + off, 0, 1)


class _Intermediate(Crossover):
    def _do(self, problem: Problem, parents: np.ndarray, *args: Any, random_state: Any, **kwargs: Any) -> np.ndarray:
        return parents[0] + random_state.random(parents.shape) * (parents[1] - parents[0])


class _Uniform(Mutation):
    def _do(self, problem: Problem, x: np.ndarray, *args: Any, random_state: Any, **kwargs: Any) -> np.ndarray:
        redrawn = random_state.random(x.shape) < self.get_prob_var(problem)
        return np.where(redrawn, random_state.random(x.shape), x)


def _operators(search: Search) -> dict[str, Any]:
    if search.operators == "intermediate":
        return {"crossover": _Intermediate(2, 2, search.crossover), "mutation": _Uniform(prob_var=search.mutation)}
    return {"crossover": SBX(eta=15, prob=search.crossover), "mutation": PM(eta=20, prob_var=search.mutation)}


def _parents(trials: Trials, count: int) -> np.ndarray:
    best = trials.best(count).unit
    next_best = trials.unit[np.lexsort((moocore.pareto_rank(trials.costs), trials.violation))]
    return np.vstack([best, next_best[len(best) : count]])


class _BestFirst(Survival):
    """NSGA-II's survival, by violation, rank and crowding, for the whole population at once and leaving it in order.

    pymoo's own visits each individual several times, which takes longer than evaluating it.
    """

    def __init__(self) -> None:
        super().__init__(filter_infeasible=False)

    def _do(self, problem: Problem, pop: Any, *args: Any, n_survive: int, **kwargs: Any) -> Any:
        costs, violation = np.array([one.F for one in pop]), np.array([one.G[0] for one in pop]).clip(0)
        rank, crowding, feasible = np.zeros(len(pop)), np.zeros(len(pop)), np.flatnonzero(violation == 0)
        if len(feasible):
            rank[feasible] = moocore.pareto_rank(costs[feasible])
            for level in np.unique(np.sort(rank[feasible])[:n_survive]):
                front = feasible[rank[feasible] == level]
                crowding[front] = calc_crowding_distance(costs[front]) if len(front) > 2 else np.inf
        return pop[np.lexsort((-crowding, rank, violation))[:n_survive]]


class _Ordered(NSGA2):
    """Over a population in order, a tournament goes to the earlier individual, and the best is the first."""

    def __init__(self, **options: Any) -> None:
        selection = TournamentSelection(func_comp=lambda pop, pairs, **_: pairs.min(axis=1, keepdims=True))
        super().__init__(survival=_BestFirst(), selection=selection, eliminate_duplicates=False, **options)

    def _set_optimum(self, **_: Any) -> None:
        self.opt = self.pop[:1]


def _spread(costs: np.ndarray, most: int) -> np.ndarray:
    """The best point for each goal, then always the one that the chosen points stand in for worst."""
    if len(costs) <= most:
        return np.arange(len(costs))
    scaled = np.ascontiguousarray((costs / (np.ptp(costs, axis=0) + 1e-300)).T)
    chosen = list(dict.fromkeys(np.argmin(costs, axis=0)))
    shortfall = np.min([(scaled[:, [i]] - scaled).max(axis=0) for i in chosen], axis=0)
    while len(chosen) < most:
        chosen.append(np.argmax(shortfall))
        shortfall = np.minimum(shortfall, (scaled[:, chosen[-1:]] - scaled).max(axis=0))
    return np.array(chosen)
