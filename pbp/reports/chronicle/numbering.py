"""Making links of the entry numbers in a result, such as its own “#31” or “took back #12”."""

import re
from collections.abc import Mapping

from markupsafe import Markup

_NUMBER = re.compile(r"#(?<![&\w]#)(\d{1,12})\b")


def numbers_linked(links: Mapping[int, str], html: str, own: int) -> Markup:
    """Link the entry numbers in the HTML of entry `own`. Only earlier entries are linked to."""

    def linked(found: re.Match[str]) -> str:
        number, at = int(found[1]), found.start()
        if _is_inside(html, at, "<", ">") or _is_inside(html, at, "<a ", "</a>"):
            return found[0]
        if number == own:
            return f'<a class="number" href="#entry-{own}">{found[0]}</a>'
        if number < own and number in links:
            return f'<a class="number" href="{links[number]}">{found[0]}</a>'
        return found[0]

    return Markup(f'<span id="entry-{own}"></span>{_NUMBER.sub(linked, html)}')


def _is_inside(html: str, at: int, opening: str, closing: str) -> bool:
    return html.rfind(opening, 0, at) > html.rfind(closing, 0, at)
