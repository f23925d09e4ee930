import pytest

from pbp.email.protocol.transport.account import Login, Server
from pbp.refusal import Refusal


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("imaps://mail.example.org", Server("imap", "mail.example.org", 993, True)),
        ("imap://mail.example.org", Server("imap", "mail.example.org", 143, False)),
        ("smtps://mail.example.org", Server("smtp", "mail.example.org", 465, True)),
        ("smtp://mail.example.org", Server("smtp", "mail.example.org", 587, False)),
        (" IMAPS://Mail.Example.org:1993/\n", Server("imap", "mail.example.org", 1993, True)),
        ("smtp://[::1]:25", Server("smtp", "::1", 25, False)),
        ("imaps://bücher.example", Server("imap", "xn--bcher-kva.example", 993, True)),
        ("imaps://a%40b.org@example.org", Server("imap", "example.org", 993, True, "a@b.org")),
        ("imaps://a@b.org@example.org", Server("imap", "example.org", 993, True, "a@b.org")),
    ],
)
def test_urls(url, expected):
    assert Server.parse(url, expected.protocol) == expected


@pytest.mark.parametrize(
    "url",
    ["", "example.org", "smtps://a.org", "imaps://", "imaps://a.org:x", "imaps://a.org:0",
     "imaps://a.org:99999", "imaps://[::1", "imaps://a..org", "imaps://a b", "imaps://a.org/Box"],
)  # fmt: skip
def test_a_bad_url_is_shown_the_right_form(url):
    with pytest.raises(Refusal, match=r"imaps://imap\.example\.org:993"):
        Server.parse(url, "imap")


@pytest.mark.parametrize("password", ["hunter2", "hunter2/x", "hunter2#x", "x@hunter2"])
def test_a_password_in_the_url_is_refused_and_not_repeated(password):
    with pytest.raises(Refusal) as refusal:
        Server.parse(f"imaps://ann:{password}@example.org", "imap")
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize(
    ("host", "loopback"),
    [
        ("localhost", True),
        ("127.0.0.1", True),
        ("[::1]", True),
        ("192.0.2.1", False),
        ("localhost.example.org", False),
        ("127.0.0.1.example.org", False),
    ],
)
def test_loopback(host, loopback):
    assert Server.parse(f"smtp://{host}", "smtp").loopback is loopback


def test_a_login_does_not_show_its_secret():
    assert "hunter2" not in repr(Login("ann", {"password": "hunter2"}.popitem))
