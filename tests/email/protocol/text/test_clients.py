"""What particular mail programs and servers do to a post."""

from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.serialization import pkcs7

from pbp.email.protocol.marks import CLOSING, opening
from pbp.email.protocol.text.omissions import Place
from tests.support.dns import key_pair
from tests.support.letters import html, html_body, letter, multipart, part, plain_body

PNG = part(b"\x89PNG\r\n\x1a\n", "image/png; name=map.png", "Content-ID: <map>\n")
OURS = f"{opening('Fens')}\nRain falls.\n{CLOSING}"
OUTLOOK = "From: Game <game@example.org>\nSent: 4 March 2026 09:15\nSubject: The Fens\n\n"
LIKE = '<img alt="like" src="https://outlook-1.cdn.office.net/assets/reaction/like.png">'
GMAIL_REACTION = part('{"version":1,"emoji":"👍"}', "text/vnd.google.email-reaction+json")


@pytest.mark.parametrize(
    "mail",
    [
        multipart("alternative", part("👍"), GMAIL_REACTION, html("👍 Wynn hat reagiert")),
        html(f"<table><tr><td>{LIKE}<td>Wynn reacted to your message:</table>"),
        multipart("mixed", part("👍", fields="Content-Disposition: reaction\n")),
    ],
    ids=["Gmail", "Outlook", "RFC 9078"],
)
def test_a_reaction_is_no_post(mail):
    assert letter(mail).reaction
    assert letter(mail).automatic
    assert letter(mail).bounce() is None


@pytest.mark.parametrize(
    "page",
    ["👍", f"Thanks.<blockquote>{LIKE}</blockquote>", f'Thanks.<hr id="stopSpelling">{LIKE}'],
)
def test_a_typed_emoji_or_a_quoted_reaction_is_a_post(page):
    assert not letter(html(page)).automatic


@pytest.mark.parametrize(
    "quote",
    [
        '<span id="OLK_SRC_BODY_SECTION"></span><p>[[1d6]]</p>',
        '<div style="border-top: #B5C4DF 1pt solid"><span id="OLK_SRC_BODY_SECTION">'
        "From: Al</span></div><p>[[1d6]]</p>",
        '<div name="messageReplySection">[[1d6]]</div>',
        '<div class="protonmail_quote">[[1d6]]</div>',
    ],
)
def test_quotes_without_a_blockquote(quote):
    assert html_body(f"<p>I wait.</p>{quote}").text == "I wait."


def test_an_answer_beside_the_blockquote_of_a_reply_section():
    page = '<div name="messageReplySection"><blockquote>[[1d4]]</blockquote>[[1d6]]</div>'
    assert html_body(page).text == "[[1d6]]"


def test_what_apple_shares_is_no_quote():
    page = '<div class="Apple-Mail-URLShareWrapperClass"><blockquote>See <img src="cid:map">'
    body = letter(multipart("related", html(page), PNG)).body()
    assert (body.text, len(body.pictures)) == ("See", 1)


@pytest.mark.parametrize(("name", "read"), [("ATT00001.txt", True), ("notes.txt", False)])
def test_text_that_exchange_made_an_attachment(name, read):
    rest = part("[[1d6]]", fields=f"Content-Disposition: attachment; filename={name}\n")
    body = letter(multipart("mixed", part("See."), PNG, rest)).body()
    assert (body.text, body.other_files) == (("See.\n\n[[1d6]]", ()) if read else ("See.", (name,)))


def test_a_boundary_may_begin_with_another():
    inner = f"Content-Type: multipart/alternative; boundary=a_b\n\n--a_b\n{part('Hail.')}\n--a_b--"
    mail = f"Content-Type: multipart/mixed; boundary=a\n\n--a\n{inner}\n--a--\n"
    assert letter(mail).body().text == "Hail."


def test_plain_text_stands_in_for_html_that_is_past_a_limit():
    page = multipart("related", html('<img src="cid:map">' + "<div>" * 600), PNG)
    body = letter(multipart("alternative", part("Hail."), page)).body()
    assert (body.text, len(body.pictures)) == ("Hail.", 1)


@pytest.mark.parametrize("kind", ["text/plain", "application/pgp; x-action=sign"])
def test_pgp_armour_is_taken_off(kind):
    text = (
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n- - [[2d6]]\n- -- \nWynn\n"
        "-----BEGIN PGP SIGNATURE-----\nComment: a-b\n\nAAAA\n-----END PGP SIGNATURE-----\n"
    )
    body = letter(part(text, kind)).body()
    assert (body.text, body.signature) == ("- [[2d6]]", "Wynn")


def test_an_opaque_smime_signature_is_taken_off():
    key = serialization.load_pem_private_key(key_pair()[0], None)
    name, day = x509.Name.from_rfc4514_string("CN=Wynn"), datetime(2026, 3, 1, tzinfo=UTC)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, day, day)
    signer = pkcs7.PKCS7SignatureBuilder().set_data(multipart("mixed", part("Hail."), PNG).encode())
    signer = signer.add_signer(builder.sign(key, hashes.SHA256()), key, hashes.SHA256())
    body = letter(
        part(signer.sign(serialization.Encoding.DER, []), "application/pkcs7-mime")
    ).body()
    assert (body.text, len(body.pictures)) == ("Hail.", 1)


@pytest.mark.parametrize(
    "mark", ['id="ymail_android_signature"', 'name="messageSignatureSection"', 'class="signature"']
)
def test_a_signature_that_the_client_marked(mark):
    body = html_body(f"I wait.<div {mark}>Get the app</div>")
    assert (body.text, body.signature) == ("I wait.", "Get the app")


def test_paragraphs_typed_on_an_iphone_stay():
    assert html_body('One.<div id="AppleMailSignature">Two.</div>').text == "One.\nTwo."


@pytest.mark.parametrize("advert", ["Sent from my Galaxy", "Von meinem Samsung Galaxy gesendet"])
def test_an_advert_that_runs_on_from_the_story(advert):
    body = plain_body(f"[X] Ford{advert}")
    assert (body.text, body.signature) == ("[X] Ford", advert)


@pytest.mark.parametrize("quote", [OUTLOOK + OURS, "> " + OURS.replace("\n", "\n> ")])
def test_a_footer_below_our_mail(quote):
    footer = "This email was checked for viruses."
    body = plain_body(f"I wait.\n\n{quote}\n\n{footer}")
    assert (body.text, body.omissions) == ("I wait.", ((Place.BELOW_QUOTE, footer),))
    stories = ("I hide.", "I don my mail and send a message.", "[X] Burn this message")
    for story in (*stories, "I burn this message. [[1d6]]"):
        assert plain_body(f"I wait.\n\n{quote}\n\n{story}").text == f"I wait.\n\n{story}"
    for above in ("", "Sent from my iPhone\n\n"):
        assert plain_body(f"{above}{quote}\n\nI burn this message.").text == "I burn this message."


@pytest.mark.parametrize(
    ("rest", "omissions"),
    [
        (f"{OUTLOOK}Rain falls.\nI leap [[2d6]]", [(Place.IN_QUOTE, "I leap [[2d6]]")]),
        ("GM> may I climb?", [(Place.AFTER_INITIALS, "GM> may I climb?")]),
        ("-- \nAt dawn I leave.", [(Place.AFTER_DASHES, "At dawn I leave.")]),
        ("> I leap [[2d6]]", []),
        ("-- \nSent from my iPhone", []),
    ],
)
def test_what_the_author_may_have_meant_is_listed(rest, omissions):
    body = plain_body(f"I wait.\n\n{rest}")
    assert (body.text, list(body.omissions)) == ("I wait.", omissions)
