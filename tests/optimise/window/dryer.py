"""A stored study on a simulated dryer, quick to fit."""

from benchmarks.simulators import PROCESSES
from fruitcore.study.variable import Recipe, Variable
from fruitcore.workflows.changes import create_study
from fruitcore.workflows.importing import add_rows

DRYER = PROCESSES["cultivars"]


def empty_dryer(workspace, name="dryer"):
    variables = (Variable(name="batch", role="id"), *DRYER.study.variables)
    return create_study(workspace, DRYER.study.but(name=name, variables=variables, recipe=Recipe(kind="quadratic")))


def stored_dryer(workspace, name="dryer"):
    return add_batches(empty_dryer(workspace, name), DRYER.experiment(150, 0))


def add_batches(opened, rows):
    return add_rows(opened, rows.assign(batch=[f"B{len(opened.rows) + i}" for i in range(len(rows))]))
