"""Methods by name. Each is imported only when asked for."""

from importlib import import_module
from typing import Any

from causalshift.errors import InputError, unknown
from causalshift.methods.contract import Method

_METHODS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "linc": ("linc", "LINC", {}),
    "linc-gp": ("linc", "LINC", {"code": "gp"}),
    "linc-rff": ("linc", "LINC", {"code": "rff"}),
    "mss": ("mss", "MSS", {}),
    "mc": ("minimal_changes", "MinimalChanges", {}),
    "pooled-pc": ("pooled_pc", "PooledPC", {}),
}


def resolve(method: str | Method) -> Method:
    if isinstance(method, str):
        if method not in _METHODS:
            raise unknown("method", method, _METHODS)
        module, name, options = _METHODS[method]
        return getattr(import_module(f"causalshift.methods.{module}"), name)(**options)
    if isinstance(method, type) or not (hasattr(method, "fit") and hasattr(method, "name")):
        raise InputError(
            f"`method` is {method!r}. Give a name such as 'mss', or an object such as cs.MSS()."
        )
    return method
