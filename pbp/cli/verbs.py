"""The game's verbs as shell commands, each made from the verb's own definition."""

import shlex
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any

import click

from pbp import rulesets
from pbp.admin import held_mail
from pbp.app import rulebook, ruleset_in
from pbp.campaign import settings
from pbp.campaign.campaign import Campaign
from pbp.cli.terminal import Wordy, open_campaign, say
from pbp.commands.homebrew import macros
from pbp.commands.rolls import roll
from pbp.dice.notation import looks_like_dice
from pbp.game.grammar import Command, read_command, split_free_text
from pbp.game.members import FIRST_QM
from pbp.game.names import nearest, unknown
from pbp.game.prefixes import PREFIXES
from pbp.game.ruleset import Ruleset
from pbp.game.splitting import Typed, cleaned
from pbp.game.verbs import Form, Param, Verb
from pbp.posting.shell import post_from_shell
from pbp.refusal import Refusal
from pbp.regex import Regex

_DASHED = Regex(r"[-–—]+(?P<name>[^\W\d][\w-]*)\S*")


def command_named(ctx: click.Context, name: str) -> click.Command:
    path = ctx.find_root().params["folder"]
    # Outside a campaign, help is still wanted.
    is_campaign = (path / settings.FILE).exists()
    playing = [ruleset_in(path)] if is_campaign else [rulebook(name) for name in rulesets.MODULES]
    for ruleset in playing:
        family = {
            spoken.partition(" ")[2]: shell_command(verb)
            for spoken, verb in ruleset.vocabulary.items()
            if spoken.startswith(f"{name} ")
        }
        if verb := ruleset.vocabulary.get(name):
            return shell_command(verb)
        if family:
            return click.Group(name, family, help=f"One of: {', '.join(family)}.")
    if is_campaign and _names_a_roll(name):
        command = shell_command(roll)
        command.callback = lambda words, **flags: _run(roll, (name, *words), **flags)
        return command
    known = [verb.name.split()[0] for ruleset in playing for verb in ruleset.verbs]
    from pbp.cli.main import COMMANDS

    raise unknown("command", name, dict.fromkeys([*COMMANDS, *known]))


def _names_a_roll(name: str) -> bool:
    """Whether a word names a saved roll, or a value that the rules can roll, such as `prowl`."""
    with open_campaign().read() as tx, suppress(Refusal):
        table = tx.table()
        meant = (each for of in table.ruleset.meanings for each in of(table, name))
        return macros.is_saved(table, name) or any(each.verb.roll for each in meant)
    return False


def shell_command(verb: Verb) -> click.Command:
    positional = [p for p in verb.params if p.form in (Form.WORDS, Form.VERBATIM)]
    usage = " ".join(p.placeholder if p.required else f"[{p.placeholder}]" for p in positional)
    params: list[click.Parameter] = [click.Argument(["words"], nargs=-1, metavar=usage)]
    params += [_option(param) for param in verb.params if param not in positional]
    params.append(
        click.Option(["--as", "as_"], metavar="NAME", help="For this player or character.")
    )
    params.append(
        click.Option(["--scene"], metavar="NUMBER", help="In this scene of a split party.")
    )
    params += [
        click.Option([f"--{prefix}"], is_flag=True, help=words, hidden=not _suits(prefix, verb))
        for prefix, words in PREFIXES.items()
    ]
    examples = "\n".join(f"pbp {_for_shell(verb, example)}" for example in verb.examples)
    return Wordy(
        verb.name.split()[-1],
        callback=partial(_run, verb),
        params=params,
        help="\n\n".join([verb.summary, *verb.details]),
        short_help=verb.summary,
        epilog=f"\b\nFor example:\n{examples}" if examples else None,
    )


def _suits(prefix: str, verb: Verb) -> bool:
    """Whether help offers this prefix for this verb. The engine refuses one that does not fit."""
    if verb.roll or verb.aside:
        return verb.roll
    return prefix == "overrule" or (prefix == "secret" and not verb.public)


def _option(param: Param) -> click.Option:
    names = [f"--{param.word}", f"arg_{param.name}"]
    if param.form is Form.FLAG:
        return click.Option(names, is_flag=True)
    if param.form is Form.TEXT:
        return click.Option(names, metavar="TEXT", help="Or write it after a colon.")
    return click.Option(names, metavar=param.placeholder)


def _for_shell(verb: Verb, example: str) -> str:
    head, text = split_free_text(example)
    if not head.startswith(verb.name):
        return (
            f"{verb.name} {shlex.quote(example.removeprefix('secret '))}"
            + " --secret" * example.startswith("secret ")
        )
    free = next((param for param in verb.params if param.form is Form.TEXT), None)
    words = [
        f"--{word}" if word in verb.keywords or word == "as" else word for word in head.split()
    ]
    return " ".join(words) + (f" --{free.word} {shlex.quote(text)}" if free and text else "")


def _run(
    verb: Verb, words: tuple[str, ...], as_: str | None, scene: str | None, **flags: Any
) -> None:
    """Run a verb from the shell. Its words are parsed as in a post, but its options are not."""
    campaign, words = open_campaign(), tuple(map(cleaned, words))
    values = [value for value in flags.values() if isinstance(value, str)]
    _check_options(campaign.ruleset, verb, [*words, ":", *values])
    # The first word may complete the verb, as in `pbp turn extend 24h`.
    read = read_command(campaign.ruleset, " ".join([verb.name, *words]))
    options = {
        _counterpart(param, read.verb): value if value is True else cleaned(value)
        for param in verb.params
        if (value := flags.get(f"arg_{param.name}"))
    }
    head = takewhile(lambda word: not split_free_text(f"{word} x")[1], words)
    is_member = bool(as_) and _is_member(campaign, as_ or "")
    command = replace(
        read,
        prefixes=read.prefixes | {name for name in PREFIXES if flags.get(name)},
        options=options,
        acting_as=None if is_member else as_,
        quoted_words=list(head)[read.verb.name != verb.name :],
    )
    obey(campaign, command, as_ if as_ and is_member else FIRST_QM, scene)


def _counterpart(option: Param, verb: Verb) -> str:
    """The name of the parameter that takes this option's value."""
    for param in verb.params:
        if param.name == option.name or param.form is option.form is Form.TEXT:
            return param.name
    raise Refusal(f"“--{option.word}” is no option of “{verb.name}”.")


def _check_options(ruleset: Ruleset, verb: Verb, words: list[str]) -> None:
    """Refuse a mistyped option. Read as words, a bad `--secret` would publish the secret."""
    options = [*verb.keywords, "as", "scene", *PREFIXES]
    # The grammar reads these itself, as in `pbp call all check notice --mod -1`.
    passed_on = {*verb.synonyms, *(k for each in ruleset.verbs if each.roll for k in each.keywords)}
    if verb.clause:
        passed_on.update(verb.clause.spellings)
    for word in words:
        if (found := _DASHED.fullmatch(word)) and not looks_like_dice(word):
            meant = nearest(found["name"], options, cutoff=0.7)
            if (meant or word[0] == "-") and found["name"] not in passed_on:
                cure = f"Did you mean “--{meant}”?" if meant else "--help lists the options."
                raise Refusal(f"“{word}” is no option of “{verb.name}”, or is out of place. {cure}")
        elif split_free_text(word)[0] != word:
            passed_on = set()


def _is_member(campaign: Campaign, name: str) -> bool:
    with campaign.read() as tx:
        try:
            return bool(tx.named(name))
        except Refusal:
            return False


def obey(
    campaign: Campaign, command: Command | str, author: str = FIRST_QM, scene: str | None = None
) -> None:
    """Run one command and print what came of it."""
    if isinstance(command, str):
        typed = Typed(cleaned(command).strip())
    else:
        typed = Typed(command.as_typed, command=command)
    post, _ = post_from_shell(campaign, [typed], author, scene=scene)
    if post.entries[0].refused:
        raise Refusal(post.entries[0].notes[0].text)
    say(campaign.templates.render("shell/entries.txt", post=post).strip())
    if post.entries[0].verb in [verb.name for verb in held_mail.REPLAYING]:
        from pbp.email.inbound.processing import resolve  # slow to load, for DKIM

        resolve(campaign)
