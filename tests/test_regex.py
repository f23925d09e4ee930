"""A mistake in a `Regex` does not show when its module is imported, so it is looked for here."""

import re
from importlib import import_module
from pathlib import Path

import pytest

import pbp
from pbp.regex import Regex


def regexes_in(value):
    if isinstance(value, Regex):
        yield value
    elif isinstance(value, dict | list | tuple):
        for each in value.values() if isinstance(value, dict) else value:
            yield from regexes_in(each)


def test_every_regex_compiles():
    root = Path(pbp.__file__).parent
    paths = (path for path in root.rglob("*.py") if b"Regex(" in path.read_bytes())
    names = (".".join(path.relative_to(root.parent).with_suffix("").parts) for path in paths)
    constants = [
        value
        for module in map(import_module, names)
        for name, value in vars(module).items()
        if name.isupper()
    ]
    assert len([each.compiled for each in regexes_in(constants)]) > 100


def test_a_regex_is_compiled_when_it_is_first_used():
    unclosed = Regex("(")
    with pytest.raises(re.error):
        unclosed.search("text")
