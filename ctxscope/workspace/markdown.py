"""This module splits a Markdown file into lines and sections."""

import re
from functools import cache
from typing import TYPE_CHECKING

from ctxscope.model.document import Section

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A\ufeff?---[^\S\n]*\n[\w-]+:.*?\n---[^\S\n]*\n", re.DOTALL)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def lines(text: str) -> list[str]:
    """Return the lines with their endings, as Markdown and editors count them."""
    return _LINE.findall(text)


def sections(text: str) -> list[Section]:
    """Cut the text at each heading, and leave nothing out."""
    source = lines(text)
    # The last line of front matter would pass for an underlined heading.
    blanked = _FRONT_MATTER.sub(lambda found: "\n" * len(lines(found[0])), text)
    tokens = _block_parser().parse(blanked.removeprefix("\ufeff"))
    starts = [
        (token.map[0], int(token.tag[1]), tokens[index + 1].content)
        for index, token in enumerate(tokens)
        if token.type == "heading_open" and token.level == 0 and token.map
    ]
    if not starts or starts[0][0] > 0:
        starts.insert(0, (0, 0, "(before the first heading)" if starts else "(no headings)"))
    ends = [start for start, _, _ in starts[1:]] + [len(source)]
    return [
        Section(
            title=title,
            level=level,
            first_line=start + 1,
            last_line=end,
            text="".join(source[start:end]),
        )
        for (start, level, title), end in zip(starts, ends, strict=True)
        if end > start
    ]


def line_numbers(sent: str, saved: str) -> list[int]:
    """Return the number in the saved file of each line that was sent.

    Agents leave out front matter and comments. If `sent` is not what is left of `saved`, as when
    the file has been edited since, its own lines are numbered.
    """
    wanted = [line.strip() for line in lines(sent)]
    numbers: list[int] = []
    source = enumerate(lines(saved.removeprefix("\ufeff")), 1)
    for line in wanted:
        if not line and numbers:
            numbers.append(numbers[-1] + 1)
        elif number := next((n for n, saved_line in source if saved_line.strip() == line), 0):
            numbers.append(number)
        else:
            return list(range(1, len(wanted) + 1))
    return numbers


@cache
def _block_parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable("inline")
