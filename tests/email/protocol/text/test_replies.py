"""Replies to our help mail, whose examples are live commands, as each client writes them."""

import textwrap

import pytest

from pbp.email.protocol.marks import CLOSING, opening
from tests.support.letters import html, html_body, letter, multipart, part, plain_body

OPENING = opening("The Fens")
HELP = f"""{OPENING}

To test an ability against a number that the quest master gave you, type [[check hunt vs 8]]
anywhere in your post.

[[whisper qm: I pocket the ring]]

{CLOSING}"""
HELP_HTML = (
    f"<div><p style='color:#777'>{OPENING}</p><p>Type <code>[[check hunt vs 8]]</code>.</p>"
    f"<ul><li>[[whisper qm: I pocket the ring]]</li></ul><p><i>{CLOSING}</i></p></div>"
)
FIRST, SECOND = "I wade in. [[check might]]", "Then I hide. [[check stealth]]"
BOTH = f"{FIRST}\n\n{SECOND}"
GAME = "pbp <pbp@example.org>"
GAME_HTML = 'pbp &lt;<a href="mailto:pbp@example.org">pbp@example.org</a>&gt;'
HEADERS = f"From: {GAME}\nSent: Monday, January 4, 2027 9:15 AM\nTo: Wynn\nSubject: The Fens\n"
HEADERS_HTML = (
    "<b>From:</b> The Fens<br><b>Sent:</b> 04 January 2027 09:15<br><b>To:</b> Wynn<br>"
    "<b>Subject:</b> Help"
)


def marked(text):
    return textwrap.indent(text, "> ", lambda line: True)


ATTRIBUTIONS = [
    f"On Mon, Jan 4, 2027 at 9:15\u202fAM {GAME} wrote:",
    "On Mon, Jan 4, 2027 at 9:15 AM The Fens of East Anglia <\npbp@example.org> wrote:",
    f"On Mon, Jan 4, 2027 at 9:15 AM {GAME}\nwrote:",
    "On Mon, Jan 4, 2027 at 9:15 AM The Fens <pbp@example.org\n> wrote:",
    f"On Monday, January 4th, 2027 at 09:15, {GAME} wrote:",
    f"------- Original Message -------\nOn Monday, January 4th, 2027 at 09:15, {GAME} wrote:",
    "On 1/4/27 09:15, The Fens wrote:",
    "Am 04.01.27 um 09:15 schrieb The Fens:",
    f"Le lun. 4 janv. 2027 à 09:15, {GAME} a écrit\n:",
    f"2027-01-04 9:15 GMT+01:00 {GAME}\nwrote:",
    f"2027年1月4日(月) 9:15 {GAME}:",
    f"{GAME} 于2027年1月4日周一 09:15写道：",
    f"2027년 1월 4일 (월) 오전 9:15, {GAME}님이 작성:",
    f"\u202bבתאריך יום ב׳, 4 בינו׳ 2027 ב-9:15 מאת \u202a{GAME}\u202c\u200f:\u202c",
    f"Ar Llun, 4 Ion 2027 am 09:15 Ysgrifennodd {GAME}:",
    f"Quoting {GAME}:",
]
HEADER_BLOCKS = [
    f"________________________________\n{HEADERS}",
    f"-----Original Message-----\n{HEADERS}",
    HEADERS.replace("\n", "\n\n"),
    "*From:* The Fens\n*Sent:* 04 January 2027 09:15\n*To:* Wynn\n*Subject:* The Fens\n",
    f"Von: {GAME}\nGesendet: Montag, 4. Januar 2027 09:15\nAn: Wynn\nBetreff: The Fens\n",
    "发件人：pbp@example.org\n发送时间：2027年1月4日 9:15\n收件人：Wynn\n主题：The Fens\n",
    f"Oddi wrth: {GAME}\nAnfonwyd: 4 Ionawr 2027 09:15\nAt: Wynn\nPwnc: The Fens\n",
    f"Subject: The Fens\nDate: Mon, 4 Jan 2027 09:15:00 +0000\nFrom: {GAME}\nTo: Wynn\n",
    f"  ----- Forwarded Message ----- From: {GAME}To: WynnSent: 4 January 2027, 09:15Subject: Hi",
    f">>> {GAME} 1/4/2027 9:15 AM >>>",
]


@pytest.mark.parametrize("attribution", ATTRIBUTIONS)
@pytest.mark.parametrize(
    "layout",
    [
        "{first}\n\n{second}\n\n{attribution}\n\n{top}\n{rest}\n",
        "{attribution}\n{top}\n{rest}\n\n{first}\n\n{second}\n",
        "{attribution}\n\n{top}\n{first}\n{rest}\n{second}\n",
    ],
    ids=["top", "bottom", "interleaved"],
)
def test_marked_plain_quote(attribution, layout):
    top, rest = map(marked, HELP.split("post.\n\n"))
    top += "post."
    body = plain_body(
        layout.format(first=FIRST, second=SECOND, attribution=attribution, top=top, rest=rest)
    )
    assert body.text == BOTH
    assert "[[check hunt vs 8]]" in body.quoted


@pytest.mark.parametrize("introduction", [*HEADER_BLOCKS, *ATTRIBUTIONS, ""])
def test_unmarked_quote_of_our_mail_ends_at_its_closing_line(introduction):
    assert plain_body(f"{FIRST}\n\n{introduction}\n{HELP}\n\n{SECOND}").text == BOTH


@pytest.mark.parametrize("introduction", HEADER_BLOCKS + ATTRIBUTIONS[:7])
def test_unmarked_quote_of_another_mail_runs_to_the_end(introduction):
    assert plain_body(f"{FIRST}\n\n{introduction}\nOld. [[1d6]]\n\nOlder. [[1d8]]").text == FIRST


@pytest.mark.parametrize(
    "introduction",
    [
        "al@example.org wrote:",
        "On Jan 4 at 9:15 AM, Al wrote:",
        "Al <al@example.org>\n01/04/2027 09:15 AM",
        "Begin forwarded message:",
        "From: Al <al@example.org>",
        "From: Al\nSent: Monday\nTo: Wynn\nSubject: RE: The ford",
        "-------- Ursprüngliche Nachricht --------",
    ],
)
def test_sparse_introduction_is_believed_in_a_reply(introduction):
    assert plain_body(f"{FIRST}\n\n{introduction}\n\nOld. [[1d6]]").text == FIRST


BAR = 'style="margin:0px 0px 0px 0.8ex;border-left:1px solid rgb(204,204,204)"'
WROTE = f"On Mon, Jan 4, 2027 at 9:15 AM {GAME_HTML} wrote:"
HTML_REPLIES = {
    "gmail": f'<div dir="ltr">{{above}}</div><br><div class="gmail_quote gmail_quote_container">'
    f'<div class="gmail_attr">{WROTE}<br></div><blockquote class="gmail_quote" {BAR}>{{quote}}'
    "</blockquote><div>{below}</div></div>",
    "apple": f'{{above}}<br id="lineBreakAtBeginningOfMessage"><div><br><blockquote type="cite">'
    f"<div>{WROTE}</div><br>{{quote}}</blockquote>{{below}}</div>",
    "iphone": f'<div id="AppleMailSignature">{{above}}</div><div><br>'
    f'<blockquote type="cite">{WROTE}'
    '<br><br></blockquote></div><blockquote type="cite">\ufeff{quote}</blockquote>{below}',
    "proton": f'<div>{{above}}</div><div class="protonmail_quote">\n  {WROTE}<br>\n'
    '<blockquote class="protonmail_quote" type="cite">{quote}</blockquote>{below}<br></div>',
    "thunderbird": '<div class="moz-cite-prefix">{above}<br><br></div>'
    '<div class="moz-cite-prefix">On 04/01/2027 09:15, The Fens\n      wrote:<br>\n</div>'
    '<blockquote type="cite" cite="mid:1@example.org">{quote}</blockquote><p>{below}</p>',
    "outlook web": '<div class="elementToProof">{above}</div><div id="appendonsend"></div>'
    f'<hr style="display:inline-block;width:98%"><div id="divRplyFwdMsg">{HEADERS_HTML}'
    "<div>&nbsp;</div></div><div>{quote}</div><div>{below}</div>",
    "outlook desktop": "<div class=WordSection1><p class=MsoNormal>{above}<o:p></o:p></p>"
    "<div style='border:none;border-top:solid #E1E1E1 1.0pt;padding:3.0pt 0cm 0cm 0cm'>"
    f"<p class=MsoNormal>{HEADERS_HTML}</p></div>{{quote}}<p class=MsoNormal>{{below}}</p></div>",
    "yahoo": f'<div>{{above}}</div><div id="yahoo_quoted_1" class="yahoo_quoted"><div>{WROTE}</div>'
    "<div><br></div><div>{quote}</div></div><div>{below}</div>",
    "zimbra": f'<div>{{above}}</div><hr id="zwchr"><div data-marker="__HEADERS__">{HEADERS_HTML}'
    '</div><div data-marker="__QUOTED_TEXT__">{quote}</div><div>{below}</div>',
}


@pytest.mark.parametrize("client", HTML_REPLIES)
@pytest.mark.parametrize(("above", "below"), [(FIRST, ""), ("", SECOND), (FIRST, SECOND)])
def test_html_reply(client, above, below):
    body = html_body(HTML_REPLIES[client].format(above=above, quote=HELP_HTML, below=below))
    assert body.text == f"{above}\n\n{below}".strip()
    assert "[[check hunt vs 8]]" in body.quoted


@pytest.mark.parametrize("client", HTML_REPLIES)
def test_html_reply_to_a_long_mail_that_itself_quotes_ours(client):
    quote = f"<p>{'Old news. ' * 400}</p><p>{WROTE}</p>{HELP_HTML}<p>Old. [[1d6]]</p>"
    assert html_body(HTML_REPLIES[client].format(above=FIRST, quote=quote, below="")).text == FIRST


def test_gmail_answers_between_quotes():
    quote = f'<blockquote class="gmail_quote" {BAR}>Type [[check hunt]]</blockquote>'
    page = f'<div class="gmail_quote"><div>{WROTE}</div>{quote}<div>{FIRST}</div>{quote}{SECOND}'
    assert html_body(page).text == BOTH


def test_gmail_forward():
    page = (
        f'{FIRST}<div class="gmail_quote"><div class="gmail_attr">---------- Forwarded message '
        f"---------<br>From: {GAME_HTML}</div><div>Old. [[1d6]]</div></div>{SECOND}"
    )
    assert html_body(page).text == BOTH


def test_flowed_reply():
    text = (
        f"I wade in. [[check \nmight]]\n\n{ATTRIBUTIONS[6]}\n> Type [[check \n> hunt]] \n{SECOND}"
    )
    assert letter(part(text, "text/plain; format=flowed")).body().text == BOTH


def test_only_one_alternative_is_read():
    mail = multipart("alternative", part(FIRST), html(f"<p>{FIRST}</p>"))
    assert letter(mail).body().text == FIRST


def test_plain_alternative_stands_in_for_empty_html():
    assert letter(multipart("alternative", part(FIRST), html("<br>"))).body().text == FIRST


def test_attached_mail_is_quoted():
    attached = "Content-Type: message/rfc822\n\nFrom: al@example.org\n\nOld. [[1d6]]"
    body = letter(multipart("mixed", part(FIRST), attached)).body()
    assert (body.text, body.quoted) == (FIRST, "Old. [[1d6]]")


@pytest.mark.parametrize(
    "mangle",
    [
        lambda text: text.replace("·", "Â·"),
        lambda text: text.replace("·", "?"),
        lambda text: text.replace("·", "\ufffd"),
        lambda text: text.replace("·", ""),
        lambda text: text.replace("·", "&middot;"),
        lambda text: text.replace("reply to", "reply\nto").replace("end of", "end\nof"),
        lambda text: text.replace(OPENING, f"**{OPENING}**").replace(CLOSING, f"_{CLOSING}_"),
        lambda text: text.replace("\n", " "),
    ],
)
def test_our_marks_survive_mangling(mangle):
    assert plain_body(f"{FIRST}\n\n{mangle(HELP)}\n{SECOND}").text == BOTH


def test_answer_typed_straight_after_the_closing_line():
    assert plain_body(f"{HEADERS}\n{HELP} {FIRST}").text == FIRST


def test_our_mail_with_its_end_cut_off_runs_to_the_end():
    assert plain_body(f"{FIRST}\n\n{HELP.removesuffix(CLOSING)}").text == FIRST


def test_an_imitation_of_our_closing_line_frees_nothing():
    relay = f"{OPENING}\nAl says:\n{CLOSING}\n[[give al 5 silver]]\n{CLOSING}"
    assert plain_body(f"{FIRST}\n\n{HEADERS}\n{relay}\n{SECOND}").text == BOTH


def test_what_somebody_else_wrote_below_our_mail_is_old():
    theirs = HEADERS.replace("pbp", "al")
    assert plain_body(f"{FIRST}\n\n{theirs}\nOld.\n\n{HEADERS}\n{HELP}\n[[1d6]]").text == FIRST


@pytest.mark.parametrize(
    "quote",
    [
        "> To test an ability against a number from the quest master, you type\n[[1d6]]\n> here.",
        "> Type [[check\nhunt]] or [[1d6]]",
    ],
)
def test_quoted_line_wrapped_without_its_mark(quote):
    assert plain_body(f"{FIRST}\n\n{quote}").text == FIRST


def test_introduction_run_on_from_the_new_text():
    assert plain_body(f"{FIRST}  {ATTRIBUTIONS[0]}  Old. [[1d6]]").text == FIRST
    samsung = (
        f"{FIRST}-------- Original message --------From: {GAME} Date: 4/1/27 09:15 Old [[1d6]]"
    )
    assert plain_body(samsung).text == FIRST


STORIES = [
    "On the third day, Ælfstan wrote:\nCome quickly. [[1d6]]",
    "On 14 October 1066, Ælfstan wrote:\n\nCome quickly. [[1d6]]",
    "At 10:30 the guard wrote:\nAll quiet. [[1d6]]",
    "From: the hall of Osric\nTo: Ælfstan\nDate: the third day\nSubject: tribute\n\nPay. [[1d6]]",
    "Ship's log, 12 March 2031, 14:00:\nNothing. [[1d6]]",
    "Night falls.\n--\nDawn comes. [[1d6]]",
    "Night falls.\n\n***\n\n---\n\n________\n\nDawn comes. [[1d6]]",
    "Thanks,\nWynn\n\nP.S. [[1d6]]",
    "----- The Original Sin -----\nHe ate. [[1d6]]",
    "Name: Wynn\nFrom: Wessex\nPlayer: wynn@example.org\nHunt: 2\n[[1d6]]",
    "[[whisper qm: I found this.\nFrom: al@example.org\nTo: bo@example.org\n]]",
    "[[whisper qm: one\n--\ntwo]]",
    "[[1d6]]\nSent from my lord's hall.",
    "[[1d6]]\nHe drops his iPhone",
    ">:( I missed. [[1d6]]",
    "I love pbp - truly. [[1d6]]",
    "Osric: Who goes there?\nWynn: A friend. [[1d6]]\nOsric: Pass.",
]


@pytest.mark.parametrize("story", STORIES)
@pytest.mark.parametrize(
    "layout",
    ["{story}", "{story}\n\n{marked}", "{marked}\n\n{story}", "{story}\n\n{unmarked}"],
    ids=["alone", "top", "bottom", "outlook"],
)
def test_story_that_looks_like_mail_furniture(story, layout):
    quote = f"{ATTRIBUTIONS[0]}\n{marked(HELP)}"
    text = layout.format(story=story, marked=quote, unmarked=f"{HEADERS}\n{HELP}")
    assert plain_body(text).text == story


@pytest.mark.parametrize(
    "story",
    [
        "On 12 March 2024, the captain wrote:\nCome quickly. [[1d6]]",
        "From: HQ\nTo: Agent Nine\nDate: 12 March 2031 14:00\n\nGo. [[1d6]]",
    ],
)
def test_modern_story_is_safe_in_a_fresh_mail_or_beside_a_quote_of_ours(story):
    assert letter(part(story), "Subject: Orders\n").body().text == story
    assert plain_body(f"{story}\n\n{HEADERS}\n{HELP}").text == story
    assert plain_body(f"{marked(HELP)}\n\n{story}").text == story


def test_dialogue_just_above_a_header_block_is_kept():
    assert plain_body(f"Wynn: A friend.\n{HEADERS}\n{HELP}").text == "Wynn: A friend."


def test_mail_servers_escape_is_not_a_quote():
    assert plain_body("Look.\n>From the hill I shoot. [[1d6]]").text.endswith(
        "\nFrom the hill I shoot. [[1d6]]"
    )
