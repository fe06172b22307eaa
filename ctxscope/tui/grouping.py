"""What the tree and the map tell parts apart by: their kind, or who wrote them."""

from collections.abc import Callable
from operator import attrgetter

from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Kind, Origin
from ctxscope.report.palette import LOOKS, ORIGIN_LOOKS, Look

Group = Kind | Origin
Grouping = Callable[[Part], Group]

BY_KIND: Grouping = attrgetter("kind")
BY_ORIGIN: Grouping = attrgetter("origin")


def look(group: Group) -> Look:
    return LOOKS[group] if isinstance(group, Kind) else ORIGIN_LOOKS[group]
