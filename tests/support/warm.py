"""Imported once by the process that the others are forked from."""

import gc

from sqlalchemy.orm import configure_mappers

import pbp.cli.serving
import pbp.server.scheduler  # noqa: F401
import tests.support.forks
import tests.support.sabotage  # noqa: F401
from pbp.app import rulebook
from pbp.campaign.templates import Templates

MAILED = ("mail/", "notes/", "parts/")

rulebook("bretwalda")
configure_mappers()
templates = Templates(None)._environment
for name in templates.list_templates(filter_func=lambda name: name.startswith(MAILED)):
    templates.get_template(name)
gc.freeze()
