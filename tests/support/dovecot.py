"""A throwaway Dovecot 2.3 on loopback, run as root or as anyone else."""

import imaplib
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin:/usr/local/sbin")

# The one password doubles as the OAuth2 token, which the static database checks the same way.
SETTINGS = """
base_dir = {root}/run
state_dir = {root}/state
log_path = {root}/log
protocols = imap
listen = 127.0.0.1

default_login_user = {login_user}
default_internal_user = {internal.pw_name}
default_internal_group = {internal_group}
first_valid_uid = 1

ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.pem
auth_mechanisms = plain login xoauth2
auth_username_chars =
auth_failure_delay = 0
passdb {{
  driver = static
  args = password={password} nodelay=y
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={root}/mail/%u
}}

mail_location = maildir:~/Maildir
mail_fsync = never
mail_max_userip_connections = 1000
namespace inbox {{
  inbox = yes
  mailbox Unwanted {{
    special_use = \\Junk
  }}
}}

service imap-login {{
  chroot =
  process_limit = 500
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
{extra}
"""


class Dovecot:
    """Any name logs in with `password`. `url` is TLS; `starttls_url` is the plain port."""

    def __init__(self, authority, password="mead-hall", extra=""):
        self.password = password
        self._authority = authority
        self._extra = extra

    def __enter__(self):
        # Not under pytest's folder: the sockets in here need a short path that others can enter.
        self.root = Path(tempfile.mkdtemp(prefix="dovecot-", dir="/tmp"))
        self.root.chmod(0o755)
        self._process = None
        try:
            self._configure()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.root, ignore_errors=True)

    def start(self):
        """Start, or come back on the same ports with the same mail after `stop`."""
        with (self.root / "log").open("a") as log:
            command = [PROGRAM, "-F", "-c", self.root / "dovecot.conf"]
            self._process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + 20
        while self._process.poll() is None and time.monotonic() < deadline:
            try:
                with self.session("postmaster"):
                    return
            except (OSError, imaplib.IMAP4.error):
                time.sleep(0.02)
        raise RuntimeError(f"Dovecot did not start:\n{(self.root / 'log').read_text()}")

    def stop(self):
        if self._process:
            self._process.terminate()
            self._process.wait()

    def new_user(self):
        """An address whose mailbox no other test has used."""
        return f"game-{uuid4().hex[:8]}@example.org"

    @contextmanager
    def session(self, user):
        """An imaplib connection, for acting as the mailbox's owner."""
        with imaplib.IMAP4("127.0.0.1", self.port, timeout=20) as imap:
            imap.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            imap.authenticate("PLAIN", lambda _: f"\0{user}\0{self.password}")
            yield imap

    def append(self, user, *raws, folder="INBOX", received=None):
        with self.session(user) as imap:
            if folder != "INBOX":
                imap.create(f'"{folder}"')
            for raw in raws:
                status, answer = imap.append(f'"{folder}"', None, received, raw)
                assert status == "OK", answer

    def fill(self, user, raws, received=None):
        """Put thousands of messages in the inbox quickly, by writing their files."""
        when = (received or datetime.now(UTC)).timestamp()
        with self.session(user) as imap:
            imap.select()
            batch = time.time_ns()
            for number, raw in enumerate(raws):
                name = f"{int(when)}.{batch}_{number:07}.test,S={len(raw)}:2,"
                path = self._maildir(user, "INBOX") / "cur" / name
                path.write_bytes(raw)
                os.utime(path, (when, when))
                os.chown(path, self._owner.pw_uid, self._owner.pw_gid)
            imap.select()

    def recreate(self, user, folder="INBOX"):
        """Give the folder a new UIDVALIDITY, and number its mail afresh from 1."""
        maildir = self._maildir(user, folder)
        for path in [maildir / "dovecot-uidlist", *maildir.glob("dovecot.index*")]:
            path.unlink()
        for path in self._maildir(user, "INBOX").glob("dovecot.list.index*"):
            path.unlink()

    def _maildir(self, user, folder):
        top = self.root / "mail" / user.lower() / "Maildir"
        return top if folder == "INBOX" else top / f".{folder}"

    def _configure(self):
        import grp  # Windows has neither, and skips the tests that need Dovecot
        import pwd

        if os.getuid() == 0:  # Dovecot will not touch mail or strangers as root
            self._owner, internal = pwd.getpwnam("nobody"), pwd.getpwnam("dovecot")
            login_user = "dovenull"
        else:
            self._owner = internal = pwd.getpwuid(os.getuid())
            login_user = internal.pw_name
        (self.root / "mail").mkdir()
        os.chown(self.root / "mail", self._owner.pw_uid, self._owner.pw_gid)
        certificate = self._authority.issue_cert("localhost", "127.0.0.1")
        certificate.private_key_and_cert_chain_pem.write_to_path(self.root / "server.pem")
        with ExitStack() as held:
            spare = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(2)]
            self.port, self.tls_port = (each.getsockname()[1] for each in spare)
        self.url = f"imaps://127.0.0.1:{self.tls_port}"
        self.starttls_url = f"imap://127.0.0.1:{self.port}"
        settings = SETTINGS.format(
            root=self.root,
            login_user=login_user,
            internal=internal,
            internal_group=grp.getgrgid(internal.pw_gid).gr_name,
            owner=self._owner,
            password=self.password,
            port=self.port,
            tls_port=self.tls_port,
            extra=self._extra,
        )
        (self.root / "dovecot.conf").write_text(settings, encoding="utf-8")
