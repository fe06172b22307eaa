"""The tree and the map group parts by their kind, or by who wrote them."""

from collections.abc import Callable
from operator import attrgetter

from ctxscope.model.document import Part
from ctxscope.model.enums import Kind, Origin
from ctxscope.report.palette import KIND_STYLES, ORIGIN_STYLES, KindStyle

Group = Kind | Origin
Grouping = Callable[[Part], Group]

BY_KIND: Grouping = attrgetter("kind")
BY_ORIGIN: Grouping = attrgetter("origin")


def style_of(group: Group) -> KindStyle:
    return KIND_STYLES[group] if isinstance(group, Kind) else ORIGIN_STYLES[group]
