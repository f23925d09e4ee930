"""The lines with which a mail program introduces a quote: attributions, header blocks, banners.

Stories imitate all three, so each is known by what a story seldom has: a mail address, a date of
our own times, the subject of this very mail. Words only ever add to such evidence, and any
language will do without them.
"""

import re
from enum import Enum, auto
from typing import NamedTuple

from pbp.email.protocol.text.brackets import has_brackets
from pbp.email.protocol.text.subjects import SubjectLine, topic

ORIGINAL_MESSAGE = "-----Original Message-----"

_LONGEST_ATTRIBUTION = 400
_LONGEST_FIELD = 2000
_MOST_FIELD_LINES = 24

_DECORATION = re.compile(r"[*\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_ADDRESS = re.compile(r"[\w'\"]@[\w-]{1,63}\.\w|mailto:")
_BRACKETED_ADDRESS = re.compile(r"(?:[<(\[]|&lt;) ?[^\s<>@]{1,100}@[^\s<>@]{1,100} ?[<>)\];]")
_MAILBOX = re.compile(r"(?:[^<>@\[\]]{0,60}<[^\s<>@]+@[^\s<>@]+>|[\w.+-]+@[\w.-]+)")
_TIME = re.compile(r"(?<![\d:])[0-2]?\d[:.h][0-5]\d(?!\d)")
_DATE = re.compile(
    r"(?<!\d)(?:199\d|20[0-4]\d|25[5-8]\d"  # the last is Thailand's calendar
    r"|\d\d?([./-])(?:\d\d?|[A-Za-z]{3})\1(?:19[78]\d|\d\d))(?!\d)"
)
_EVIDENCE = re.compile("[0-9@]")
_DAY = re.compile(r" [0-3]?\d,? ")
_WROTE = re.compile(
    r"(?i)\b(?:wrote|writes|schrieb|écrit|escribi[óo]|escreveu|escriure|scritto|schreef|geschreven"
    r"|skrev|skrifaði|kirjoitti|kirjutas|nap[ií]sa[lł]a?|pisze|írta|scris|yazdı|rašė|rakstīja|viết"
    r"|menulis|написала?|написа|написав|пишет|пише|έγραψε|כתבה?|كتب)\b|写道|寫道|작성|書きました|เขียน"
)
_FIELD = re.compile(r"([^\W\d_][^:：@<>\[\],!?\"“]{0,27}?)(?<!\d)\s?[:：](?!//)\s*(.*)")
_FROM_WORDS = (
    "from|von|de|de la|da|van|fra|från|frá|od|от|от кого|від|lähettäjä|saatja|feladó|kimden"
    "|gönderen|nadawca|expéditeur|mittente|absender|šalje|nuo|dari|từ|από|מאת|من|จาก|发件人"
    "|寄件者|寄件人|差出人|送信者|보낸 ?사람"
)
_FROM = re.compile(f"(?i){_FROM_WORDS}")
_FIELDS_RUN_TOGETHER = re.compile(
    rf"(?i)(?:-{{2,}}[^-]{{3,40}}-{{2,}} ?[^\s:]{{1,20}}|{_FROM_WORDS}) ?[:：].*[^\W\d] ?[:：]\s"
)
_RULE = re.compile(r"[-_=—─ ]{3,}")
_BANNER = re.compile(r"[-_=—─<]{2,} ?([^-_=—─]{2,50}?) ?[-_=—─>]{2,}")
_OLDER_MAIL = re.compile(
    r"(?i)(?:begin |start of )?(?:original|forwarded|reply|included) (?:e-?mail|mail|message)"
    r"(?: follows| from .*)?|forwarded by .*"
    r"|(?:ursprüngliche|original|weitergeleitete)[ -]?(?:nachricht|mail)"
    r"|(?:message|mail|e-mail|courriel) (?:d['’]origine|original|transféré)"
    r"|(?:mensaje|mensagem|messaggio|missatge|mesaj) (?:original|reenvia|encaminha|inoltra)\w*"
    r"|(?:oorspronkelijk|origineel|doorgestuurd) bericht"
    r"|(?:ursprunglig|oprindelig|opprinnelig|original|videresend|vidarebefordra)\w* ?me[dl]d\w+"
    r"|(?:alkuperäinen|välitetty) viesti|oryginalna wiadomość|wiadomość oryginalna"
    r"|původní (?:zpráva|e-mail)|eredeti üzenet|(?:исходное|пересылаемое) сообщение"
    r"|原始邮件|原始郵件|元のメッセージ|원본 (?:메일|메시지)"
)
_FORWARD_BEGINS = re.compile(
    r"(?i)(?=.{0,70}(?:mess|mensa|nachricht|bericht|me[dl]d|сообщ))"
    r"(?:begin|anfang|début|inicio|início|inizio|start|начало)\b.{0,40}"
    r"(?:forward|weitergel|réexp|transf|reenvi|encaminh|inoltr|doorgest|videres|переадрес).{0,30}:"
)
_TAG = re.compile(r"\[([^\]]+)\]")
_ONE_CLAUSE = re.compile(r"[^.!?\[\]]{1,80}[:：]")
_END_OF_ATTRIBUTION = re.compile(r"[>)] ?[^\s<>:]{0,12}(?: [^\s<>:]{1,12}){0,2} ?[:：](?= )")


class Kind(Enum):
    ATTRIBUTION = auto()
    HEADER_BLOCK = auto()
    BANNER = auto()


class Introduction(NamedTuple):
    kind: Kind
    start: int
    end: int
    certain: bool
    """False if it could just as well be a dated letter or memo within a story."""


def bare(line: str) -> str:
    """A line without the emphasis and direction marks that clients put around its words."""
    return _DECORATION.sub("", line[:_LONGEST_FIELD]).strip()


def is_lead_in(line: str) -> bool:
    """Whether a line just above an introduction belongs to it, as a rule or a title."""
    line = bare(line)
    is_title = _BANNER.fullmatch(line) or _FORWARD_BEGINS.fullmatch(line)
    return bool(_RULE.fullmatch(line) or is_title) and not has_brackets(line)


def banner(lines: list[str], at: int) -> Introduction | None:
    line = bare(lines[at])
    title = _BANNER.fullmatch(line)
    says_so = _OLDER_MAIL.fullmatch(title[1].strip()) if title else _FORWARD_BEGINS.fullmatch(line)
    if says_so and not has_brackets(line):
        return Introduction(Kind.BANNER, at, at + 1, certain=lines[at] == ORIGINAL_MESSAGE)
    return None


def header_block(lines: list[str], at: int, subject: SubjectLine) -> Introduction | None:
    """The block of `Label: value` lines that starts here, if it is a mail's."""
    first = bare(lines[at])
    if "@" in first and _FIELDS_RUN_TOGETHER.match(first) and _is_moment(first):
        return Introduction(Kind.HEADER_BLOCK, at, at + 1, certain=True)
    if not _FIELD.match(first):
        # Lotus Notes gives the sender and the time a line each, with no labels.
        second = bare(lines[at + 1]) if _MAILBOX.fullmatch(first) and at + 1 < len(lines) else ""
        is_notes = second[:1].isdigit() and len(second) < 25 and _is_moment(second)
        return Introduction(Kind.HEADER_BLOCK, at, at + 2, certain=False) if is_notes else None
    fields, end = _fields(lines, at)
    if len(fields) < 2:
        lone_from = fields and _FROM.fullmatch(fields[0][0]) and _MAILBOX.fullmatch(fields[0][1])
        return Introduction(Kind.HEADER_BLOCK, at, end, certain=False) if lone_from else None
    values = [value for _, value in fields]
    author = next((n for n, (label, _) in enumerate(fields[:4]) if _FROM.fullmatch(label)), None)
    addressed = [bool(_ADDRESS.search(value)) for value in values]
    timed = [_is_moment(value) for value in values]
    on_topic = bool(subject.topic) and subject.topic in map(topic, values)
    if author is None:
        # A character sheet or a signature may hold an address, but hardly a time of sending too.
        likely = len(fields) > 2 and any(timed) and (any(addressed) or on_topic)
        certain = likely and on_topic + sum(addressed) > 1
    elif (
        author
        and not any(addressed[:author] + timed[:author])
        and topic(values[0]) != subject.topic
    ):
        # These are lines of dialogue, and the block starts at its From.
        return None
    else:
        dated = any(map(_DATE.search, values))
        answers = any(value.lower().startswith(("re:", "fw:", "fwd:")) for value in values)
        ruled = at > 0 and lines[at - 1].startswith("_" * 20)
        certain = addressed[author] or sum(addressed) + on_topic + any(timed) > 1
        likely = len(fields) > 2 and (
            ruled or answers or on_topic or any(timed) or (dated and len(fields) > 3)
        )
    return Introduction(Kind.HEADER_BLOCK, at, end, certain) if certain or likely else None


def _fields(lines: list[str], at: int) -> tuple[list[tuple[str, str]], int]:
    """The fields from here on, and where they end. Values wrap; a few clients double-space."""
    fields: list[tuple[str, str]] = []
    end = at
    double_spaced = at + 1 < len(lines) and not lines[at + 1].strip()
    for number in range(at, min(len(lines), at + _MOST_FIELD_LINES)):
        line = bare(lines[number])
        field = _FIELD.fullmatch(line)
        if "[[" in line and not any(_ADDRESS.search(value) for _, value in fields):
            break
        if field and field[1].count(" ") < 3 and all(field[1] != label for label, _ in fields):
            if double_spaced and not fields and not _FROM.fullmatch(field[1]):
                break
            fields.append((field[1].strip(), field[2]))
        elif not line and double_spaced and number == end:
            continue
        elif fields and line and number == end and _continues(fields[-1][1], line):
            fields[-1] = (fields[-1][0], f"{fields[-1][1]} {line}".strip())
        else:
            break
        end = number + 1
    return fields, end


def _continues(value: str, line: str) -> bool:
    wrapped = len(value) > 40 and bool(_ADDRESS.search(line) or line.startswith("Behalf Of"))
    return (wrapped or not value or line.startswith("<")) and not line.startswith(">")


def attribution(lines: list[str], at: int, floor: int, above_quote: bool) -> Introduction | None:
    """The "On Monday, Al wrote:" that ends on this line, reaching no higher than `floor`."""
    text = bare(lines[at])
    if not above_quote and (end := _END_OF_ATTRIBUTION.search(text, 0, _LONGEST_ATTRIBUTION)):
        text = text[: end.end()]  # the quote follows on the same line
    if not _ends_well(text) and not text.endswith(">"):
        return None
    if not _EVIDENCE.search("".join(lines[max(floor, at - 5) : at + 1])):
        return None
    best = None
    start = at
    while len(text) <= _LONGEST_ATTRIBUTION and not has_brackets(text):
        certain = _weigh(text, above_quote)
        if certain is not None and (best is None or _DATE.search(text) or _is_tail(lines[best[1]])):
            best = Introduction(Kind.ATTRIBUTION, start, at + 1, certain)
            if _DATE.search(text):
                break
        start -= 1
        if start > floor and text.startswith("<") and not lines[start].strip():
            start -= 1
        above = bare(lines[start]) if start >= max(floor, at - 5) else ""
        if not above or (above.endswith((".", "!", "?")) and not _is_moment(above)):
            break
        text = f"{above} {text}"
    return best


def undated(lines: list[str], at: int, subject: SubjectLine) -> Introduction | None:
    """A bare "Saga wrote:" above our own mail. It names the game, as the subject's [Saga] does."""
    line, game = bare(lines[at]), _TAG.match(subject.topic)
    if not (game and _ONE_CLAUSE.fullmatch(line)):
        return None
    before, named, after = line.rpartition(game[1])
    is_named = named and (not before or before.endswith(("· ", ", ")))
    is_one = is_named and len(after) <= 14 and _WROTE.search(after)
    return Introduction(Kind.ATTRIBUTION, at, at + 1, certain=False) if is_one else None


def _is_tail(line: str) -> bool:
    """Whether a line starts with an address, whose owner's name must then be above it."""
    return bool(_ADDRESS.search(line.strip().partition(" ")[0])) and ">" in line


def _weigh(text: str, above_quote: bool) -> bool | None:
    """True for a certain attribution, False for a likely one, None for prose."""
    dated, addressed = bool(_DATE.search(text)), bool(_ADDRESS.search(text))
    timed = bool(_TIME.search(text))
    if not (dated or addressed or timed):
        return None
    dated = dated or (timed and bool(_DAY.search(text)))
    wrote = text.endswith(" wrote:") or bool(_WROTE.search(text))
    colon = text.rstrip("-= ").endswith((":", "："))
    framed = text.startswith(("--", ">>>")) and text.endswith(("--", ">>>"))
    boxed = addressed and bool(_BRACKETED_ADDRESS.search(text))
    ends_well = _ends_well(text)
    if addressed and ends_well and dated + timed + wrote + boxed >= 2:
        return True
    if boxed and dated and text.endswith(">") and (above_quote or text[0].isdigit()):
        return above_quote
    if above_quote and ends_well and (dated + timed + wrote + addressed >= 2 or boxed):
        return True
    if (dated or addressed) and (wrote or (framed and timed)) and (colon or framed):
        return False
    return None


def _ends_well(text: str) -> bool:
    last_word = text.rstrip(".")[-12:]
    return text.endswith((":", "：", "--", ">>>")) or bool(_WROTE.search(last_word))


def _is_moment(text: str) -> bool:
    return bool(_TIME.search(text) and _DATE.search(text))
