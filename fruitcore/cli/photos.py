"""`fruitcore photos train` and `fruitcore photos classify`."""

import argparse
from pathlib import Path

import pandas as pd

from fruitcore.cli.common import Commands, note, progress
from fruitcore.progress import part_of
from fruitcore.store.workspace import Workspace

# The photo code is imported inside each command, so that every other command starts without it.


def register(commands: Commands) -> None:
    photos = commands.add_parser("photos", help="tell varieties from photos")
    actions = photos.add_subparsers(required=True, metavar="ACTION")

    train = _action(actions, "train", "learn varieties", "a folder or ZIP with a folder of photos per variety")
    train.add_argument("--method", choices=("auto", "deepdate"), default="auto", help="deepdate is the paper's")
    train.add_argument("--add", action="store_true", help="train on the set's earlier photos too, not on DIR alone")
    train.add_argument("--keep", metavar="MODEL", help="keep this row of the comparison instead of the winner")
    train.set_defaults(run=_train)

    classify = _action(actions, "classify", "name the variety in each photo", "a folder, a ZIP or one photo")
    classify.add_argument("--declared", metavar="VARIETY", help="what the lot is meant to be")
    classify.add_argument("--make-up", action="store_true", help="a row a variety instead of a row a photo")
    classify.set_defaults(run=_classify)


def _action(actions: Commands, name: str, purpose: str, photos: str) -> argparse.ArgumentParser:
    parser = actions.add_parser(name, help=purpose)
    parser.add_argument("name", metavar="NAME", help="the photo set")
    parser.add_argument("folder", type=Path, metavar="DIR", help=photos)
    parser.add_argument("--weights", type=Path, metavar="DIR", help="take the pretrained weights from this folder")
    return parser


def _install_weights(folder: Path | None) -> None:
    from fruitcore.photos.backbones import install_from

    if folder:
        install_from(folder)


def _train(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.photos.sources import files_at
    from fruitcore.workflows.photos.adding import add_photos
    from fruitcore.workflows.photos.training import cautions, headline, keep, train

    _install_weights(args.weights)
    with files_at(args.folder) as files:
        photo_set = add_photos(workspace, args.name, files, part_of(progress, 0, 0.2), replace=not args.add)
    note(*photo_set.skipped, photo_set.summary)
    photo_set = train(photo_set, args.method, part_of(progress, 0.2, 1), use=not args.keep)
    if args.keep:
        photo_set = keep(photo_set, args.method, args.keep, progress)
    report = photo_set.model.report
    note(headline(report), *cautions(report))
    return report.table()


def _classify(args: argparse.Namespace, workspace: Workspace) -> pd.DataFrame:
    from fruitcore.photos.sources import files_at
    from fruitcore.workflows.photos.lots import classify
    from fruitcore.workflows.photos.sets import open_set

    _install_weights(args.weights)
    photo_set = open_set(workspace, args.name)
    declared = None if args.declared is None else photo_set.model.report.variety(args.declared)
    if not photo_set.is_current(photo_set.model):
        note("The set's photos or labels have changed since this model was trained.")
    with files_at(args.folder) as files:
        lot = classify(photo_set, files, progress)
    note(*map(str, lot.skipped))
    if declared:
        finding = lot.check(declared)
        note(f"The lot is {finding.status}. {finding.text}")
    return lot.make_up(declared) if args.make_up else lot.table(declared)
