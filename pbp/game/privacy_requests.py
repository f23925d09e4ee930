"""Noticing that a post asks for privacy in a form that pbp does not know.

Such a post is held whole, since there is no telling where its secret ends, or whom it is for.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from pbp.game.grammar import is_a_command, read_command, split_free_text
from pbp.game.names import QM_NAMES, fold
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Part, Typed
from pbp.refusal import Refusal
from pbp.regex import Regex

_QM = r"(?:the\s+)?(?:[qgd]ms?|(?:quest|game|dungeon)[ -]?master)"
_HUSH = r"(?:private(?:ly)?|secret(?:ly)?|confidential|in\s+(?:private|secret)|pm|psst)"
_QM_ONLY = rf"\b(?:{_QM}(?:['’]?s)?[\s-]+(?:eyes[\s-]+)?only|only\s+(?:for|to)\s+{_QM})\b"
_IN_CONFIDENCE = Regex(
    r"""[,:—–-] \s{0,4} (?:this\s+is\s+)? (?:(?:just|strictly)\s+)?
        (?: between\s+(?:us|ourselves|you\s+and\s+me) | in\s+(?:confidence|private) | privately
          | for\s+your\s+eyes | do\s?n\W?o?t\s+tell )\b""",
    re.I | re.X,
)
_CONFIDING = Regex(rf"\b{_QM} \s? {_IN_CONFIDENCE.pattern}", re.I | re.X)
_IN_A_COMMAND = Regex(
    rf"\b(?:{_HUSH}|hidden|hide|aside|only|spoiler|[qgd]m)\b|^(?:to|for|tell|msg|message)\b"
)
_IN_A_LABEL = Regex(
    rf"{_QM_ONLY} | (?:^|[,;(—–-])\s*(?:{_HUSH}|hidden|blind|(?:to|for)\s+{_QM})\W*$",
    re.I | re.X,
)
_HIDDEN_ROLL = Regex(
    r"[/!](?<!\S.)(?:b|blind|g|gm|p|priv|private|s|self|secret|h|hidden)r(?:oll)?\s+(?=\d*d[\d%f])",
    re.I,
)
_IN_BRACKETS = Regex(rf"[(\[]\s?{_QM_ONLY}", re.I)
_HUSHING = Regex(rf"\b(?:{_HUSH}|hidden|{_QM_ONLY})\b", re.I)
_ADDRESSING = Regex(
    rf"\b(?:{_HUSH}|{_QM}|hidden|hide|aside|only|spoiler|to|for|tell|msg|message|note|with|and"
    r"|just|eyes|this|is)\b"
)
_HIDING_WORDS = Regex(r"^\s*(?:secret|blind|private|hidden)\s+(?=scene\b)", re.I)


def privacy_request(ruleset: Ruleset, parts: Sequence[Part], names: Iterable[str]) -> str | None:
    """The words that seem to ask for privacy, if any do. `names` are those who could be meant."""
    prose = "".join(part if isinstance(part, str) else " " for part in parts)
    has_prose = bool(prose.strip())
    if has_prose and (found := _in_prose(prose, names) or _HIDDEN_ROLL.search(prose)):
        return " ".join(prose[found.start() :].split("\n\n")[0].split())[:80]
    commands = (part.text for part in parts if isinstance(part, Typed) and not part.fault)
    return next((text for text in commands if _asks(ruleset, text, has_prose=has_prose)), None)


def once_answered(ruleset: Ruleset, text: str, names: Iterable[str]) -> str:
    """The post's text without its request, now that its author has said who should read it.

    Words that only say who that is are dropped. A message with more before its colon becomes prose.
    """
    readers = {word for name in names for word in fold(f"{name} {name}’s").split()}

    def command(found: re.Match[str]) -> str:
        if _HIDING_WORDS.match(found[1]) or not _is_unknown_request(ruleset, found[1]):
            return f"[[{_HIDING_WORDS.sub('', found[1])}]]"
        head, words = split_free_text(found[1])
        if set(_ADDRESSING.sub("", fold(head)).split()) <= readers:
            return words
        unhushed = _HUSHING.sub("", head).lstrip() + found[1][len(head) :]
        return found[1] if words and not is_a_command(ruleset, unhushed) else f"[[{unhushed}]]"

    return _HIDDEN_ROLL.sub("\n/r ", re.sub(r"\[\[([^\[\]]*)\]\]", command, text))


def _asks(ruleset: Ruleset, text: str, *, has_prose: bool) -> bool:
    if _HIDING_WORDS.match(text):
        return True
    if _is_unknown_request(ruleset, text):
        return has_prose  # without prose, refusing the command hides it well enough
    try:
        command = read_command(ruleset, text)
    except Refusal:
        return False
    if command.is_hidden or command.verb.private:
        return False
    marks = _IN_A_LABEL if command.verb.roll else _IN_BRACKETS
    return bool(marks.search(split_free_text(command.rest)[1]))


def _is_unknown_request(ruleset: Ruleset, text: str) -> bool:
    if is_a_command(ruleset, text):
        return False
    head = fold(split_free_text(text[:200])[0])
    # “secret chekc hunt” is only a typo in a secret roll, which pbp does understand.
    return bool(_IN_A_COMMAND.search(head)) and not re.match(
        rf"(?:secret|blind) (?!to\b|for\b|{_QM}\b)|w\w+ ", head
    )


def _in_prose(prose: str, names: Iterable[str]) -> re.Match[str] | None:
    """Find the first prose that is addressed privately to someone, such as “To the QM:”."""
    set_apart, before_colon = _patterns(tuple(names))
    found = set_apart.search(prose), before_colon.search(prose, 0, prose.rfind(":") + 1)
    # The end of “QM, between us” is much quicker to look for than its start.
    confiding = _IN_CONFIDENCE.search(prose) and _CONFIDING.search(prose)
    return min(filter(None, [*found, confiding]), key=re.Match.start, default=None)


@lru_cache(maxsize=16)
def _patterns(names: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Build the patterns for a request that opens a line or a bracket, and for one in mid-line.

    Only members and their characters count, so “To the horse:” is story.
    """
    one = "|".join([_QM, *map(re.escape, (*names, *QM_NAMES))])
    who = rf"@?(?:{one})(?:\s*(?:,|&|and)\s*(?:{one}))*"
    hushed = rf"(?:{_HUSH}|whisper(?:s|ed|ing)?|aside|note)(?:\s+(?:message|note))?"
    anyone = rf"{hushed}[\s,-]+(?:(?:to|for|with)\s+)?{who} | (?:to|for)\s+{who}\s+(?:only|alone)"
    just_for = rf"(?:just|only)\s+(?:to|for)\s+{who}"
    the_qm = rf"(?:(?:just|only)\s+)?(?:to|for)\s+{_QM} | {_QM_ONLY}"
    set_apart = re.compile(
        rf"""(?: ^[^\S\n]*[*_\#=~-]{{0,40}}[ ]? | [(\[{{<«‹] \s? ) (?: ooc \W{{1,3}} )?
             (?: (?:{anyone} | {the_qm} | {just_for} | {_HUSH} | {who}(?:\s+only|,?\s+{_HUSH}))
                 [ ]?[*_=~-]{{0,40}} \s? (?:[:)\]}}>»] | \s[—–-]\s | $)
               | whisper \s+ (?:to\s+)? (?!to\b)[^\s:]+ \s? : )
           | \[ hide \]""",
        re.I | re.M | re.X,
    )
    before_colon = re.compile(
        rf"""[(\[{{<«‹] \s? (?:to|for) \s+ {who} \s? :
           | \b (?:just|only) \s+ for \s+ {_QM} \s? :
           | (?: (?<=[.!?”"]\s) | \bp\.?s\b\W{{1,3}} ) (?:{anyone} | {the_qm}) \s? :""",
        re.I | re.X,
    )
    return set_apart, before_colon
