"""The file in which a campaign keeps its own rules. After a bad edit, the last good one is used."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from pbp import private_files, rulesets
from pbp.campaign import settings
from pbp.campaign.bundled import bundled
from pbp.campaign.campaign import Campaign
from pbp.game.ruleset import Ruleset
from pbp.refusal import Refusal, in_words
from pbp.store.facts import Fact

FILE = rulesets.FILE
LAST_GOOD = ".system-last-good.toml"
FILES = (FILE, LAST_GOOD)
MAX_BYTES = 500_000

_SEEN = Fact("rules.seen", str)


class RulesBuilder(Protocol):
    def __call__(self, name: str, text: str | None, /, *, in_play: bool = False) -> Ruleset: ...


@dataclass(frozen=True)
class LoadedRules:
    ruleset: Ruleset
    text: str | None
    problem: str | None = None
    """What is wrong with the file, if the last good version is in use instead."""


def read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise Refusal(f"{path} is over the limit of {MAX_BYTES:,} bytes. Shorten it.")
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise Refusal(f"There is no file {path}. Put it there, or check its name.") from None
    except UnicodeDecodeError:
        raise Refusal(f"{path} is not UTF-8 text. Save it again as UTF-8.") from None
    except OSError as error:
        raise Refusal(in_words(error)) from None


def shipped(name: str) -> Path:
    return bundled("campaigns") / name / FILE


def is_in(folder: Path) -> bool:
    return any((folder / name).exists() for name in FILES)


def copy_in(folder: Path, rules: str, build: RulesBuilder) -> None:
    """Give a new campaign its own copy of a QM's file, or of a ready system to edit."""
    name, own = settings.load(folder).rules, folder / FILE
    if name in (*rulesets.MODULES, rulesets.FREEFORM):
        return
    text = _built(Path(rules).expanduser() if name == FILE else shipped(name), name, build).text
    if own.exists() and read(own) != text:
        raise Refusal(f"{folder} has another {FILE} already. Name that file, or another folder.")
    own.write_text(text or "", encoding="utf-8")


def _built(path: Path, name: str, build: RulesBuilder) -> LoadedRules:
    text = read(path)
    try:
        return LoadedRules(build(name, text), text)
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None


def load(folder: Path, name: str, build: RulesBuilder) -> LoadedRules:
    path, last_good = folder / FILE, folder / LAST_GOOD
    if not path.exists() and name != FILE and (name in rulesets.MODULES or not last_good.exists()):
        return LoadedRules(build(name, None), None)
    try:
        return _built(path, name, build)
    except Refusal as refusal:
        if not last_good.exists() and name == FILE:
            raise
        text = read(last_good) if last_good.exists() else None
        return LoadedRules(build(name, text, in_play=True), text, str(refusal))


def take_up(campaign: Campaign, rules: LoadedRules) -> None:
    """Save a valid rules file as the last good one, and tell the QMs once of any problem in it."""
    campaign.rules_problem = rules.problem
    if rules.text is None and not rules.problem:
        return
    if not rules.problem:
        _keep(campaign.folder, rules.text or "")
    # The problem names the folder, which may be spelt differently from one run to the next.
    state = f"{rules.text} {(rules.problem or '').rpartition(FILE)[2]}"
    stamp = sha256(state.encode()).hexdigest()
    with campaign.read() as tx:
        if tx.facts[_SEEN] == stamp:
            return
    with campaign.write() as tx:
        if (seen := tx.facts[_SEEN]) == stamp:
            return
        tx.facts[_SEEN] = stamp
        if rules.problem:
            campaign.log(rules.problem, logging.WARNING)
            tx.notify_qms("rules.broken", problem=rules.problem)
        elif seen:
            try:
                remarks = rules.ruleset.review(tx.table())
            except Refusal as refusal:
                remarks = [str(refusal)]
            if remarks:
                tx.notify_qms("rules.edited", remarks=remarks)


def _keep(folder: Path, text: str) -> None:
    kept, scratch = folder / LAST_GOOD, folder / f".system-{uuid4().hex}"
    with suppress(Refusal):
        if read(kept) == text:
            return
    private_files.create(scratch)
    scratch.write_text(text, encoding="utf-8")
    scratch.replace(kept)
