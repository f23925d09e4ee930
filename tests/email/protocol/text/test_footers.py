"""A list's footer goes, and nothing of the author's goes with it."""

import pytest

from pbp.email.protocol import lists, marks
from pbp.email.protocol.text.footers import without_footers
from tests.support.letters import REPLY_FIELDS, html, part
from tests.support.lists import GoogleGroups, GroupsIo, Mailman

each_kind = pytest.mark.parametrize("kind", [Mailman, GoogleGroups, GroupsIo])


def body(kind, content):
    mailing_list = lists.MailingList(kind.address, "game@example.org", "[Test]")
    return lists.read((REPLY_FIELDS + content).encode(), mailing_list).body()


@each_kind
def test_the_authors_signature_is_still_known_above_a_footer(kind):
    read = body(kind, part(f"I leap.\n\n-- \nAnn, ann@example.org\n{kind.footer}"))
    assert (read.text, read.signature) == ("I leap.", "Ann, ann@example.org")


@each_kind
def test_a_footer_quoted_without_marks_goes_and_what_follows_stays(kind):
    ours = f"{marks.opening('Test')}\n\nOld.\n\n{marks.CLOSING}\n{kind.footer}"
    read = body(kind, part(f"First.\n\n{ours}And then [[1d6]].\n{kind.footer}"))
    assert read.text == "First.\n\nAnd then [[1d6]]."


def test_footers_in_html():
    google = "<p></p>" + GoogleGroups.footer.replace("\n", "<br />\n")
    assert body(GoogleGroups, html(f"<div>I leap.</div>{google}")).text == "I leap."
    assert body(GroupsIo, html(f"<div>I leap.</div>{GroupsIo.html_footer}")).text == "I leap."


def test_a_footer_in_another_language():
    text = "Ja.\n-- \nZum Abmelden senden Sie eine E-Mail an\nfens+unsubscribe@googlegroups.test."
    assert without_footers(text, GoogleGroups.address).strip() == "Ja."


@pytest.mark.parametrize(
    "story",
    [
        f"Night.\n{GroupsIo.fence}\nA dream.\n{GroupsIo.fence}\nDawn.",
        f"Night.\n{'_' * 47}\nDawn, says ann@example.org.",
        "Bob, to get off the list write to fens-leave@lists.test.",
        "--\n[[1d6]] or I write to fens-leave@lists.test",
    ],
)
def test_a_story_that_looks_like_a_footer_stays(story):
    assert without_footers(story, Mailman.address) == story


def test_an_owners_own_footer_goes_but_never_a_command():
    text = f"I leap.\n{'_' * 30}\nRun by the Fen Club.\n\nBe kind."
    assert without_footers(text, Mailman.address, "Run by the") == "I leap."
    assert "[[1d6]]" in without_footers(f"{text} [[1d6]]", Mailman.address, "Run by the")
