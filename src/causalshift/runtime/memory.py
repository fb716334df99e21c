"""Refusing work that would not fit in memory, and reusing the memory that was freed."""

from pathlib import Path

import numpy as np

from causalshift.errors import InputError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")  # a number of bytes, or "max"


def require(bytes_needed: float, what: str, instead: str) -> None:
    """Raise unless the bytes fit: "{what} needs about 80 GB ... Use {instead}." """
    room = available()
    if bytes_needed > room:
        raise InputError(
            f"{what} needs about {bytes_needed / 1e9:,.1f} GB of memory, and "
            f"{room / 1e9:,.1f} GB are available. Use {instead}."
        )


def available() -> int:
    import psutil

    room = psutil.virtual_memory().available
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else "max"
    return room if limit == "max" else min(room, int(limit))


def keep_freed_pages() -> None:
    """Spare each fit the page faults of fresh memory, which can be a third of its time.

    glibc keeps freed memory up to twice the largest block, below 32 MB, that it has seen freed
    (mallopt(3), M_MMAP_THRESHOLD). This block is never touched, so elsewhere it costs nothing.
    """
    np.empty(31 << 20, np.uint8)
