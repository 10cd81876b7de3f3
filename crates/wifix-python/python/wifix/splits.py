"""The splits of `wifix compare`, as scikit-learn splitters.

A survey repeats its scans at each point. A split at random puts repeats on both sides, and errors
then come out far too low. These hold out whole points, walks, groups, devices or periods.
"""

from collections.abc import Iterator
from typing import Unpack

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import BaseCrossValidator

from wifix import _convert
from wifix._convert import Array
from wifix._labels import LabelsLike
from wifix._native import Error
from wifix._reading import ReadOptions, ScansLike, read
from wifix._survey import Survey, warn

__all__ = ["Folds", "HoldOut"]

_BY_LOCATION = ("auto", "point", "stretch")


class _Splitter(BaseCrossValidator):  # type: ignore[misc]
    # With scikit-learn's metadata routing on, `groups` still reaches `split`.
    __metadata_request__split = {"groups": True}

    def __init__(self, by: str, seed: int) -> None:
        self.by, self.seed = by, seed

    def _size(self) -> tuple[float | None, int | None]:
        """The share to hold out, or the number of folds."""
        raise NotImplementedError

    def get_n_splits(self, X: object = None, y: object = None, groups: object = None) -> int:
        return self._size()[1] or 1

    def split(
        self, X: ScansLike, y: LabelsLike = None, groups: LabelsLike = None
    ) -> Iterator[tuple[Array, Array]]:
        """The training rows and the test rows of each fold.

        Args:
            X: A Survey, a DataFrame of scans, or any other rows.
            y: Where each row was taken. It counts only if `X` does not say.
            groups: A group for each row, to be held out whole. Or the Survey or DataFrame of
                labels that the rows came from, which is then what is split.
        """
        by, rows = self.by, X.shape[0] if hasattr(X, "shape") else len(X)
        if groups is None:
            survey = _labelled(X, y, by)
        elif isinstance(groups, Survey):
            survey = groups
        elif np.ndim(groups) == 2 and np.shape(groups)[1] > 1:
            survey = _unheard(groups)
        elif by in ("auto", "group"):
            named = pd.DataFrame({"group": np.ravel(groups)})
            by, survey = "group", _unheard(named, columns={"group": "group"})
        else:
            raise Error(f"`groups` has a group for each row, so it cannot be split by {by}")
        if by in _BY_LOCATION and not {"x", "lat", "place"} & set(survey.labels):
            raise Error("these rows have no positions or places; give them as `y` or as `groups`")
        if len(survey) != rows:
            raise Error(f"{rows} rows hold {len(survey)} scans; give the Survey from wifix.read")
        for train, test in survey._scans.split(by, *self._size(), _convert.check_seed(self.seed)):
            yield np.array(train, np.intp), np.array(test, np.intp)


class Folds(_Splitter):
    """Cuts the scans into `n_splits` parts, and holds out each in turn.

    Args:
        by: What stays together: auto, point, stretch, group, device, time or random.
    """

    def __init__(self, n_splits: int = 5, *, by: str = "auto", seed: int = 0) -> None:
        super().__init__(by, seed)
        self.n_splits = n_splits

    def _size(self) -> tuple[None, int]:
        return None, max(self.n_splits, 0)


class HoldOut(_Splitter):
    """Holds out about this `share` of the scans, once. By time, those are the latest."""

    def __init__(self, share: float = 0.2, *, by: str = "auto", seed: int = 0) -> None:
        super().__init__(by, seed)
        self.share = share

    def _size(self) -> tuple[float, None]:
        return self.share, None


def _labelled(X: ScansLike, y: LabelsLike, by: str) -> Survey:
    """The scans whose labels the split goes by."""
    try:
        scans = read(X) if isinstance(X, Survey) or _convert.is_frame(X) else None
    except Error:
        # With a `y`, the rows may be features of the caller's own.
        if y is None:
            raise
        scans = None
    own = set() if scans is None else set(scans.labels)
    # A `y` may be coarser than the scans' own points, as floors are, and would let those leak.
    if scans is not None and (
        y is None or own & {"x", "lat"} or ("place" in own and np.ndim(y) == 1)
    ):
        return scans
    if y is None:
        raise Error("to split these rows, give their labels as `y` or as `groups`")
    survey = _unheard(y) if scans is None else read(scans, y)
    has_points = {"x", "lat"} & set(survey.labels)
    is_untimed_walk = survey._scans.is_walked() and "time" not in survey.labels
    if by in _BY_LOCATION and (not has_points or is_untimed_walk):
        warn(
            [
                "`y` does not say which rows share a point or a walk, so those may fall on both "
                "sides; pass their Survey as `groups`"
            ]
        )
    return survey


def _unheard(y: LabelsLike, **options: Unpack[ReadOptions]) -> Survey:
    """Scans with these labels that hear nothing, since a split needs no readings."""
    return read(sparse.csr_array((len(y), 1)), y, **options)
