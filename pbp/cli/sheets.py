"""pbp sheet"""

from typing import IO

import click

from pbp.cli.terminal import as_option, json_option, open_campaign, print_json, read_text, say
from pbp.cli.verbs import obey
from pbp.commands.characters import readable, sheet_text
from pbp.game.grammar import Command
from pbp.game.splitting import cleaned


class _ShowByDefault(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        return super().resolve_command(ctx, args if args[0] in self.commands else ["show", *args])


@click.group(cls=_ShowByDefault)
def sheet() -> None:
    """Import a character sheet, or show one."""


@sheet.command("import")
@click.argument("file", type=click.File("rb"))
@click.option("--player", metavar="NAME", help="Who plays the character.")
@click.option("--npc", is_flag=True, help="It is the QM's, and players cannot read it.")
def import_(file: IO[bytes], player: str | None, npc: bool) -> None:
    """Read a sheet as it was typed for a forum. It updates a living namesake's."""
    if bool(player) == npc:
        raise click.UsageError("Say whose sheet it is, with --player NAME or --npc.")
    campaign = open_campaign()
    options: dict[str, str | bool] = {"player": player} if player else {"npc": True}
    verb = campaign.ruleset.vocabulary["sheet import"]
    obey(campaign, Command(verb, frozenset(), "", {**options, "sheet": cleaned(read_text(file))}))


@sheet.command()
@click.argument("character", metavar="NAME", nargs=-1, required=True)
@as_option
@json_option
def show(character: tuple[str, ...], name: str, as_json: bool) -> None:
    """Print a sheet, in a form that import reads back. NAME is the character or their player."""
    with open_campaign().read() as tx:
        table = tx.table(tx.named(name))
        found = readable(table, table.character(" ".join(character)))
        if not as_json:
            say(sheet_text(table, found))
            return
        fields = found.model_dump(mode="json", exclude={"key", "known"})
        players = [table.name_of(player) for player in found.players]
        print_json(fields | {"players": players} | found.derived(table.house))
