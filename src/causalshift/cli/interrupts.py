"""Ctrl-C, also while compiled code holds on."""

import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from causalshift.cli.console import tell

INTERRUPTED = 130
GRACE = 1.0  # seconds for tidying up after Ctrl-C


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
