"""Files that only their owner can read: by their mode, or on Windows by their access list."""

import sys
from contextlib import suppress
from pathlib import Path


def create(path: Path) -> None:
    """Make an empty private file, unless the file exists."""
    if not path.exists():
        path.touch(mode=0o600)
        restrict(path)


def restrict(path: Path) -> None:
    """Shut others out of a file or folder, if its disk keeps permissions. A USB stick may not."""
    with suppress(OSError):
        _restrict(path)


if sys.platform != "win32":

    def is_private(path: Path) -> bool:
        return not path.stat().st_mode & 0o077

    def _restrict(path: Path) -> None:
        path.chmod(0o700 if path.is_dir() else 0o600)

else:
    import pywintypes
    import win32security as security
    from ntsecuritycon import FILE_READ_DATA, GENERIC_ALL, GENERIC_READ
    from win32api import GetCurrentProcess

    _READING = FILE_READ_DATA | GENERIC_READ | GENERIC_ALL
    _TRUSTED = (
        security.WinLocalSystemSid,  # like root, the first two can read anything in any case
        security.WinBuiltinAdministratorsSid,
        security.WinCreatorOwnerSid,
        security.WinCreatorOwnerRightsSid,
    )

    def is_private(path: Path) -> bool:
        try:
            descriptor = security.GetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION)
        except pywintypes.error as error:
            raise OSError(None, error.strerror, str(path), error.winerror) from None
        if (rules := descriptor.GetSecurityDescriptorDacl()) is None:  # open to everyone
            return False
        trusted = [_user(), *map(security.CreateWellKnownSid, _TRUSTED)]
        return all(
            who in trusted
            for (kind, _), rights, *_, who in map(rules.GetAce, range(rules.GetAceCount()))
            if kind == security.ACCESS_ALLOWED_ACE_TYPE and rights & _READING
        )

    def _restrict(path: Path) -> None:
        # Nothing is inherited (P). This user and the system (SY) get full access (FA), which a
        # folder passes on to what is made in it (OICI).
        passed_on = "OICI" if path.is_dir() else ""
        user = security.ConvertSidToStringSid(_user())
        descriptor = security.ConvertStringSecurityDescriptorToSecurityDescriptor(
            f"D:P(A;{passed_on};FA;;;{user})(A;{passed_on};FA;;;SY)", security.SDDL_REVISION_1
        )
        with suppress(pywintypes.error):
            security.SetFileSecurity(str(path), security.DACL_SECURITY_INFORMATION, descriptor)

    def _user() -> object:
        token = security.OpenProcessToken(GetCurrentProcess(), security.TOKEN_QUERY)
        return security.GetTokenInformation(token, security.TokenUser)[0]
