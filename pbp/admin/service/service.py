"""The service: which games it runs, whether it is running, and its log."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import chdir, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from pbp.admin.service import managers
from pbp.campaign import settings
from pbp.email import credentials
from pbp.refusal import Refusal

PATIENCE_SECONDS = 30
KEPT_VARIABLES = ("PATH", "PBP_NAMESERVER", "SSL_CERT_FILE", "SSL_CERT_DIR")
"""The environment variables that are saved for the service, which cannot see the QM's shell."""


class ServicePlan(BaseModel):
    games: list[Path] = []
    environment: dict[str, str] = {}


class Service:
    """The background service. One process runs every game, so they can share a mailbox's cap."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.log = folder / "service.log"
        self.manager = managers.for_this_system(folder)
        self._plan_file = folder / "service.json"
        self._running = FileLock(folder / "service.lock")

    def plan(self) -> ServicePlan:
        try:
            return ServicePlan.model_validate_json(self._plan_file.read_bytes())
        except FileNotFoundError:
            return ServicePlan()
        except ValidationError:
            raise Refusal(
                f"{self._plan_file} is damaged. Delete it, and install the service again."
            ) from None

    def add(self, folders: Sequence[Path]) -> str:
        """Run these games as well as any that it has. Returns a sentence on when it runs."""
        added = [folder.resolve() for folder in folders]
        for folder in added:
            _check_can_log_in(folder)
        still_there = [game for game in self.plan().games if (game / settings.FILE).exists()]
        games = sorted({*still_there, *added})
        _check_addresses_differ(games)
        environment = {name: os.environ[name] for name in KEPT_VARIABLES if name in os.environ}
        self._stop()
        return self._start(ServicePlan(games=games, environment=environment))

    def remove(self, folders: Sequence[Path]) -> None:
        """Stop running these games, and uninstall the service if none is left."""
        plan, removed = self.plan(), {folder.resolve() for folder in folders}
        if strangers := removed.difference(plan.games):
            raise Refusal(
                f"The service does not run {min(strangers)}. “pbp service status” lists its games."
            )
        self._stop()
        plan.games = [game for game in plan.games if game not in removed]
        if plan.games:
            self._start(plan)
        else:
            self._plan_file.unlink(missing_ok=True)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The service's process holds this lock while it serves."""
        with self._running:
            yield

    def is_running(self) -> bool:
        try:
            with self._running.acquire(blocking=False):
                return False
        except Timeout:
            return True

    def latest_log(self, lines: int = 5) -> list[str]:
        text = self.log.read_text("utf-8", errors="replace") if self.log.exists() else ""
        return text.splitlines()[-lines:]

    def _start(self, plan: ServicePlan) -> str:
        is_new = not self._plan_file.exists()
        self._plan_file.write_text(plan.model_dump_json(indent=2), encoding="utf-8")
        # With -P, a folder named pbp where the service starts is not taken for the program.
        command = [sys.executable, "-P", "-m", "pbp", "service", "run", str(self.folder)]
        try:
            when = self.manager.install(command)
        except Refusal:
            self.manager.remove()
            if is_new:
                self._plan_file.unlink()
            raise
        if not self._becomes(running=True):
            problem = f"The service has not started. {self.manager.name} will keep trying."
            raise Refusal("\n".join([problem, *self.latest_log(1)]))
        return when

    def _stop(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.manager.remove()
        if not self._becomes(running=False):
            raise Refusal("The service did not stop. Restart the computer, and try again.")

    def _becomes(self, *, running: bool) -> bool:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.is_running() != running:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
        return True


def _check_can_log_in(folder: Path) -> None:
    """Refuse a game that depends on this shell, whose variables and folder the service lacks."""
    game = settings.load(folder)
    if not game.has_mailbox:
        return
    for protocol in ("imap", "smtp"):
        if os.environ.get(variable := f"PBP_{protocol.upper()}"):
            raise Refusal(
                f"The service cannot see {variable}. Set {protocol} under [mail] in "
                f"{folder / settings.FILE}, and unset the variable."
            )
        credentials.server(game, protocol)
    os.environ.pop("PBP_PASSWORD", None)
    with chdir(Path.home()):
        if credentials.login(game).secret():
            return
    cure = (
        "Run “pbp password” there to store it."
        if credentials.has_keyring()
        else "Save it in a file that only you can read, and set "
        f'password_command = "cat FILE" under [mail] in {settings.FILE}.'
    )
    raise Refusal(f"{folder} has no stored password, and a service cannot see PBP_PASSWORD. {cure}")


def _check_addresses_differ(games: list[Path]) -> None:
    seen: dict[str, Path] = {}
    for folder in games:
        game = settings.load(folder)
        if game.has_mailbox and seen.setdefault(game.address, folder) != folder:
            raise Refusal(
                f"{seen[game.address]} and {folder} both have the address {game.address}. "
                "The service can run only one of them."
            )
