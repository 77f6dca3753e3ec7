"""`fruitcore sensor`. It imports its work only when it runs, so that other commands start sooner."""

import argparse

import pandas as pd

from fruitcore.cli.common import Commands, note_source, progress
from fruitcore.cli.files import add_file_arguments, rows_from
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.studies import open_study


def register(commands: Commands) -> None:
    sensor = commands.add_parser("sensor", help="estimate a result from lab values, with a study's soft sensor")
    sensor.add_argument("study", metavar="STUDY")
    add_file_arguments(sensor)
    sensor.add_argument("--sensor", type=int, default=1, metavar="N", help="which of the study's sensors (default 1)")
    sensor.set_defaults(run=_sensor)


def _sensor(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.workflows.sensing import sensor_of, soft_sensor

    opened = open_study(workspace, args.study)
    sensor = sensor_of(opened.study, args.sensor)
    note_source(opened)
    rows = rows_from(args, opened.study.for_sensor(sensor))
    return soft_sensor(opened, sensor, progress).table(rows)
