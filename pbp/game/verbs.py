"""One definition per command: the signature is the grammar and the docstring is the help.

    @verb(by=Role.QM)
    def award(table: Table, who: Sheet, *, glory: int = 0, openly: bool = False, reason: Text = "")

After the table come positional words. Keyword-only parameters are named values (`glory 2`), or
flags when they are bool. The one marked `Text` or `Passage` takes what follows the colon.
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from types import ModuleType, NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin, get_type_hints

from pbp.game.invocation import Invocation
from pbp.game.members import Role
from pbp.game.sheet import Sheet, handle
from pbp.game.values import Free, Reads, reader_for


class Form(Enum):
    WORDS = auto()
    NAMED = auto()
    FLAG = auto()
    TEXT = auto()
    VERBATIM = auto()


@dataclass(frozen=True)
class Param:
    name: str
    form: Form
    required: bool
    reads: Reads
    choices: tuple[str, ...]

    @property
    def word(self) -> str:
        """The name as it is typed."""
        return self.name.strip("_").replace("_", "-")

    @property
    def placeholder(self) -> str:
        if 0 < len(self.choices) <= 6:
            return "|".join(self.choices)
        return "N" if self.form is Form.NAMED and self.reads.one_word else self.word.upper()

    @property
    def usage(self) -> str:
        shown = {
            Form.NAMED: f"{self.word} {self.placeholder}",
            Form.FLAG: self.word,
            Form.TEXT: f": {self.placeholder}",
        }.get(self.form, self.placeholder)
        return shown if self.required else f"({shown})"


@dataclass(frozen=True)
class Verb:
    name: str
    run: Callable[..., None]
    by: Role
    aliases: tuple[str, ...]
    synonyms: Mapping[str, str] = field(hash=False)
    roll: bool
    aside: bool
    public: bool
    private: bool
    clause: "Verb | None"
    table_only: bool = False
    """Whether the verb's effect is public, so that it cannot be used in a private thread."""
    ends_turn: bool = False
    reaches_outside: bool = False
    """It acts on the mail or the database, so a dry run leaves it out."""

    def invoke(
        self, actor: Sheet | str | None = None, **given: Sheet | str | bool | None
    ) -> Invocation:
        """Build a command for the rules to run. `actor` is a name for a foe that has no sheet."""
        invocation, shown = Invocation(typed="", verb=self.name), [self.name]
        for name, value in given.items():
            if isinstance(value, Sheet):
                invocation.arguments[name] = handle(value.key)
                shown.append(value.name)
            elif value:
                invocation.arguments[name] = value
                shown.append(name if value is True else value)
        if isinstance(actor, Sheet):
            invocation.actor, actor = actor.key, actor.name
        invocation.acting_as = actor
        invocation.typed = " ".join([*shown, "as", actor] if actor else shown)
        return invocation

    @cached_property
    def params(self) -> tuple[Param, ...]:
        hints = get_type_hints(self.run, include_extras=True)
        _table, *parameters = inspect.signature(self.run).parameters.values()
        return tuple(_param(parameter, hints[parameter.name]) for parameter in parameters)

    @cached_property
    def keywords(self) -> dict[str, Param]:
        return {p.word: p for p in self.params if p.form in (Form.NAMED, Form.FLAG)}

    @cached_property
    def spellings(self) -> dict[str, Param]:
        """The verb's named values and flags, keyed by each word that can be typed for them."""
        return self.keywords | {word: self.keywords[own] for word, own in self.synonyms.items()}

    @property
    def usage(self) -> str:
        return " ".join([self.name, *(param.usage for param in self.params)]).replace(" :", ":")

    @property
    def summary(self) -> str:
        return self._paragraphs[0]

    @property
    def details(self) -> list[str]:
        return [text for text in self._paragraphs[1:] if not text.startswith("[[")]

    @property
    def examples(self) -> list[str]:
        """The example commands in the verb's docstring."""
        found = (text for text in self._paragraphs if text.startswith("[["))
        return [example for text in found for example in text[2:-2].split("]] [[")]

    @property
    def _paragraphs(self) -> list[str]:
        return [" ".join(text.split()) for text in (inspect.getdoc(self.run) or "").split("\n\n")]


def verb(
    name: str | None = None,
    *,
    by: Role = Role.PLAYER,
    aliases: tuple[str, ...] = (),
    synonyms: Mapping[str, str] | None = None,
    roll: bool = False,
    aside: bool = False,
    public: bool = False,
    private: bool = False,
    clause: Verb | None = None,
    table_only: bool = False,
    ends_turn: bool = False,
) -> Callable[[Callable[..., None]], Verb]:
    """Make a function a command, for those with at least the role `by`.

    A `roll` only rolls, so it can be called for and a player can make it secret. An `aside` is no
    part of the story and does not count as a turn. Not even the QM can make a `public` one secret,
    and the free text of a `private` one is never shown to the table. One that `ends_turn` does not
    run after a refusal in the same post.
    `aliases` are other names for it, and `synonyms` for its named values and flags. If its words
    are a list, `clause` is the grammar of each item.
    """

    def define(run: Callable[..., None]) -> Verb:
        spoken = name or run.__name__.strip("_").replace("_", " ")
        return Verb(
            spoken,
            run,
            by,
            aliases,
            synonyms or {},
            roll,
            aside,
            public,
            private,
            clause,
            table_only,
            ends_turn,
        )

    return define


def verbs_in(*modules: ModuleType) -> tuple[Verb, ...]:
    values = (value for module in modules for value in vars(module).values())
    verbs = dict.fromkeys(value for value in values if isinstance(value, Verb))
    clauses = {each.clause for each in verbs}
    return tuple(each for each in verbs if each not in clauses)


def _param(parameter: inspect.Parameter, hint: Any) -> Param:
    if get_origin(hint) in (Union, UnionType):
        (hint,) = (option for option in get_args(hint) if option is not NoneType)
    base, *marks = get_args(hint) if get_origin(hint) is Annotated else (hint,)
    reads = next((m for m in marks if isinstance(m, Reads)), None)
    if isinstance(reads, Free):
        form = Form.VERBATIM if reads.verbatim else Form.TEXT
    elif base is bool:
        form = Form.FLAG
    else:
        form = Form.NAMED if parameter.kind is parameter.KEYWORD_ONLY else Form.WORDS
    return Param(
        name=parameter.name,
        form=form,
        required=parameter.default is parameter.empty,
        reads=reads or reader_for(base, parameter.name.strip("_").replace("_", " ")),
        choices=get_args(base) if get_origin(base) is Literal else reads.choices if reads else (),
    )
