"""How the data reach the workers of a Dask cluster: each column once, whoever holds it."""

import hashlib
import io
import pickle
from functools import cached_property
from typing import Any, NamedTuple, cast

import cloudpickle
import numpy as np
from distributed import WorkerPlugin, get_worker

Carriers = dict[bytes, str]  # for a column's digest, the name of the parcel that holds it


class _Matrix(NamedTuple):
    columns: list[tuple[str, bytes]]  # the carrier and the digest of each
    tall: bool  # or else the columns lie in its rows
    order: Any  # in memory, which rounding depends on


class Parcel(WorkerPlugin):
    """What the tasks share. Unlike scattered data, a plugin reaches workers that join later,
    outlives the death of them all, and is never dropped from one to save memory.

    It carries only the columns that no earlier parcel has, and adds them to `carriers`.
    """

    def __init__(self, name: str, shared: object, carriers: Carriers) -> None:
        self.columns: dict[bytes, np.ndarray] = {}

        def place(column: np.ndarray) -> tuple[str, bytes]:
            digest = hashlib.sha256(column.tobytes()).digest()
            if carriers.setdefault(digest, name) == name:
                self.columns[digest] = column
            return carriers[digest], digest

        class Packer(cloudpickle.Pickler):
            def persistent_id(self, part: Any) -> _Matrix | None:
                if type(part) is not np.ndarray or (part.ndim, part.dtype) != (2, np.float64):
                    return None
                tall, order = part.shape[0] > part.shape[1], "F" if np.isfortran(part) else "C"
                columns = list(map(place, part.T if tall else part))
                return _Matrix(columns, tall, order) if columns else None

        Packer(file := io.BytesIO()).dump(shared)
        self._pickled = file.getvalue()

    @cached_property
    def shared(self) -> object:
        """Opened by the first task, so that slow imports do not stall the worker's heartbeat."""
        return _Unpacker(io.BytesIO(self._pickled)).load()


class _Unpacker(pickle.Unpickler):
    def persistent_load(self, matrix: _Matrix) -> np.ndarray:
        lying = np.array([received(name).columns[digest] for name, digest in matrix.columns])
        return np.asarray(lying.T if matrix.tall else lying, order=matrix.order)


def received(name: str) -> Parcel:
    return cast(Parcel, get_worker().plugins[name])
