"""What starts pbp and keeps it running: systemd, launchd or the Windows Task Scheduler."""

import getpass
import os
import plistlib
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from markupsafe import Markup

from pbp.refusal import Refusal

RESTART_SECONDS = 30


class ServiceManager(Protocol):
    name: str

    def install(self, command: list[str]) -> str:
        """Start the command, now and after each restart. Returns a sentence on when it runs."""

    def remove(self) -> None:
        """Stop the command and forget it. It is no error if it was never installed."""


def for_this_system(own_folder: Path) -> ServiceManager:
    managers: dict[str, ServiceManager] = {
        "win32": TaskScheduler(own_folder),
        "darwin": Launchd(),
    }
    return managers.get(sys.platform) or Systemd()


class Systemd:
    name = "systemd"
    UNIT = "pbp-games.service"  # pbp.service may be one that the QM wrote

    def __init__(self) -> None:
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        self.file = config / "systemd" / "user" / self.UNIT

    def install(self, command: list[str]) -> str:
        _write(self.file, self._unit(command).encode())
        try:
            _run("systemctl", "--user", "daemon-reload")
        except Refusal as refusal:
            raise Refusal(f"{refusal} Without systemd, have cron run “pbp poll”.") from None
        _run("systemctl", "--user", "enable", "--now", self.UNIT)
        try:
            _run("loginctl", "enable-linger")
        except Refusal:
            return (
                "It runs while you are logged in. To keep it running when you are not, "
                f"run: sudo loginctl enable-linger {getpass.getuser()}"
            )
        return "It starts with the computer, and runs on when you log out."

    def remove(self) -> None:
        with suppress(Refusal):
            _run("systemctl", "--user", "disable", "--now", self.UNIT)
        self.file.unlink(missing_ok=True)

    @staticmethod
    def _unit(command: list[str]) -> str:
        escapes = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
        # The program goes through env, because systemd refuses one with a quote in its path.
        words = " ".join(f'"{word.translate(escapes)}"' for word in command)
        return f"""\
[Unit]
Description=pbp play-by-post games

[Service]
ExecStart=/usr/bin/env {words}
Restart=on-failure
RestartSec={RESTART_SECONDS}
UMask=0077

[Install]
WantedBy=default.target
"""


class Launchd:
    name = "launchd"
    LABEL = "local.pbp.games"

    def __init__(self) -> None:
        self.file = Path.home() / "Library" / "LaunchAgents" / f"{self.LABEL}.plist"

    def install(self, command: list[str]) -> str:
        agent = {
            "Label": self.LABEL,
            "ProgramArguments": command,
            "KeepAlive": True,
            "ThrottleInterval": RESTART_SECONDS,
            "Umask": 0o077,
        }
        _write(self.file, plistlib.dumps(agent))
        _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(self.file))
        return "It runs whenever you are logged in and the Mac is awake."

    def remove(self) -> None:
        with suppress(Refusal):
            _run("launchctl", "bootout", f"gui/{os.getuid()}/{self.LABEL}")
        self.file.unlink(missing_ok=True)


class TaskScheduler:
    name = "Task Scheduler"
    # By default a task stops on battery power and after three days. The second trigger starts pbp
    # again if it has stopped, and is ignored while it runs.
    TASK = Markup("""\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>pbp play-by-post games</Description></RegistrationInfo>
  <Triggers>
    <LogonTrigger><UserId>{user}</UserId></LogonTrigger>
    <TimeTrigger>
      <Repetition><Interval>PT5M</Interval></Repetition>
      <StartBoundary>2020-01-01T00:00:00</StartBoundary>
    </TimeTrigger>
  </Triggers>
  <Principals>
    <Principal id="Author">
      <UserId>{user}</UserId>
      <LogonType>InteractiveToken</LogonType>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
  </Settings>
  <Actions Context="Author">
    <Exec><Command>"{program}"</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
""")

    def __init__(self, own_folder: Path) -> None:
        self.file = own_folder / "task.xml"
        self._task = f"pbp games for {getpass.getuser()}"  # all users share one list of tasks

    def install(self, command: list[str]) -> str:
        python, *arguments = command
        task = self.TASK.format(
            user="\\".join(filter(None, [os.environ.get("USERDOMAIN"), getpass.getuser()])),
            program=Path(python).with_name("pythonw.exe"),  # which opens no window
            arguments=subprocess.list2cmdline(arguments),
        )
        _write(self.file, task.encode("utf-16"))
        _run("schtasks", "/Create", "/TN", self._task, "/XML", str(self.file), "/F")
        _run("schtasks", "/Run", "/TN", self._task)
        return "It runs whenever you are signed in and the computer is awake."

    def remove(self) -> None:
        for action in (["/End"], ["/Delete", "/F"]):
            with suppress(Refusal):
                _run("schtasks", *action, "/TN", self._task)
        self.file.unlink(missing_ok=True)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _run(*command: str) -> None:
    try:
        ran = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
        )
    except FileNotFoundError:
        raise Refusal(f"This computer has no {command[0]}.") from None
    if ran.returncode:
        said = (ran.stderr or ran.stdout).strip().rstrip(".")
        raise Refusal(f"{command[0]} failed: {said or 'it gave no reason'}.")
