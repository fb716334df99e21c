"""One table in memory, of any library, as a pandas frame."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from causalshift.data.limits import check_size
from causalshift.data.names import find, is_saved_index, spelling
from causalshift.errors import InputError, unknown


@dataclass(frozen=True)
class Request:
    """What the options ask of a source, so that it reads no more than is needed."""

    labels: tuple[Hashable, ...] = ()  # columns to keep as they are written
    roles: tuple[Hashable, ...] = ()  # every column that `context`, `time` or `adjust` may name
    columns: tuple[Hashable, ...] | None = None
    exclude: tuple[Hashable, ...] = ()
    layer: str | None = None

    def is_label(self, name: Hashable) -> bool:
        return _among(name, self.labels)

    def needs(self, name: Hashable) -> bool:
        if _among(name, self.roles):
            return True
        if self.columns is not None and not _among(name, self.columns):
            return False
        return not (_among(name, self.exclude) or is_saved_index(name))

    def refuse_layer(self) -> None:
        if self.layer is not None:
            raise InputError("`layer` applies only to AnnData and .h5ad files. Leave it out.")


def _among(name: Hashable, names: tuple[Hashable, ...]) -> bool:
    return spelling(name) in map(spelling, names)


def extra(module: str, name: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading this file needs the {name!r} extra: pip install 'causalshift[{name}]'"
        ) from error


def as_frame(data: Any, request: Request) -> pd.DataFrame:
    if hasattr(data, "obs") and hasattr(data, "var_names"):
        return from_anndata(data, request)
    request.refuse_layer()
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "collect"):  # a lazy Polars frame
        data = data.collect()
    if hasattr(data, "to_pandas"):  # Polars and Arrow
        return pd.DataFrame(data.to_pandas())
    if hasattr(data, "toarray"):  # sparse
        check_size(*data.shape)
        data = data.toarray()
    if isinstance(data, np.ndarray):
        if data.ndim != (1 if data.dtype.names else 2):
            raise InputError(
                f"An array of data must have rows and columns, but its shape is {data.shape}. "
                "Give one column for each variable, and several contexts as a list of arrays."
            )
    elif not isinstance(data, list | tuple | Mapping):
        raise InputError(
            f"Cannot use a {type(data).__name__} as data. Give a data frame, an array, a path, "
            "or a list or dict of these."
        )
    try:
        return pd.DataFrame(data, copy=False)
    except (ValueError, TypeError) as error:
        raise InputError(f"The data do not form a table: {error}.") from error


def from_anndata(cells: Any, request: Request) -> pd.DataFrame:
    """The chosen genes, made dense, beside the columns of `obs` that the options name."""
    genes, annotations = cells.var_names.tolist(), cells.obs.columns.tolist()
    layers = [name for name in cells.layers if name is not None]
    if request.layer is not None and request.layer not in layers:
        raise unknown("layer", request.layer, layers)
    matrix = cells.X if request.layer is None else cells.layers[request.layer]
    if matrix is None:
        raise InputError("The AnnData object has no X. Name one of its layers with `layer`.")
    options = (*request.roles, *(request.columns or ()), *request.exclude)
    named = {find(name, dict.fromkeys(annotations + genes), "column") for name in options}
    chosen = [at for at, gene in enumerate(genes) if request.columns is None or gene in named]
    check_size(cells.n_obs, len(chosen))
    values = matrix[:, chosen]
    dense = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    frame = pd.DataFrame(dense, columns=[genes[at] for at in chosen], copy=False)
    beside = cells.obs[[name for name in annotations if name in named]].reset_index(drop=True)
    return pd.concat([frame, beside], axis=1)
