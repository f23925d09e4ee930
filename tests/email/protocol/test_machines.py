import pytest

from pbp.email.protocol.reading import Bounce, MachineEvidence
from tests.support.letters import letter, multipart, part

MEMBER = "From: wynn@example.org\n"
RETURNED = "Received: from a by b\nMessage-ID: <ours@example.org>\nSubject: The Fens\n\n[[1d6]]"


@pytest.mark.parametrize(
    "field",
    [
        "Auto-Submitted: auto-replied",
        "Auto-Submitted: auto-generated\nCc: game@example.org",
        "Return-Path: <>",
        "Return-Path: <MAILER-DAEMON@example.org>",
        "Precedence: auto_reply",
        "X-Autoreply: yes",
        "X-Apple-Action: VACATION",
        "X-Auto-Response-Suppress: All\nX-MS-Exchange-Inbox-Rules-Loop: wynn@example.org",
        "Subject: Automatic reply: The Fens",
        "Subject: =?utf-8?q?R=C3=A9ponse_automatique_:?= The Fens",
        "Subject: Re: The Fens (Automatic Response)",
    ],
)
def test_automatic_replies_are_not_bounces(field):
    mail = letter(part("I am away."), f"{MEMBER}In-Reply-To: <ours@example.org>\n{field}\n")
    assert mail.automatic
    assert mail.bounce() is None


@pytest.mark.parametrize(
    "field",
    [
        "Auto-Submitted: no",
        "X-Auto-Response-Suppress: All",
        "Subject: Re: Automatic reply: The Fens",
        "Subject: Out of office next week",
        "Subject: Returned mail and a broken sword",
        "Feedback-ID: i123:Fastmail",
    ],
)
def test_people(field):
    mail = letter("\nI could not deliver the 550 arrows to al@example.org.", f"{MEMBER}{field}\n")
    assert not mail.automatic
    assert not mail.bulk


@pytest.mark.parametrize(
    ("field", "evidence"),
    [
        ("Subject: The Fens", MachineEvidence.NONE),
        ("Subject: Out of office: back on Monday", MachineEvidence.SUGGESTED),
        ("Subject: Undeliverable: my oath", MachineEvidence.SUGGESTED),
        ("List-Unsubscribe: <mailto:a@example.org>", MachineEvidence.SUGGESTED),
        ("Subject: Out of office: back on Monday\nX-Autoreply: yes", MachineEvidence.PROVEN),
        ("Precedence: bulk\nAuto-Submitted: auto-replied", MachineEvidence.PROVEN),
        ("Return-Path: <>", MachineEvidence.PROVEN),
    ],
)
def test_how_sure_we_are(field, evidence):
    assert letter(part("[[away until monday]]"), f"{MEMBER}{field}\n").machine is evidence


def test_a_person_may_forward_a_bounce():
    assert not letter(
        f"\n550 5.1.1 No such user\n{RETURNED}", f"{MEMBER}Subject: Fwd: x\n"
    ).automatic


@pytest.mark.parametrize("field", ["Precedence: list", "Precedence: Bulk", "List-Id: <a.b>"])
def test_list_mail_is_bulk_unless_a_machine_wrote_it(field):
    post = letter(part("Hail."), f"{MEMBER}{field}\n")
    assert (post.bulk, post.automatic) == (True, False)
    notice = letter(part("Hail."), f"{MEMBER}{field}\nAuto-Submitted: auto-generated\n")
    assert (notice.bulk, notice.automatic) == (False, True)


def report(action):
    status = f"Action: {action}\nDiagnostic-Code: smtp; 550 5.1.1 No such\n user\n"
    parts = part("Sorry."), part(status, "message/delivery-status")
    returned = part(RETURNED, "text/rfc822-headers")
    return letter(multipart("report; report-type=delivery-status", *parts, returned), MEMBER)


def test_standard_bounce():
    assert report("failed").bounce() == Bounce(("<ours@example.org>",), "550 5.1.1 No such user")


@pytest.mark.parametrize("action", ["delayed", "delivered"])
def test_other_reports_are_not_bounces(action):
    assert report(action).automatic
    assert report(action).bounce() is None


@pytest.mark.parametrize("sender", ["MAILER-DAEMON@example.org", "wynn@example.org"])
def test_bounce_in_plain_words(sender):
    mail = letter(f"\nal@example.org: mailbox is full\n\n{RETURNED}", f"From: {sender}\n")
    assert mail.bounce() == Bounce(("<ours@example.org>",), "al@example.org: mailbox is full")
    assert mail.machine is MachineEvidence.PROVEN


def test_delay_warning_in_plain_words():
    text = f"\nYour message has not yet been delivered.\n\n{RETURNED}"
    assert letter(text, "From: Mailer-Daemon@example.org\n").bounce() is None


def test_read_receipt():
    mail = letter(multipart("report; report-type=disposition-notification", part("Read.")), MEMBER)
    assert mail.automatic
    assert mail.bounce() is None
