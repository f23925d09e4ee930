"""Where each kind of forum keeps the parts of a post.

A part is given as CSS selectors, best first. One gives an element's text or, if it ends in `@name`,
that attribute. `@text` is the text without that of the elements inside. The selectors rest on what
a board's scripts need, which restyling keeps.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class ForumEngine:
    name: str
    body: tuple[str, ...]
    number: tuple[str, ...]
    number_pattern: str
    """What an attribute that holds a post's number looks like."""
    author: tuple[str, ...]
    written: tuple[str, ...]
    edited: tuple[str, ...] = ()
    position: tuple[str, ...] = ()
    """The post's place in its thread, which the page shows as “#12”."""
    threadmark: tuple[str, ...] = ()
    left_out: str = ""
    """Deleted posts, notices, and copies of posts that stand elsewhere in the thread."""
    comments: str = ""
    """Replies that stand inside the post that they answer, and nowhere else."""
    signature_rule: str = ""
    """The line of text above a signature, where the markup does not set one apart."""
    numbers_each_thread: bool = False
    """Post numbers start again in each thread, and are not unique on the site."""


SCHEMA_AUTHOR = ("[itemprop='author'] [itemprop='name']", "[itemprop='name']@content")
SCHEMA_DATE = ("[itemprop='datePublished'], [itemprop='dateCreated']@content",)
"""The date that boards of every kind mark up for search engines, used as a fallback."""
_OTHER_DATES = ":is(.postprofile, .signature, .notice, .lastedited, .modified, .message-lastEdit)"
ANY_DATE = (f"body :not({_OTHER_DATES}, {_OTHER_DATES} *)@text",)
"""Where to look for a date when a style has moved it. Those of joining and editing are left out."""

_SIDE_THREADMARK = "[class*='threadmark-category-']:not(.threadmark-category-1)"

XENFORO_2 = ForumEngine(
    "XenForo",
    body=(".message-body:not(.hidden > *)", ".message-content > .bbWrapper", ".js-post .bbWrapper"),
    number=("[data-content^='post-']@data-content", "[id*='post-']@id", "[data-lb-id]@data-lb-id"),
    number_pattern=r"(?:js-)?post-(\d+)",
    author=("[data-author]@data-author", ".message-name", ".username", "a[class*='name']"),
    written=(
        ".message-attribution time, .message-attribution-main time@datetime",
        ".message-attribution time, .message-attribution-main time@data-time",
        ".message-date time, a > time@datetime",
        "time@datetime",
    ),
    edited=(".message-lastEdit time@datetime",),
    position=(".message-attribution-opposite a",),
    threadmark=(f".threadmarkLabel:not({_SIDE_THREADMARK} *)", ".threadmark-category-1@class"),
    left_out=".message--deleted",
)

XENFORO_1 = ForumEngine(
    "XenForo",
    body=(".messageText:not(.signature)",),
    number=("[id^='post-']@id",),
    number_pattern=r"post-(\d+)",
    author=("[data-author]@data-author", ".userText .username", ".username"),
    written=(
        ".datePermalink .DateTime@data-time",
        ".datePermalink .DateTime@title",
        ".DateTime:not(.editDate *)@data-time",
        ".DateTime:not(.editDate *)@title",
    ),
    edited=(".editDate .DateTime@data-time", ".editDate .DateTime@title"),
    position=(".postNumber",),
    threadmark=(".threadmarker",),
    left_out=".message.deleted",
)

VBULLETIN_5 = ForumEngine(
    "vBulletin",
    body=(".js-post__content-text, .js-comment .js-post__content",),
    number=(".js-post@data-node-id", "a[id^='post']@id"),
    number_pattern=r"(?:post)?(\d+)",
    author=(".author strong", ".author", ".b-comment__author"),
    written=(".b-post__timestamp", "time"),  # its datetime attribute is in the server's own zone
    edited=(".b-post__edit time, .b-post__edit .time",),
    position=(".b-post__count",),
    left_out=".b-post--deleted",
    comments=".js-comments",
)

VBULLETIN_3_AND_4 = ForumEngine(
    "vBulletin",
    body=("[id^='post_message_']",),
    number=("[id^='post_message_']@id",),
    number_pattern=r"post_message_(\d+)",
    author=(
        ".bigusername",
        ".username",
        "[id^='postmenu_']:not([id$='_menu'])",
        "a[href*='member']",
    ),
    written=(
        ".postdate .date, .postdate",
        ":has(> a[name^='post']:not(.postcounter))",
        ".thead, .date",
    ),
    position=("[id^='postcount']@name",),
)

INVISION = ForumEngine(
    "Invision",
    body=(
        "[data-role='commentContent']",
        ".cPost .ipsType_richText",
        ".post.entry-content",
        ".postcolor",
    ),
    number=("[id^='elComment_'], [id^='post']@id", "[data-commentid]@data-commentid"),
    number_pattern=r"(?:elComment_|post_id_|post-)?(\d+)",
    author=(
        ".cAuthorPane_author a, .ipsEntry__username a, .ipsComment_author strong",
        ".cAuthorPane_author, .ipsEntry__username",
        ".author [itemprop='name'], .author.vcard, .normalname, .post_username",
        "a[href*='/profile/'], a[href*='showuser=']",
        ".author",
    ),
    written=(
        ".ipsComment_meta time, .ipsEntry__meta time, .ipsEntry__header time@datetime",
        ".published@title",
        "time@datetime",
    ),
    edited=("[data-excludequote] time, .ipsEdited time@datetime",),
)

SMF = ForumEngine(
    "SMF",
    body=(".inner[id^='msg_']", ".post[id^='msg_']", "#quickModForm .post, #forumposts .post"),
    number=("[id^='msg_'], [id^='subject_']@id",),
    number_pattern=r"(?:msg|subject)_(\d+)",
    author=(
        ".poster h4 a[href*='profile']",
        ".poster h4",
        ".poster_info > b, td[rowspan] > b",
        "a[href*='action=profile']",
    ),
    written=(
        ".postinfo a.smalltext",
        ".keyinfo .smalltext:not(.modified)",
        "[id^='subject_'] ~ .smalltext",
    ),
)

NODEBB = ForumEngine(
    "NodeBB",
    body=("[component='post/content']",),
    number=("[component='post']@data-pid",),
    number_pattern=r"(\d+)",
    author=("[component='post']@data-username", "[itemprop='author']"),
    written=("[component='post']@data-timestamp",),
    edited=("[itemprop='dateModified']@content",),
    left_out="[component='post'].deleted, [component='post/replies']",
)

DISCOURSE = ForumEngine(
    "Discourse",
    body=("[id^='post_'] .cooked", ".crawler-post .post, .creator ~ .post"),
    number=("[id^='post_']@id", "span[itemprop='position']"),
    number_pattern=r"(?:post_|#)?(\d+)",
    author=(".names [data-user-card]@data-user-card", ".creator [itemprop='name'], .creator b"),
    written=(".post-date [data-time]@data-time", "time@datetime"),
    left_out=".topic-post.deleted, .small-action, .embedded-posts",
    numbers_each_thread=True,
)

PHPBB = ForumEngine(
    "phpBB",
    body=(
        ".postbody .content, [id^='post_content'] .content, .post .content",
        "td:has(> span.postbody), div.postbody:not(:has(.author, .postprofile, .postleft))",
        ".post-content, .post_content, .post-text, .postcontent, .post-body",
        "[id^='p'] .content, [itemprop='text']",
    ),
    number=("[id^='p']@id", "a[name]@name"),
    number_pattern=r"(?:p_?|post_content|profile|post-?)?(\d+)",
    author=(
        ".postprofile .username, .postprofile .username-coloured",
        ".author .username, .author .username-coloured, .author strong",
        ".username, .username-coloured, .postauthor, .name b, .name strong",
        ".postprofile dt, a[href*='viewprofile']",
    ),
    written=(
        "time:not(.notice *, .postprofile *)@datetime",
        ".author",
        ".gensmall > div:last-child, .postbottom, td > .postdetails:has(.gen), .post-date",
    ),
    edited=(".notice time@datetime",),
    signature_rule="_" * 17,
)

ENGINES = (
    *(XENFORO_2, XENFORO_1, VBULLETIN_5, VBULLETIN_3_AND_4),
    *(INVISION, SMF, NODEBB, DISCOURSE, PHPBB),
)
"""The engines, in the order they are tried. phpBB is last, as others use its class names too."""
