"""The public surveys of `cargo xtask fetch`. datasets/README.md has their sources and licences."""

import os
from pathlib import Path
from typing import NamedTuple

from wifix import _native
from wifix._survey import Survey

__all__ = ["NAMES", "Dataset", "load"]

NAMES = tuple(_native.DATASETS)


class Dataset(NamedTuple):
    """A site's scans to train on, and those to test on."""

    survey: Survey
    test: Survey


def load(name: str, folder: str | os.PathLike[str] | None = None) -> Dataset:
    """Reads one of `NAMES`, after fetching any file that is missing or fails its checksum.

    Files come from the folder in `WIFIX_DATA` if that is set, and else from the web.

    Args:
        folder: Where they are kept. In wifix's repository that is `datasets/`, as for
            `cargo xtask fetch`, and elsewhere `~/.cache/wifix`.
    """
    survey, test = _native.Scans.of_dataset(name.lower(), os.path.expanduser(folder or _cache()))
    return Dataset(Survey(survey, []), Survey(test, []))


def _cache() -> Path:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "crates/wifix-datasets").is_dir():
            return folder / "datasets"
    return Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "wifix"
