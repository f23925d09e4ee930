"""The words that the search page looks through.

They are taken from each finished page, so a copy's search holds nothing that its pages do not.
"""

import json

from selectolax.lexbor import LexborHTMLParser

from pbp.reports.chronicle.masking import without_addresses


def script_of(file: str) -> str:
    return file.removesuffix(".html") + ".js"


def words_of(file: str, html: str) -> str:
    """Return a page's searchable words as a script, the only file that a local page may load."""
    page = LexborHTMLParser(html)
    heading = page.css_first("h1")
    articles = []
    for article in page.css("article[id]"):
        byline = article.css_first(".byline b, h3")
        told = " ".join(each.text() for each in article.css(".story, figcaption"))
        words = without_addresses(" ".join(told.split()))
        articles.append([article.id, byline.text() if byline else "", words])
    found = {"file": file, "title": heading.text() if heading else "", "articles": articles}
    return f"pages.push({json.dumps(found, ensure_ascii=False)});\n"
