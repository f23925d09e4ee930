"""A DNS server on loopback that publishes DKIM keys, and a signer that uses them."""

import socket
import threading
from base64 import b64encode
from functools import cache

import dkim
import dns.message
import dns.rcode
import dns.rrset
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import (
    Encoding,
    NoEncryption,
    PrivateFormat,
    PublicFormat,
)

# What two big providers sign: neither Content-Type at Gmail, nor To and Cc at Outlook.
GMAIL = ("to", "cc", "subject", "message-id", "date", "from", "in-reply-to", "references")
OUTLOOK = ("from", "date", "subject", "message-id", "content-type", "mime-version")


@cache
def key_pair(kind="rsa", bits=2048):
    """The private key as dkimpy wants it, and the DNS record of the public one."""
    if kind == "ed25519":
        key = ed25519.Ed25519PrivateKey.generate()
        private, public = b64encode(key.private_bytes_raw()), key.public_key().public_bytes_raw()
    else:
        key = rsa.generate_private_key(65537, bits)
        private = key.private_bytes(Encoding.PEM, PrivateFormat.TraditionalOpenSSL, NoEncryption())
        public = key.public_key().public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return private, f"v=DKIM1; k={kind}; p={b64encode(public).decode()}"


class _Signer(dkim.DKIM):
    """dkimpy writes no x= of its own."""

    expires = None

    def gen_header(self, fields, *rest, **options):
        if self.expires:
            fields.insert(-1, (b"x", b"%d" % self.expires.timestamp()))
        return super().gen_header(fields, *rest, **options)


class Nameserver:
    """Set `silent` to answer nothing, or `failing` to answer SERVFAIL."""

    def __init__(self):
        self.records = {}  # name -> text
        self.queries = []
        self.silent = False
        self.failing = False

    def __enter__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._socket.sendto(b"", self._socket.getsockname())
        self._thread.join()
        self._socket.close()

    def sign(
        self,
        raw,
        domain,
        *,
        selector=None,
        headers=None,
        algorithm="rsa-sha256",
        canonicalize="relaxed/relaxed",
        length=False,
        bits=2048,
        publish=True,
        expires=None,
    ):
        """The mail with a signature on top, whose key is published unless told otherwise."""
        kind = algorithm.partition("-")[0]
        selector = selector or kind
        private, record = key_pair(kind, bits)
        if publish:
            self.records[f"{selector}._domainkey.{domain}".lower()] = record
        signer = _Signer(raw, signature_algorithm=algorithm.encode())
        signer.expires = expires
        signature = signer.sign(
            selector.encode(),
            domain.encode(),
            private,
            canonicalize=canonicalize.encode().split(b"/"),
            include_headers=headers,
            length=length,
        )
        return signature + raw

    def seal(self, raw, domain, results, headers):
        """The mail with a new ARC set on top, which records `results`, such as "dkim=none"."""
        private, self.records[f"arc._domainkey.{domain}"] = key_pair()
        chain = "pass" if raw.startswith(b"ARC-Seal:") else "none"
        checked = f"Authentication-Results: mx.{domain}; arc={chain}; {results}\r\n".encode()
        fields = dkim.arc_sign(
            checked + raw,
            b"arc",
            domain.encode(),
            private,
            f"mx.{domain}".encode(),
            include_headers=[name.encode() for name in headers],
        )
        assert fields
        return b"".join(fields) + raw

    def _serve(self):
        while True:
            packet, client = self._socket.recvfrom(4096)
            if not packet:
                return
            query = dns.message.from_wire(packet)
            name = query.question[0].name.to_text(omit_final_dot=True).lower()
            self.queries.append(name)
            if not self.silent:
                self._socket.sendto(self._answer(query, name).to_wire(), client)

    def _answer(self, query, name):
        response = dns.message.make_response(query)
        if self.failing:
            response.set_rcode(dns.rcode.SERVFAIL)
        elif (text := self.records.get(name)) is None:
            response.set_rcode(dns.rcode.NXDOMAIN)
            response.authority.append(dns.rrset.from_text(".", 300, "IN", "SOA", ". . 1 1 1 1 300"))
        else:
            pieces = " ".join(f'"{text[at : at + 255]}"' for at in range(0, len(text), 255))
            response.answer.append(dns.rrset.from_text(f"{name}.", 600, "IN", "TXT", pieces))
        return response
