"""The `y` of a call, as a DataFrame for the reader of labels."""

from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from wifix import _convert
from wifix._native import Error
from wifix._survey import Survey, warn

#: A DataFrame of labels, an array of coordinates, or each scan's place.
LabelsLike: TypeAlias = Any


def labels_frame(y: LabelsLike, has_heights: bool = False) -> pd.DataFrame:
    """Labels with named columns, and with their index if they had one."""
    if _convert.is_polars(y) and _convert.has_header(y):
        return pd.DataFrame(y.to_dict(as_series=False))
    if isinstance(y, pd.DataFrame) and _convert.has_header(y):
        return y
    if isinstance(y, str):
        raise Error(
            f'`y` holds the labels themselves; to name a column, columns={{"place": "{y}"}}'
        )
    index = y.index if isinstance(y, pd.Series | pd.DataFrame) else None
    cells = np.asarray(y)
    if cells.ndim == 1 and all(isinstance(cell, tuple | list | np.ndarray) for cell in cells):
        cells = np.array(cells.tolist())
    if cells.ndim == 1 or cells.shape[1:] == (1,):
        if cells.dtype.kind == "f" and np.any(cells % 1 > 0):
            raise Error("a `y` of one column names places; for positions, give two columns")
        return pd.DataFrame({"place": cells.ravel()}, index)
    names = ["x", "y", *(["z"] if has_heights else []), "floor", "building"]
    if cells.ndim != 2 or cells.shape[1] > len(names):
        raise Error(f"`y` has the shape {cells.shape}; its columns are {', '.join(names)}")
    labels = pd.DataFrame(cells, index, names[: cells.shape[1]])
    if "floor" in labels and cells.dtype.kind == "f" and np.any(labels["floor"] % 1 > 0):
        raise Error(
            "the floors in `y` have fractions; if they are heights add floor_height=METRES, and "
            "if not, give a DataFrame with a `floor` column"
        )
    return labels


def joined_by_id(labels: pd.DataFrame, ids: Any) -> pd.DataFrame:
    """A row for each scan of a long table, whose scans have no rows of their own to go by."""
    if ids.name is not None and ids.name in labels.columns:
        labels = labels.set_index(ids.name)
    elif ids.name is None or labels.index.name != ids.name:
        raise Error(
            "a long table's labels are joined by its column of scan ids, so `y` needs that as its "
            "index or as a column"
        )
    labels = labels.set_axis(labels.index.astype(ids.dtype))
    labels = labels[~labels.reset_index().duplicated().to_numpy()]
    if not labels.index.is_unique:
        twice = labels.index[labels.index.duplicated()][0]
        raise Error(f"`y` has different labels for the scan {twice}")
    return labels.reindex(ids)


def warn_if_shuffled(y: LabelsLike, scans: object) -> None:
    if isinstance(y, pd.Series | pd.DataFrame) and isinstance(scans, pd.DataFrame | Survey):
        ours, theirs = scans.index, y.index
        if len(ours) == len(theirs) and not ours.equals(theirs) and set(ours) == set(theirs):
            warn(["`y` has the scans' index in another order, and is matched to them row by row"])
