"""Wi-Fi fingerprint positioning: learn a site from a survey, then say where a scan was taken."""

from importlib import import_module
from typing import TYPE_CHECKING

from wifix._native import VERSION as __version__
from wifix._native import Error

if TYPE_CHECKING:
    from wifix import datasets, pipelines, splits, stages
    from wifix._locator import Locator
    from wifix._measure import compare, evaluate
    from wifix._reading import read
    from wifix._results import Comparison, Evaluation, Report
    from wifix._survey import Survey, SurveyWarning
else:
    # The command starts here too, and should not wait a second for pandas and scikit-learn.
    _HOMES = {
        "Comparison": "_results",
        "Evaluation": "_results",
        "Locator": "_locator",
        "Report": "_results",
        "Survey": "_survey",
        "SurveyWarning": "_survey",
        "compare": "_measure",
        "evaluate": "_measure",
        "read": "_reading",
    }

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'wifix' has no attribute {name!r}")
        module = import_module(f"wifix.{_HOMES.get(name, name)}")
        return globals().setdefault(name, getattr(module, name) if name in _HOMES else module)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Comparison",
    "Error",
    "Evaluation",
    "Locator",
    "Report",
    "Survey",
    "SurveyWarning",
    "__version__",
    "compare",
    "datasets",
    "evaluate",
    "pipelines",
    "read",
    "splits",
    "stages",
]
