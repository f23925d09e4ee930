"""The QM's drafts: posts that are written now and sent later."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar

from pydantic import AwareDatetime

from pbp.campaign.campaign import CampaignTable
from pbp.commands.notebook.answers import answer
from pbp.commands.pace.schedules import local
from pbp.game.audience import QM_ONLY, TABLE, Thread
from pbp.game.grammar import Command, read_command, split_free_text
from pbp.game.members import Role
from pbp.game.names import find, fold
from pbp.game.ruleset import Ruleset
from pbp.game.scene import as_it_is_now
from pbp.game.splitting import Part, Typed
from pbp.game.state import Record
from pbp.game.values import Passage
from pbp.game.verbs import verb
from pbp.posting.readers import readers_of
from pbp.posting.submission import Submission
from pbp.posting.unsent import Unsent
from pbp.refusal import Refusal
from pbp.store import views

QMS_THREAD = Thread.of(QM_ONLY)
_TWO_TEXTS = (
    "The draft has words after its colon, and the post has more. To keep the whole post as the "
    "draft, write [[draft {name}]]. To post the rest, send the draft by itself."
)


class DraftPost(Record):
    """A post that is not yet sent, keyed by its folded name."""

    kind: ClassVar[str] = "draft_post"

    name: str
    text: str
    author: str
    thread: Thread = TABLE
    """Where it will be posted."""
    written_in: int
    """The number of the post that saved it, which has its pictures."""
    due: AwareDatetime | None = None


@verb(by=Role.QM, aside=True, private=True)
def draft(table: CampaignTable, name: str = "", *, text: Passage = "") -> None:
    """Put this anywhere in a post to keep the post under a name. Nothing is sent or rolled.

    By itself it reads the draft back. “draft post” sends it, now or at a set time.

    [[draft ambush]] [[draft ambush: Arrows hiss out of the alders]]
    """
    table.hide(QM_ONLY)
    if not text:
        _read_back(table, name)
        return
    name = name if fold(name) else f"post {table.post}"
    earlier = table.state.get(DraftPost, fold(name))
    thread = table.thread
    if thread == QMS_THREAD:  # such as a reply to a draft's receipt
        thread = earlier.thread if earlier else TABLE
    kept = DraftPost(
        key=fold(name),
        name=name,
        text=text,
        author=table.author.key,
        thread=thread,
        written_in=table.post,
        due=earlier.due if earlier else None,
    )
    table.state.put(kept)
    replaced_by = table.entry.id if earlier else None
    table.reply("drafts.kept", **about(table, kept), replaced_by=replaced_by)
    if earlier and views.pictures(table.tx.session, earlier.written_in, table.author, most=1):
        table.reply("drafts.pictures_replaced")


def _read_back(table: CampaignTable, name: str) -> None:
    if name:
        found = draft_called(table, name)
        answer(table, "drafts.shown", **about(table, found), text=found.text)
    else:
        answer(table, "drafts.all", drafts=[about(table, d) for d in table.state.all(DraftPost)])


@verb(by=Role.QM, aside=True, private=True)
def drafts(table: CampaignTable) -> None:
    """List the drafts, and when each is due.

    [[drafts]]
    """
    table.hide(QM_ONLY)
    _read_back(table, "")


@verb(by=Role.QM, aside=True, private=True, aliases=("draft delete",))
def draft_remove(table: CampaignTable, name: str) -> None:
    """Throw a draft away.

    [[draft remove ambush]]
    """
    table.hide(QM_ONLY)
    table.state.remove(found := draft_called(table, name))
    table.reply("drafts.removed", name=found.name, entry=table.entry.id)


def draft_called(table: CampaignTable, name: str) -> DraftPost:
    return find("draft", name, [(each.name, each) for each in table.state.all(DraftPost)])


def about(table: CampaignTable, kept: DraftPost) -> dict[str, Any]:
    """Return the facts about a draft that its notes' templates need."""
    return {
        "name": kept.name,
        "readers": readers_of(table.tx, as_it_is_now(table.state, kept.thread)),
        "due": kept.due and local(table, table.author, kept.due),
    }


def set_aside(ruleset: Ruleset, submission: Submission) -> Submission:
    """If a QM's post has `[[draft NAME]]` in it, the rest of the post becomes that draft's text."""
    parts = submission.parts if submission.author.is_qm else ()
    read = [(part, _command(ruleset, part)) for part in parts]
    rest = [(p, c) for p, c in read if not c or c.verb.name.split()[0] != draft.name]
    is_a_post = any(not c.verb.aside if c else _as_text([p]) for p, c in rest)
    for opener, command in read:
        if is_a_post and isinstance(opener, Typed) and command and command.verb.name == draft.name:
            head, words = split_free_text(command.rest)
            faults = [p.fault for p, _ in rest if isinstance(p, Typed) and p.fault]
            if head.strip() and words:
                faults.append(_TWO_TEXTS.format(name=head.strip()))
            if faults:
                raise Unsent(faults, has_secrets=True)
            text = _as_text([part for part, _ in rest])
            saving = replace(command, rest=head.strip() or words, options={"text": text})
            others = [p for p, c in read if p is not opener and (p, c) not in rest]
            return replace(submission, parts=[Typed(opener.text, command=saving), *others])
    return submission


def _command(ruleset: Ruleset, part: Part) -> Command | None:
    if isinstance(part, Typed) and not part.fault:
        with suppress(Refusal):
            return part.command or read_command(ruleset, part.text)
    return None


def _as_text(parts: Sequence[Part]) -> str:
    typed = (f"[[{part.text}]]" if isinstance(part, Typed) else str(part) for part in parts)
    return "".join(typed).strip()
