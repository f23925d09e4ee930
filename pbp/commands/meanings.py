"""What short commands mean in any game: `[[roll]]` while a call is open, or `[[hp]]`."""

import re
from contextlib import suppress

from pbp.commands.calls.call import Ask, Call
from pbp.game.arguments import look_up
from pbp.game.audience import EVERYONE, may_see, with_qm
from pbp.game.grammar import Command, split_free_text
from pbp.game.names import Misspelt, fold
from pbp.game.sheet import SLOTS
from pbp.game.table import Table
from pbp.refusal import Refusal

_ANY_ROLL = ("roll", "r", "dice")
_FILLER = ("for", "a", "an", "my", "the", "it", "that", "call", "saving", "throw", "skill")
_ASKS_TO_SEE = re.compile(r"(?:(?:show|view|see|list|check|get|send|whats?|is|are|me|my|the) )*")
_ON_THE_SHEET = re.compile(
    r"(?:(?P<whose>.+?)s? )??(?:(?:char(?:acter)? )?sheet|character|hero|stats?|hp|hit ?points"
    r"|health|wounds|inv(?:entory)?|items|gear|equipment|money|silver|xp|experience|glory|level"
    r"|beliefs|talents|spells|specials|grit|wit|scores|attributes)(?: (?:of |for )?(?P<who>\D+))?"
)
_IN_OTHER_WORDS = {
    "help": "how do i play|what can i (?:do|type)",
    "status": "what do i (?:owe|do)(?: now| next)?|what (?:now|next)|whats next|to ?do",
    "sheet": "who ?am ?i",
    "round": "whose (?:turn|go)(?: is it)?|whos (?:up|next)|is it my turn|turn order",
    "recap": "what happened|what did i miss|catch (?:me )?up|story so far",
}
_BELIEF = re.compile(rf"(?i)(?:(?:set|new|my) )*(?P<rest>(?:{'|'.join(SLOTS)}))(?: belief)?(?= ?:)")
_NEW_CHARACTER = re.compile(
    r"(?i)(?:(?:make|new|start|build|generate|roll(?: up)?) )(?:(?:an?|my|new) )*"
    r"(?:character|char|hero|pc|stats|scores|attributes)\b(?P<rest>.*)"
)


def called_rolls(table: Table, text: str) -> list[Command]:
    """The rolls asked of the author that fit what little was typed."""
    head = split_free_text(text)[0]
    calls = [c for c in table.state.read_all(Call).values() if may_see(table.author, c.audience)]
    own = table.characters_of(table.author.key)
    found: dict[str, Command] = {}
    for call in calls:
        for sheet in own:
            for ask in call.open_to(sheet.key, table.author.key):
                if (terms := _terms_after(table, head, ask)) is not None:
                    rest = " ".join([_topic_as_typed(table, ask), *terms]) + text[len(head) :]
                    whose = sheet.name if len(own) > 1 else None
                    verb = table.ruleset.vocabulary[ask.verb]
                    command = Command(verb, frozenset(), rest, acting_as=whose)
                    found.setdefault(command.as_typed, command)
    if len(found) > 1 and any(call.audience != EVERYONE for call in calls):
        table.hide(with_qm(table.author.key))  # asking which they mean would name a private call
    return list(found.values())


def _terms_after(table: Table, head: str, ask: Ask) -> list[str] | None:
    """Return what the author adds to a called roll, such as `+1`, or None if they mean another."""
    naming = {ask.verb, *_ANY_ROLL, *fold(ask.topic).split()}
    words = head.split()
    named = False
    while words and (parts := set(fold(words[0]).split())) and parts <= {*naming, *_FILLER}:
        if words[0][0] in "+-":
            break
        named |= not naming.isdisjoint(parts)
        words.pop(0)
    keywords = {*table.ruleset.vocabulary[ask.verb].spellings, "vs", "as"}
    is_terms = not words or words[0].lower() in keywords or words[0][0] in "+-"
    return words if named and is_terms else None


def _topic_as_typed(table: Table, ask: Ask) -> str:
    if ask.verb == "roll" or not ask.topic:
        return ask.topic
    given = look_up(table, ask.command).invocation.arguments
    params = table.ruleset.vocabulary[ask.verb].params
    return next((str(given[param.name]) for param in params if param.name in given), ask.topic)


def other_names(table: Table, text: str) -> list[Command]:
    """Read everyday wordings of commands such as `create`, `belief`, `vote` and `call`."""
    vocabulary = table.ruleset.vocabulary
    if "create" in vocabulary and (making := _NEW_CHARACTER.fullmatch(text)):
        return [Command(vocabulary["create"], frozenset(), making["rest"])]
    if "belief" in vocabulary and (slot := _BELIEF.match(text)):
        return [Command(vocabulary["belief"], frozenset(), slot["rest"] + text[slot.end() :])]
    if voting := re.fullmatch(r"(?i)(?:vote|\[?x\]?) (.+)", text):
        return [Command(vocabulary["vote"], frozenset(), voting[1])]
    if table.by_qm and (asking := re.fullmatch(r"(?i)(?:ask|request) (.+)", text)):
        return [Command(vocabulary["call"], frozenset(), asking[1])]
    words = fold(text)
    if words == "undo" and not table.by_qm:
        raise Misspelt("Only the QM can undo, but you can take back a post.", text, "retract")
    if text == "?":
        return [Command(vocabulary["help"], frozenset(), "")]
    for name, phrases in _IN_OTHER_WORDS.items():
        if name in vocabulary and re.fullmatch(phrases, words):
            return [Command(vocabulary[name], frozenset(), "")]
    wanted = _ASKS_TO_SEE.sub("", words, count=1)
    if wanted != words and wanted in LOOKING and wanted in vocabulary:
        return [Command(vocabulary[wanted], frozenset(), "")]
    if part := _ON_THE_SHEET.fullmatch(wanted):
        whose = part["whose"] if re.search(r"['’]", text) else part["who"]
        if _is_a_character(table, whose) if whose else not part["whose"]:
            return [Command(vocabulary["sheet"], frozenset(), whose or "")]
    return []


def _is_a_character(table: Table, name: str) -> bool:
    """Whether a character has this name. In `bind Hild's wounds`, “bind Hild” is not one."""
    with suppress(Refusal):
        return bool(table.character(name))
    return False


LOOKING = ("help", "sheet", "status", "round", "recap", "party", "map", "tally", "prices")
"""The verbs that only show their author something."""
