"""Python estimators as stages."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingClassifier, ExtraTreesRegressor
from sklearn.linear_model import RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVR

import wifix
from wifix import stages
from wifix.pipelines import branch, calibrate, cascade, fuse


class Centroids:
    """A classifier that owes nothing to scikit-learn."""

    def fit(self, X, y):
        self.means = np.array([X[y == point].mean(0) for point in range(y.max() + 1)])

    def predict_proba(self, X):
        distances = ((X[:, None] - self.means) ** 2).sum(2)
        return np.exp(-200 * (distances - distances.min(1, keepdims=True)))


class Broken(Centroids):
    def predict_proba(self, X):
        return np.full((len(X), len(self.means)), np.nan)


PIPELINES = {
    "classifier": KNeighborsClassifier(),
    "with no probabilities": cascade(RidgeClassifier(), KNeighborsClassifier()),
    "regressor": ExtraTreesRegressor(10),
    "of one target": SVR(epsilon=0.01, C=10),
    "of its own": Centroids(),
    "transformer": calibrate(branch("powed", PCA(20), {"type": "knn", "k": 9})),
    "fused with ours": fuse("fusion", Centroids()),
    "fused with knn": fuse(wifix.Locator("knn"), ExtraTreesRegressor(10)),
    "with ours inside": BaggingClassifier(stages.KnnClassifier(), 2, n_jobs=1),
}


@pytest.mark.parametrize("name", PIPELINES)
def test_an_estimator_is_calibrated_and_pickled(name, survey, scans):
    model = wifix.Locator(PIPELINES[name]).fit(survey)
    result = wifix.evaluate(model, scans)
    assert (
        result["mean_error"]
        < np.hypot(scans.x - survey.x.mean(), scans.y - survey.y.mean()).mean() / 4
    )
    assert result["radius_coverage"] > 0.8
    assert_frame_equal(pickle.loads(pickle.dumps(model)).locate(scans), model.locate(scans))


def test_the_seed_reaches_an_estimator_and_the_original_is_untouched(survey, scans):
    trees = ExtraTreesRegressor(3)
    first, same, other = (wifix.Locator(trees, seed).fit(survey).score(scans) for seed in (1, 1, 2))
    assert first == same != other
    assert trees.random_state is None and not hasattr(trees, "estimators_")


def test_only_a_model_with_no_python_in_it_is_saved(survey, scans, tmp_path):
    path = tmp_path / "model"
    with pytest.raises(wifix.Error, match="use pickle"):
        wifix.Locator(Centroids()).fit(survey).save(path)
    assert not path.exists()
    ours = wifix.Locator(calibrate(branch("powed", stages.Pca(), stages.ForestClassifier(trees=5))))
    ours.fit(survey).save(path)
    assert_frame_equal(wifix.Locator.load(path).locate(scans), ours.locate(scans))


def test_no_model_file_brings_an_estimator_with_it(survey, demo, tmp_path):
    _, (contents, _) = wifix.Locator(Centroids()).fit(survey).model_.__reduce__()
    (path := tmp_path / "model").write_bytes(contents)
    with pytest.raises(wifix.Error, match="cannot hold a Python estimator"):
        wifix.Locator.load(path)
    arguments = [sys.executable, "-m", "wifix", "locate", path, demo / "scans.csv"]
    ended = subprocess.run(arguments, capture_output=True, text=True)
    assert ended.returncode == 2 and "cannot hold a Python estimator" in ended.stderr


@pytest.mark.parametrize(
    ("pipeline", "cause"),
    [
        (KNeighborsClassifier(-1), "(?s)KNeighborsClassifier raised .*n_neighbors.*Traceback"),
        (Broken(), "Broken gave NaN"),
        (branch(Centroids()), "put a scaler"),
        (PCA(), "PCA has no `predict`"),
        (Centroids, "is a class"),
    ],
)
def test_an_estimators_faults_are_named(survey, pipeline, cause):
    with pytest.raises(wifix.Error, match=cause):
        wifix.Locator(pipeline).fit(survey)
