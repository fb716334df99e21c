"""The same map on a Dask cluster."""

import math
import pickle
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cloudpickle
from distributed import Client, as_completed

from causalshift.errors import InputError
from causalshift.runtime.blas import one_blas_thread
from causalshift.runtime.parcels import Carriers, Parcel, received
from causalshift.runtime.run import Answer, Item, Serial, Shared

PATIENCE = 10  # seconds to wait for the scheduler, and for its first worker
RETRIES = 3
ROUND_TRIP = 0.05  # seconds; a batch that is quicker than this is not worth sending
CHUNKS_A_THREAD = 4  # enough to even out the load, and few enough for the scheduler


@contextmanager
def connect(client: Client | str) -> Iterator["Cluster"]:
    """A client that is given stays open; one made here from an address is closed."""
    with ExitStack() as stack:
        if isinstance(client, str):
            client = stack.enter_context(_reach(client))
        if not isinstance(client, Client) or client.status != "running":
            raise InputError(
                "client must be a running distributed.Client or a scheduler's address such as "
                f"'tcp://127.0.0.1:8786', not {client!r}."
            )
        _await_worker(client)
        cluster = Cluster(client)
        stack.callback(cluster.release)
        yield cluster


def _reach(address: str) -> Client:
    try:
        return Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address!r} ({error}). "
            "Check the address, or start one with `dask scheduler`."
        ) from error


def _await_worker(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=PATIENCE)
    except TimeoutError as error:
        raise InputError(
            f"The Dask scheduler at {client.scheduler.address!r} has no workers. "
            "Start some with `dask worker ADDRESS`, and run again once they have joined."
        ) from error


class Cluster:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._sent: dict[int, tuple[str, object]] = {}  # holding the object keeps its id its own
        self._carriers: Carriers = {}
        self._pace: dict[tuple[object, int], float] = {}  # seconds an item, in the last such batch

    def map(
        self,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        on_done: Callable[[int], None],
    ) -> list[Answer]:
        if not len(items):
            return []
        kind = task, id(shared)
        if self._pace.get(kind, math.inf) * len(items) < ROUND_TRIP:
            answers, seconds = _timed(task, shared, items, on_done)
        else:
            answers, seconds = self._distribute(task, shared, items, on_done)
        self._pace[kind] = seconds / len(items)
        return answers

    def _distribute(
        self,
        task: Callable[[Shared, Item], Answer],
        shared: Shared,
        items: Sequence[Item],
        on_done: Callable[[int], None],
    ) -> tuple[list[Answer], float]:
        step = min(len(items), CHUNKS_A_THREAD * self._threads())
        name = self._send(shared)
        # Neighbours cost about the same, so they are dealt out like cards. Chunks travel as
        # bytes because Dask would look inside tuples and lists for tasks of its own.
        chunks = [
            cloudpickle.dumps((task, name, [items[i] for i in range(first, len(items), step)]))
            for first in range(step)
        ]
        futures = self._client.map(_work, chunks, key="causalshift", pure=False)
        first_of = {future: first for first, future in enumerate(futures)}
        answers: list[Any] = [None] * len(items)
        done, seconds = 0, 0.0
        try:
            for future, outcome in as_completed(futures, loop=self._client.loop, with_results=True):
                if future.cancelled():
                    raise ConnectionError("The Dask scheduler was lost, or it cancelled the run.")
                chunk, spent = outcome
                answers[first_of[future] :: step] = chunk
                done, seconds = done + len(chunk), seconds + spent
                on_done(done)
        finally:
            for future in futures:
                future.release()  # the scheduler drops what nobody waits for
        return answers, seconds

    def release(self) -> None:
        for name, _ in self._sent.values():
            if self._client.status == "running":
                with suppress(OSError, KeyError):  # a worker has died, or never received it
                    self._client.unregister_worker_plugin(name)

    def _threads(self) -> int:
        return sum(self._client.nthreads().values()) or 1  # none while the last one restarts

    def _send(self, shared: object) -> str:
        if id(shared) not in self._sent:
            name = f"causalshift-{uuid.uuid4().hex}"
            self._sent[id(shared)] = name, shared
            parcel = Parcel(name, shared, self._carriers)
            for _ in range(RETRIES):
                with suppress(OSError):  # a worker died as it was being sent to
                    self._client.register_plugin(parcel, name=name)
                    break
            else:
                raise ConnectionError("The data could not be sent to the Dask workers.")
        return self._sent[id(shared)][0]


def _work(chunk: bytes) -> tuple[list[Any], float]:
    task, name, items = pickle.loads(chunk)
    with one_blas_thread():
        return _timed(task, received(name).shared, items, lambda done: None)


def _timed(
    task: Callable[[Shared, Item], Answer],
    shared: Shared,
    items: Sequence[Item],
    on_done: Callable[[int], None],
) -> tuple[list[Answer], float]:
    began = time.perf_counter()
    return Serial().map(task, shared, items, on_done), time.perf_counter() - began
