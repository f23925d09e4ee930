"""Every word that is mailed or exported comes from a template, and a campaign can override any."""

import logging
from collections.abc import Callable, Mapping, MutableMapping
from contextlib import suppress
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from jinja2 import (
    BaseLoader,
    ChoiceLoader,
    DictLoader,
    Environment,
    FileSystemBytecodeCache,
    FileSystemLoader,
    StrictUndefined,
    TemplateNotFound,
    TemplateSyntaxError,
    select_autoescape,
)

from pbp.campaign import inline_css, markdown
from pbp.campaign.bundled import bundled
from pbp.game.audience import EVERYONE
from pbp.game.escaping import inert
from pbp.game.ledger import Entry
from pbp.game.members import FIRST_QM
from pbp.game.plain import plain
from pbp.refusal import Refusal


class Templates:
    def __init__(self, overrides: Path | None) -> None:
        theirs = _read(overrides) if overrides else {}
        self._environment = _environment(_Overriding(theirs)) if theirs else _stock()
        self._folder = overrides
        texts = {name: text for name, (text, _) in theirs.items()}
        self.edition = sha256(repr(texts).encode()).hexdigest()
        """A hash of the overrides, which changes whenever one is edited."""
        self.faults: dict[str, str] = {}
        """Each override that has failed, and why. Our own words were used in its place."""

    def render(self, name: str, /, **context: Any) -> str:
        """Render a template. A mail's HTML is returned with its styles inlined."""
        page = self._write(name, lambda source: source.get_template(name).render(context))
        return (
            inline_css.inlined(page)
            if name.startswith("mail/") and name.endswith(".html")
            else page
        )

    def styled(self, html: str) -> str:
        """Inline the styles of a fragment of mail, so that its final size can be measured."""
        return inline_css.inlined_fragment(html, self._css)

    def render_body(self, name: str, /, **context: Any) -> str:
        """Render a mail without the frame that mail/base puts around it."""
        body = self._write(name, lambda source: source.frameless.get_template(name).render(context))
        return body.strip()

    def overrides(self, stem: str) -> bool:
        """Whether the campaign has its own STEM.txt or STEM.html."""
        return bool(self._folder and any(self._folder.glob(f"{stem}.*")))

    def phrase(self, kind: str, facts: Mapping[str, Any]) -> str:
        """Render a note. The kind `beliefs.awarded` is the macro `awarded` in notes/beliefs.txt."""
        file, _, name = kind.partition(".")
        return self.macro(f"notes/{file}.txt", name, plain(facts)).strip()

    def macro(self, path: str, name: str, facts: Mapping[str, Any]) -> str:
        return self._write(f"“{name}” in {path}", lambda source: source.call(path, name, facts))

    def _write(self, what: str, write: Callable[["_Environment"], str]) -> str:
        """Render with the campaign's templates or, if an override fails, with the bundled ones."""
        try:
            return write(self._environment)
        except Exception as fault:  # a template can raise anything
            if self._environment is _stock():
                raise
            words = write(_stock())
            if what not in self.faults:
                logging.getLogger("pbp").warning(
                    "Your version of %s failed, so pbp's own was used. Run “pbp doctor”.", what
                )
            self.faults[what] = str(fault)
            return words

    @cached_property
    def _css(self) -> str:
        return self.render("parts/style.css") + self.render("parts/digest.css")


def _read(overrides: Path) -> dict[str, tuple[str, str]]:
    """The text and path of each override, read once so that a later bad edit does no harm."""
    loader, stock, sources = _loader(overrides), _stock(), {}
    for name in loader.list_templates():
        try:
            if not name.rpartition("/")[2].startswith("."):
                loader.load(stock, name)
                sources[name] = loader.get_source(stock, name)[:2]
        except TemplateSyntaxError as error:
            raise Refusal(f"{error.filename}, line {error.lineno}: {error.message}") from None
        except UnicodeDecodeError:
            raise Refusal(f"{overrides / name} is not UTF-8 text. Save it as UTF-8.") from None
    return sources


@cache
def _stock() -> "_Environment":
    return _environment(_loader(bundled("templates")))


def _loader(folder: Path) -> FileSystemLoader:
    return FileSystemLoader(folder, encoding="utf-8-sig")


class _Overriding(BaseLoader):
    """A template loader that prefers a campaign's own files to the bundled ones.

    A campaign's file of macros is added after the bundled file, so it need only hold those it
    changes.
    """

    def __init__(self, overrides: dict[str, tuple[str, str]]) -> None:
        self._ours = _loader(bundled("templates"))
        self._theirs = overrides

    def get_source(self, environment: Environment, template: str) -> tuple[str, str, None]:
        source, path, *_ = self._theirs.get(template) or self._ours.get_source(
            environment, template
        )
        if template.startswith(("notes/", "mail/digest.blocks.")):
            with suppress(TemplateNotFound):
                ours, our_path, _ = self._ours.get_source(environment, template)
                if path != our_path:  # under a name of its own in the bytecode cache
                    return f"{ours}\n{source}", f"{our_path} and {path}", None
        return source, path, None


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        # The usual ChainMap is slow to copy, and is copied for each template of each mail.
        return {**self.globals, **(d or {})}

    def call(self, path: str, name: str, facts: Mapping[str, Any]) -> str:
        macro = getattr(self.get_template(path).module, name)
        # A QM's override need not take a fact that a later version has added.
        taken = (
            facts if macro.catch_kwargs else {n: facts[n] for n in macro.arguments if n in facts}
        )
        return str(macro(**taken))

    @cached_property
    def frameless(self) -> Environment:
        assert self.loader
        bare = dict.fromkeys(["mail/base.txt", "mail/base.html"], "{% block body %}{% endblock %}")
        return self.overlay(loader=ChoiceLoader([DictLoader(bare), self.loader]))


def _environment(loader: BaseLoader) -> _Environment:
    environment = _Environment(
        loader=loader,
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        cache_size=-1,
        bytecode_cache=FileSystemBytecodeCache(),
    )
    environment.globals |= {"EVERYONE": EVERYONE, "QM": FIRST_QM}
    environment.tests["entry"] = lambda part: isinstance(part, Entry)
    environment.filters |= {
        "woven": markdown.woven,
        "emphasised": markdown.emphasised,
        "listed": markdown.listed,
        "lines": markdown.lines,
        "inert": inert,
        "signed": lambda number: f"{number:+}",
    }
    return environment
