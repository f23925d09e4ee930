"""Store first, resolve second. No network call happens inside a transaction."""

import logging
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from itertools import chain, repeat
from threading import Lock

from filelock import FileLock

from pbp.game.audience import QM
from pbp.mail.limits import MAX_BYTES
from pbp.mail.reading import read
from pbp.mail.routing import is_for
from pbp.service import lost_stretch
from pbp.service.campaign import Campaign
from pbp.service.incoming.arrivals import Batch, examine, verifier
from pbp.service.incoming.triage import triage
from pbp.service.sitting import Sitting
from pbp.store.database import StorageFault
from pbp.store.inbound import Delivery
from pbp.store.tables import Fate, Inbound

BATCH = 50
BATCH_BYTES = 2_000_000
MAX_ATTEMPTS = 3

# Or a mail that kills the process would use up the attempts of another campaign's mail too.
_ONE_SUSPECT_AT_A_TIME = Lock()


def receive(
    campaign: Campaign, mails: Iterable[bytes], *, trust: bool = False
) -> list[tuple[int | None, bool]]:
    """Store saved mails as if fetched. Gives each one's number, and whether it is new."""
    stored: list[tuple[int | None, bool]] = []
    with campaign.sitting() as sitting:
        for whole in mails:
            raw = whole[:MAX_BYTES]
            letter = read(raw)
            if not is_for(letter, campaign.settings.address, by_default=True):
                stored.append((None, False))
                continue
            (number,) = sitting.intray.add([Delivery(raw, len(whole), sitting.now)], sitting.now)
            if number:
                lost_stretch.hold_if_within(sitting, number, letter)
            mail = sitting.intray.find(raw)
            if trust and mail.fate in (Fate.WAITING, Fate.UNPROVEN, Fate.STRANGER):
                mail.vouched, mail.fate = True, Fate.WAITING
                mail.attempts, mail.not_before = 0, None
            stored.append((mail.id, mail.fate == Fate.WAITING))
    return stored


def resolve(
    campaign: Campaign, progress: Callable[[int], object] = int, sizes: Iterable[int] = ()
) -> None:
    """Deal with every stored mail that is due. `progress` is told how many.

    `sizes` are those of the first batches, if they are not to be the usual.
    """
    most = chain(sizes, repeat(BATCH))
    if not _next_due(campaign):
        return
    verifier()  # a bad setting is refused now, and not blamed on a mail
    with FileLock(campaign.folder / ".resolve.lock"):
        while first := _next_due(campaign):
            with _ONE_SUSPECT_AT_A_TIME if first.attempts else nullcontext():
                done = _attempt(campaign, _claim(campaign, next(most)))
            progress(done)


def _next_due(campaign: Campaign) -> Inbound | None:
    with campaign.looking() as sitting:
        return next(iter(sitting.intray.due(sitting.now, 1)), None)


def _attempt(campaign: Campaign, batch: Batch) -> int:
    try:
        _resolve_together(campaign, batch)
    except StorageFault as fault:
        _forgive(campaign, batch, str(fault))
        raise
    except Exception as bug:
        # In a batch the culprit is unknown. Having been tried, each now goes alone.
        if len(batch) > 1:
            return 0
        logging.getLogger("pbp").debug("while resolving mail", exc_info=True)
        _blame(campaign, batch, f"{type(bug).__name__}: {bug}"[:200])
    return len(batch)


def _claim(campaign: Campaign, most: int) -> Batch:
    """The next mails. The attempt is counted first, so that it counts even if it kills us."""
    with campaign.sitting(durable=False) as sitting:
        due = sitting.intray.due(sitting.now, most)
        if due and due[0].attempts >= MAX_ATTEMPTS:
            _park(sitting, due[0], f"pbp stopped {MAX_ATTEMPTS} times while reading it")
            return {}
        batch = _fresh_and_light(due) or due[:1]
        numbers = [mail.id for mail in batch]
        sitting.intray.count_attempts(numbers, 1)
        raw = sitting.intray.raw(numbers)
        return {mail.id: (raw[mail.id], mail.vouched) for mail in batch}


def _fresh_and_light(due: list[Inbound]) -> list[Inbound]:
    batch, size = [], 0
    for mail in due:
        if mail.attempts or (size := size + mail.size) > BATCH_BYTES:
            break
        batch.append(mail)
    return batch


def _resolve_together(campaign: Campaign, batch: Batch) -> None:
    arrivals = examine(batch, campaign)
    with campaign.sitting() as sitting:
        for mail in sitting.intray.numbered(list(batch)):
            if mail.fate == Fate.WAITING:
                triage(sitting, mail, arrivals[mail.id])


def _blame(campaign: Campaign, batch: Batch, why: str) -> None:
    try:
        with campaign.sitting() as sitting:
            for mail in sitting.intray.numbered(list(batch)):
                _park(sitting, mail, why)
    except Exception:
        # Not even a notice can be written, so the fault is the campaign's, such as a template's.
        _forgive(campaign, batch, why)
        raise


def _forgive(campaign: Campaign, batch: Batch, why: str) -> None:
    """Take back an attempt that failed through no fault of the mail, if that can be written."""
    with campaign.sitting(durable=False) as sitting:
        sitting.intray.count_attempts(list(batch), -1, why)


def _park(sitting: Sitting, mail: Inbound, why: str) -> None:
    mail.fate, mail.why = Fate.PARKED, why
    sitting.events.append(f"mail {mail.id} is parked; “pbp held” says why")
    sitting.postman.notify(QM, "notices.parked", mail=mail)
