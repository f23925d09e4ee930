"""Copying a mail's styles on to its elements, since many mail clients drop a style block."""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from pbp.regex import Regex

if TYPE_CHECKING:
    from css_inline import CSSInliner

_STYLE_BLOCK = Regex(r"<style\b.*?</style>", re.S)
_DECLARATION = Regex(r"(:[^:;{}!]+)(?=[;}])")


def inlined(html: str) -> str:
    """Copy a mail's styles on to its elements. Only the dark theme stays in the style block."""
    return _STYLE_BLOCK.sub(lambda block: _made_important(block[0]), _inliner().inline(html))


def inlined_fragment(html: str, css: str) -> str:
    return _inliner().inline_fragment(html, css)


@lru_cache(maxsize=8)
def _made_important(block: str) -> str:
    """Mark each declaration `!important`, or the inline styles would override it."""
    return _DECLARATION.sub(r"\1!important", block)


@cache
def _inliner() -> "CSSInliner":
    from css_inline import CSSInliner

    return CSSInliner(keep_uninlined_css="used_at_rules", minify_css=True)
