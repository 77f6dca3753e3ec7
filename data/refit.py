"""Fits the examples again, and replaces the arrays that ship with them.

python -m data.refit
"""

from tempfile import TemporaryDirectory

from fruitcore.models.fitting import fit
from fruitcore.store.workspace import Workspace
from fruitcore.workflows.examples import example_folders
from fruitcore.workflows.shipped import shipped_fits
from fruitcore.workflows.studies import open_study
from fruitcore.workflows.training import shipped_file

if __name__ == "__main__":
    with TemporaryDirectory() as empty:
        for name, folder in example_folders().items():
            example = open_study(Workspace(empty), name)
            predictors = [fit(study, rows) for study, rows in shipped_fits(example)]
            for stale in folder.glob("fit-*.npz"):
                stale.unlink()
            for predictor in predictors:
                file = shipped_file(name, predictor.key)
                print(f"{file}: {file.write_bytes(predictor.to_bytes()):,} bytes")
