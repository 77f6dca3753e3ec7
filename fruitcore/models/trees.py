"""Tree ensembles, for thresholds and other shapes that smooth models blur."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from fruitcore.models.chunks import spread_over
from fruitcore.models.forest import Forest, joined
from fruitcore.models.member import Learned, Member, Target
from fruitcore.models.sample import Sample

_BOOSTED_FROM = 3000
_TREES_A_FOLD = 24
_DEPTH = 16


def learn_trees(sample: Sample, target: Target, values: np.ndarray) -> Learned:
    learn = _boosted if sample.distinct >= _BOOSTED_FROM else randomised
    name, forest, held_out = learn(sample, target.standard(values))
    return Learned(Member(name, target, forest), held_out)


def randomised(sample: Sample, y: np.ndarray) -> tuple[str, Forest, np.ndarray]:
    """Extremely randomised trees. Those of all folds together are the model, so validation costs nothing more."""
    from sklearn import config_context
    from sklearn.tree import ExtraTreeRegressor

    x, held_out, kept = sample.features.astype(np.float32), np.full(y.shape, np.nan), []
    # The trees take this older generator; sharing one spares seeding another for each.
    random = np.random.RandomState(0)
    for out in sample.folds():
        rows = np.flatnonzero(~out)[spread_over(int((~out).sum()), 2 * _BOOSTED_FROM)]
        options = {"max_features": 0.7, "min_samples_split": 4, "max_depth": _DEPTH, "random_state": random}
        with config_context(skip_parameter_validation=True):
            trees = [
                ExtraTreeRegressor(**options).fit(x[rows], y[rows], check_input=False) for _ in range(_TREES_A_FOLD)
            ]
        held_out[out] = copy_of_trees(trees).predict(x[out])
        kept += trees[: _TREES_A_FOLD // 2]
    return "extra trees", copy_of_trees(kept), held_out


def _boosted(sample: Sample, y: np.ndarray) -> tuple[str, Forest, np.ndarray]:
    """Trained without the first fold, which is the only one that it predicts."""
    from sklearn.ensemble import HistGradientBoostingRegressor

    out, held_out = sample.fold == 0, np.full(len(y), np.nan)
    x, stop = sample.features, sample.groups % 10 == 0
    if not (stop & ~out).any() or not (~stop & ~out).any():
        stop = sample.runs % 10 == 0
    booster = HistGradientBoostingRegressor(max_iter=150, max_depth=7, early_stopping=True, random_state=0)
    # Its threads wait for each other by spinning, which takes ten times as long when another program has a core.
    with threadpool_limits(1, "openmp"):
        booster.fit(x[~out & ~stop], y[~out & ~stop], X_val=x[~out & stop], y_val=y[~out & stop])
    forest = copy_of_booster(booster)
    held_out[out] = forest.predict(x[out])
    return "boosted trees", forest, held_out


def copy_of_trees(fitted: list[Any]) -> Forest:
    """The mean of scikit-learn's regression trees."""
    trees = [each.tree_ for each in fitted]
    nodes = [
        np.column_stack([t.feature, t.threshold, t.children_left, t.children_right, t.value[:, :, 0]]) for t in trees
    ]
    return joined(nodes, max(tree.max_depth for tree in trees), 1 / len(trees))


def copy_of_booster(booster: Any) -> Forest:
    # scikit-learn has no public way to these trees; a test holds the copy equal to the original.
    trees = [tree.nodes for [tree] in booster._predictors]
    fields = ("feature_idx", "num_threshold", "left", "right", "value")
    nodes = [np.column_stack([tree[field] for field in fields]) for tree in trees]
    return joined(nodes, int(max(tree["depth"].max() for tree in trees)), base=booster._baseline_prediction.item())
