"""Showing text that may hold a user's words, which Markdown must not interpret."""

import re
from collections.abc import Iterable, Mapping
from html import escape

import streamlit as st

from l1core.ui import transcript

# Markdown does nothing with these, unless they spell a web address or open a list.
_HARMLESS = re.compile(r"(?!.*(www\.|\S:\S|--|\.\.\.|^\W|^\d+[.)]))[^\\`*_\[\]<>#$~|&@!{}\n\r]*", re.I | re.S)


def literal(text: str) -> str:
    """Markdown that shows ``text`` as typed: itself if harmless, and otherwise a code span."""
    if _HARMLESS.fullmatch(text):
        return text
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {' '.join(text.splitlines())} {fence}"


def _show(html: str) -> None:
    transcript.add(html)
    st.html(html)


def said(words: str, tag: str = "p") -> str:
    """Keep plain words for the saved page, and return them."""
    transcript.add(f"<{tag}>{escape(words)}</{tag}>")
    return words


def notes(sentences: Iterable[str]) -> None:
    """Quiet lines of plain text."""
    if lines := "<br>".join(map(escape, dict.fromkeys(filter(None, sentences)))):
        _show(f'<div class="l1-notes">{lines}</div>')


def table(columns: Mapping[str, Iterable[object]], words: bool = False) -> None:
    """A small table of figures, or of ``words``. Streamlit's own would hold up a first visit to load its grid."""
    rows = ([escape(str(cell)) for cell in cells] for cells in zip(*columns.values(), strict=True))
    html_table(map(escape, columns), rows, words)


def html_table(
    heads: Iterable[str], rows: Iterable[Iterable[str]], words: bool, scrolls: bool = False
) -> None:
    """A `table` of cells that are HTML, in which any user's text is already escaped."""

    def row(tag: str, cells: Iterable[str]) -> str:
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"

    style, body = "l1-table words" if words else "l1-table", "".join(row("td", cells) for cells in rows)
    html = f'<table class="{style}"><thead>{row("th", heads)}</thead><tbody>{body}</tbody></table>'
    _show(f'<div class="l1-scrolls" tabindex="0">{html}</div>' if scrolls else html)
