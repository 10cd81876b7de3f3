"""A Python estimator as a stage of a pipeline. `src/estimator.rs` calls this."""

import copy
import ctypes
import threading
from typing import Any, Self

import numpy as np
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.multioutput import MultiOutputRegressor
from sklearn.utils import get_tags

from wifix._convert import Array, Csr, dense, from_csr
from wifix._native import Error

#: A table of more cells than this stays sparse, if the estimator can take that.
MOST_DENSE_CELLS = 50_000_000


class Estimator:
    """An estimator that is yet to be fitted, and the part that it plays."""

    def __init__(self, estimator: Any, is_model: bool) -> None:
        self.estimator, self.name = estimator, type(estimator).__name__
        if isinstance(estimator, type):
            raise Error(f"{estimator.__name__} is a class; give an instance of it")
        self.threads: list[int] = []
        self.has_tags = hasattr(estimator, "__sklearn_tags__")
        if not is_model:
            self.role, self.method = "transformer", "transform"
        elif hasattr(estimator, "predict_proba"):
            self.role, self.method = "classifier", "predict_proba"
        elif self.has_tags and is_classifier(estimator):
            self.role, self.method = "classifier", "predict"
        else:
            self.role, self.method = "regressor", "predict"
        if not hasattr(estimator, self.method):
            place = "a model" if is_model else "a transform"
            raise Error(f"{self.name} has no `{self.method}`, so it cannot be {place}")

    def stage(self, number: int) -> dict[str, object]:
        return {"type": "python", "name": self.name, "role": self.role, "estimator": number}

    def fit(self, rows: Array | Csr, targets: Array | Csr, seed: int) -> tuple["Fitted", int]:
        """A fitted copy, and the width of what it gives."""
        estimator, y = self._copy(seed), _table(targets, stays_sparse=False)
        tags = get_tags(estimator) if self.has_tags else None
        is_large = isinstance(rows, tuple) and rows[0] * len(rows[1]) > MOST_DENSE_CELLS
        stays_sparse = is_large and tags is not None and tags.input_tags.sparse
        if tags and is_regressor(estimator) and not tags.target_tags.multi_output:
            estimator = MultiOutputRegressor(estimator)
        X = _table(rows, stays_sparse)
        self.threads.append(threading.get_ident())
        try:
            estimator.fit(X, y)
        finally:
            self.threads.remove(threading.get_ident())
        classes = int(y.max()) + 1 if self.role == "classifier" else None
        fitted = Fitted(estimator, self.method, stays_sparse, classes)
        width = y.shape[1] if self.role == "regressor" else classes
        return fitted, width or fitted.answer(X[:1]).shape[1]

    def _copy(self, seed: int) -> Any:
        if not hasattr(self.estimator, "get_params"):
            return copy.deepcopy(self.estimator)
        estimator = clone(self.estimator)
        unset = (name for name, value in estimator.get_params().items() if value is None)
        seeds = {name: seed for name in unset if name.rpartition("__")[2] == "random_state"}
        return estimator.set_params(**seeds) if seeds else estimator


class Estimators(list[Estimator]):
    """Those of one call. Python gives Ctrl-C to its main thread alone, so this passes it on."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for thread in [thread for estimator in self for thread in estimator.threads]:
            interrupt = ctypes.py_object(KeyboardInterrupt)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), interrupt)


class Fitted:
    """A fitted estimator, as a function from rows to rows of numbers."""

    def __init__(
        self, estimator: Any, method: str, stays_sparse: bool, classes: int | None
    ) -> None:
        self.estimator, self.method = estimator, method
        self.stays_sparse, self.classes = stays_sparse, classes

    def __call__(self, rows: Array | Csr) -> Array:
        return self.answer(_table(rows, self.stays_sparse))

    def answer(self, X: Any) -> Array:
        cells = np.asarray(dense(getattr(self.estimator, self.method)(X)))
        if self.classes and self.method == "predict":
            cells = cells.reshape(-1, 1) == np.arange(self.classes)
        elif self.classes and (cells < 0).any():
            raise ValueError("`predict_proba` gave a negative probability")
        return np.asarray(cells, np.float32).reshape(len(cells), -1)


def _table(rows: Array | Csr, stays_sparse: bool) -> Any:
    if not isinstance(rows, tuple):
        return rows
    return from_csr(rows) if stays_sparse else from_csr(rows).toarray()
