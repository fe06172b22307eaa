"""This module finds and ranks a document's parts."""

from collections.abc import Callable
from typing import NamedTuple

from ctxscope.model.document import Document, Part
from ctxscope.model.enums import Kind
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line


class PartGroup(NamedTuple):
    """A group is a part, with the other parts that hold the same file."""

    parts: tuple[Part, ...]

    @property
    def tokens(self) -> int:
        return sum(part.tokens for part in self.parts)


def largest(document: Document, how_many: int) -> list[PartGroup]:
    """Return the largest parts that the log holds, with copies of one file taken together."""
    groups: dict[tuple[Kind, str], list[Part]] = {}
    for part in document.parts:
        if part.kind is not Kind.UNSEEN:
            groups.setdefault((part.kind, part.path or part.id), []).append(part)
    ranked = sorted(
        (PartGroup(parts=tuple(parts)) for parts in groups.values()), key=lambda g: -g.tokens
    )
    return ranked[:how_many]


def find_parts(document: Document, name: str) -> list[Part]:
    """Return the parts that a name fits best: exactly, as a file name or kind, or else loosely."""
    key = name.replace("\\", "/").removeprefix("./").casefold()
    tests: tuple[Callable[[Part], bool], ...] = (
        lambda part: name in (part.path, part.label),
        lambda part: name == part.id,
        lambda part: key == (part.path or part.label).casefold(),
        lambda part: key == part.kind,
        lambda part: (part.path or "").replace("\\", "/").casefold().endswith(f"/{key}"),
        lambda part: key in part.label.casefold(),
    )
    for test in tests:
        if found := [part for part in document.parts if test(part)]:
            return found
    from difflib import get_close_matches

    near = get_close_matches(name, list({part.label: 0 for part in document.parts}), 3)
    hint = f"; did you mean {' or '.join(map(one_line, near))}?" if near else ""
    raise CtxscopeError(f"turn {document.turn} has no part named {name!r}{hint}")
