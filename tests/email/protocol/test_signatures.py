import re
import time
from datetime import UTC, datetime, timedelta

import pytest
from dkim import rfc822_parse
from dkim.canonicalization import Relaxed
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pbp.email.protocol.dkim_keys import Keys
from pbp.email.protocol.signatures import MAX_SIGNATURES, TryLater, Verifier
from pbp.email.protocol.transport.account import Outage
from pbp.refusal import Refusal
from tests.support.dns import GMAIL, OUTLOOK, key_pair

DOMAIN = "example.com"
KEY = f"rsa._domainkey.{DOMAIN}"
HEAD = (
    b"From: Ann <ann@example.com>\r\n"
    b'To: "Hunt, The" <Game@Example.org>,\r\n ben@example.net\r\n'
    b"Cc: cat@example.net\r\n"
    b"Subject: The ford\r\n"
    b"Message-ID: <1@example.com>\r\n"
    b"Content-Type: text/plain\r\n\r\n"
)
MAIL = HEAD + b"I leap.  [[2d6]] \r\n"

quick = settings(
    derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


@pytest.fixture
def verify(nameserver):
    verifier = Verifier(nameserver.address)
    return lambda raw, domain=DOMAIN: verifier.verify(raw, domain)


@pytest.fixture
def signed(nameserver):
    return nameserver.sign(MAIL, DOMAIN)


@pytest.mark.parametrize("algorithm", ["rsa-sha256", "ed25519-sha256"])
@pytest.mark.parametrize("form", ["relaxed/relaxed", "simple/simple", "relaxed/simple"])
def test_a_good_signature_and_its_forgeries(nameserver, verify, algorithm, form):
    raw = nameserver.sign(MAIL, DOMAIN, algorithm=algorithm, canonicalize=form)
    [signature] = verify(raw)
    assert signature.signed == {"from", "to", "cc", "subject", "message-id", "content-type"}
    assert signature.recipients == {"game@example.org", "ben@example.net", "cat@example.net"}
    assert verify(raw.replace(b"\r\n", b"\n")) == [signature]
    for forgery in (raw.replace(b"[[2d6", b"[[9d6"), raw.replace(b"ann@", b"qm@"), raw + b"P.S."):
        assert verify(forgery) == []


bodies = st.lists(st.sampled_from([b" ", b"\t", b"\r\n", b"\n", b"\r", b"a"])).map(b"".join)


@quick
@given(bodies, bodies)
def test_bodies_are_relaxed_as_dkimpy_does_it(nameserver, verify, body, added):
    raw = nameserver.sign(HEAD + body, DOMAIN, algorithm="ed25519-sha256")
    assert verify(raw)
    forms = {Relaxed.canonicalize_body(rfc822_parse(each)[1]) for each in (raw, raw + added)}
    assert bool(verify(raw + added)) == (len(forms) == 1)


@pytest.mark.parametrize(
    ("signer", "domain"),
    [
        ("Example.COM", "EXAMPLE.com"),
        ("example.com", "mail.example.com"),
        ("example.co.uk", "mail.example.co.uk"),
        ("gmx.de", "gmx.de"),
        ("gmx.de", "mail.gmx.de"),
        ("xn--bcher-kva.example", "bücher.example"),
    ],
)
def test_aligned(nameserver, verify, signer, domain):
    assert verify(nameserver.sign(MAIL, signer), domain)


@pytest.mark.parametrize(
    ("signer", "domain"),
    [
        ("example.net", "example.com"),
        ("ample.com", "example.com"),
        ("example.com.example.net", "example.com"),
        ("com", "example.com"),
        ("co.uk", "example.co.uk"),
        ("github.io", "ann.github.io"),
        ("police.uk", "ann.police.uk"),
        ("rival.co.uk", "example.co.uk"),
        ("rival.example.com", "ann.example.com"),
        ("rival.example.com", "example.com"),
    ],
)
def test_unaligned_costs_no_look_up(nameserver, verify, signer, domain):
    assert verify(nameserver.sign(MAIL, signer), domain) == []
    assert nameserver.queries == []


def test_unsigned(nameserver, verify):
    assert (verify(MAIL), nameserver.queries) == ([], [])


@pytest.mark.parametrize("flaw", [{"length": True}, {"algorithm": "rsa-sha1"}, {"publish": False}])
def test_signatures_that_prove_too_little(nameserver, verify, flaw):
    assert verify(nameserver.sign(MAIL, DOMAIN, **flaw)) == []


def test_from_must_be_signed(nameserver, signed, verify):
    assert verify(re.sub(rb"\bfrom\b", b"date", signed)) == []
    assert nameserver.queries == []


def test_expiry_is_judged_by_the_time_of_receipt(nameserver):
    sent = datetime(2026, 3, 1, tzinfo=UTC)
    raw = nameserver.sign(MAIL, DOMAIN, expires=sent + timedelta(days=1))
    verifier = Verifier(nameserver.address)
    assert verifier.verify(raw, DOMAIN, sent + timedelta(minutes=1))
    assert not verifier.verify(raw, DOMAIN, sent + timedelta(days=2))


def test_every_signature_is_tried(nameserver, signed, verify):
    raw = nameserver.sign(signed, DOMAIN, algorithm="ed25519-sha256")
    raw = nameserver.sign(raw, DOMAIN, selector="gone", publish=False)
    for _ in range(MAX_SIGNATURES):
        raw = nameserver.sign(raw, "example.net", algorithm="ed25519-sha256")
    assert len(verify(b"DKIM-Signature: nonsense\r\n" + raw)) == 2


def test_look_ups_for_one_mail_are_limited(nameserver, signed, verify):
    header = signed.removesuffix(MAIL)
    verify(b"".join(header.replace(b"s=rsa", b"s=k%d" % n) for n in range(20)) + MAIL)
    assert len(nameserver.queries) == MAX_SIGNATURES


@pytest.mark.parametrize(
    "line",
    [
        b"From: qm@example.com",
        b"From : qm@example.com",
        b"X: y\r\nFrom : qm@example.com",
        b"X: y\rFrom: qm@example.com",
        b"SUBJECT: Another",
        b"Content-Type: text/html",
    ],
)
def test_doubled_headers(nameserver, verify, line):
    assert verify(line + b"\r\n" + nameserver.sign(MAIL, DOMAIN, headers=GMAIL)) == []


def test_added_headers_are_not_vouched_for(signed, verify):
    [original] = verify(signed)
    [replay] = verify(b"To: other@example.org\r\nMessage-ID: <2@example.com>\r\n" + signed)
    assert replay.recipients == original.recipients
    assert replay.signed == original.signed - {"message-id"}
    assert replay.fingerprint == original.fingerprint


def test_unsigned_recipients(nameserver, verify):
    [signature] = verify(nameserver.sign(MAIL, DOMAIN, headers=OUTLOOK))
    assert (signature.recipients, signature.signed) == (set(), set(OUTLOOK))


def test_a_fingerprint_follows_the_signing_and_not_its_spelling(nameserver, signed, verify):
    header = signed.removesuffix(MAIL)
    tags, value = re.split(rb"(?<=\sb=)", header)
    value = b"".join(value.split())
    spare_bits = value[:-3] + bytes([value[-3] + 1]) + b"=="
    [original] = verify(signed)
    for spelling in (value[:9] + b"\r\n\t " + value[9:], spare_bits):
        assert verify(tags.replace(b"; ", b";  ") + spelling + b"\r\n" + MAIL) == [original]
    assert verify(header + signed) == [original]
    [other] = verify(nameserver.sign(MAIL + b"Again.\r\n", DOMAIN))
    assert other.fingerprint != original.fingerprint


@pytest.mark.parametrize("fault", ["silent", "failing"])
def test_dns_trouble_means_try_later(nameserver, signed, fault):
    setattr(nameserver, fault, True)
    with pytest.raises(TryLater, match="PBP_NAMESERVER") as trouble:
        Verifier(nameserver.address, timeout=0.1).verify(signed, DOMAIN)
    assert isinstance(trouble.value, Outage)


@pytest.mark.parametrize("record", ["", "v=DKIM1; p=", "p=AAAA", "k=x; p=", "k=ed25519", "junk"])
def test_a_revoked_or_broken_key(nameserver, signed, verify, record):
    nameserver.records[KEY] = record or " "
    assert verify(signed) == []


def test_another_key(nameserver, signed, verify):
    nameserver.records[KEY] = key_pair("rsa", 1024)[1]
    assert verify(signed) == []


@quick
@given(st.integers(0, 800), st.integers(0, 20), st.binary(max_size=6))
def test_no_damage_crashes_or_changes_what_is_vouched_for(signed, verify, at, length, junk):
    [original] = verify(signed)
    for signature in verify(signed[:at] + junk + signed[at + length :]):
        assert signature.fingerprint == original.fingerprint


def test_floods_are_turned_away(signed, verify):
    assert verify(signed + b" " * 2_000_000 + b"x") == []
    assert verify(b"X: y\r\n" + b" y\r\n" * 500_000 + signed) == []
    assert verify(signed.replace(b" b=", b" b=" + b"\r\n " * 20_000 + b"!")) == []


class TestKeys:
    @pytest.fixture
    def keys(self, nameserver):
        return Keys(nameserver.address, timeout=5)

    def test_keys_and_misses_are_remembered_until_they_expire(self, nameserver, keys, monkeypatch):
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now)
        assert keys.find(KEY) is None
        nameserver.records[KEY] = key_pair()[1]
        assert keys.find(KEY) is None
        now += 301
        assert keys.find(KEY)
        del nameserver.records[KEY]
        now += 599
        assert keys.find(KEY)
        now += 2
        assert keys.find(KEY) is None
        assert len(nameserver.queries) == 3

    def test_a_failure_is_not_remembered(self, nameserver, signed, keys):
        nameserver.failing = True
        with pytest.raises(TryLater):
            keys.find(KEY)
        nameserver.failing = False
        assert keys.find(KEY)

    @pytest.mark.parametrize("selector", ["a..b", "x" * 70, "x." * 200 + "x"])
    def test_an_impossible_name_has_no_key(self, keys, selector):
        assert keys.find(f"{selector}._domainkey.{DOMAIN}") is None

    @pytest.mark.parametrize("text", ["dns.example.org", "127.0.0.1:x", "[::1"])
    def test_a_malformed_nameserver(self, text):
        with pytest.raises(Refusal, match="IP address"):
            Verifier(text)
