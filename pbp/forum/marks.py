"""The first and last line of what we export, by which it is known when it comes back on a page."""

import re

CLOSING = "pbp · end of export"

_BALLOT = re.compile(r"· ballot #(\d{1,12})»")
_OURS = re.compile(
    r"(?:^\W{0,4}#####\W{0,4}\n)?^.*pbp · .{0,300} · for the forum(?s:.*end of export[*_]*|.*)",
    re.M,
)


def opening(campaign: str) -> str:
    return f"pbp · {' '.join(campaign.split())} · for the forum"


def ballots_in(text: str) -> list[str]:
    """The numbers of the ballots that an export opens."""
    return _BALLOT.findall(text)


def without_exports(text: str) -> str:
    """Remove our export from a post, from its first mark to the last, whatever is between."""
    return _OURS.sub("", text, count=1) if " · for the forum" in text else text
