"""The first and last line of every mail we send, by which a reply's quote of it is known."""

import re

CLOSING = "pbp · end of message"


def opening(campaign: str) -> str:
    return f"pbp · {' '.join(campaign.split())} · reply to play"


# On its way back a mark is wrapped, emphasised and re-encoded, so only its words are certain.
_SPACE = r"[\s*_>]{1,12}"
_DOT = r"(?:[\s*_>]{1,12}(?:[^\sA-Za-z0-9\[]|=C2)|  |Â?·)"
_GAP = r"(?:[^a-z0-9]|&middot;|&#183;|=C2|=B7){1,16}"
# The game's name ends at a command, a blank line or another mark, so prose is not swallowed.
_NAME = rf"(?:(?!pbp{_DOT}|\[\[|\n\s?\n)[\s\S]){{1,240}}?"

OPENING_PATTERN = re.compile(rf"pbp{_DOT}{_NAME}reply{_SPACE}to{_SPACE}play")
CLOSING_PATTERN = re.compile(rf"pbp{_GAP}end{_SPACE}of{_SPACE}message[*_]{{0,3}}")
