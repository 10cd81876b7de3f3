"""Results, which show as tables and reports in a notebook."""

import json
import os
from collections.abc import Iterator, Mapping
from html import escape
from typing import Any

import pandas as pd

from wifix import _native
from wifix._reading import FilePath


class Report:
    """One self-contained page with maps and charts. A notebook shows it.

    Attributes:
        html: The whole page.
    """

    def __init__(self, html: str) -> None:
        self.html = html

    def save(self, path: FilePath) -> None:
        """Writes the page. Only an older report is replaced."""
        _native.save_report(os.path.expanduser(path), self.html)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles out of the notebook.
        style = "width: 100%; height: 50em; border: 0"
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="{style}"></iframe>'


class _Result:
    def __init__(self, rendered: dict[str, Any]) -> None:
        self.report = Report(rendered["report"])
        self._text: str = rendered["text"]
        self._figures = json.loads(rendered["json"])
        remarks = [f"<p>{escape(remark)}</p>" for remark in rendered["remarks"]]
        self._html = "".join([*rendered["tables"], *remarks])

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return f"<div>{self._html}</div>"


class Evaluation(_Result, Mapping[str, Any]):
    """A model's figures, under the keys of `wifix evaluate --json`, such as `mean_error`.

    Attributes:
        errors: Each scan's error in metres, or NaN if it has none.
        report: The page of `wifix evaluate --report`.
    """

    def __init__(self, rendered: dict[str, Any], errors: "pd.Series[float]") -> None:
        super().__init__(rendered)
        self.errors = errors

    def __getitem__(self, key: str) -> Any:
        return self._figures[key]

    def __iter__(self) -> Iterator[str]:
        yield from self._figures

    def __len__(self) -> int:
        return len(self._figures)


class Comparison(_Result):
    """Pipelines side by side, with intervals, and a verdict on each pair.

    Attributes:
        report: The page of `wifix compare --report`.
    """

    def to_frame(self) -> pd.DataFrame:
        """A row for each pipeline, with the keys of `wifix compare --json` as columns."""
        return pd.DataFrame(self._figures).set_index("pipeline").drop(columns="against")

    def pairs(self) -> pd.DataFrame:
        """Each pipeline against each other: the difference, its interval and the verdict."""
        return pd.DataFrame(
            pair | {"pipeline": row["pipeline"], "against": pair["pipeline"]}
            for row in self._figures
            for pair in row["against"]
        )
