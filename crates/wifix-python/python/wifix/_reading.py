"""Hands whatever holds scans to the readers of the command."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd
from scipy import sparse

from wifix import _convert, _native
from wifix._labels import LabelsLike, joined_by_id, labels_frame, warn_if_shuffled
from wifix._native import Error
from wifix._survey import Survey

FilePath: TypeAlias = str | os.PathLike[str]
#: A Survey, paths, a DataFrame, an array, a sparse matrix, or scans as dicts.
ScansLike: TypeAlias = Any
Known: TypeAlias = _native.Model | _native.Scans | None


class ReadOptions(TypedDict, total=False):
    """The command's options for reading. See docs/formats.md."""

    unheard: float | str
    scale: str
    no_header: bool
    sheet: str
    columns: Mapping[str, str | int | Sequence[str | int]]
    labels: FilePath | Sequence[FilePath]
    floor_height: float
    exclude: Sequence[str]
    skip_unlabelled: bool


def read(scans: ScansLike, y: LabelsLike = None, **options: Unpack[ReadOptions]) -> Survey:
    """Reads scans as the `wifix` command does.

    Args:
        scans: A path or a list of them; a pandas or polars DataFrame in any layout that the
            command reads; an array or a sparse matrix of dBm, with a column for each access
            point; or scans as dicts, such as `{"0c:11:22:33:44:55": -58}`.
        y: Where each scan was taken, in place of what the scans say: a DataFrame of labels, a
            place for each, or an array with the columns x, y and then any floor and building.
        **options: The command's options, such as `unheard=100` or `columns={"place": "Room"}`.
    """
    return read_beside(None, scans, y, options)


def read_beside(known: Known, scans: ScansLike, y: LabelsLike, options: ReadOptions) -> Survey:
    """Reads scans of a site of which a model or a survey is `known`."""
    if y is None:
        survey = _read_scans(known, scans, dict(options))
    else:
        survey = _read_with_labels(known, scans, y, dict(options))
    if survey is not scans:
        for note in survey.notes:
            logging.getLogger("wifix").info(note)
    return survey


def read_second(survey: Survey, scans: ScansLike, options: ReadOptions) -> Survey:
    """Reads scans that are given beside a survey, with those of its options that they can share."""
    shared = ReadOptions() if isinstance(scans, Survey) else options.copy()
    shared.pop("labels", None)
    return read_beside(survey._scans, scans, None, shared)


def _read_with_labels(
    known: Known, scans: ScansLike, y: LabelsLike, given: dict[str, Any]
) -> Survey:
    labels = labels_frame(y, has_heights=given.get("floor_height") is not None)
    names, roles = list(labels.columns), given.pop("columns", {})
    of_labels = {role: name for role, name in roles.items() if name in names}
    shared = {key: given.pop(key) for key in ("floor_height", "skip_unlabelled") if key in given}
    if of_scans := {role: name for role, name in roles.items() if role not in of_labels}:
        given["columns"] = of_scans
    survey = _read_scans(known, scans, given)
    if survey is not scans and not survey._scans.is_row_by_row():
        labels = joined_by_id(labels, survey.index)
    else:
        warn_if_shuffled(y, scans)
    if labels.shape[1] == 1 and not of_labels:
        of_labels = {"place": str(labels.columns[0])}
    options = _options(known, shared | {"columns": of_labels})
    found = survey._scans.relabelled(_convert.columns_of(labels.reset_index(drop=True)), options)
    index = survey.index
    if len(found) < len(survey):
        row_of = {number: row for row, number in enumerate(survey._scans.numbers().tolist())}
        index = index[[row_of[number] for number in found.numbers().tolist()]]
    return Survey(found, found.notes(), index)


def _options(known: Known, given: dict[str, Any]) -> _native.Options:
    given = {key: value for key, value in given.items() if value is not None}
    if isinstance(given.get("exclude"), str):
        given["exclude"] = given["exclude"].split(",")
    labels = _paths(given.pop("labels", []))
    if labels is None:
        raise Error("`labels` names files; give labels that are in memory as `y`")
    return _native.Options(_convert.to_json(given), labels, known)


def _paths(value: object) -> list[FilePath] | None:
    items: list[Any] = list(value) if isinstance(value, list | tuple) else [value]
    are_paths = all(isinstance(item, str | os.PathLike) for item in items)
    return [os.path.expanduser(item) for item in items] if are_paths else None


def _read_scans(known: Known, scans: ScansLike, given: dict[str, Any]) -> Survey:
    if isinstance(scans, Survey):
        if given:
            raise Error(f"a Survey has been read already; give `{min(given)}` to wifix.read")
        return scans
    if isinstance(scans, pd.Series) and not any(isinstance(it, Mapping) for it in scans.array):
        scans = scans.to_frame().T.infer_objects()
    if _convert.is_frame(scans):
        return _read_frame(known, scans, given)
    options = _options(known, given)
    if isinstance(scans, Mapping):
        scans = [scans]
    if paths := _paths(scans):
        found = _native.Scans.of_files(paths, options)
    elif sparse.issparse(scans):
        found = _read_array(scans, options)
    elif hasattr(scans, "collect") or hasattr(scans, "compute"):
        raise TypeError("a lazy table must be collected first, or located by `map_partitions`")
    elif not hasattr(scans, "__len__") or isinstance(scans, bytes):
        raise TypeError(f"scans are a path, a DataFrame, an array or dicts, not {type(scans)}")
    elif len(scans) == 0:
        return Survey(_native.Scans(None), [])
    elif isinstance(scans, tuple) and np.ndim(scans[0]) == 2:
        raise TypeError("to give scans with their labels as one argument, pass wifix.read(X, y)")
    elif isinstance(next(iter(scans)), Mapping):
        found = _native.Scans.of_json("".join(map(_json_line, scans)), options)
    else:
        found = _read_array(np.asarray(scans), options)
    return Survey(found, found.notes(), _index(scans, found))


def _json_line(scan: Any) -> str:
    is_bare = not any(isinstance(value, Mapping | list | tuple) for value in scan.values())
    return _convert.scans_json({"readings": scan} if is_bare else scan) + "\n"


def _read_frame(known: Known, frame: Any, given: dict[str, Any]) -> Survey:
    if len(frame) == 0:
        return Survey(_native.Scans(None), [], getattr(frame, "index", None))
    if not _convert.has_header(frame):
        given["no_header"] = True
    found = _native.Scans.of_columns(_convert.columns_of(frame), None, _options(known, given))
    return Survey(found, found.notes(), _index(frame, found))


def _index(source: Any, scans: _native.Scans) -> Any:
    if scans.is_row_by_row():
        is_pandas = isinstance(source, pd.DataFrame | pd.Series)
        return source.index[scans.numbers() - 1] if is_pandas else None
    # A long table has several rows for a scan, which goes by its id.
    name = next((name for name, role in scans.roles().items() if role == "scan"), None)
    ids = dict(scans.labels()).get("id")
    if ids is None:
        return None
    index = pd.Index(ids, name=name)
    if _convert.is_frame(source) and name in source.columns:
        kind = source[name][:1].to_numpy().dtype
        return index.astype(kind) if kind.kind in "iuf" else index
    return index


def _read_array(cells: Any, options: _native.Options) -> _native.Scans:
    if cells.ndim != 2:
        raise Error(f"an array of scans has a row for each, but this has the shape {cells.shape}")
    width, known = cells.shape[1], options.known_access_points
    # The command gives these names to the columns of a table with no header.
    names = [f"ap{number}" for number in range(1, width + 1)]
    if options.numbered_columns not in (None, width):
        raise Error(f"expected {options.numbered_columns} columns, found {width}")
    if known and options.numbered_columns is None:
        raise Error(
            f"the survey's access points have names, such as `{known[0]}`, and an array's columns "
            "have none; give a DataFrame"
        )
    if sparse.issparse(cells):
        return _native.Scans.of_sparse(_convert.to_csr(cells), names, options)
    cells = _convert.numbers(cells if cells.dtype.kind in "iuf" else cells.astype(np.float64))
    return _native.Scans.of_columns(list(zip(names, cells.T, strict=True)), width, options)
