"""A pipeline as a scikit-learn estimator."""

import json
import os
import sys
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, Self, Unpack

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags

from wifix import _convert, _native, pipelines
from wifix._convert import Array
from wifix._estimator import Estimators
from wifix._labels import LabelsLike, labels_frame
from wifix._reading import FilePath, ReadOptions, ScansLike, read_beside, read_second
from wifix._survey import Survey, warn
from wifix.pipelines import PipelineLike


class Locator(BaseEstimator):  # type: ignore[misc]
    """Learns a site from labelled scans, then says where new ones were taken.

    Every method takes scans in any form that `wifix.read` does, and its options.

    Args:
        pipeline: `fusion`, `knn`, `area-segmentation` or `svm-dnn`; a pipeline file; a tree of
            stages from `wifix.pipelines`; or any classifier or regressor, which is then calibrated.
        seed: The same survey, seed and number of threads give the same model.

    Attributes:
        access_points_: The access points that the survey heard.
        notes_: How the survey was read, and what was left out.
    """

    def __init__(self, pipeline: PipelineLike = "fusion", seed: int = 0) -> None:
        self.pipeline = pipeline
        self.seed = seed

    def fit(
        self,
        X: ScansLike,
        y: LabelsLike = None,
        *,
        calibrate_on: ScansLike = None,
        **options: Unpack[ReadOptions],
    ) -> Self:
        """Trains on a survey.

        Args:
            X: The scans.
            y: Where each was taken, if the scans do not say. See `wifix.read`.
            calibrate_on: Labelled scans from another day or device. They set the radius, the
                confidence, `unknown` and the mix of models, and are not added to the survey.
        """
        seed = _convert.check_seed(self.seed)
        with Estimators() as estimators:
            pipeline = pipelines._compile(self.pipeline, estimators)
            survey, given = read_beside(None, X, y, options), None
            if calibrate_on is not None:
                given = read_second(survey, calibrate_on, options)._scans
            model, warnings = pipeline.train(survey._scans, given, seed)
        warn(warnings)
        self._take(model, survey.notes)
        if y is not None:
            labels = labels_frame(y, has_heights=options.get("floor_height") is not None)
            self._mirror(labels, survey._scans.roles())
        return self

    def _take(self, model: _native.Model, notes: list[str]) -> None:
        self.model_, self.notes_, self.access_points_ = model, notes, model.access_points()
        labels = model.outputs()
        # The labels come in this order: coordinates, floor, building, place.
        self._outputs = labels[:2] if labels[0] in ("x", "lat") else labels[-1:]
        self._places: Array | None = None

    def _mirror(self, y: pd.DataFrame, roles: dict[str, str]) -> None:
        """Has `predict` give what `y` held, so that scikit-learn's metrics can compare them."""
        known = self.model_.outputs()
        columns = {roles.get(str(name).strip(), ""): cells for name, cells in y.items()}
        self._outputs = [role for role in columns if role in known] or self._outputs
        if self._outputs == ["place"]:
            places = np.asarray(columns["place"].dropna())
            self._places = np.unique(places) if places.dtype.kind in "biuf" else None

    @property
    def _model(self) -> _native.Model:
        if "model_" not in vars(self):
            raise NotFittedError("this Locator has no model yet: call `fit`, or `Locator.load`")
        return self.model_

    def locate(
        self,
        scans: ScansLike,
        best_guess: bool = False,
        *,
        track: bool = False,
        smooth: bool = False,
        down: Sequence[str] = (),
        **options: Unpack[ReadOptions],
    ) -> Any:
        """A DataFrame with a row for each scan, and the columns of `wifix locate`.

        It is polars' if the scans were, and else pandas', with the scans' index.

        Args:
            best_guess: Give the likeliest location of `unknown` scans too.
            track: Use each device's earlier scans too. It needs `device` and `time`, in order.
            smooth: Use all of each device's scans, later ones too.
            down: Access points known to be off, whose silence is then no evidence.
        """
        survey = read_beside(self._model, scans, None, options)
        how = manner(track, smooth, down)
        found, warnings = self._model.locate(survey._scans, bool(best_guess), how)
        warn(warnings)
        columns = [("scan", survey._scans.numbers()), *found]
        if _convert.is_polars(scans):
            return _polars_frame(columns, survey)
        typed = {
            name: pd.array(cells, dtype=_TEXT) if isinstance(cells, list) else cells
            for name, cells in columns
        }
        return pd.DataFrame(typed, index=survey.index)

    def locate_one(
        self, readings: Mapping[str, float | None], best_guess: bool = False
    ) -> dict[str, Any]:
        """The fix of one scan, such as `{"0c:11:22:33:44:55": -58}`, with no DataFrame's cost.

        It has the fields of `wifix locate --format jsonl`.
        """
        fix: dict[str, Any] = json.loads(self._model.locate_one(dict(readings), best_guess))
        return fix

    def predict(self, X: ScansLike, **options: Unpack[ReadOptions]) -> Array:
        """The best guess for each scan: x and y, lat and lon, or else the place.

        If `fit` was given a `y`, it has the same columns. A scan that hears no known access
        point gets NaN, or None for a place.
        """
        survey = read_beside(self._model, X, None, options)
        found, warnings = self._model.locate(survey._scans, True, manner(False, False, ()))
        warn(warnings)
        columns = [dict(found)[name] for name in self._outputs]
        if len(columns) == 1:
            return _as_learnt(np.array(columns[0], dtype=object), self._places)
        cells = np.column_stack(
            [it if isinstance(it, np.ndarray) else np.array(it, object) for it in columns]
        )
        try:
            return cells.astype(np.float64)
        except ValueError:
            # Floors or buildings have names.
            return cells

    def score(self, X: ScansLike, y: LabelsLike = None, **options: Unpack[ReadOptions]) -> float:
        """Minus the mean error in metres or, with no coordinates, the share of places right."""
        score, left_out = self._model.score(read_beside(self._model, X, y, options)._scans)
        if left_out:
            warn([f"scans left out of the score, as they hear no known access point: {left_out}"])
        return score

    def save(self, path: FilePath) -> None:
        """Writes a model file, as `wifix train` does. Only an older model is replaced."""
        self._model.save(os.path.expanduser(path))

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Opens a model from `save` or `wifix train`. It runs no code from the file.

        The file does not hold the seed, so `seed` is 0.
        """
        model = _native.Model.load(os.path.expanduser(path))
        text = model.pipeline_text()
        names = [it for it in _native.PIPELINES if _native.Pipeline.open(it).text() == text]
        locator = cls(names[0] if names else tomllib.loads(text))
        locator._take(model, [])
        return locator

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


_TEXT = pd.StringDtype(na_value=np.nan)


def manner(track: bool, smooth: bool, down: Sequence[str]) -> dict[str, object]:
    names = down.split(",") if isinstance(down, str) else list(down)
    return {"track": bool(track), "smooth": bool(smooth), "down": names}


def _as_learnt(names: Array, places: Array | None) -> Array:
    """Places' names as the numbers or booleans that they were given as, if they were."""
    if places is None:
        return names
    key = float if places.dtype.kind == "f" else str
    place_of = {key(str(place)): place.item() for place in places}
    found = [None if name is None else place_of[key(name)] for name in names]
    return np.array(found, dtype=object if None in found else places.dtype)


def _polars_frame(columns: _convert.Columns, survey: Survey) -> Any:
    pl = sys.modules["polars"]
    # polars has no index, so a long table's ids are a column.
    if name := survey.index.name:
        ids = survey.index.to_numpy() if survey.index.dtype.kind in "iuf" else survey.index.tolist()
        columns = [(str(name), ids), *(it for it in columns if it[0] != name)]
    return pl.DataFrame(
        [
            pl.Series(name, cells, pl.String if isinstance(cells, list) else None, nan_to_null=True)
            for name, cells in columns
        ]
    )
