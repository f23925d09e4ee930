"""The footer that a list puts under each mail.

A reply can hold several, since some clients quote without marks. A passage with a command in it
is never removed.
"""

from pbp.regex import Regex

LONGEST = 3_000
"""The most characters in a footer. groups.io's is long, as its links repeat the subject."""

_RULE = Regex(r"--|_{20,}")
# groups.io puts the same line above and below: one kind in plain text, another in HTML.
_FENCED = Regex(rf"(?ms)^((?:-=){{8,20}}-|_\._,_\._,_) *$(.{{1,{LONGEST}}}?)^\1 *$")
_GROUPS_IO = Regex(r"https?://\S{1,200}/g/|View/Reply Online")
_PARAGRAPH = Regex(r"(?m)(?:^[ \t]*\S.*\n?)+")


def without_footers(text: str, address: str, custom: str | None = None) -> str:
    """Remove a list's footers. `custom` is how the footer begins, if the owner wrote their own."""
    if custom and (start := text.rfind(f"\n{custom}", -LONGEST)) >= 0 and "[[" not in text[start:]:
        above, _, last_line = text[:start].rstrip().rpartition("\n")
        text = above if _RULE.fullmatch(last_line) else text[:start]
    text = _FENCED.sub(lambda found: "" if _is_groups_io(found[2]) else found[0], text)

    # The words vary with the list's language, but the address for leaving does not.
    name, _, domain = address.partition("@")
    exits = (f"{name}-leave@{domain}", f"{name}+unsubscribe@{domain}")
    if not _mentions(text, exits):
        return text
    return _PARAGRAPH.sub(lambda found: _trimmed(found[0], exits), text)


def _is_groups_io(text: str) -> bool:
    return "[[" not in text and _GROUPS_IO.search(text) is not None


def _trimmed(paragraph: str, exits: tuple[str, ...]) -> str:
    """Remove any footer from a paragraph: from a rule to the last line with an address or link."""
    kept: list[str] = []
    for section in _sections(paragraph):
        links = [at for at, line in enumerate(section) if "@" in line or "://" in line]
        footer = "\n".join(section[: links[-1] + 1]) if links else ""
        if _mentions(footer, exits) and _is_rule(section[0]) and "[[" not in footer:
            section = section[links[-1] + 1 :]
        kept += section
    return "\n".join(kept)


def _sections(paragraph: str) -> list[list[str]]:
    """Split a paragraph's lines into sections, each starting at a rule."""
    sections: list[list[str]] = [[]]
    for line in paragraph.split("\n"):
        if _is_rule(line):
            sections.append([])
        sections[-1].append(line)
    return sections


def _is_rule(line: str) -> bool:
    return _RULE.fullmatch(line.strip()) is not None


def _mentions(text: str, addresses: tuple[str, ...]) -> bool:
    lowered = text.lower()
    return any(address in lowered for address in addresses)
