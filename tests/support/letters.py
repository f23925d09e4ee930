"""Mails to read, built from their parts."""

import base64

from pbp.email.protocol.reading import read

REPLY_FIELDS = (
    "From: Wynn <wynn@example.org>\nTo: game@example.org\nSubject: Re: The Fens\n"
    "In-Reply-To: <1@example.org>\n"
)


def part(content, kind="text/plain; charset=utf-8", fields=""):
    data = content if isinstance(content, bytes) else content.replace("\n", "\r\n").encode()
    encoded = base64.encodebytes(data).decode()
    return f"{fields}Content-Type: {kind}\nContent-Transfer-Encoding: base64\n\n{encoded}"


def html(content):
    return part(content, "text/html; charset=utf-8")


def multipart(kind, *parts):
    boundary = f"b{sum(map(len, parts))}x"
    inside = "".join(f"--{boundary}\n{each}\n" for each in parts)
    return f"Content-Type: multipart/{kind}; boundary={boundary}\n\n{inside}--{boundary}--\n"


def letter(content, fields=REPLY_FIELDS):
    return read((fields + content).replace("\n", "\r\n").encode())


def plain_body(text):
    return letter(part(text)).body()


def html_body(text):
    return letter(html(text)).body()
