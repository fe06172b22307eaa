"""This module finds the comments and `@` paths in an instruction file, as the client does."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from ctxscope.workspace.markdown import lines

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


_COMMENT = re.compile(r"<!--.*?(?:(-->)|\Z)", re.DOTALL)
_SPACE = "\ue000"
"""This stands for an escaped space, at which the parser would end a span."""
_LONGEST_PARSED = 50_000
"""A paragraph is parsed up to this many characters, as the time grows with their square."""
_LINE_END = re.compile(r"\r\n?")
_DROPPED_FROM_THE_END = ".,;:!?)]"
_IMPORT = re.compile(r"(?<![^\s\ufeff])@((?:[A-Za-z0-9._-]|~/|/(?=\S))(?:[^\s\\]|\\ )*)")


def without_comments(text: str) -> str:
    """A file that loses a comment is rebuilt from its blocks, and so loses its CRs too."""
    if "<!--" not in text:
        return text
    source = lines(_LINE_END.sub("\n", text))
    tokens = _parser().parse("".join(source))
    comments = [
        token.map for token in tokens if token.map and not token.level and _is_comment(token)
    ]
    for start, end in comments:
        while source[end : end + 1] == ["\n"]:
            end += 1
        rest = _uncommented("".join(source[start:end]))
        source[start:end] = [rest if rest.strip() else "", *[""] * (end - start - 1)]
    return "".join(source) if comments else text


def imports(text: str) -> list[str]:
    """Return the target of each `@path`, in order and once."""
    if "@" not in text:
        return []
    found = (match[1] for piece in _prose(text) for match in _IMPORT.finditer(piece))
    targets = (target.partition("#")[0].replace("\\ ", " ") for target in found)
    bare = (target.rstrip(_DROPPED_FROM_THE_END) for target in targets)
    return list(dict.fromkeys(filter(None, bare)))


def _prose(text: str) -> Iterator[str]:
    parents: list[str] = []
    for token in _parser().parse(text):
        if _is_comment(token):
            yield _uncommented(token.content)
        elif token.type == "inline" and len(token.content) > _LONGEST_PARSED:
            yield token.content
        elif token.type == "inline" and "@" in token.content:
            if parents[-2:] == ["list_item_open", "paragraph_open"]:
                # The client searches a list item's source too, code spans and all.
                yield token.content
            spans = _parser().inline.parse(token.content.replace("\\ ", _SPACE), _parser(), {}, [])
            yield from (
                span.content.replace(_SPACE, "\\ ") for span in spans if span.type == "text"
            )
        parents[token.level :] = [token.type] if token.nesting > 0 else []


def _is_comment(token: "Token") -> bool:
    html = token.content.lstrip() if token.type == "html_block" else ""
    return html.startswith("<!--") and "-->" in html


def _uncommented(html: str) -> str:
    return _COMMENT.sub(lambda comment: "" if comment[1] else comment[0], html)


@cache
def _parser() -> "MarkdownIt":
    """This parser reads blocks. Only those that hold an `@` are worth parsing further."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"inline_definitions": True})
    parser.core.ruler.disable(["inline", "text_join"])
    return parser.disable("entity")
