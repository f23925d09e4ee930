"""The public dice as a file that anyone can check."""

import re
from collections.abc import Callable
from typing import Any

from pbp.campaign.campaign import Transaction
from pbp.campaign.export_file import ExportFile
from pbp.dice.chain import ChainedLink, DiceLedger, PublishedEpoch, Report
from pbp.dice.seeded import commitment
from pbp.game.revisions import Revision, bare_label, retracted_words

FILE = ExportFile(
    "a dice ledger",
    starts=re.compile(r'\{[^{]*"campaign":[^{]*"epochs":'),
    ends=re.compile(r"\}\s*\Z"),
)


def dice_ledger(tx: Transaction, progress: Callable[[int], object]) -> DiceLedger:
    """Build the public record of the dice. A seed is included only once its epoch is over.

    The seeds of secret rolls are never included.
    """
    epochs = [
        PublishedEpoch(
            number=epoch.number,
            commitment=commitment(epoch.seed),
            seed=epoch.seed.hex() if epoch.retired else None,
        )
        for epoch in tx.seeds.epochs()
    ]
    rolls, retracted = [], retracted_words(tx.state.read_all(Revision).values())
    for link, head in tx.chain.links():
        roll = ChainedLink(**vars(link), head=head)
        words = retracted.get(str(link.entry))
        if words and bare_label(link.label, words) != link.label:
            roll = roll.model_copy(update={"label": None, "label_retracted": True})
        rolls.append(roll)
        progress(1)
    return DiceLedger(
        campaign=tx.campaign.id,
        epochs=epochs,
        rolls=rolls,
        ends_in_break=tx.chain.ends_in_break,
    )


def as_text(ledger: DiceLedger) -> str:
    """JSON with an epoch or a roll to a line, for reading and comparing."""
    return ledger.model_dump_json().replace('{"number":', '\n{"number":') + "\n"


def findings(ledger: DiceLedger, report: Report) -> dict[str, Any]:
    """The facts for shell/verify.txt: the report, and what the player's commitments leave open."""
    vouched = set(report.anchored_epochs)
    revealed = {epoch.number for epoch in ledger.epochs if epoch.seed}
    fixed = [roll for roll in ledger.rolls if roll.epoch in vouched]
    return {
        "report": report,
        "rolls": len(ledger.rolls),
        "fixed": sum(roll.epoch in revealed for roll in fixed),
        "fixed_but_unrevealed": sum(roll.epoch not in revealed for roll in fixed),
        "other_epochs": sorted({roll.epoch for roll in ledger.rolls} - vouched),
        "other_rolls": len(ledger.rolls) - len(fixed),
    }
