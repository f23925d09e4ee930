"""Telling a player of the character that the QM has made for them, so they do not make another."""

from pbp.campaign.campaign import Transaction
from pbp.commands.characters import sheet_text
from pbp.commands.importing import sheet_import
from pbp.game.ledger import Post
from pbp.game.sheet import Sheet


def introduce_characters(tx: Transaction, post: Post) -> None:
    imports = (entry for entry in post.entries if entry.verb == sheet_import.name)
    changes = (change for entry in imports for change in entry.changes)
    for key in (change.key for change in changes if change.kind == Sheet.kind and not change.path):
        sheet = tx.state.read_all(Sheet).get(key)  # the same post may have undone the import
        if not sheet or sheet.status != "active":
            continue
        for player in sheet.players:
            text = sheet_text(tx.table(tx.member(player)), sheet)
            tx.send_notice(player, "notices.your_character", name=sheet.name, sheet=text)
