"""What the folders say: each photo's variety, and whether it is meant for testing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from fruitcore.study.variable import folded

_TEST = {"test", "tests", "testing", "test set", "test_set"}
_PARTS = _TEST | {"train", "training", "training set", "training_set", "train_set", "val", "valid", "validation"}


@dataclass(frozen=True)
class Filed:
    variety: str
    test: bool


class Spellings:
    """Takes "ajwa " for the "Ajwa" that came first."""

    def __init__(self, known: Iterable[str] = ()) -> None:
        self._first = {folded(name): name for name in known}

    def __call__(self, name: str) -> str:
        return self._first.setdefault(folded(name), " ".join(name.split()))

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._first


def read_layout(names: Sequence[str], known: Iterable[str] = ()) -> list[Filed | None]:
    """For each file, where it is filed; None where that is in no variety's folder.

    The variety is the first folder that is neither wrapped around everything nor called train, test or the like.
    Folders inside it, such as one a day, belong to it.
    """
    spelt = Spellings(known)
    folders = [name.split("/")[:-1] for name in names]
    paths = [[folder for folder in path if folded(folder) not in {*_PARTS, ""}] for path in folders]
    while _is_wrapped([path for path in paths if path], spelt):
        paths = [path[1:] for path in paths]
    return [
        Filed(spelt(path[0]), any(folded(folder) in _TEST for folder in whole)) if path else None
        for path, whole in zip(paths, folders, strict=True)
    ]


def _is_wrapped(paths: list[list[str]], varieties: Spellings) -> bool:
    tops = {path[0] for path in paths}
    return len(tops) == 1 and tops.pop() not in varieties and 2 * sum(len(path) > 1 for path in paths) > len(paths)
