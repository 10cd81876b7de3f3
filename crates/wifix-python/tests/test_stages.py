"""wifix.stages, by scikit-learn's own checks and in its tools."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.datasets import load_digits
from sklearn.linear_model import BayesianRidge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import wifix
from wifix import stages

CLASSES = [getattr(stages, name) for name in stages.__all__]


@pytest.mark.parametrize("stage", CLASSES)
def test_scikit_learns_checks_pass(stage):
    results = check_estimator(stage(), on_skip=None)
    # scikit-learn skips this one itself, unless SciPy's array API is switched on.
    assert {it["check_name"] for it in results if it["status"] != "passed"} <= {
        "check_array_api_input"
    }


@pytest.mark.parametrize("stage", CLASSES)
@pytest.mark.parametrize("density", [0.1, 0.6])
def test_sparse_rows_give_what_dense_ones_do(stage, density):
    rng = np.random.default_rng(0)
    X = rng.random((80, 30)) * (rng.random((80, 30)) < density)
    X[:, 4] = 1.7e9 + np.arange(80)
    y = X[:, :4].sum(1) if is_regressor(stage()) else np.arange(80) // 20
    outputs = []
    for table in (X, sparse.coo_array(X)):
        model = stage().fit(table, y)
        method = next(it for it in ("predict_proba", "predict", "transform") if hasattr(model, it))
        outputs.append(getattr(model, method)(table))
    np.testing.assert_array_equal(*outputs)


def test_a_table_too_large_to_be_dense_stays_sparse():
    rows, width = 20_000, 5_000_000
    y = np.arange(rows) % 4
    X = sparse.csr_array((np.ones(rows), (np.arange(rows), y * 1000)), shape=(rows, width))
    assert stages.KnnClassifier().fit(X, y).predict(X[:8]).tolist() == y[:8].tolist()


def test_they_work_in_scikit_learns_tools():
    X, y = load_digits(return_X_y=True)
    pipeline = make_pipeline(stages.Lda(), stages.ForestClassifier(trees=30))
    assert cross_val_score(pipeline, X, y, n_jobs=2).mean() > 0.88
    search = GridSearchCV(pipeline, {"lda__components": np.array([1, 9])}, n_jobs=2).fit(X, y)
    assert search.best_params_ == {"lda__components": 9}
    reduced = stages.Pca(components=2).set_output(transform="pandas").fit_transform(X)
    assert reduced.columns.tolist() == ["pca0", "pca1"]


def test_what_was_learnt_is_in_scikit_learns_terms():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3))
    y = X @ [2, -1, 0] + 5 + rng.normal(size=200) / 10
    ours, theirs = stages.Bayesian().fit(X, y), BayesianRidge().fit(X, y)
    np.testing.assert_allclose(
        [*ours.coef_, ours.intercept_], [*theirs.coef_, theirs.intercept_], atol=1e-4
    )


@pytest.mark.parametrize(
    ("stage", "cause"),
    [
        (stages.ForestClassifier(trees=0), "from 1 to 10,000 `trees`"),
        (stages.ForestClassifier(trees="many"), "forest.trees: invalid type"),
        (stages.KnnClassifier(metric="cosine"), "`euclidean`"),
    ],
)
def test_bad_settings_are_refused_by_fit(stage, cause):
    with pytest.raises(wifix.Error, match=cause):
        stage.fit([[0], [1]], [0, 1])


def test_a_setting_of_another_library_is_refused_at_once():
    with pytest.raises(TypeError, match="no setting `n_estimators`; it has trees"):
        stages.ForestClassifier(n_estimators=5)
