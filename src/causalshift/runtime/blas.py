"""Hold BLAS to one thread: its own threads only slow small matrices, and change the rounding."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

from threadpoolctl import ThreadpoolController

_lock = threading.Lock()
_holders = 0
_original: AbstractContextManager[object] = nullcontext()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The user's setting comes back afterwards, also when several threads do this at once."""
    with _process_wide_limit(), limit_this_thread():
        yield


def limit_this_thread() -> AbstractContextManager[object]:
    """For threads started inside `one_blas_thread`: MKL and OpenMP keep a setting for each."""
    return _libraries().limit(limits=1)


@contextmanager
def _process_wide_limit() -> Iterator[None]:
    """Where the setting is the process's, the first to arrive makes it and the last undoes it."""
    global _holders, _original
    with _lock:
        if not _holders:
            _original = _process_wide_libraries().limit(limits=1)
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                # Entered and left in one thread, or threadpoolctl would ignore all other threads.
                with _original:
                    pass


@cache
def _libraries() -> ThreadpoolController:
    # SciPy brings a BLAS of its own, and the scan sees only what is loaded.
    import scipy.linalg  # noqa: F401

    return ThreadpoolController().select(user_api="blas")


@cache
def _process_wide_libraries() -> ThreadpoolController:
    paths = [
        library["filepath"]
        for library in _libraries().info()
        if library["internal_api"] != "mkl" and library.get("threading_layer") != "openmp"
    ]
    return _libraries().select(filepath=paths)
