"""Help, made from the verbs' own definitions."""

from pbp.game.members import Role
from pbp.game.names import choose, fold
from pbp.game.table import Table
from pbp.game.verbs import Verb, verb

FIRST_COMMANDS = 8


@verb(aside=True, aliases=("commands",))
def help_(table: Table, command: str = "") -> None:
    """List the commands, or explain one. “help all” gives a line on each.

    [[help]] [[help whisper]] [[help all]]
    """
    vocabulary = table.ruleset.vocabulary
    mine = {name: verb for name, verb in vocabulary.items() if verb.by <= table.author.role}
    verbs = [each for each in table.ruleset.verbs if each.name in mine]
    if command and fold(command) != "all":
        table.reply("help.one", verb=mine[choose("command", command, mine)])
    elif command or table.by_qm:
        groups: dict[tuple[bool, bool], list[Verb]] = {}
        for each in verbs:
            own = each not in table.ruleset.added_verbs
            groups.setdefault((each.by is Role.QM, own), []).append(each)
        table.reply("help.all", groups=sorted(groups.items()), rules=table.ruleset.title)
    else:
        first = _first_commands(table)
        listed = {example.split()[0] for example, _ in first}
        others = sorted({each.name for each in verbs} - listed)
        table.reply("help.first", first=first, others=others)


def crib(table: Table) -> list[tuple[str, str]]:
    """The ruleset's few commands for a newcomer, each with what it does."""
    return _pairs(table.phrase(f"{table.ruleset.name}.crib", {"ruleset": table.ruleset}))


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
    """A template writes a crib as lines of `command = meaning`."""
    split = (line.strip().partition(" = ") for line in lines.splitlines())
    return [(command, meaning) for command, _, meaning in split if command]
