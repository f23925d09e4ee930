from types import SimpleNamespace

import psutil
import pytest

from pbp.admin.folder_checks import RiskyFolder, check_location


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("folder", "beside", "service"),
    [
        ("OneDrive/Documents/saga", "", "OneDrive"),
        ("OneDrive - St Hild's/saga", "", "OneDrive"),
        ("dropbox (Personal)/games/saga", "", "dropbox"),
        ("My Drive/saga", "", "My Drive"),
        ("Library/CloudStorage/Box-Box/saga", "", "Box"),
        ("Library/Mobile Documents/com~apple~CloudDocs/saga", "", "iCloud"),
        ("Documents/saga", "Library/Mobile Documents/com~apple~CloudDocs/Documents", "iCloud"),
        ("shared/games/saga", "shared/.stfolder", "Syncthing"),
    ],
)
def test_a_synced_folder_is_known(home, folder, beside, service):
    (home / beside).mkdir(parents=True, exist_ok=True)
    with pytest.raises(RiskyFolder, match=f"synced by {service},"):
        check_location(home / folder)


@pytest.mark.parametrize("folder", ["Documents/saga", "games/The Dropbox Heist", "OneDriven"])
def test_an_ordinary_folder_is_not_warned_of(home, folder):
    (home / ".dropbox").mkdir()  # Dropbox's own settings, which it does not sync
    assert "own disk" in check_location(home / folder)


def test_a_link_into_a_synced_folder_is_followed(home):
    (home / "games").symlink_to(home / "Dropbox")
    with pytest.raises(RiskyFolder, match="Dropbox"):
        check_location(home / "games/saga")


@pytest.mark.parametrize("kind", ["nfs4", "cifs", "smbfs", "fuse.sshfs"])
def test_the_nearest_mount_says_whether_a_folder_is_on_the_network(home, monkeypatch, kind):
    mounts = {"/": "ext4", home / "nas": kind, home / "nas/local": "ext4"}
    disks = [SimpleNamespace(mountpoint=str(at), fstype=each) for at, each in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: disks)
    with pytest.raises(RiskyFolder, match="network drive"):
        check_location(home / "nas/saga")
    assert "own disk" in check_location(home / "nas/local/saga")
    assert "own disk" in check_location(home / "nasty/saga")


def test_init_and_doctor_warn_but_succeed(home, pbp):
    folder, thread = home / "OneDrive/saga", "https://forum.test/threads/saga.1/"
    made = pbp("init", folder, "--rules", "bretwalda", "--forum", thread)
    assert "synced by OneDrive" in " ".join(made.output.split())
    said = pbp("-C", folder, "doctor").output
    assert "WARN  Folder" in said
    assert "All is well" not in said
