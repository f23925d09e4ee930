"""Finding secrets that were typed in the wrong form, so that they are refused, not published."""

import re
from functools import lru_cache

from pbp.game.grammar import split_free_text
from pbp.game.names import fold, nearest
from pbp.regex import Regex

HINTS = ("[", "(", "{", "/w", "!w", "/g", "whisper")
"""Every malformed secret contains one of these, once its text is in lower case."""

_BOTCHED = Regex(
    r"""\[(?P<tag>whisper|private|secret)(?:=[^\[\]]{0,80})?\]
      | \[(?P<named>whisper)\s+(?:to\s+)?[^\[\]\s:]+:?\]
      | (?P<open>\[|\(\(?|\{\{?)\s?(?:
            (?P<word>w[a-z]{3,7})\s[^\[\]():.!?"“]{1,60}:
          | (?:whisper|secret|private)\s?: | (?:whisper|w|pm)\s+(?:to\s+)?[qgd]m\b
          | (?:(?:to|for)\s+(?:the\s+)?)?[qgd]m\s+only\s?:
          | (?<=\[)whisper\s | (?:secret|blind)\s+\d*d\d)
      | \[(?P<spoiler>spoiler)=\W?[qgd]m\b[^\[\]]{0,80}\]
      | (?<!\S)(?:[/!]w(?:hisper)?\s+(?:to\s+)?[qgd]m\b | /gmr(?:oll)?\s)
      | ^[^\S\n]*(?:[/!]w(?:hisper)?\s | whisper\s+(?:to\s+)?[qgd]m\s?:)""",
    re.I | re.M | re.X,
)
_WHISPER_WITHIN = Regex(r"\bwhisper(?:[\s,]++[^\s:,]++){1,4}\s?:|\[\s?whisper\b", re.I)
_ONLY_NAMES = Regex(r"(?:to )?[^ ,&]*+(?:(?: ?[,&] ?| and )[^ ,&]++)*")
_SPOILER_END = Regex(r"\[/spoiler\]", re.I)
_BRACKET_PAIRS = {"[": "]", "(": ")", "{": "}"}


def next_botched(text: str, at: int, limit: int) -> tuple[int, int] | None:
    """Return the span of the first malformed secret that starts before `limit`, if there is one."""
    found = next(filter(_is_secret, _BOTCHED.finditer(text, at, limit)), None)
    return (found.start(), _end(text, found)) if found else None


def has_whisper_within(command: str) -> bool:
    return _WHISPER_WITHIN.search(command, 1) is not None


def is_only_an_opening(command: str) -> bool:
    """Whether a command opens a secret but has no words, as in `[[whisper qm]] the secret`."""
    head, words = split_free_text(command[:200])
    verb, _, names = " ".join(head.split()).partition(" ")
    if words:
        return False
    if fold(verb) in ("secret", "blind", "private", "note"):
        return not names
    return (verb.lower() == "w" or _is_near_whisper(verb)) and bool(_ONLY_NAMES.fullmatch(names))


def closing_tag_end(text: str, at: int) -> int:
    """Return the end of the next closing tag, such as `[/whisper]`, or else of the post."""
    closing = re.compile(r"\[?\[/\s?(?:whisper|private|secret|blind|note|w)\]\]?", re.I)
    return found.end() if (found := closing.search(text, at)) else len(text)


def _is_secret(found: re.Match[str]) -> bool:
    word = (found["word"] or "whisper").lower()
    if found["open"] == "(":  # (whispers to the horse: good lad) is prose
        return word == "whisper"
    return _is_near_whisper(word)


@lru_cache(maxsize=256)
def _is_near_whisper(word: str) -> bool:
    return nearest(word, ["whisper"], cutoff=0.75) is not None


def _end(text: str, found: re.Match[str]) -> int:
    if found["spoiler"]:  # the last closing tag, since spoilers nest
        return max(
            (tag.end() for tag in _SPOILER_END.finditer(text, found.end())), default=len(text)
        )
    if not found["open"]:
        return closing_tag_end(text, found.end())
    opener = found["open"][0]
    depth = 0
    for run in re.compile(rf"\{opener}|\{_BRACKET_PAIRS[opener]}+").finditer(text, found.start()):
        depth += 1 if run[0] == opener else -len(run[0])
        if depth <= 0:
            inside = text[found.end("open") : run.start()]
            return closing_tag_end(text, run.end()) if is_only_an_opening(inside) else run.end()
    return len(text)
