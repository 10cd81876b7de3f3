"""Measuring a model, and comparing pipelines on equal terms."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Unpack

import pandas as pd

from wifix import _convert, _native
from wifix._estimator import Estimators
from wifix._labels import LabelsLike
from wifix._locator import Locator, manner
from wifix._native import Error
from wifix._reading import FilePath, ReadOptions, ScansLike, read_beside, read_second
from wifix._results import Comparison, Evaluation
from wifix._survey import warn
from wifix.pipelines import PipelineLike, _compile, _stages


def evaluate(
    locator: Locator | FilePath,
    scans: ScansLike,
    y: LabelsLike = None,
    *,
    track: bool = False,
    smooth: bool = False,
    down: Sequence[str] = (),
    **options: Unpack[ReadOptions],
) -> Evaluation:
    """Measures a fitted `Locator`, or a model file, on labelled scans that it has not seen.

    The other arguments are those of `wifix.read` and `Locator.locate`.
    """
    if not isinstance(locator, Locator | str | os.PathLike):
        raise TypeError(f"give a fitted Locator or a model file, not {type(locator).__name__}")
    model = (locator if isinstance(locator, Locator) else Locator.load(locator))._model
    survey = read_beside(model, scans, y, options)
    rendered, errors = model.evaluate(survey._scans, manner(track, smooth, down), survey.notes)
    warn(rendered["warnings"])
    return Evaluation(rendered, pd.Series(errors, survey.index, dtype=float, name="error"))


def compare(
    survey: ScansLike,
    pipelines: Mapping[str, PipelineLike] | Iterable[PipelineLike] = tuple(_native.PIPELINES),
    *,
    test: ScansLike = None,
    split: str = "auto",
    hold_out: float | None = None,
    folds: int | None = None,
    seed: int = 0,
    seeds: int = 1,
    figure: str | None = None,
    **options: Unpack[ReadOptions],
) -> Comparison:
    """Trains several pipelines on one survey and tests them alike, as `wifix compare` does.

    A pipeline that fails is left out, with a warning.

    Args:
        pipelines: Whatever a `Locator` takes: a list, or a dict that names each.
        test: Labelled scans to test on. Without them, part of the survey is held out.
        split: What is held out whole: auto, point, stretch, group, device, time or random.
        hold_out: The share to hold out. The default is 0.2, or five folds on a walked survey.
        folds: Cut the survey into this many parts, and test on each in turn.
        seeds: Repeat it all with this many seeds, counting up from `seed`.
        figure: The key of the figure that says which is better, such as `p95_error`.
    """
    given = {"test": test is not None, "hold_out": hold_out is not None, "folds": folds is not None}
    if sum(given.values()) > 1 or (given["test"] and split != "auto"):
        raise Error("give one of `test`, `hold_out` and `folds`, and no `split` with `test`")
    estimators = Estimators()
    named = [(name, _compile(it, estimators)) for name, it in _named(pipelines).items()]
    if not named:
        raise Error("there are no pipelines to compare")
    scans = read_beside(None, survey, None, options)
    others = None if test is None else read_second(scans, test, options)._scans
    protocol = dict(
        split=split, hold_out=hold_out, folds=folds, seed=seed, seeds=seeds, figure=figure
    )
    with estimators:
        rendered = _native.compare(
            scans._scans, others, named, _convert.to_json(protocol), scans.notes
        )
    warn(rendered["warnings"])
    return Comparison(rendered)


def _named(pipelines: Mapping[str, PipelineLike] | Iterable[PipelineLike]) -> dict[str, object]:
    if isinstance(pipelines, Mapping) and "type" not in pipelines:
        return {str(name): pipeline for name, pipeline in pipelines.items()}
    is_one = isinstance(pipelines, str | Mapping) or hasattr(pipelines, "fit")
    named: dict[str, object] = {}
    listed = pipelines if isinstance(pipelines, Iterable) and not is_one else [pipelines]
    for number, pipeline in enumerate(listed, 1):
        stages = _stages(pipeline)
        name = type(stages).__name__ if hasattr(stages, "fit") else f"pipeline {number}"
        name = os.fspath(stages) if isinstance(stages, str | os.PathLike) else name
        named[f"{name} {number}" if name in named else name] = pipeline
    return named
