"""Making links of the entry numbers in a result, such as its own “#31” or “took back #12”."""

import re
from collections.abc import Mapping

from markupsafe import Markup

# A link or a tag is matched only so that no number inside it is.
_NUMBER = re.compile(r"<a [^>]*>.*?</a>|<[^>]*#[^>]*>|(?<![&\w])#(\d{1,12})\b", re.S)


def numbers_linked(links: Mapping[int, str], html: str, own: int) -> Markup:
    """`own` is the number of the entry that `html` shows, which can only speak of earlier ones."""

    def linked(found: re.Match[str]) -> str:
        number = int(found[1] or 0)
        if number == own:
            return f'<a class="number" href="#entry-{own}">{found[0]}</a>'
        if number < own and number in links:
            return f'<a class="number" href="{links[number]}">{found[0]}</a>'
        return found[0]

    return Markup(f'<span id="entry-{own}"></span>{_NUMBER.sub(linked, html)}')
