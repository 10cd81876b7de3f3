"""The splits of `wifix compare`, as scikit-learn splitters.

A survey repeats its scans at each point. A split at random puts repeats on both sides, and errors
then come out far too low. These hold out whole points, walks, groups, devices or periods.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import BaseCrossValidator

from wifix import _convert
from wifix._convert import Array
from wifix._native import Error
from wifix._reading import LabelsLike, ScansLike, labels_frame, read
from wifix._survey import Survey

__all__ = ["Folds", "HoldOut"]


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
            y: Where each row was taken, if `X` does not say.
            groups: A group for each row, to be held out whole. Or the Survey or DataFrame of
                labels that the rows came from, which is then what is split.
        """
        by, rows = self.by, X.shape[0] if hasattr(X, "shape") else len(X)
        if isinstance(groups, Survey):
            survey = groups
        elif _convert.is_frame(groups):
            survey = _unheard(groups)
        elif groups is not None:
            if by not in ("auto", "group"):
                raise Error(f"`groups` has a group for each row, so it cannot be split by {by}")
            by, survey = "group", _unheard(pd.DataFrame({"group": np.asarray(groups)}))
        elif isinstance(X, Survey) or _convert.is_frame(X):
            survey = read(X, y)
        elif y is not None:
            survey = _unheard(labels_frame(y))
        else:
            raise Error("to split these rows, give their labels as `y` or as `groups`")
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


def _unheard(labels: object) -> Survey:
    """Scans with these labels that hear nothing, since a split needs no readings."""
    return read(sparse.csr_array((len(labels_frame(labels)), 1)), labels)
