"""Makes the dense tables of `cargo xtask bench speed`, and times scikit-learn on them.

Usage: tables.py FOLDER TABLE THREADS SEEDS [JOB...]

The data and each job's outputs for each seed are written to FOLDER as JSON, in ndarray's layout.
The times are printed as JSON. Each estimator has the sizes that ours has by default.
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import datasets, ensemble, linear_model, neighbors, neural_network, svm
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer

from timing import seconds

Array = Any
COMPONENTS = 16
HIDDEN_SHARE = 0.1


def cut(rows: Array) -> int:
    """How many of the rows, from the first, are for training."""
    return len(rows) * 4 // 5


def make(table: str) -> dict[str, Array]:
    """Rows in random order."""
    if table == "small-table":
        records, labels = datasets.load_digits(return_X_y=True)
        causes, floats = datasets.load_diabetes(return_X_y=True)
        records /= 16
    else:
        records, labels = datasets.make_classification(
            25_000, 50, n_informative=20, n_classes=5, random_state=0
        )
        causes, floats = datasets.make_friedman1(25_000, 50, noise=0.5, random_state=0)
    rng = np.random.default_rng(0)
    first, second = rng.permutation(len(labels)), rng.permutation(len(floats))
    return {
        "records": records[first],
        "labels": labels[first],
        "gaps": rng.random(records.shape) < HIDDEN_SHARE,
        "causes": ((causes - causes.mean(0)) / causes.std(0))[second],
        "floats": ((floats - floats.mean()) / floats.std())[second],
    }


class Autoencoder(neural_network.MLPRegressor):  # type: ignore[misc]
    """scikit-learn has none, so this is a regressor of its own input."""

    def fit(self, rows: Array, _: Array) -> None:
        super().fit(rows, rows)

    def transform(self, rows: Array) -> Array:
        return np.maximum(rows @ self.coefs_[0] + self.intercepts_[0], 0)


def estimators(data: dict[str, Array], threads: int) -> dict[str, Any]:
    def network(kind: str, epochs: int, rate: float) -> dict[str, Any]:
        batch = min(256, max(cut(data[kind]) // 32, 16))
        return {"max_iter": epochs, "learning_rate_init": rate, "batch_size": batch} | seeded

    seeded = {"random_state": 0}
    parallel = {"n_jobs": threads}
    boosted = {"max_depth": 8, "early_stopping": False} | seeded
    mlp = neural_network
    return {
        "forest-labels": ensemble.RandomForestClassifier(**parallel, **seeded),
        "boosting-labels": ensemble.HistGradientBoostingClassifier(**boosted),
        "knn-labels": neighbors.KNeighborsClassifier(weights="distance", **parallel),
        "svm-labels": svm.SVC(C=10),
        "mlp-labels": mlp.MLPClassifier(**network("labels", 100, 0.01)),
        "dnn-labels": mlp.MLPClassifier((128, 128), **network("labels", 150, 0.007)),
        "forest-floats": ensemble.RandomForestRegressor(**parallel, **seeded),
        "boosting-floats": ensemble.HistGradientBoostingRegressor(**boosted),
        "knn-floats": neighbors.KNeighborsRegressor(weights="distance", **parallel),
        "svm-floats": svm.SVR(C=10),
        "mlp-floats": mlp.MLPRegressor(**network("floats", 100, 0.01)),
        "dnn-regressor-floats": mlp.MLPRegressor(
            hidden_layer_sizes=[300] * 4, **network("floats", 20, 0.002)
        ),
        "lasso-floats": linear_model.Lasso(1e-4, precompute=True),
        "elastic-net-floats": linear_model.ElasticNet(1e-4, precompute=True),
        "bayesian-floats": linear_model.BayesianRidge(),
        "pca-reduced": PCA(COMPONENTS),
        # Its fastest solver, which needs a little shrinkage when the scatter is singular.
        "lda-reduced": LinearDiscriminantAnalysis(solver="eigen", shrinkage=1e-6),
        "autoencoder-reduced": Autoencoder(
            hidden_layer_sizes=[COMPONENTS], **network("labels", 10, 0.003)
        ),
        "imputer-filled": IterativeImputer(**seeded),
    }


def write(path: Path, array: Array) -> None:
    table = np.asarray(array, float).reshape(len(array), -1)
    path.write_text(json.dumps({"v": 1, "dim": table.shape, "data": table.ravel().tolist()}))


def inputs(job: str, data: dict[str, Array]) -> tuple[Array, Array]:
    if job.endswith("floats"):
        return data["causes"], data["floats"]
    gaps = data["gaps"] & job.endswith("filled")
    return np.where(gaps, np.nan, data["records"]), data["labels"]


def answer(job: str, model: Any) -> Any:
    return model.predict if job.endswith(("labels", "floats")) else model.transform


def times(job: str, model: Any, data: dict[str, Array]) -> list[float]:
    """The seconds to fit, and to answer the test rows."""
    rows, targets = inputs(job, data)
    train, test, method = rows[: cut(rows)], rows[cut(rows) :], answer(job, model)
    return [seconds(lambda: model.fit(train, targets[: len(train)])), seconds(lambda: method(test))]


def write_outputs(job: str, model: Any, data: dict[str, Array], folder: Path, seeds: int) -> None:
    """The model has been fitted with the first seed."""
    rows, targets = inputs(job, data)
    for seed in range(seeds):
        if seed > 0 and "random_state" in model.get_params():
            model.set_params(random_state=seed).fit(rows[: cut(rows)], targets[: cut(rows)])
        asked = rows if job.endswith("reduced") else rows[cut(rows) :]
        write(folder / f"{job}-{seed}.json", answer(job, model)(asked))


def main() -> None:
    warnings.simplefilter("ignore")
    folder, data, threads = Path(sys.argv[1]), make(sys.argv[2]), int(sys.argv[3])
    for name, array in data.items():
        write(folder / f"{name}.json", array)
    models, seeds, figures = estimators(data, threads), int(sys.argv[4]), {}
    for job in sys.argv[5:]:
        figures[job] = times(job, models[job], data)
        write_outputs(job, models[job], data, folder, seeds)
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
