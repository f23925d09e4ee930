"""What a mail's subject tells of the mail it may be quoting."""

from typing import NamedTuple

from pbp.regex import Regex

# Re:, AW:, Fwd:, 回复: and the rest, perhaps behind a list's [tag].
_PREFIXES = Regex(r"(?:(?:\[[^\]]{0,40}\] ?)?[^\W\d]{1,4}(?:\[\d+\])? ?[:：] ?)++")
_FORWARD = Regex(r"(?i)\[?(?:fwd?|wg|tr|rv|enc|i|vb|vl|pd|doorst|转发|轉寄|転送) ?[:：]")


class SubjectLine(NamedTuple):
    topic: str = ""
    """The subject without its prefixes, which a quoted header block repeats."""
    follows: bool = False
    """Whether the mail is a reply or a forward, and so likely to quote another."""
    forwards: bool = False

    @classmethod
    def of(cls, subject: str, has_references: bool = False) -> "SubjectLine":
        prefixed = bool(_PREFIXES.match(subject))
        return cls(topic(subject), has_references or prefixed, bool(_FORWARD.match(subject)))


def topic(subject: str) -> str:
    prefixes = _PREFIXES.match(subject)
    return subject[prefixes.end() :] if prefixes else subject
