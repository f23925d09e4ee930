"""The files that are generated from the code. A test checks that they are current."""

from pathlib import Path

import click
import tomlkit

from pbp import rulesets
from pbp.app import CAMPAIGN_VERBS
from pbp.campaign.settings import CampaignSettings, ForumSettings, ListSettings, MailSettings
from pbp.cli.main import COMMANDS, main
from pbp.commands import shared
from pbp.game.house import House
from pbp.game.members import Role
from scripts import outline

ROOT = Path(__file__).parent.parent
NOTICE = "<!-- Written by scripts/docs from the code. -->"
RULESETS = [rulesets.load(name) for name in outline.RULESETS]

COMMANDS_INTRODUCTION = """\
A command goes in a post between double square brackets. Each is also a shell command, where named
values and flags are options: `[[award Ann glory 1]]` is `pbp award Ann --glory 1`.
Parts in parentheses are optional. Letter case never matters.

| Add | Where | To |
|---|---|---|
| `as NAME` | after the words | act for one of several characters; the QM can name any |
| `secret` | first | show a roll only to its author and the QM; the QM can hide most commands |
| `blind` | first | show a roll only to the QM |
| `overrule` | first | pass a limit of the rules, on the record (QM only) |
| `"..."` | round a name | stop a word such as `as` or `vs` in it from being read as grammar |"""

ENVIRONMENT = """\
| Variable | Does |
|---|---|
| `PBP_CAMPAIGN` | The campaign's folder, when `-C` is not given |
| `PBP_IMAP`, `PBP_SMTP` | Override `imap` and `smtp` |
| `PBP_PASSWORD` | The mailbox's password, ahead of `password_command` and the keyring |
| `PBP_NAMESERVER` | A DNS server for DKIM keys, such as `127.0.0.1:5353`; else the system's |
| `SSL_CERT_FILE` | The certificate authorities to trust |
| `PBP_DEBUG` | Show a traceback for a fault in pbp |"""


def verb_sections():
    common = [*shared.VERBS, *CAMPAIGN_VERBS]
    yield "For everyone", [verb for verb in common if verb.by < Role.QM]
    yield "For the QM", [verb for verb in common if verb.by is Role.QM]
    for ruleset in RULESETS:
        yield ruleset.title, ruleset.verbs


def shell_commands(command=main, path="pbp", parent=None):
    context = click.Context(
        command, parent, path.split()[-1], terminal_width=96, **command.context_settings
    )
    if not isinstance(command, click.Group):
        yield path, command.get_help(context)
        return
    for name in COMMANDS if command is main else command.list_commands(context):
        if not (subcommand := command.get_command(context, name)).hidden:
            yield from shell_commands(subcommand, f"{path} {name}", context)


def commands():
    lines = [NOTICE, "# Commands", COMMANDS_INTRODUCTION]
    for heading, verbs in verb_sections():
        lines.append(f"## {heading}")
        for verb in verbs:
            mark = " QM only." if verb.by is Role.QM and heading != "For the QM" else ""
            also = f" Also: {', '.join(verb.aliases)}." if verb.aliases else ""
            words = " ".join([verb.summary, *verb.details]) + mark + also
            examples = " ".join(f"`[[{example}]]`" for example in verb.examples)
            lines.append(f"**`{verb.usage}`**\\\n{words} {examples}".strip())
    lines.append("## Only in the shell")
    for path, text in shell_commands():
        lines += [f"### {path}", f"```text\n{text}\n```"]
    return "\n\n".join(lines)


def settings_table(model, skip=()):
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in model.model_fields.items():
        if name not in skip:
            rows.append(f"| `{name}` | {default_of(model, name, field)} | {field.description} |")
    return "\n".join(rows)


def default_of(model, name, field):
    if field.is_required():
        return "required"
    value = model.model_construct().model_dump(mode="json", include={name})[name]
    if value is None:
        return "none"
    holder = tomlkit.inline_table()
    holder["x"] = value
    shown = holder.as_string().removeprefix("{x = ").removesuffix("}")
    return f"`{shown}`" if len(shown) < 70 else "see a new `campaign.toml`"


def settings():
    lines = [
        NOTICE,
        "# Settings",
        "`campaign.toml` holds no secret. Names may be in any letter case, with `-` or `_`.",
        settings_table(CampaignSettings, skip=("mail", "list", "forum", "house")),
        "## `[mail]`",
        settings_table(MailSettings),
        "## `[list]`",
        settings_table(ListSettings),
        "## `[forum]`",
        settings_table(ForumSettings),
        "## `[house]`, in every ruleset",
        settings_table(House),
    ]
    for ruleset in RULESETS:
        lines += [
            f"## `[house]` in {ruleset.title}",
            settings_table(ruleset.house, House.model_fields),
        ]
    return "\n\n".join([*lines, "## Environment", ENVIRONMENT])


GENERATED = {
    "pbp/cli/outline.json": lambda: outline.drawn().rstrip(),
    "docs/commands.md": commands,
    "docs/settings.md": settings,
}

if __name__ == "__main__":
    for name, write in GENERATED.items():
        (ROOT / name).write_text(write() + "\n", encoding="utf-8")
