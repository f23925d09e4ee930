"""Sentences, fitted to the terminal."""

import shutil
import sys
import textwrap

WIDEST = 100


def wrapped(words: str, lead: str = "") -> str:
    """Wrap words to the terminal, indented under `lead`. Paths and links are never broken."""
    if not sys.stdout.isatty():
        return lead + words
    return textwrap.fill(
        words,
        min(shutil.get_terminal_size().columns, WIDEST),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )
