"""The terminal: text that stays text, and Ctrl-C."""

import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from causalshift.graphs.names import printable

INTERRUPTED = 130
GRACE = 1.0  # seconds for tidying up after Ctrl-C


def tell(message: str) -> None:
    """One line on standard error."""
    print(printable(message), file=sys.stderr, flush=True)


def emit(text: str) -> None:
    """A file's text on standard output: byte for byte, unless a terminal would obey it."""
    if sys.stdout.isatty():
        print("\n".join(map(printable, text.splitlines())))
    else:
        sys.stdout.buffer.write(text.encode())
    sys.stdout.flush()


@contextmanager
def prompt_interrupts() -> Iterator[None]:
    """Python sees Ctrl-C only between its own steps. End the process if compiled code holds on."""
    finished = threading.Event()
    ear, mouth = socket.socketpair()

    def watch() -> None:
        with ear:
            while signals := ear.recv(64):
                if signal.SIGINT in signals and not finished.wait(GRACE):
                    tell("Interrupted.")
                    os._exit(INTERRUPTED)

    mouth.setblocking(False)
    before = signal.set_wakeup_fd(mouth.fileno())
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        signal.set_wakeup_fd(before)
        mouth.close()
