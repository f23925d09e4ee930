"""What each system is given and told. Scripts that note their arguments stand in for its tools."""

import os
import plistlib
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from pbp.admin.service.managers import Launchd, Systemd, TaskScheduler

COMMAND = ["/opt/Æl's 100% $tools & <co>/python", "-m", "pbp", "/home/A B"]
SYSTEMD_ANALYZE = shutil.which("systemd-analyze")

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It would make a real task.")


@pytest.fixture(autouse=True)
def told(tmp_path, monkeypatch):
    for tool in ("systemctl", "loginctl", "launchctl", "schtasks"):
        (tmp_path / tool).write_text(f'#!/bin/sh\necho {tool} "$@" >> "$HOME/told"\n')
        (tmp_path / tool).chmod(0o755)
    for name in ("HOME", "PATH", "XDG_CONFIG_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("LOGNAME", "ann")
    return lambda: (tmp_path / "told").read_text().splitlines()


@pytest.mark.skipif(not SYSTEMD_ANALYZE, reason="systemd is not installed.")
def test_systemd_reads_the_unit_as_it_was_meant():
    (manager := Systemd()).install(COMMAND)
    ran = subprocess.run([SYSTEMD_ANALYZE, "verify", manager.file], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert manager.UNIT not in ran.stderr  # a misspelt key is only a warning
    assert '''"/opt/Æl's 100%% $$tools & <co>/python" "-m"''' in manager.file.read_text()


def test_a_user_who_may_not_linger_is_told_how(tmp_path):
    assert "runs on when you log out" in Systemd().install(COMMAND)
    (tmp_path / "loginctl").write_text("#!/bin/sh\nexit 1\n")
    assert "sudo loginctl enable-linger ann" in Systemd().install(COMMAND)


def test_launchd(told):
    (manager := Launchd()).install(COMMAND)
    agent = plistlib.loads(manager.file.read_bytes())
    assert (agent["ProgramArguments"], agent["KeepAlive"]) == (COMMAND, True)
    manager.remove()
    assert not manager.file.exists()
    assert told() == [
        f"launchctl bootstrap gui/{os.getuid()} {manager.file}",
        f"launchctl bootout gui/{os.getuid()}/{agent['Label']}",
    ]


def test_task_scheduler(tmp_path, told):
    (manager := TaskScheduler(tmp_path)).install(COMMAND)
    task = ElementTree.parse(manager.file)
    assert task.findtext(".//{*}Command") == '''"/opt/Æl's 100% $tools & <co>/pythonw.exe"'''
    assert task.findtext(".//{*}Arguments") == '-m pbp "/home/A B"'
    assert task.findtext(".//{*}ExecutionTimeLimit") == "PT0S"
    manager.remove()
    assert [line.split()[1] for line in told()] == ["/Create", "/Run", "/End", "/Delete"]
    assert all("/TN pbp games for ann" in line for line in told())
