"""Imports every module of the installed pbp, since most are loaded only when they are needed."""

from importlib import import_module
from pkgutil import walk_packages

import pbp

for module in walk_packages(pbp.__path__, "pbp."):
    if module.name != "pbp.store.migrations.env":  # it runs only inside Alembic
        import_module(module.name)
