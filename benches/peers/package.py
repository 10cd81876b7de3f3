"""Times wifix's Python package for `cargo xtask bench speed`, and prints JSON.

Usage: package.py FOLDER, which has survey.csv, test.csv and their model
       package.py TABLE THREADS ONLY, for the jobs of tables.py whose name has ONLY in it
"""

import json
import sys
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import polars as pl

import tables
import wifix
from timing import seconds
from wifix import stages


def of_site(folder: Path) -> Iterator[tuple[str, float]]:
    locator = wifix.Locator.load(folder / "model")
    readers: dict[str, Any] = {
        "pandas": pd.read_csv,
        "polars": partial(pl.read_csv, infer_schema_length=None),
    }
    for library, read in readers.items():
        survey, test = read(folder / "survey.csv"), read(folder / "test.csv")
        yield f"Train, from {library}", seconds(partial(wifix.Locator().fit, survey))
        yield f"Locate the test scans, from {library}", seconds(partial(locator.locate, test))
    scans = wifix.read(folder / "test.csv")
    heard: list[Any] = [
        row.dropna().to_dict() for _, row in scans.to_frame()[scans.access_points].iterrows()
    ]
    each = seconds(lambda: [locator.locate_one(scan) for scan in heard]) / len(heard)
    yield "One scan, from a dict", each


def of_table(table: str, threads: int, only: str) -> Iterator[tuple[str, list[list[float]]]]:
    ours = {
        "forest-labels": stages.ForestClassifier(),
        "boosting-labels": stages.BoostingClassifier(),
        "knn-labels": stages.KnnClassifier(),
        "svm-labels": stages.SvmClassifier(),
        "mlp-labels": stages.MlpClassifier(),
        "dnn-labels": stages.DnnClassifier(),
        "forest-floats": stages.ForestRegressor(),
        "boosting-floats": stages.BoostingRegressor(),
        "knn-floats": stages.KnnRegressor(),
        "svm-floats": stages.SvmRegressor(),
        "mlp-floats": stages.MlpRegressor(),
        "dnn-regressor-floats": stages.DnnRegressor(),
        "lasso-floats": stages.Lasso(),
        "elastic-net-floats": stages.ElasticNet(),
        "bayesian-floats": stages.Bayesian(),
        "pca-reduced": stages.Pca(components=tables.COMPONENTS),
        "lda-reduced": stages.Lda(),
        "autoencoder-reduced": stages.Autoencoder(layers=[tables.COMPONENTS]),
        "imputer-filled": stages.Imputer(),
    }
    data = tables.make(table)
    for job, theirs in tables.estimators(data, threads).items():
        if only in job:
            yield job, [tables.times(job, model, data) for model in (ours[job], theirs)]


def main() -> None:
    warnings.simplefilter("ignore")
    first, *rest = sys.argv[1:]
    print(
        json.dumps(list(of_table(first, int(rest[0]), rest[1]) if rest else of_site(Path(first))))
    )


if __name__ == "__main__":
    main()
