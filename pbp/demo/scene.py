"""A short scene, played through real mail servers with real dice."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path

from pbp.app import create_campaign
from pbp.campaign.bundled import bundled
from pbp.campaign.campaign import Campaign
from pbp.demo.players import DOMAIN, Player
from pbp.demo.servers import MailServers
from pbp.game.audience import ANY_QM
from pbp.game.ledger import Entry
from pbp.game.splitting import Typed, split_post
from pbp.posting.shell import post_from_shell
from pbp.schedule.digest import nightly
from pbp.server import tasks
from pbp.store import views

OPENING = """\
[[scene: The Broken Crook]]

Three nights running the boar has come down from the weald, and this morning the swineherd's boy \
did not come home. You find his crook in the frost at the wood's edge, snapped in two.

[[call Eadgyth check hunt vs 8: can you find the slot?]]"""

TRACKING = """\
[[belief goal: The boy must not lie out another night | I will track the boar to its den]]

Eadgyth kneels and breathes on the frost until the prints show dark. She reads them as a priest \
reads Latin [[check hunt]] and does not look up. "It is *lame*," she says."""

FOLLOWING = """\
Wulfric shoulders through the thorn behind her [[check exert vs 7]] and keeps his shield on the \
side that the birds have gone quiet. [[whisper qm: I have not told her that I ran from it once]]"""

FOUND = "The slot runs straight to a fallen oak."
LOST = (
    "You lose the slot at the stream, and it is dusk before a thin cry leads you to a fallen oak."
)
DEN = """ The boy is wedged up among its roots, blue with cold and **alive**. Something very large \
is asleep underneath him."""

RESCUE = """\
She goes in on her belly [[check sneak vs 7]] and comes out with the boy under her cloak, and \
whether the boar woke she does not stay to learn.

[[claim goal fulfilled: he sleeps at home tonight]]"""


@dataclass(frozen=True)
class Beat:
    """One thing for the audience to see: what someone wrote, or a mail that they got."""

    caption: str
    written: str = ""
    mail: EmailMessage | None = None


def set_the_table(folder: Path, servers: MailServers) -> Campaign:
    # Replace any real game's mail settings in the environment, so the demo cannot touch it.
    os.environ.update(
        PBP_IMAP=servers.imap_url, PBP_SMTP=servers.smtp_url, PBP_PASSWORD=servers.password
    )
    campaign = create_campaign(
        folder,
        name="The Boar of Ashdown",
        rules="bretwalda",
        address=f"game@{DOMAIN}",
        qm=f"qm@{DOMAIN}",
        mail={"imap": servers.imap_url, "smtp": servers.smtp_url},
    )
    sheets = shutil.copytree(bundled("campaigns") / "bretwalda" / "sheets", folder / "sheets")
    for name, sheet, delivery in (("Ann", "eadgyth", "each"), ("Bob", "wulfric", "digest")):
        typed = (sheets / f"{sheet}.txt").read_text(encoding="utf-8")
        joining = f"player add {name} {name}@{DOMAIN} delivery {delivery}"
        post_from_shell(campaign, [Typed(joining), Typed(f"sheet import {name}: {typed}")])
    return campaign


def play(campaign: Campaign, servers: MailServers) -> Iterator[Beat]:
    ann, bob = Player("Ann", servers), Player("Bob", servers)

    def narrate(text: str) -> Iterator[Beat]:
        yield Beat("The QM posts from the shell", text)
        post_from_shell(campaign, split_post(campaign.ruleset, text))
        tasks.poll(campaign)

    def reply(player: Player, text: str) -> Iterator[Beat]:
        yield Beat(f"{player.name} presses Reply", text)
        player.reply(text)
        tasks.poll(campaign)
        for mail in player.fetch():
            private = "private " if "Private" in mail["Subject"] else ""
            yield Beat(f"{player.name}’s {private}receipt", mail=mail)

    tasks.poll(campaign)
    yield Beat("Ann’s welcome", mail=ann.check_mail())
    yield from narrate(OPENING)
    yield from reply(ann, TRACKING)
    tracked = _latest(campaign, "check").rolls[0].success
    yield from reply(bob, FOLLOWING)
    yield Beat("Ann gets Bob’s post, less his whisper", mail=ann.check_mail())
    yield from narrate((FOUND if tracked else LOST) + DEN)
    yield from reply(ann, RESCUE)
    yield from narrate(f"The hall will sing of it. [[approve {_latest(campaign, 'claim').id}]]")
    yield Beat("Ann’s reward", mail=ann.check_mail())
    nightly.send_now(campaign)
    tasks.poll(campaign)
    yield Beat("Bob’s nightly digest", mail=bob.check_mail())


def _latest(campaign: Campaign, verb: str) -> Entry:
    with campaign.read() as tx:
        *_, post = views.posts(tx.session, ANY_QM, views.Span(verb=verb))
    return next(entry for entry in post.entries if entry.verb == verb)
