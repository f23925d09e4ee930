"""Writing a path into a command that the user will copy."""

import shlex
import subprocess
import sys
from pathlib import Path


def quoted(path: Path) -> str:
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(str(path))
