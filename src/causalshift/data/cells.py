"""Single-cell containers: AnnData, and FCS files from a cytometer."""

from collections import Counter
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd

from causalshift.data.limits import check_size
from causalshift.data.names import find, spelling
from causalshift.data.request import Request
from causalshift.errors import InputError, unknown


def from_anndata(cells: Any, request: Request) -> pd.DataFrame:
    """The chosen genes, made dense, beside the columns of `obs` that the options name."""
    genes, annotations = cells.var_names.tolist(), cells.obs.columns.tolist()
    layers = [name for name in cells.layers if name is not None]
    if request.layer is not None and request.layer not in layers:
        raise unknown("layer", request.layer, layers)
    matrix = cells.X if request.layer is None else cells.layers[request.layer]
    if matrix is None:
        raise InputError("The AnnData object has no X. Name one of its layers with `layer`.")
    known = list(dict.fromkeys(annotations + genes))
    named = {find(name, known, "column") for name in request.named}
    chosen = [at for at, gene in enumerate(genes) if request.columns is None or gene in named]
    check_size(cells.n_obs, len(chosen))
    values = matrix[:, chosen]
    dense = values.toarray() if hasattr(values, "toarray") else np.asarray(values)
    frame = pd.DataFrame(dense, columns=[genes[at] for at in chosen], copy=False)
    beside = cells.obs[[name for name in annotations if name in named]].reset_index(drop=True)
    return pd.concat([frame, beside], axis=1)


def read_h5ad(path: Path, request: Request) -> pd.DataFrame:
    return from_anndata(_extra("anndata", "anndata").read_h5ad(path), request)


def read_fcs(path: Path, request: Request, notes: list[str]) -> pd.DataFrame:
    """Events on the linear scale. A channel goes by its marker, where that tells it apart."""
    flowio = _extra("flowio", "fcs")
    try:
        flow = flowio.FlowData(str(path))
    except (flowio.exceptions.FlowIOException, KeyError) as error:
        raise InputError(f"It is not a readable FCS file ({error}). Export it again.") from error
    markers = [marker.strip() for marker in flow.pns_labels]
    uses = Counter(markers)
    names = [
        marker if marker and uses[marker] == 1 else channel
        for marker, channel in zip(markers, flow.pnn_labels, strict=True)
    ]
    frame = pd.DataFrame(flow.as_array(), columns=names, copy=False)
    if flow.time_index is not None and spelling(names[flow.time_index]) not in map(
        spelling, request.named
    ):
        frame = frame.drop(columns=names[flow.time_index])
        notes.append("Set aside the time channel; name it in `time` or `columns` to use it.")
    if {"spill", "spillover"} & set(flow.text):
        notes.append(
            "It has a spillover matrix, which was not applied. Unless the values are already "
            "compensated, spillover between channels will look like edges."
        )
    return frame


def _extra(module: str, name: str) -> ModuleType:
    try:
        return import_module(module)
    except ImportError as error:
        raise InputError(
            f"Reading it needs the {name!r} extra: pip install 'causalshift[{name}]'"
        ) from error
