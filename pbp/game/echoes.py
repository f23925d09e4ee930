"""Prose that repeats a secret. No quote splitter is perfect, and receipts hold whispers."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, compress, zip_longest

from pbp.game.grammar import is_private, split_free_text
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Part, Typed, Withheld

RUN = 7
"""So many of a secret's words in a row are no coincidence."""
SENTENCE = 4
"""So many are none either, if they are a whole secret or sentence."""
MOST_PARAGRAPHS = 20
DISTINCTIVE = 10
"""A whole secret or sentence shorter than this many letters, such as “run”, could be anyone's."""

# Chinese and Japanese put no spaces between words.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+")
_SENTENCE_END = re.compile(r"[.!?。\n]")
_PARAGRAPH_END = re.compile(r"(\n\s*\n)")
# How our mails mark whatever only some may see.
_MARKED_PRIVATE = re.compile(r"private\s+#\d")
# What our mails put around a secret, as it survives rewrapping and the loss of its HTML.
_DICE_SHOWN = r"\dd[\d%F][\w!<>=]{0,20}+(?:[\s>]++[(*~]*-?\d|\W*+$)"
_FRAMING = re.compile(
    rf"""«[^«»]*+(?!») | ^[^«»]*+» | · | private[\s>]*+(?:\#\d|$) | {_DICE_SHOWN}
      | (?:whispers[\s>]+to | wh?isper | [“"{{](?:w|note|secret|blind))\b[^:.!?]{{0,200}}:
      | QM\W{{1,3}}(?:s[\s>]+note|calls) | did[\s>]+not[\s>]+run\.
      | repeats[\s>]+a[\s>]+secret | standing[\s>]+order""",
    re.X,
)
_FRAMING_AFTER = re.compile(rf"""[\s>:*”"}}.(]*+(?:·|private\b|did\s+not|\d{{0,4}}{_DICE_SHOWN})""")
_NOTE_END = re.compile(r"\#\d+[»*\s]*$")
_VOTE = re.compile(r"[^\w\[]*+(?:\d+\W\s*)?(?:\[\s?\S{0,2}\s?\]|vote\b)", re.I)

_REPEATS_A_SECRET = "Everyone would see it, and it repeats a secret. Put it in other words."

Phrase = tuple[str, ...]


class Filed(Typed):
    """A command in a standing order. It is no stray quote, and its author is away if refused."""


class _Secrets:
    def __init__(self, secrets: Iterable[str]) -> None:
        self.phrases = frozenset(chain.from_iterable(map(_phrases, secrets)))
        self.lengths = set(map(len, self.phrases))

    def touched_on(self, text: str) -> bool:
        """Whether it has a secret's words at all. Nearly every post stops here."""
        return self._found(text, 1) or _is_marked(text)

    def quoted(self, text: str, *, framed: bool) -> bool:
        """Anyone might write a short secret's words, so it takes more to show a quote of one."""
        if framed:
            return self.touched_on(text)
        return self.quoted_at_length(text) or self._found(" ".join(_unvoted(text)), SENTENCE)

    def quoted_at_length(self, text: str) -> bool:
        return self._found(text, RUN) or _is_marked(text)

    def is_a_line_of(self, prose: str) -> bool:
        return any(_words(line) in self.phrases for line in _unvoted(prose))

    def _found(self, text: str, shortest: int) -> bool:
        lengths = [length for length in self.lengths if length >= shortest]
        words = _words(text) if lengths else ()
        return any(not self.phrases.isdisjoint(_runs(words, length)) for length in lengths)


_secrets = lru_cache(maxsize=16)(_Secrets)  # a member's are mostly as they were at their last post


def withhold_echoes(ruleset: Ruleset, parts: Sequence[Part], sent: Iterable[str]) -> list[Part]:
    """The parts, with each paragraph that quotes one of the secrets taken out of the prose."""
    # Filing an order may have made a secret of its own words.
    if own := {split_free_text(part.text)[1] for part in parts if isinstance(part, Filed)}:
        sent = (secret for secret in sent if not {"", *own}.issuperset(secret.splitlines()))
    secrets = _secrets(tuple(sent))
    kept: list[Part] = []
    for part in parts:
        match part:
            case str() if secrets.touched_on(part):
                kept += _without(part, secrets)
            case Typed(text, None) if not isinstance(part, Filed) and _quotes(text, secrets):
                kept.append(part if is_private(ruleset, text) else Typed(text, _REPEATS_A_SECRET))
            case _:
                kept.append(part)
    return _widened(kept)


def _quotes(command: str, secrets: _Secrets) -> bool:
    if not secrets.touched_on(words := split_free_text(command)[1]):
        return False
    framed = _FRAMING.search(words) is not None
    return secrets.quoted(command if _VOTE.match(command) else words, framed=framed)


def _without(prose: str, secrets: _Secrets) -> list[Part]:
    pieces = _PARAGRAPH_END.split(prose)
    framed = list(_framed(pieces[::2]))
    quotes = [
        at
        for at in range(0, len(pieces), 2)  # the gaps between paragraphs are pieces too
        if secrets.quoted(pieces[at], framed=framed[at // 2]) or secrets.is_a_line_of(pieces[at])
    ]
    if not quotes:  # unless one straddles them
        in_frames = " ".join(compress(pieces[::2], framed))
        straddles = secrets.quoted(prose, framed=False) or secrets.touched_on(in_frames)
        return [Withheld(prose) if straddles else prose]
    if len(quotes) > MOST_PARAGRAPHS:
        return [Withheld(prose)]
    parts: list[Part] = []
    for at, piece in enumerate(pieces):
        if at not in quotes:
            parts.append(piece)
        else:
            parts += [Withheld(piece)] if framed[at // 2] else _but_for_votes(piece, secrets)
    return parts


def _but_for_votes(paragraph: str, secrets: _Secrets) -> list[Part]:
    """A vote may be for what a short secret said."""
    votes = [f"\n{line}" for line in paragraph.splitlines() if _VOTE.match(line)]
    if not votes or secrets.quoted_at_length(paragraph):
        return [Withheld(paragraph)]
    return [Withheld("\n".join(_unvoted(paragraph))), "".join(votes)]


def _framed(paragraphs: list[str]) -> Iterator[bool]:
    """Whether each is part of a note of ours, which may run over several."""
    within, recent = False, ""
    for text, following in zip_longest(paragraphs, paragraphs[1:], fillvalue=""):
        recent = f"{recent[-200:]} {text}"  # double spacing may cut the framing itself
        within = within or bool(_FRAMING.search(recent) or _FRAMING_AFTER.match(following))
        yield within
        recent = "" if within else recent
        within = within and not _NOTE_END.search(text)


def _unvoted(text: str) -> list[str]:
    return [line for line in text.splitlines() if not _VOTE.match(line)]


def _is_marked(text: str) -> bool:
    return "#" in text and _MARKED_PRIVATE.search(text) is not None


def _widened(parts: list[Part]) -> list[Part]:
    """A private note's mark is at its end, and an example command in it may have cut it in two."""
    widened: list[Part] = []
    for part in parts:
        if isinstance(part, Withheld) and _MARKED_PRIVATE.search(part.prose):
            while widened and not _ends_paragraph(widened[-1]):
                part = _swallow(widened, part)
        widened.append(part)
    return widened


def _ends_paragraph(part: Part) -> bool:
    return isinstance(part, str) and not part.strip() and _PARAGRAPH_END.search(part) is not None


def _swallow(before: list[Part], withheld: Withheld) -> Withheld:
    match before.pop():
        case Typed(text=words) | Withheld(prose=words):
            return Withheld(f"{words} {withheld.prose}")
        case prose:
            *earlier, last = _PARAGRAPH_END.split(prose)
            before += earlier
            return Withheld(f"{last} {withheld.prose}")


@lru_cache(maxsize=1024)
def _phrases(secret: str) -> frozenset[Phrase]:
    sentences = [w for w in map(_words, _SENTENCE_END.split(secret)) if len(w) >= SENTENCE]
    short = [
        words
        for words in [_words(secret), *sentences]
        if len(words) < RUN and len(" ".join(words).encode()) >= DISTINCTIVE
    ]
    return frozenset([*short, *_runs(_words(secret), RUN)])


def _words(text: str) -> Phrase:
    return tuple(_WORD.findall(text.casefold()))


def _runs(words: Phrase, length: int) -> Iterator[Phrase]:
    return zip(*(words[start:] for start in range(length)), strict=False)
