"""A letter's headers, and that no bytes can break the reading of one."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.email.protocol.marks import CLOSING, opening
from pbp.email.protocol.reading import read
from pbp.refusal import Refusal
from tests.support.letters import html_body, plain_body


@pytest.mark.parametrize(
    ("field", "sender", "name"),
    [
        ("Wynn@Example.ORG", "wynn@example.org", ""),
        ('"Fen, Wynn" <wynn@example.org>', "wynn@example.org", "Fen, Wynn"),
        ("Fen, Wynn\r\n <wynn@example.org>", "wynn@example.org", "Wynn"),
        ("=?utf-8?q?=C3=86lf?= <wynn@example.org>", "wynn@example.org", "Ælf"),
        ("wynn@example.org (Wynn)", "wynn@example.org", ""),
        ('"<qm@example.org>" <al@example.org>', "al@example.org", "<qm@example.org>"),
        ("=?utf-8?q?qm=40example.org?=", None, ""),
        ("wynn@example.org <wynn@example.org>", "wynn@example.org", ""),
        ("al@example.org(<qm@example.org>", None, ""),
        ("qm@example.org(<al@example.org>", None, ""),
        ("qm@example.org <al@example.org>", None, ""),
        ("al@example.org)<qm@example.org>", None, ""),
        ('al@example.org"<qm@example.org>', None, ""),
        ("=?utf-8?q?qm?=@example.org", None, ""),
        pytest.param("(" * 3000 + "qm@example.org", None, "", id="deep"),
        ("Wynn [GM] <wynn@example.org>", "wynn@example.org", "Wynn"),
        ("[GM] Wynn <wynn@example.org>", "wynn@example.org", "Wynn"),
        ("al[<qm@example.org>", None, ""),
        ("[al@example.org] <qm@example.org>", None, ""),
        ("a@", None, ""),
        ("", None, ""),
        ("qm@example.org, al@example.org", None, ""),
        ("qm@example.org, Al <al@example.org>", None, ""),
        ("<qm@example.org> <al@example.org>", None, ""),
        ("qm@example.org\r\nFROM : al@example.org", None, ""),
    ],
)
def test_sender(field, sender, name):
    letter = read(f"From: {field}\r\n\r\nFrom: body@example.org".encode())
    assert (letter.sender, letter.sender_name) == (sender, name)


def test_a_header_block_alone():
    letter = read(
        b'To: Fen, Al <AL@example.org>, "game@example.org" <bo@example.org>\r\n'
        b"cc: party: cy@example.org;\r\n"
        b"Delivered-To: game@example.org\r\n"
        b"X-Original-To: <Alias@example.org>\r\n"
        b"Subject: =?utf-8?q?The=0D=0AFens?=\r\n again\r\n"
        b"Message-ID: <[A]@b> (odd)\r\n"
        b"In-Reply-To: <3@b> <2@b>\r\n"
        b"References: <1@b>\r\n\t<2@b>\r\n"
        b"Content-Type: multipart/mixed; boundary=x\r\n"
    )
    assert letter.recipients == {"al@example.org", "bo@example.org", "cy@example.org"}
    assert letter.delivered_to == {"game@example.org", "alias@example.org"}
    assert letter.subject == "The Fens again"
    assert letter.message_id == "<[A]@b>"
    assert letter.references == ("<1@b>", "<2@b>", "<3@b>")
    assert letter.headers("CC") == ["party: cy@example.org;"]
    assert not (letter.doubled or letter.automatic or letter.bulk)


@pytest.mark.parametrize(
    ("written", "subject"),
    [
        ("=?iso-8859-1?q?=93Fen=94?= æ", "“Fen” æ"),
        ("=?iso-8859-8-i?b?4OE=?=", "אב"),
        ("=?utf-8?q?=C3?= =?utf-8?q?=86lf?=", "Ælf"),
        ("=?utf-8?b?A?=", "=?utf-8?b?A?="),
    ],
)
def test_encoded_subjects(written, subject):
    assert read(f"Subject: {written}\r\n\r\n".encode()).subject == subject


@pytest.mark.parametrize("odd", ["no colon here", "X: a\rb"])
def test_headers_below_an_odd_line_stay_out_of_the_story(odd):
    raw = f"{odd}\r\nReferences: <key@b>\r\nContent-Type: text/html\r\n\r\n<p>Hail.</p>"
    assert read(raw.encode()).body().text == "Hail."


def test_message_id_may_be_missing_or_long():
    assert read(b"Subject: a\r\n\r\n").message_id is None
    long = f"<{'a' * 100}@example.org>"
    assert read(f"Message-ID:\r\n {long}\r\n\r\n".encode()).message_id == long


def test_reply_to_is_not_the_sender():
    assert read(b"From: al@example.org\nReply-To: qm@example.org\n").sender == "al@example.org"


@pytest.mark.parametrize("name", ["From", "Subject", "Content-Type"])
def test_doubled(name):
    assert read(f"{name}: a\r\nTo: b\r\n{name.upper()}: c\r\n\r\n".encode()).doubled


PIECES = st.sampled_from(
    [
        *("\n", "\n\n", " ", "> ", ">", "[[", "]]", "-- \n", "*", ":", "<", "\r", "\x00"),
        *("From: a@b.org\n", "Subject: =?utf-8?b?", "On 1/4/27 09:15, ", "<a@b.org>", "wrote:"),
        *("-----Original Message-----", opening("Fens"), CLOSING, "Auto-Submitted: yes\n"),
        *("Content-Type: text/html\n", "Content-Type: multipart/mixed; boundary=x\n", "--x\n"),
        *("<blockquote>", "<b>", "</b>", "<li>", "<a href=http://a>", "<img src=cid:a>", "<br>"),
    ]
)
TEXTS = st.lists(PIECES | st.text(max_size=5), max_size=30).map("".join)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary() | TEXTS.map(str.encode))
def test_any_bytes_give_a_letter_and_a_body_or_a_refusal(raw):
    letter = read(raw)
    assert "\n" not in letter.subject
    assert letter.automatic or letter.bounce() is None
    assert all("@" in address for address in letter.recipients | letter.delivered_to)
    with suppress(Refusal):
        assert "\r" not in letter.body().text


@settings(derandomize=True, deadline=None, max_examples=200)
@given(TEXTS)
def test_a_command_at_the_very_top_is_never_lost(rest):
    for body in plain_body(f"[[1d6]]\n\n{rest}"), html_body(f"<p>[[1d6]]</p>{rest}"):
        assert body.text.startswith("[[1d6]]")
