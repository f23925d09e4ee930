"""Prints the table in docs/benchmark.md."""

import click

from scripts.benchmark import every_command, mail, serving, shell
from scripts.benchmark.rig import Rig

PARTS = {
    part.__name__: part
    for part in (
        *(mail.backlog, mail.digest_only, mail.day, mail.photos, mail.mailbox),
        *(serving.reply, serving.backup, serving.memory),
        *(shell.startup, shell.age, shell.chores),
        *(every_command.commands, every_command.systems),
    )
}


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def main(parts):
    print("| Work | Measured |\n|---|---|")
    for name in parts or PARTS:
        with Rig() as rig:
            for work, measured in PARTS[name](rig):
                print(f"| {work} | {measured} |", flush=True)


main()
