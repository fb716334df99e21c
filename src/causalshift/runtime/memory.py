"""Refusing work that would not fit in memory, before it allocates."""

from pathlib import Path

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
