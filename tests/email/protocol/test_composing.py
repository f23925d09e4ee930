import email
import email.policy
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pbp.email.protocol.composing import compose
from pbp.refusal import Refusal

PARTS = {
    "sender": "game@example.org",
    "sender_name": "The Boar Hunt",
    "to": "ann@example.com",
    "to_name": "Ann",
    "subject": "Re: The ford",
    "text": "Ælfstan rolls 9.\n",
    "html": "<p>Ælfstan rolls <b>9</b>.</p>\n",
    "message_id": "<1@example.org>",
    "date": datetime(2026, 3, 1, 12, tzinfo=UTC),
}
HEADERS = ["From", "To", "Subject", "Date", "Message-ID", "MIME-Version"]

awkward = st.lists(
    st.text(max_size=8)
    | st.sampled_from(
        ["\r\nBcc: x@example.net", "\n\n", "\r", "\u2028", "\x85", "\ud800", '"', "\\", "<", ">",
         ",", " ", "=?utf-8?q?=0D=0ABcc:x?=", "x" * 1000, "é" * 90, "\n--=_alternative\n", "\n.\n"]
    ),
    max_size=5,
).map("".join)  # fmt: skip


def on_the_wire(**changes):
    raw = compose(**PARTS | changes)
    assert raw.isascii()
    assert raw.endswith(b"\r\n")
    assert all(re.fullmatch(rb"[\t -~]{0,998}", line) for line in raw.split(b"\r\n"))
    return raw


def read_back(**changes):
    message = email.message_from_bytes(on_the_wire(**changes), policy=email.policy.default)
    for part in message.walk():
        assert not part.defects
        assert not [defect for value in part.values() for defect in value.defects]
    return message


def content(part):
    return part.get_content().replace("\r\n", "\n")


def test_a_mail_reads_back():
    message = read_back(reply_to="list@example.net", headers={"X-Game": "Ælf"})
    assert message["From"] == "The Boar Hunt <game@example.org>"
    assert message["To"] == "Ann <ann@example.com>"
    assert message["Reply-To"] == "list@example.net"
    assert message["X-Game"] == "Ælf"
    assert message["Date"].datetime == PARTS["date"]
    assert message.get_content_type() == "multipart/alternative"
    assert [content(part) for part in message.iter_parts()] == [PARTS["text"], PARTS["html"]]


def test_text_alone_is_one_part():
    message = read_back(html=None)
    assert (message.get_content_type(), content(message)) == ("text/plain", PARTS["text"])


def test_ours_are_marked_as_a_machines():
    assert read_back()["Auto-Submitted"] == "auto-generated"
    assert read_back()["X-Auto-Response-Suppress"] == "All"
    assert read_back(in_reply_to="<0@example.com>")["Auto-Submitted"] == "auto-replied"
    assert read_back(automatic=False).keys() == [*HEADERS, "Content-Type"]


def test_long_ids_go_out_as_they_came():
    parent = f"<{'CAx+y=_/%$' * 10}@mail.example.com>"
    raw = on_the_wire(in_reply_to=parent, references=["key@example.org", parent]).decode()
    assert f"\r\nIn-Reply-To: {parent}\r\n" in raw
    assert f"\r\nReferences: <key@example.org>\r\n {parent}\r\n" in raw
    assert read_back(in_reply_to=parent)["References"] == parent


@pytest.mark.parametrize(
    "subject",
    [
        "",
        "Ælfstan — at the ford 🐗",
        "=?utf-8?q?typed?=",
        "word " * 60 + "end",
        "猪" * 90,
        "x" * 1200,
        "word " * 300 + "end",
    ],
    ids=range(7),
)
def test_subjects_survive(subject):
    assert read_back(subject=subject)["Subject"] == subject


@pytest.mark.parametrize("name", ["Ælfstan, son of Osric", 'A "B" <c@d.org>, E\\', "=?utf-8?q?x?="])
def test_names_stay_names(name):
    [address] = read_back(to_name=name)["To"].addresses
    assert (address.display_name, address.addr_spec) == (name, "ann@example.com")


def test_international_addresses():
    assert read_back(to="ann@straße.example")["To"] == "Ann <ann@xn--strae-oqa.example>"
    assert read_back(to="åsa@example.com")["To"].groups[0].display_name == "Ann åsa@example.com"


@pytest.mark.parametrize("field", ["sender", "to", "reply_to"])
@pytest.mark.parametrize("address", ["ann", "a@b.org\r\nBcc: c@d.org", "a@b.org, c@d.org", "a@b\n"])
def test_a_malformed_address_is_refused(field, address):
    with pytest.raises(Refusal, match="not a mail address"):
        compose(**PARTS | {field: address})


@pytest.mark.parametrize("name", ["X: y\r\nBcc", "subject", "Content-Type", ""])
def test_an_extra_header_cannot_double_or_add_another(name):
    with pytest.raises(ValueError, match="cannot be added"):
        compose(**PARTS, headers={name: "x"})


def test_attachments():
    files = [("ledger.json", "application/json", b"[]"), ('Ælf "1".png', "image/png", b"\0\xff\n")]
    message = read_back(attachments=files)
    assert content(message.get_body(["plain"])) == PARTS["text"]
    assert files == [
        (part.get_filename(), part.get_content_type(), part.get_content())
        for part in message.iter_attachments()
    ]


@settings(derandomize=True, max_examples=120, deadline=None)
@given(awkward)
def test_no_text_adds_a_header_or_a_part(text):
    fields = ["sender_name", "to_name", "subject", "text", "html", "message_id"]
    raw = on_the_wire(
        **dict.fromkeys(fields, text),
        in_reply_to=f"a{text}",
        references=[text],
        headers={"X-Note": text},
        attachments=[(text, text, b"x")],
        automatic=False,
    )
    message = email.message_from_bytes(raw)
    assert message.keys() == [*HEADERS, "In-Reply-To", "References", "X-Note", "Content-Type"]
    assert [len(part) for part in message.walk()][1:] == [1, 2, 2, 3]
    to = email.message_from_bytes(raw, policy=email.policy.default)["To"]
    assert [address.addr_spec for address in to.addresses] == ["ann@example.com"]


@settings(derandomize=True, max_examples=100, deadline=None)
@given(awkward)
def test_any_body_survives(text):
    expected = re.sub(r"\r\n?", "\n", f"{text}.\n").encode(errors="replace").decode()
    assert content(read_back(text=f"{text}.\n").get_body(["plain"])) == expected
