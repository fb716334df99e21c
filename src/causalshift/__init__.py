"""Causal graphs and changed mechanisms from data measured under several conditions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from causalshift.errors import InputError as InputError
    from causalshift.estimator import CausalShift as CausalShift
    from causalshift.graphs.knowledge import Knowledge as Knowledge
    from causalshift.methods.linc import LINC as LINC
    from causalshift.methods.minimal_changes import MinimalChanges as MinimalChanges
    from causalshift.methods.mss import MSS as MSS
    from causalshift.methods.pooled_pc import PooledPC as PooledPC
    from causalshift.metrics import evaluate as evaluate
    from causalshift.result.answer import Result as Result
    from causalshift.result.answer import load as load
    from causalshift.simulation.problems import simulate as simulate
    from causalshift.verbs import discover as discover
    from causalshift.verbs import explain as explain
    from causalshift.verbs import orient as orient

# Names load on first use, so that importing the package and asking for help stay quick.
_HOMES = {
    "CausalShift": "estimator",
    "InputError": "errors",
    "Knowledge": "graphs.knowledge",
    "LINC": "methods.linc",
    "MSS": "methods.mss",
    "MinimalChanges": "methods.minimal_changes",
    "PooledPC": "methods.pooled_pc",
    "Result": "result.answer",
    "discover": "verbs",
    "evaluate": "metrics",
    "explain": "verbs",
    "load": "result.answer",
    "orient": "verbs",
    "simulate": "simulation.problems",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
