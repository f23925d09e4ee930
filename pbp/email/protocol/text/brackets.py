"""Finding commands by their double brackets, so that reading a mail never cuts one in two."""

from pbp.regex import Regex

COMMAND = Regex(r"\[\[(?:[^\[\]]++|\[(?!\[)|\](?!\]))*+\]\]")


def has_brackets(text: str) -> bool:
    return "[[" in text or "]]" in text


def leaves_open(text: str) -> bool:
    """Whether the text ends inside a command."""
    return text.rfind("[[") > text.rfind("]]")
