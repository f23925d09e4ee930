"""One night's digests, section by section. What several readers see alike is rendered once."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from typing import Any

from pbp.campaign import markdown
from pbp.campaign.campaign import Transaction
from pbp.commands.agenda import Agenda
from pbp.commands.characters import glance
from pbp.commands.pace.schedules import zone_of
from pbp.email.outbound.next_steps import next_steps, tap
from pbp.email.outbound.sizes import size_as_sent
from pbp.forum.briefing import briefing
from pbp.game.audience import TABLE
from pbp.game.ledger import Entry, Post
from pbp.game.members import Member
from pbp.reports.qm_agenda import Item, desk
from pbp.reports.status import agenda_of
from pbp.schedule.digest.brief import Place, places
from pbp.schedule.digest.news import News, Telling
from pbp.schedule.digest.pages import Block, Parts, Section, halves
from pbp.schedule.digest.warnings import Stall, Warnings

MAX_BLOCK = 30_000
"""The largest block. A larger post is cut up, so that pages fill well and none overflows."""
EXCERPT = 220
BUSY_DAY = 50
LATEST = 20
"""On a day with more than `BUSY_DAY` posts, a digest repeats only this many of those relayed.

Each page of a digest counts against the daily cap.
"""


class Edition:
    def __init__(self, tx: Transaction, news: News, warnings: Warnings) -> None:
        self._tx, self._news, self._warnings = tx, news, warnings
        self._table = tx.table()
        self._rendered: dict[Hashable, list[Block]] = {}

    def sections(self, reader: Member, tellings: list[Telling]) -> Iterator[Section]:
        """Yield a reader's sections. Open business comes first, and is left out of the story."""
        open_ = agenda_of(self._tx, reader, TABLE)
        posts = [telling.post for telling in tellings]
        yield from self._desk(open_, posts) if reader.is_qm else self._owed(reader, open_, posts)
        on_top = {r.summary for r in (*open_.queue, *(open_.with_players if reader.is_qm else ()))}
        if on_top:
            tellings = [replace(each, post=_without(on_top, each.post)) for each in tellings]
        if passed_over := _passed_over(tellings):
            yield self._listing("earlier", [self._item("not_repeated", posts=len(passed_over))])
            tellings = [each for each in tellings if each.post.id not in passed_over]
        listed: dict[str, list[Block]] = defaultdict(list)
        for scene, told in groupby(tellings, key=lambda telling: self._news.scene_of(telling.post)):
            story = []
            for telling in told:
                placed = [self._places(entry, telling) for entry in telling.post.entries]
                in_story = [each["story"] for each in placed if "story" in each]
                story += self._story(telling, [e for e in in_story if e.id != scene], reader)
                for shelf, entry in (pair for each in placed for pair in each.items()):
                    if shelf != "story":
                        listed[shelf] += self._result(telling.post, entry)
            # A scene that has only just opened still shows its title.
            title = self._news.scene_title(scene)
            yield Section(self.block("scene", title=title), story or [Block.of("", "")])

        crowd = self._news.crowd(reader)
        forum = [self.block("crowd", crowd=crowd)] if crowd.posts else []
        yield self.section("forum", forum + (self._briefing if reader.is_qm else []))
        for shelf in ("rolls", "awards", "secrets"):
            yield self.section(shelf, listed[shelf])
        if private := self._news.private_posts(reader):
            yield self._listing("in_private", [self._item("private_posts", posts=private)])
        for name, edits in self._news.edits(reader).items():
            yield self.section("sheet", [self.block("edit", edit=e) for e in edits], name=name)
        yield self._party

    def section(self, kind: str, blocks: list[Block], **facts: Any) -> Section:
        title = self._tx.phrase(f"digest.{kind}", **facts)
        return Section(self._once(title, "heading", title=title), blocks)

    def block(self, kind: str, **facts: Any) -> Block:
        """Render the macro `kind` from both mail/digest.blocks.html and mail/digest.blocks.txt."""
        templates = self._tx.campaign.templates
        html, text = (
            templates.macro(f"mail/digest.blocks.{x}", kind, facts) for x in ("html", "txt")
        )
        return replace(Block.of(html, text), size=size_as_sent(templates.styled(html)))

    def _owed(self, reader: Member, open_: Agenda, posts: list[Post]) -> Iterator[Section]:
        steps = next_steps(self._tx, reader, TABLE, posts)
        yield Section(Block.of("", ""), [self.block("owed", agenda=open_, next=steps)])
        yield self._listing("pending", [self._item("awaiting", request=r) for r in open_.queue])

    def _desk(self, open_: Agenda, posts: list[Post]) -> Iterator[Section]:
        """What the status screen shows the QM, and the night's warnings."""
        health, stalls = self._warnings.health, self._warnings.stalls
        qms = desk(self._tx, _less_repeats(open_, stalls, posts), health)

        stalled = [self._item("stalled", stall=stall) for stall in stalls]
        queue = [*stalled, *qms.own_debts, *qms.decisions]
        yield self._listing("queue", queue or [self._item("nothing")])
        restored = [self._item("restored", "status")] if health.restored else []
        yield self._listing("mail", [*restored, *qms.outages, *qms.undelivered, *qms.held])
        fading = [self._item("fading", fading=each) for each in self._warnings.fading]
        yield self._listing("players", [*qms.on_players, *fading])

    def _item(self, kind: str, *commands: str, **facts: Any) -> Item:
        return Item(self._tx.phrase(f"digest.{kind}", **facts), commands)

    def _listing(self, kind: str, items: list[Item]) -> Section:
        link = {"to": self._tx.settings.address, "tap": tap(self._tx, TABLE)}
        blocks = [self.block("item", words=i.words, commands=i.commands, **link) for i in items]
        return self.section(kind, blocks)

    def _places(self, entry: Entry, telling: Telling) -> dict[Place, Entry]:
        if not telling.in_full:
            return places(entry, self._table.ruleset)
        if entry.is_award and not telling.earlier:
            return {"awards": entry}
        return {"story": entry}

    def _story(self, telling: Telling, entries: list[Entry], reader: Member) -> list[Block]:
        post = telling.post.only(entries)
        if not (post.prose or entries or telling.pictures):
            return []
        at = post.at.astimezone(zone_of(self._table, reader))
        names = [name for name, _, _ in telling.pictures]
        byline = self._once(
            (post.id, at.isoformat(), telling.in_full),
            "byline",
            post=post,
            at=at,
            pictures=names,
            attached=telling.in_full,
        )
        if telling.in_full:
            body = self._passage(post, post.parts)
        else:
            opening_words = markdown.excerpt(post.prose, EXCERPT)
            body = [self._once(post.id, "excerpt", words=opening_words)] if post.prose else []
            body += [block for e in entries for block in self._passage(post, (e,))]
        # The byline is joined to the first block, so that a page never ends on it.
        first, *rest = body or [Block.of("", "")]
        opening = Block(
            byline.html + first.html,
            f"\n{byline.text}\n{first.text}".rstrip(),
            byline.size + first.size,
            telling.pictures if telling.in_full else (),
        )
        return [opening, *rest]

    def _result(self, post: Post, entry: Entry) -> list[Block]:
        # What a standing order set off, such as a foe's attack, was not ordered.
        is_own = entry.author == post.author and entry.command is not None
        kind = "ordered_result" if is_own and post.source == "order" else "result"
        return self._passage(replace(post, speaker=""), (entry,), kind)

    def _passage(self, post: Post, parts: Parts, kind: str = "story") -> list[Block]:
        view = (kind, post.id, *(p if isinstance(p, str) else _signature(p) for p in parts))
        if view not in self._rendered:
            self._rendered[view] = list(self._cut(replace(post, parts=parts), kind))
        return self._rendered[view]

    def _cut(self, post: Post, kind: str) -> Iterator[Block]:
        if not post.parts:
            return
        block = None
        if len(post.prose) <= MAX_BLOCK:
            block = self.block(kind, post=post, standings=self._news.standings)
        if (not block or block.size > MAX_BLOCK) and (cut := halves(post.parts)):
            for half in cut:
                yield from self._cut(replace(post, parts=half), kind)
        elif block:
            yield block

    def _once(self, key: Hashable, kind: str, **facts: Any) -> Block:
        if (kind, key) not in self._rendered:
            self._rendered[kind, key] = [self.block(kind, **facts)]
        return self._rendered[kind, key][0]

    @cached_property
    def _briefing(self) -> list[Block]:
        """Render the QM's briefing, in blocks of at most 50 lines so that no page overflows."""
        passages = (text.splitlines() for text in briefing(self._tx, self._news.after))
        cuts = (lines[at : at + 50] for lines in passages for at in range(0, len(lines), 50))
        return [self.block("verbatim", text="\n".join(lines)) for lines in cuts]

    @cached_property
    def _party(self) -> Section:
        table = self._table
        rows = [
            self.block(
                "hero",
                sheet=sheet,
                glance=glance(table, sheet),
            )
            for sheet in table.heroes()
        ]
        return self.section("party", rows)


def _passed_over(tellings: list[Telling]) -> set[int]:
    """Return the numbers of the relayed posts that a busy day's digest does not repeat.

    Posts with no prose are never left out, since they may be housekeeping that was not relayed.
    """
    mailed = [each.post.id for each in tellings if each.post.prose and not each.in_full]
    return set(mailed[:-LATEST]) if len(mailed) > BUSY_DAY else set()


def _less_repeats(open_: Agenda, stalls: list[Stall], posts: list[Post]) -> Agenda:
    """A QM's agenda, without what the warnings or the story say as well."""
    stalled = {(stall.name, stall.owed) for stall in stalls}
    told = {str(entry.id) for post in posts for entry in post.entries}
    return replace(
        open_,
        debts=[owed for owed in open_.debts if (None, owed.words) not in stalled],
        others_owe={
            name: others
            for name, owed in open_.others_owe.items()
            if (others := [words for words in owed if (name, words) not in stalled])
        },
        turns=[replace(t, question="") if t.number in told else t for t in open_.turns],
    )


def _without(printed: set[str], post: Post) -> Post:
    """A post without the notes whose words have been printed already."""

    def kept(entry: Entry) -> Entry:
        return entry.with_notes([n for n in entry.notes if n.rolls or n.text not in printed])

    post = replace(post, parts=tuple(p if isinstance(p, str) else kept(p) for p in post.parts))
    return post.only(entry for entry in post.entries if entry.notes)


def _signature(entry: Entry) -> Hashable:
    """Return a key that is equal for two readers exactly when they see the same of an entry."""
    notes = ((note.kind, note.text, note.audience) for note in entry.notes)
    return entry.id, *notes, *(roll.target for roll in entry.rolls)
