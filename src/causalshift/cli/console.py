"""The terminal: text that stays text."""

import sys

from causalshift.graphs.names import printable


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
