"""Python's values in the forms that the compiled module takes, and back."""

import json
import sys
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from wifix._native import Error

Array: TypeAlias = NDArray[Any]
Columns: TypeAlias = list[tuple[str, Array | list[str | None]]]
Csr: TypeAlias = tuple[int, Array, Array, Array]


def to_json(settings: object) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.generic | np.ndarray):
            return value.tolist()
        if isinstance(value, Mapping):
            return dict(value)
        if isinstance(value, range | set):
            return list(value)
        raise TypeError(f"{value!r} is no number, text, list or dict")

    try:
        return json.dumps(settings, default=plain, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise Error(f"a setting is not valid: {error}") from None


def check_seed(seed: object) -> int:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**64:
        raise Error(f"`seed` must be a whole number of 0 or more, not {seed!r}")
    return int(seed)


def to_csr(matrix: Any) -> Csr:
    rows = sparse.csr_array(matrix)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    starts, columns = rows.indptr.astype(np.uintp), rows.indices.astype(np.uint32)
    return rows.shape[1], starts, columns, np.asarray(rows.data, np.float64)


def from_csr(parts: Csr) -> sparse.csr_array:
    width, starts, columns, values = parts
    # scikit-learn takes only 32-bit indices.
    entries = (values, columns.astype(np.int32), starts.astype(np.int32))
    return sparse.csr_array(entries, shape=(len(starts) - 1, width))


def dense(table: Any) -> Any:
    return table.toarray() if hasattr(table, "toarray") else table


def is_polars(value: object) -> bool:
    return "polars" in sys.modules and isinstance(value, sys.modules["polars"].DataFrame)


def is_frame(value: object) -> bool:
    return isinstance(value, pd.DataFrame) or is_polars(value)


def has_header(frame: Any) -> bool:
    """False for the names that pandas and polars make up for a file with no header."""
    names = list(frame.columns)
    numbers = list(range(len(names)))
    return names not in (numbers, *([f"column_{first + it}" for it in numbers] for first in (0, 1)))


def columns_of(frame: Any) -> Columns:
    """The columns of a pandas or polars DataFrame. A named index counts as columns."""
    if is_polars(frame):
        return [(column.name, _polars_cells(column)) for column in frame.get_columns()]
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    levels = [(name, frame.index.get_level_values(name)) for name in named if has_header(frame)]
    return [(str(name), _pandas_cells(column)) for name, column in [*levels, *frame.items()]]


def numbers(cells: Array) -> Array:
    """The array in one of the few types that the compiled module takes."""
    if cells.dtype.kind == "f":
        return np.require(cells, np.float32 if cells.itemsize <= 4 else np.float64, "A")
    return np.require(cells, np.int16 if np.can_cast(cells.dtype, np.int16) else np.int64, "A")


def _pandas_cells(column: Any) -> Array | list[str | None]:
    if column.dtype.kind in "iuf" and not (column.dtype.kind == "u" and column.max() >= 2**63):
        if isinstance(column.dtype, np.dtype):
            return numbers(column.to_numpy())
        if column.dtype.kind == "f" or column.hasnans:
            return numbers(column.to_numpy(np.float64, na_value=np.nan))
        return numbers(column.to_numpy(np.int64))
    if isinstance(column.dtype, pd.StringDtype):
        return list(column.to_numpy(object, na_value=None))
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return [None if is_missing else _text(cell) for cell, is_missing in cells]


def _polars_cells(column: Any) -> Array | list[str | None]:
    if column.dtype.is_float() or column.dtype.is_integer():
        cells = column.to_numpy()
        if cells.dtype != np.uint64:
            return numbers(cells)
    if column.dtype == sys.modules["polars"].String:
        return list(column.to_list())
    return [None if cell is None else _text(cell) for cell in column.to_list()]


def _text(cell: object) -> str:
    """A cell as a CSV file would have it."""
    return scans_json(cell) if isinstance(cell, dict | list | tuple | np.ndarray) else str(cell)


def scans_json(scans: object) -> str:
    def plain(value: object) -> object:
        if isinstance(value, np.number | np.ndarray):
            return value.tolist()
        return dict(value) if isinstance(value, Mapping) else str(value)

    text = json.dumps(scans, default=plain)
    # JSON has no NaN. Here it means what null does.
    return json.dumps(json.loads(text, parse_constant=lambda _: None)) if "NaN" in text else text
