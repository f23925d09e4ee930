"""The new text's formatting, signatures, pictures and limits."""

import pytest

from pbp.email.protocol import limits
from pbp.email.protocol.reading import read
from pbp.email.protocol.text.body import AttachedPicture
from pbp.refusal import Refusal
from tests.support.letters import html, html_body, letter, multipart, part, plain_body

PNG = b"\x89PNG\r\n\x1a\n"


@pytest.mark.parametrize(
    ("page", "text"),
    [
        ("<p>One\n  two</p><p>three<br>four</p>", "One two\n\nthree\nfour"),
        ("a<div>b</div><div><br></div><div>c</div>", "a\nb\n\nc"),
        ("<b>Bold </b><i>slant</i> <s>gone</s>", "**Bold** *slant* ~~gone~~"),
        ("<b>a <i>b</i></b><b> c</b>", "**a *b* c**"),
        ("<b>a<br>b</b>", "**a**\n**b**"),
        ('<span style="font-weight: 700">a</span>', "**a**"),
        ('<b style="font-weight:normal">a</b>', "a"),
        ("<ul><li>a<ol><li>b<li>c</ol><li><p>d</ul>", "- a\n  1. b\n  2. c\n- d"),
        ('<a href="https://example.org/a(1)">map</a>', "[map](https://example.org/a%281%29)"),
        ('<a href="https://example.org/">example.org</a>', "example.org"),
        ('<a href="javascript:x()">map</a>', "map"),
        ('<a href="https://example.org">[2d6]</a>', "[2d6] <https://example.org>"),
        ("<pre>a\n  b</pre>", "a\n  b"),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "a b\nc"),
        ("<div>a</div><div>--\n</div><div>b</div>", "a\n--\nb"),
        ('<blockquote style="margin:0 0 0 40px;border:none">[[1d6]]</blockquote>', "[[1d6]]"),
        ("<title>[[1]]</title><style>[[2]]</style><!-- [[3]] -->a", "a"),
        ('a<p style="color:red; DISPLAY: none">[[1]]</p><b hidden>[[2]]</b>', "a"),
        ("[[<b>check</b> hunt]]", "[[check hunt]]"),
        ("[<span>[</span>check&nbsp;hu<wbr>nt]<i>]</i>", "[[check hunt]]"),
        ("[\u200b[check\n hunt]]", "[[check hunt]]"),
        ("<b>I leap [[check</b> <i>hunt]] away</i>", "**I leap** [[check hunt]] *away*"),
        ('[[link <a href="mailto:al@example.org">Al</a>]]', "[[link Al]]"),
        ("[[2d6*2 &gt; 7]]", "[[2d6*2 > 7]]"),
    ],
)
def test_html_becomes_markdown(page, text):
    assert html_body(page).text == text


def test_wrapped_command_is_mended_but_the_authors_lines_are_kept():
    lead = "I creep along the bank, keeping low among the reeds, and then"
    assert plain_body(f"{lead} [[check\nhunt]]").text == f"{lead} [[check hunt]]"
    assert plain_body("[[sheet\nHunt: 2\n]]").text == "[[sheet\nHunt: 2\n]]"


def test_outlooks_link_is_taken_out_of_a_command():
    assert plain_body("[[link a@b.org<mailto:a@b.org>]]").text == "[[link a@b.org]]"


def test_flowed_text_broken_within_a_word():
    mail = part("[[che \nck  \nhunt]]\n-- \nWynn", "text/plain; format=Flowed; DelSp=Yes")
    body = letter(mail).body()
    assert (body.text, body.signature) == ("[[check hunt]]", "Wynn")


@pytest.mark.parametrize(
    ("ending", "signature"),
    [
        ("-- \nWynn [[1d6]]", "Wynn [[1d6]]"),
        ("Sent from my iPhone", "Sent from my iPhone"),
        ("Sent from my phone\n\n> Old.", "Sent from my phone"),
        ("Von meinem iPad gesendet", "Von meinem iPad gesendet"),
        ("> Old.\n\n-- \nWynn", "Wynn"),
    ],
)
def test_signature(ending, signature):
    body = plain_body(f"I wait.\n\n{ending}\n")
    assert (body.text, body.signature) == ("I wait.", signature)


@pytest.mark.parametrize(
    "text", ["[[whisper qm: a\n-- \nb]]", "a\n-- \nb\n-- \nc", "a\n-- \n" + "On we go. " * 99 + "b"]
)
def test_dashes_that_start_no_signature(text):
    assert plain_body(text).text == text.replace("-- ", "--")


def test_signature_box():
    box = '<div class="gmail_signature">{}</div>'
    body = html_body(f"I wait.<br>-- <br>{box.format('Wynn')}P.S. I hide.")
    assert (body.text, body.signature) == ("I wait.\n\nP.S. I hide.", "Wynn")
    assert html_body(box.format("I wait.")).text == "I wait."


def picture(name):
    return part(PNG + name.encode(), f"image/png; name={name}.png", f"Content-ID: <{name}>\n")


def test_pictures_go_with_the_text_that_shows_them():
    page = html(
        'See <img src="cid:map"><img src="cid:logo" height="40">'
        '<div id="Signature"><img src="cid:crest"></div>'
        '<blockquote><img src="cid:old"></blockquote>'
        '<div id="divRplyFwdMsg">From: Al</div><img src="cid:older">'
    )
    names = ["map", "logo", "crest", "old", "older", "attached"]
    body = letter(multipart("related", page, *map(picture, names))).body()
    assert body.text == "See"
    assert [each.name for each in body.pictures] == ["map.png", "attached.png"]


def test_a_picture_is_known_by_its_content():
    pdf = part(b"%PDF-1.7", 'application/octet-stream; name="../../map.pdf"')
    false = part(b"<script>", "image/png; name=a.png")
    body = letter(multipart("mixed", part("Above."), pdf, false, part("Below."))).body()
    assert body.text == "Above.\n\nBelow."
    assert body.pictures == (AttachedPicture("map.pdf", "application/pdf", b"%PDF-1.7"),)


def test_a_forwards_attachments_are_old():
    mail = multipart("mixed", part("Look.\n\n> Old."), picture("map"))
    assert letter(mail, "Subject: Fwd: Secret\n").body().pictures == ()


@pytest.mark.parametrize(
    ("charset", "data", "text"),
    [
        ("iso-8859-8-i", b"\xe0\xe1", "אב"),
        ("iso-8859-1", b"\x93\xe6\x94", "“æ”"),
        ("us-ascii", b"\xc6\x92s 1d20\x963", "Æ’s 1d20–3"),
        ("ks_c_5601-1987", b"\x8cc", "똠"),
        ('"GB2312"', b"\x86\xb4", "喆"),
        ("no-such-charset", b"[[1d6]]", "[[1d6]]"),
    ],
)
def test_charsets(charset, data, text):
    assert letter(part(data, f"text/plain; charset={charset}")).body().text == text


def test_a_megabyte_of_prose_is_accepted():
    prose = ("The fen is wide, and Osric said: wait.\n" * 27_000).strip()
    assert plain_body(prose).text == prose


def nested(depth):
    return multipart("mixed", nested(depth - 1)) if depth else part("a")


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: "\n" + "a" * limits.MAX_BYTES, "larger than 10 MB"),
        (lambda: part("a" * (limits.MAX_TEXT + 1)), "longer than"),
        (lambda: part("a\n" * (limits.MAX_LINES + 1)), "longer than"),
        (lambda: nested(limits.MAX_MIME_DEPTH), "nested more than 20"),
        (lambda: multipart("mixed", *[part("a")] * limits.MAX_MIME_PARTS), "500 parts"),
        (lambda: html("<div>" * (limits.MAX_HTML_DEPTH + 1)), "nested more than 500"),
        (lambda: html("<br>" * (limits.MAX_HTML_TAGS + 1)), "too many tags"),
        (lambda: multipart("mixed", *[html("<br>" * 60_000)] * 2), "too many tags"),
        (lambda: html("a" + '<div id="Signature">' * 99 + "a" * 200_000), "deep throughout"),
        (lambda: "\n" * (limits.MAX_RAW_LINES + 1), "300,000 lines"),
        (lambda: multipart("encrypted", part("a")), "encrypted"),
        (lambda: part("-----BEGIN PGP MESSAGE-----\nabc"), "encrypted"),
        (lambda: part(b"0\x03\x02\x01\x01", "application/pkcs7-mime"), "encrypted"),
        (lambda: part(b"x", "application/ms-tnef"), "only Outlook"),
        (lambda: "Content-Transfer-Encoding: base64\n\n!?", "damaged"),
        (lambda: "Content-Type: multipart/mixed; boundary=x\n\n[[1d6]]", "damaged"),
    ],
)
def test_refusals(make, cause):
    with pytest.raises(Refusal, match=cause):
        letter(make()).body()


def test_nesting_within_the_limits_is_read():
    assert letter(nested(limits.MAX_MIME_DEPTH - 1)).body().text == "a"
    assert html_body("<div>" * limits.MAX_HTML_DEPTH + "a</div>").text == "a"


def test_a_mail_with_no_text():
    assert read(b"From: wynn@example.org\r\n\r\n").body().text == ""
