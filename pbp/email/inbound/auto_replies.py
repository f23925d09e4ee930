"""Mail in a member's name that a machine may have written, though no header proves it."""

import re
from contextlib import suppress

from pbp.email.inbound.parsing import ParsedMail
from pbp.email.protocol import tokens
from pbp.email.protocol.reading import Letter, MachineEvidence
from pbp.game.grammar import read_command
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Part, Typed
from pbp.refusal import Refusal

AUTOMATIC = "it looks like an automatic reply"
_BY_ANOTHER_LIST = "it came by a mailing list that is not the game's"

_SEARCHED = 600
"""How many characters are searched for an out-of-office, which says what it is at the start."""
# Only words about the writer or their mail match, so "she storms out of the office" is story.
_OUT_OF_OFFICE = re.compile(
    r"""(?ix) (?<!["“]) \b(?:
        (?:I|we) (?:['’]m|['’]re|['’]ll\ be|\ am|\ are|\ will\ be) (?:\ \w+ly)?
          \ (?: (?:out\ of|away\ from|not\ in) (?:\ the|\ my)? \ (?:office|desk|e-?mail)
              | on\ (?:annual|parental|maternity|paternity)\ leave)
      | (?:limited|no|intermittent)\ (?:access\ to\ (?:my\ )?e-?mail|e-?mail\ access)
      | this\ is\ an\ auto(?:matic|mated)?[-\ ]?(?:reply|response)
      | (?:respond|reply)\ to\ your\ (?:e-?mail|message)\ (?:when|as\ soon|(?:up)?on\ my)
      | bin\ .{0,60}nicht\ im\ büro | suis\ .{0,20}absente?\ du\ bureau
      | est(?:oy|aré)\ fuera\ de\ la\ oficina
    )\b"""
)


def is_ours(letter: Letter, address: str) -> bool:
    """Whether the game wrote this mail. Its provider may have rewritten the From."""
    # A faulty mail program may give a reply the Message-ID of the mail that it answers.
    return letter.sender == address or (
        tokens.is_ours(letter.message_id or "") and not letter.headers("in-reply-to")
    )


def suspicion(parsed: ParsedMail, *, proven: bool) -> str | None:
    """Why a member's mail may be a machine's, and so must be neither played nor answered."""
    ruleset, letter, parts = parsed.ruleset, parsed.letter, parsed.parts
    if letter.bulk and letter.names_a_list:
        return _BY_ANOTHER_LIST
    if letter.machine is not MachineEvidence.NONE and not proven:
        return f"{AUTOMATIC}, and nothing shows that it is really theirs"
    prose = " ".join(part for part in parts if isinstance(part, str))[:_SEARCHED]
    if letter.automatic or _OUT_OF_OFFICE.search(" ".join(prose.split())):
        return None if any(_is_a_command(ruleset, part) for part in parts) else AUTOMATIC
    return None


def _is_a_command(ruleset: Ruleset, part: Part) -> bool:
    """Whether a part is a real command, and not a template's placeholder like [[first_name]]."""
    with suppress(Refusal):
        return isinstance(part, Typed) and bool(read_command(ruleset, part.text[:200]))
    return False
