"""Help, made from the verbs' own definitions."""

from typing import NamedTuple

from pbp.commands.glossary import meaning_of, on_own_sheet, term_in
from pbp.game.engine import try_out
from pbp.game.grammar import Command, split_free_text
from pbp.game.ledger import Entry
from pbp.game.members import Role
from pbp.game.names import Misspelt, fold, nearest
from pbp.game.related import gist, related
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.game.verbs import Verb, verb
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex

FIRST_COMMANDS = 8

_ABOUT_THE_RULES = Regex(r"(?:what (?:happens|is|are|does|can i)|how (?:do|does|can)) .* ")
_ASKING = Regex(r"(?:whats|what (?:is|are|does)|explain|send me) (?:an? )?(.+?)(?: mean| for)?")


class VerbHelp(NamedTuple):
    name: str
    aliases: tuple[str, ...]
    usage: str
    summary: str
    details: list[str]
    examples: list[str]

    @classmethod
    def of(cls, verb: Verb) -> "VerbHelp":
        return cls(verb.name, verb.aliases, verb.usage, verb.summary, verb.details, verb.examples)


@verb(aside=True, aliases=("commands",))
def help_(table: Table, command: str = "") -> None:
    """List the commands, or explain one. “help all” gives a line on each.

    It also explains the game's own words.

    [[help]] [[help whisper]] [[help glory]] [[help all]]
    """
    vocabulary = table.ruleset.vocabulary
    mine = {name: verb for name, verb in vocabulary.items() if verb.by <= table.author.role}
    verbs = [each for each in table.ruleset.verbs if each.name in mine]
    if command and fold(command) != "all":
        _explain(table, command, mine)
    elif command or table.by_qm:
        groups: dict[tuple[bool, bool], list[VerbHelp]] = {}
        for each in verbs:
            own = each not in table.ruleset.added_verbs
            groups.setdefault((each.by is Role.QM, own), []).append(VerbHelp.of(each))
        table.reply("help.all", groups=sorted(groups.items()), rules=table.ruleset.title)
    else:
        first = _first_commands(table)
        listed = {example.split()[0] for example, _ in first}
        others = sorted({each.name for each in verbs} - listed)
        table.reply("help.first", first=first, others=others)


def _explain(table: Table, topic: str, mine: dict[str, Verb]) -> None:
    """Explain a command or a word of the game, or else offer the commands that come nearest."""
    meaning, least = meaning_of(table, topic), 2 if len(gist(topic)) > 1 else 1
    if named := nearest(topic, mine, cutoff=1):
        table.reply("help.one", verb=VerbHelp.of(mine[named]))
    elif meaning:
        table.reply("help.term", meaning=meaning)
    elif found := _skill_explained(table, topic, mine) or on_own_sheet(table, topic):
        table.reply("help.term", meaning=found)
    elif fold(topic) in table.ruleset.vocabulary:
        raise Refusal(f"Only the QM can use “{topic}”.")
    elif alike := related(table.ruleset, topic, table.author.role, least=least):
        table.reply("help.related", topic=topic, verbs=list(map(VerbHelp.of, alike)))
    elif meant := nearest(topic, mine, cutoff=0.75):
        raise Misspelt(f"There is no command called “{topic}”.", topic, meant)
    else:
        raise ForTheQM(f"There is no command called “{topic}”.", "[[help]] lists every command.")


def _skill_explained(table: Table, topic: str, mine: dict[str, Verb]) -> str:
    """Ask the ruleset's `skills` about this topic, if that is only a look-up."""
    if not ((skills := mine.get("skills")) and skills.aside):
        return ""
    tried = try_out(table, Typed(topic, command=Command(skills, frozenset(), topic)))
    return tried.notes[0].text if isinstance(tried, Entry) else ""


def term_asked_about(table: Table, text: str) -> list[Command]:
    """Read `what is glory?` as asking for help, and not for the sheet's figure."""
    asked = _ASKING.fullmatch(fold(text))
    term = asked[1] if asked and meaning_of(table, asked[1]) else None
    if not term and _ABOUT_THE_RULES.match(fold(text)) and not split_free_text(text)[1]:
        term = term_in(table, text)
    return [Command(help_, frozenset(), term)] if term else []


def term_alone(table: Table, text: str) -> list[Command]:
    """Read `classes` as asking what they are, and `rules` as asking for help of some kind."""
    if meaning_of(table, text):
        return [Command(help_, frozenset(), text)]
    return [Command(help_, frozenset(), "")] if fold(text) == "rules" else []


def crib(table: Table) -> list[tuple[str, str]]:
    """The ruleset's few commands for a newcomer, each with what it does."""
    ruleset = table.ruleset
    rolls = [VerbHelp.of(v) for v in ruleset.verbs if v.roll and v not in ruleset.added_verbs]
    return _pairs(table.phrase(f"{ruleset.name}.crib", {"rolls": rolls}))


def _first_commands(table: Table) -> list[tuple[str, str]]:
    by_verb: dict[str, tuple[str, str]] = {}
    shared = _pairs(table.phrase("help.crib", {}))
    usable = [pair for pair in shared if pair[0].split()[0].strip(":") in table.ruleset.vocabulary]
    for example, meaning in (*crib(table), *usable):
        by_verb.setdefault(example.split()[0], (example, meaning))
    by_verb.pop(help_.name, None)
    if table.characters_of(table.author.key):
        by_verb.pop("create", None)
    return list(by_verb.values())[:FIRST_COMMANDS]


def _pairs(lines: str) -> list[tuple[str, str]]:
    """Parse the `command = meaning` lines in which a template writes a crib."""
    split = (line.strip().partition(" = ") for line in lines.splitlines())
    return [(command, meaning) for command, _, meaning in split if command]
