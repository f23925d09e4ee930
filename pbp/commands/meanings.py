"""What short commands mean in any game: `[[roll]]` while a call is open, or `[[hp]]`."""

import re
from contextlib import suppress

from pbp.commands.calls.call import Ask, Call
from pbp.commands.glossary import on_own_sheet
from pbp.commands.sheet_parts import PARTS
from pbp.game.arguments import look_up
from pbp.game.audience import EVERYONE, may_see, with_qm
from pbp.game.engine import try_out
from pbp.game.grammar import Command, split_free_text
from pbp.game.ledger import Entry
from pbp.game.names import EVERYONE_WORDS, Misspelt, fold, nearest
from pbp.game.sheet import SLOTS
from pbp.game.splitting import Typed
from pbp.game.table import Table
from pbp.refusal import ForTheQM, Refusal
from pbp.regex import Regex

_ANY_ROLL = ("roll", "r", "dice")
_FILLER = ("for", "a", "an", "my", "the", "it", "that", "call", "saving", "throw", "skill")
_ASKS_TO_SEE = Regex(
    r"(?:(?:show|view|see|list|check|get|send|whats?|how much|how many|is|are|me|my|the) )*"
)
_ASKED_OF_THE_SHEET = {
    "what am i carrying": "inventory",
    "what do i have": "inventory",
    "how hurt am i": "health",
}
_ON_THE_SHEET = Regex(
    r"(?:(?P<whose>.+?)s? )??(?:(?:char(?:acter)? )?sheet|char(?:acter)?|hero|stats?|specials"
    rf"|(?P<part>{'|'.join(word for words in PARTS for word in words)}))"
    r"(?: (?:of |for )?(?P<who>\D+))?"
)
_IN_OTHER_WORDS = {
    "help": "how do i play|what can i (?:do|type)",
    "status": "what do i (?:owe|do)(?: now| next)?|what(?: now|s? next)|to ?do|turn|deadline",
    "sheet": "who ?am ?i",
    "round": "whose (?:turn|go)(?: is it)?|whos (?:up|next)|is it my turn|(?:show )?turn order",
    "recap": "what happened|what did i miss|catch (?:me )?up|story so far",
}
_BELIEF = Regex(rf"(?i)(?:(?:set|new|my) )*(?P<rest>(?:{'|'.join(SLOTS)}))(?: belief)?(?= ?:)")
_NEW_CHARACTER = Regex(
    r"(?i)(?:(?:make|new|start|build|generate|roll(?: up)?) )(?:(?:an?|my|new) )*"
    r"(?:character|char|hero|pc|stats|scores|attributes)\b(?P<rest>.*)"
)
_GIFTS = (
    r"(?P<things>.+?) to (?P<to>.+)",
    r"(?P<to>\D+?) (?P<things>(?:\d+|an?|my|his|her|the|some|one|two|three) .+)",
)
_NOT_A_THING = r"(?! .*\b(?:xp|experience|glory|shame|levels?|grit|wit|skills?|talents?|health)\b)"
_USED_UP = "oil|potion|torch|torche|ration|bandage|salve|scroll|candle|flask|vial|bottle|dose"
_THE_FIGHT = Regex(
    r"(?:(?:show|hows|how is|how goes) )?(?:the )?(?:fight|combat|battle|init\w*)(?: going| list)?"
)
_LAST_RESORTS = {
    "show|view|see": "sheet",
    "(?:what|where)(?: is| are|['’]?s)|who['’]?s|about|info(?: on| about)?": "lore",
    f"add|pick up|(?:gain|acquire|obtain|receive){_NOT_A_THING}": "take",
    f"remove|discard|eat|drink|quaff|consume|use up|lose{_NOT_A_THING}": "drop",
    rf"use(?= (?:an?|one|\d+) | .*\b(?:{_USED_UP})s?\b)": "drop",
}
_USED = ": used, and the QM says what comes of it"
_MONEY = r"\w+ (?:silver|penn(?:y|ies)|pence|coins?|sp)(?: pieces?| coins?)?"


def called_rolls(table: Table, text: str) -> list[Command]:
    """The rolls asked of the author that fit what little was typed."""
    head = split_free_text(text)[0]
    calls = [c for c in table.state.read_all(Call).values() if may_see(table.author, c.audience)]
    own = table.characters_of(table.author.key)
    found: dict[str, Command] = {}
    for call in calls:
        for sheet in own:
            for ask in call.open_to(sheet.key, table.author.key):
                if (terms := _terms_after(table, _less_number(head, call), ask)) is not None:
                    rest = " ".join([_topic_as_typed(table, ask), *terms]) + text[len(head) :]
                    whose = sheet.name if len(own) > 1 else None
                    verb = table.ruleset.vocabulary[ask.verb]
                    command = Command(verb, frozenset(), rest, acting_as=whose)
                    found.setdefault(command.as_typed, command)
    if len(found) > 1 and any(call.audience != EVERYONE for call in calls):
        table.hide(with_qm(table.author.key))  # asking which they mean would name a private call
    return list(found.values())


def _less_number(head: str, call: Call) -> str:
    """Leave a call's own number out of `roll for call #8`."""
    return re.sub(rf"(?i)(?:#|(?<=call ))\s?{call.key}\b", "", head)


def _terms_after(table: Table, head: str, ask: Ask) -> list[str] | None:
    """Return what the author adds to a called roll, such as `+1`, or None if they mean another."""
    naming = {ask.verb, *_ANY_ROLL, *fold(ask.topic).split()}
    words = head.split()
    named = False
    while words and (parts := set(fold(words[0]).split())) and parts <= {*naming, *_FILLER}:
        if re.fullmatch(r"[-+]\d*", words[0]):
            break
        named |= not naming.isdisjoint(parts)
        words.pop(0)
    keywords = {*table.ruleset.vocabulary[ask.verb].spellings, "vs", "against", "as"}
    is_terms = not words or words[0].lower() in keywords or re.match(r"[-+]\d*$", words[0])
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
    if naming := re.fullmatch(r"(?i)name ?(:.+)", text):
        return [Command(vocabulary["rename"], frozenset(), naming[1])]
    if voting := re.fullmatch(r"(?i)(?:vote|\[?x\]?) (.+)", text):
        return [Command(vocabulary["vote"], frozenset(), voting[1])]
    if table.by_qm and (asking := re.fullmatch(r"(?i)(?:ask|request) (.+)", text)):
        return [Command(vocabulary["call"], frozenset(), asking[1])]
    words = fold(text)
    if text == "?":
        return [Command(vocabulary["help"], frozenset(), "")]
    for name, phrases in _IN_OTHER_WORDS.items():
        if name in vocabulary and re.fullmatch(phrases, words):
            return [Command(vocabulary[name], frozenset(), "")]
    wanted = _ASKS_TO_SEE.sub("", _ASKED_OF_THE_SHEET.get(words, words), count=1)
    wanted = re.sub(r" (?:do i have|have i(?: got)?)(?: left)?$", "", wanted)
    is_a_list = wanted == "skills" and wanted in vocabulary and vocabulary[wanted].aside
    if wanted != words and (wanted in LOOKING or is_a_list) and wanted in vocabulary:
        return [Command(vocabulary[wanted], frozenset(), "")]
    if part := _ON_THE_SHEET.fullmatch(wanted):
        whose = part["whose"] if re.search(r"['’]", text) else part["who"]
        if _is_a_character(table, whose) if whose else not part["whose"]:
            only = {"only": part["part"]} if part["part"] else {}
            return [Command(vocabulary["sheet"], frozenset(), whose or "", only)]
    return []


def gift_to_a_stranger(table: Table, text: str) -> list[Command]:
    """Read a player's gift to someone who has no sheet as paying, or as parting with the thing."""
    head, how = split_free_text(text)
    gift = next(filter(None, (re.fullmatch(form, head.strip(), re.I) for form in _GIFTS)), None)
    if table.by_qm or not gift:
        return []
    if slip := slip_for_a_name(table, gift["to"]):
        if fold(slip.typed) == fold(slip.meant):
            return []
        raise slip
    vocabulary, things, to = table.ruleset.vocabulary, gift["things"], gift["to"]
    if "pay" in vocabulary and re.fullmatch(_MONEY, things, re.I):
        return [Command(vocabulary["pay"], frozenset(), f"{things}: {how}", {"to": to})]
    reason = ", ".join(filter(None, [f"given to {to}", how]))
    return [Command(vocabulary["drop"], frozenset(), f"{things}: {reason}")]


def slip_for_a_name(table: Table, words: str) -> Misspelt | None:
    """Find a word among these that is the name of a hero or a player, or may be meant for one."""
    names = [*(sheet.name for sheet in table.heroes()), *(m.name for m in table.members())]
    known = [*EVERYONE_WORDS, *(word for name in names for word in name.split() if word.istitle())]
    for word in re.findall(r"[^\s,]+", words):
        if fold(word) != "the" and (meant := nearest(word, known, cutoff=0.75)):
            return Misspelt(f"There is no character called “{word}”.", word, meant)
    return None


def description_alone(table: Table, text: str) -> list[Command]:
    """Read a player's `describe tall and grey` as if it had its colon."""
    is_whole = len(text.split()) > 2 and not (table.by_qm or split_free_text(text)[1])
    return [Command(table.ruleset.vocabulary["describe"], frozenset(), f": {text}")] * is_whole


def belief_alone(table: Table, text: str) -> list[Command]:
    """Read `belief the boar must die` as if it had its colon, unless it may open with a slot."""
    words = text.split()
    if len(words) < 3 or split_free_text(text)[1] or nearest(words[0], SLOTS, cutoff=0.75):
        return []
    return [Command(table.ruleset.vocabulary["belief"], frozenset(), f": {text}")]


def whisper_without_verb(table: Table, text: str) -> list[Command]:
    """Offer `Bob: run` its verb. It is not sent, since it may be a line for Bob to say."""
    name, words = split_free_text(text)
    slip = slip_for_a_name(table, name) if words and len(name.split()) == 1 else None
    if slip and fold(slip.meant) == fold(name):
        raise Misspelt("A name is not a command.", name, f"whisper {name}")
    return []


def sheet_of_a_follower(table: Table, text: str) -> list[Command]:
    """Read `sheet Wren` as a look-up, if Wren is only a line on the author's own sheet."""
    lore = Command(table.ruleset.vocabulary["lore"], frozenset(), text)
    return [lore] if ":" not in text and on_own_sheet(table, text) else []


def retire_by_name(table: Table, text: str) -> list[Command]:
    """Read `retire Edith` as retiring her."""
    name, reason = split_free_text(text)
    retire = table.ruleset.vocabulary["retire"]
    is_named = _is_a_character(table, name.strip())
    return [Command(retire, frozenset(), reason and f": {reason}", {}, name.strip())] * is_named


def whisper_without_colon(table: Table, text: str) -> list[Command]:
    """Offer `whisper Bob run` its colon. It is not sent, since it may be about Bob, to the QM."""
    name, *words = text.split() or [""]
    if words and not split_free_text(text)[1] and slip_for_a_name(table, name):
        raise Misspelt("A colon must show where the names end.", name, f"{name.rstrip(',')}:")
    return []


def last_resorts(table: Table, text: str) -> list[Command]:
    """Read words such as `add torch` or `show Hild`, once the rules have made nothing of them."""
    if _THE_FIGHT.fullmatch(fold(text)) and "round" in table.ruleset.vocabulary:
        return [Command(table.ruleset.vocabulary["round"], frozenset(), "")]
    for opening, name in _LAST_RESORTS.items():
        found = re.fullmatch(rf"(?i)(?:{opening}) (.+?)\??", text)
        verb = table.ruleset.vocabulary.get(name)
        if not (found and verb) or split_free_text(text)[1]:  # such words may have been private
            continue
        if name != "sheet" or _is_a_character(table, found[1]):
            is_used = re.match(r"(?i)drink|quaff|use (?!up )", text)
            return [Command(verb, frozenset(), found[1] + (_USED if is_used else ""))]
    fewer = re.fullmatch(r"(\D+?s) ?- ?(\d+)", text)  # in `sword -1` it is a penalty
    if fewer and "drop" in table.ruleset.vocabulary:
        drop = Command(table.ruleset.vocabulary["drop"], frozenset(), f"{fewer[2]} {fewer[1]}")
        if isinstance(try_out(table, Typed(text, command=drop)), Entry | ForTheQM):
            return [drop]
    return []


def _is_a_character(table: Table, name: str) -> bool:
    """Whether a character has this name. In `bind Hild's wounds`, “bind Hild” is not one."""
    with suppress(Refusal):
        return bool(table.character(name))
    return False


LOOKING = ("help", "sheet", "status", "round", "recap", "party", "map", "tally", "prices")
"""The verbs that only show their author something."""
