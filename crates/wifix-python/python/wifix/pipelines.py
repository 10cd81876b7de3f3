"""Trees of stages, in which any estimator with scikit-learn's methods can be a stage.

A tree is the dict that a pipeline file's TOML gives. These functions build the usual ones.
"""

import os
import tomllib
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

from wifix import _convert, _native
from wifix._estimator import Estimator, Estimators
from wifix._native import Error

__all__ = ["branch", "calibrate", "cascade", "fuse", "load"]

Tree: TypeAlias = dict[str, Any]
#: A built-in pipeline's name, a pipeline file, a tree, or an estimator.
PipelineLike: TypeAlias = Any

#: What an estimator is given unless its branch says otherwise: levels from 0, for not heard, to 1.
_SCALER = "powed"


def load(name: str | os.PathLike[str]) -> Tree:
    """A built-in pipeline or a pipeline file, as a tree to edit."""
    return tomllib.loads(_native.Pipeline.open(os.path.expanduser(name)).text())


def branch(*stages: Any) -> Tree:
    """Transforms, and then a model. Each is an estimator, a stage's `type`, or its dict."""
    if not stages:
        raise Error("a branch needs a model")
    *transforms, model = ({"type": it} if isinstance(it, str) else it for it in stages)
    return {"type": "branch", "transforms": transforms, "model": model}


def calibrate(model: PipelineLike) -> Tree:
    """A branch or an estimator, with a radius, a confidence and the `unknown` status."""
    return {"type": "calibrate"} | _as_branch(model)


def fuse(first: PipelineLike, *others: PipelineLike) -> Tree:
    """One calibrated answer from several models, whose weights are tuned on held-out scans.

    If `first` is a fusion, as `"fusion"` is, the others join its branches.
    """
    tree = _tree(first)
    added = [_as_branch(other) for other in others]
    fusion = next((stage for stage in _spine(tree) if stage.get("type") == "fuse"), None)
    if fusion is None:
        return calibrate(branch({"type": "fuse", "branches": [_as_branch(tree), *added]}))
    fusion["branches"] += added
    if weights := fusion.get("weights"):
        weights += [sum(weights) / len(weights)] * len(added)
    fused: Tree = tree
    return fused


def cascade(zone: PipelineLike, position: PipelineLike, zones: int = 10) -> Tree:
    """One model picks among about this many zones, and another, told the zone, gives the position.

    Both are given scaled readings, and the answer is calibrated.
    """
    both = {"zone": _as_branch(zone, None), "position": _as_branch(position, None)}
    return calibrate(branch(_SCALER, {"type": "cascade", "zones": zones} | both))


def _spine(tree: object) -> Iterator[Tree]:
    """The root, its model, that one's model, and so on."""
    while isinstance(tree, dict):
        yield tree
        tree = tree.get("model")


def _copy(tree: Any) -> Any:
    """A copy of the dicts and lists, with the same estimators."""
    if isinstance(tree, Mapping):
        return {key: _copy(value) for key, value in tree.items()}
    return [_copy(item) for item in tree] if isinstance(tree, list | tuple) else tree


def _as_branch(model: PipelineLike, scaler: str | None = _SCALER) -> Tree:
    tree = _tree(model)
    if not isinstance(tree, Mapping):
        return {"transforms": [{"type": scaler}] if scaler else [], "model": tree}
    # The whole is calibrated once, so a part need not be.
    if tree.get("type", "branch") in ("branch", "calibrate"):
        return {key: value for key, value in tree.items() if key not in ("type", "trials")}
    return {"model": tree}


def _stages(pipeline: PipelineLike) -> PipelineLike:
    """A Locator stands for its pipeline."""
    return pipeline.pipeline if hasattr(pipeline, "locate") else pipeline


def _tree(pipeline: PipelineLike) -> Any:
    """A copy of the tree that it names or is, or else the estimator."""
    stages = _stages(pipeline)
    return load(stages) if isinstance(stages, str | os.PathLike) else _copy(stages)


def _compile(pipeline: PipelineLike, estimators: Estimators) -> _native.Pipeline:
    """Its Python estimators are added to `estimators`."""
    pipeline = _stages(pipeline)
    if isinstance(pipeline, str | os.PathLike):
        return _native.Pipeline.open(os.path.expanduser(pipeline))
    if not isinstance(pipeline, Mapping) and not hasattr(pipeline, "fit"):
        raise Error(f"a pipeline is a name, a file, a dict or an estimator, not {pipeline!r}")

    def plain(value: Any, key: str) -> object:
        if isinstance(value, Mapping):
            return {name: plain(it, name) for name, it in value.items() if it is not None}
        if isinstance(value, list | tuple):
            return [plain(item, key) for item in value]
        if not hasattr(value, "fit"):
            return value
        if own := getattr(value, "_as_stage", lambda: None)():
            return plain(own, key)
        estimators.append(
            estimator := Estimator(value, is_model=key not in ("transforms", "parts"))
        )
        return estimator.stage(len(estimators) - 1)

    tree = pipeline if isinstance(pipeline, Mapping) else calibrate(pipeline)
    return _native.Pipeline(_convert.to_json(plain(tree, "model")), estimators)
