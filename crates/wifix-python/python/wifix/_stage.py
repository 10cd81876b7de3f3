"""What the classes of `wifix.stages` share: scikit-learn's conventions round a compiled stage."""

import contextlib
import functools
import inspect
import json
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from sklearn import base
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wifix import _native
from wifix._convert import Array, Csr, dense, to_csr, to_json
from wifix._native import Error

_FLOATS = [np.float64, np.float32]


class Stage(base.BaseEstimator):  # type: ignore[misc]
    """A subclass names its `type`, and gets that stage's settings as its parameters."""

    _type: ClassVar[str]
    #: What makes the pipeline's stage of that type play this part. None if it cannot.
    _in_pipeline: ClassVar[dict[str, bool] | None] = {}
    _takes_nan: ClassVar[bool] = False
    _fitted: _native.Stage

    def __init_subclass__(cls, **keywords: Any) -> None:
        if "_type" in vars(cls):
            _add_init(cls)
        super().__init_subclass__(**keywords)

    def _settings(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _defaults(self._type)}

    def _as_stage(self) -> dict[str, Any] | None:
        """This stage as a pipeline file has it, so that it runs and is saved without Python."""
        if self._in_pipeline is None or "_type" not in vars(type(self)):
            return None
        return {"type": self._type} | self._settings() | self._in_pipeline

    def _validate(self, X: Any, y: Any = "no_validation", **keywords: Any) -> Any:
        finite = "allow-nan" if self._takes_nan else True
        return validate_data(
            self, X, y, accept_sparse="csr", dtype=_FLOATS, ensure_all_finite=finite, **keywords
        )

    def _training_rows(self, X: Any, y: Any = "no_validation", **keywords: Any) -> Any:
        """As `_validate`, which takes longer than many fits and is spared on plain arrays."""
        is_whole = type(y) is np.ndarray and y.dtype.kind in "iuf" and np.isfinite(y).all()
        has_no_y = isinstance(y, str)
        if not (_is_plain(X) and len(X) > 1 and (has_no_y or (is_whole and y.shape == (len(X),)))):
            return self._validate(X, y, ensure_min_samples=2, **keywords)
        self.__dict__.pop("feature_names_in_", None)
        self.n_features_in_: int = X.shape[1]
        return X if has_no_y else (X, y)

    def _fit(self, X: Any, targets: Array | None) -> Self:
        self.__dict__.pop("_fitted", None)
        try:
            given = to_json({self._type: self._settings()})
            self._fitted = _native.Stage.fit(given, _table(X), targets)
        except Error:
            # Where scikit-learn has a message for the fault, its tools expect that one.
            self._validate(X)
            raise
        self.__dict__.update(self._fitted.attributes())
        return self

    def _fit_labels(self, X: Any, y: Any) -> Array:
        """Fits, and gives the distinct labels."""
        X, y = self._training_rows(X, y)
        if y.dtype.kind not in "biuU":
            check_classification_targets(y)
        classes, numbers = np.unique(y, return_inverse=True)
        self._fit(X, numbers.astype(np.uintp))
        return np.asarray(classes)

    def _answer(self, X: Any, scores: bool = False) -> Array:
        # The stage checks its input too, so a plain array needs scikit-learn only for a message.
        if _is_plain(X) and self.__sklearn_is_fitted__() and not hasattr(self, "feature_names_in_"):
            with contextlib.suppress(Error):
                return self._fitted.answer(X, scores)
        check_is_fitted(self)
        return self._fitted.answer(_table(self._validate(X, reset=False)), scores)

    def __sklearn_is_fitted__(self) -> bool:
        return "_fitted" in vars(self)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.allow_nan = True, self._takes_nan
        return tags


class Classifier(base.ClassifierMixin, Stage):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:
        self.classes_ = self._fit_labels(X, y)
        return self

    def predict(self, X: Any) -> Array:
        """The likeliest of `classes_` for each row."""
        numbers = self._answer(X)
        return self.classes_.take(numbers.view(np.intp))

    def predict_proba(self, X: Any) -> Array:
        """For each row, the probability of each of `classes_`."""
        return self._answer(X, scores=True)


class Regressor(base.RegressorMixin, Stage):  # type: ignore[misc]
    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._training_rows(X, y, multi_output=True, y_numeric=True)
        y = np.array(dense(y), np.float64)
        self._fit(X, y.reshape(len(y), -1))
        self._is_flat = y.ndim == 1
        if self._is_flat and "coef_" in vars(self):
            self.__dict__.update({name: vars(self)[name][0] for name in ("coef_", "intercept_")})
        return self

    def predict(self, X: Any) -> Array:
        """The targets of each row, in the shape that `y` had."""
        targets = self._answer(X)
        return targets.ravel() if self._is_flat else targets

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


class Transformer(base.TransformerMixin, Stage):  # type: ignore[misc]
    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fit(self._training_rows(X), None)

    def transform(self, X: Any) -> Array:
        return self._answer(X)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class Reducer(base.ClassNamePrefixFeaturesOutMixin, Transformer):  # type: ignore[misc]
    n_components_: int

    @property
    def _n_features_out(self) -> int:
        return self.n_components_


@functools.cache
def _defaults(kind: str) -> dict[str, object]:
    settings = json.loads(_native.Stage.complete(to_json({kind: {}})))[kind]
    # Here the class says whether it classifies.
    settings.pop("classify", None)
    return {name: tuple(it) if isinstance(it, list) else it for name, it in settings.items()}


def _add_init(cls: type[Stage]) -> None:
    defaults, Parameter = _defaults(cls._type), inspect.Parameter

    def __init__(self: Stage, *unnamed: object, **given: object) -> None:
        if unnamed:
            raise TypeError(f"{cls.__name__} takes its settings by name: {', '.join(defaults)}")
        if unknown := given.keys() - defaults.keys():
            known = ", ".join(defaults) or "none"
            raise TypeError(f"{cls.__name__} has no setting `{min(unknown)}`; it has {known}")
        self.__dict__.update(defaults | given)

    keywords = (
        Parameter(name, Parameter.KEYWORD_ONLY, default=it) for name, it in defaults.items()
    )
    signature = inspect.Signature([Parameter("self", Parameter.POSITIONAL_OR_KEYWORD), *keywords])
    vars(__init__)["__signature__"] = signature
    cls.__init__ = __init__  # type: ignore[assignment, method-assign]


def _is_plain(X: Any) -> bool:
    return (
        type(X) is np.ndarray
        and X.ndim == 2
        and X.size > 0
        and X.dtype in _FLOATS
        and X.flags.aligned
    )


def _table(X: Any) -> Array | Csr:
    return to_csr(X) if sparse.issparse(X) else np.require(X, requirements="A")
