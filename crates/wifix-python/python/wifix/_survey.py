"""Scans that have been read."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from wifix import _native
from wifix._convert import from_csr


class SurveyWarning(UserWarning):
    """Scans were used, but something about them may spoil the result."""


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, SurveyWarning, stacklevel=3)


class Survey:
    """Scans with their labels, from `wifix.read` or `wifix.datasets.load`.

    It stores only what was heard. `survey[rows]` takes a slice, row numbers or a mask, so
    scikit-learn's cross-validation can take a survey as its `X`.

    Attributes:
        notes: How the scans were read, and what was left out.
        index: What pandas calls each scan. The fixes of a `Locator` have it too.
    """

    def __init__(self, scans: _native.Scans, notes: list[str], index: Any = None) -> None:
        self._scans = scans
        self.notes = notes
        self.index: pd.Index[Any] = pd.RangeIndex(len(scans)) if index is None else index

    def __len__(self) -> int:
        return len(self._scans)

    def __getitem__(self, rows: Any) -> "Survey":
        chosen = np.atleast_1d(np.arange(len(self), dtype=np.uintp)[rows])
        return Survey(self._scans.select(chosen), self.notes, self.index[chosen.astype(np.intp)])

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of scans and of access points."""
        return len(self), len(self.access_points)

    @property
    def access_points(self) -> list[str]:
        """The name of each column of `readings`."""
        return self._scans.access_points()

    @property
    def readings(self) -> sparse.csr_array:
        """Strengths in dBm, a row for each scan. What was not heard has no entry."""
        return from_csr(self._scans.readings())

    @property
    def labels(self) -> pd.DataFrame:
        """A row for each scan, and a column for each label that some scan has."""
        return pd.DataFrame(dict(self._scans.labels()), index=self.index)

    def to_frame(self) -> pd.DataFrame:
        """The labels, then a column for each access point, with NaN where it was not heard."""
        entries = self.readings.tocoo()
        cells = np.full(self.shape, np.nan, np.float32)
        cells[entries.row, entries.col] = entries.data
        signals = pd.DataFrame(cells, index=self.index, columns=self.access_points, copy=False)
        return pd.concat([self.labels, signals], axis=1)

    def __repr__(self) -> str:
        scans, access_points = self.shape
        labels = ", ".join(self.labels.columns) or "no labels"
        head = f"Survey of {scans} scans and {access_points} access points, with {labels}"
        return "\n  ".join([head, *self.notes])
