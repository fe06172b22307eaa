"""Lays a counted request out as parts, in the order the model reads them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ctxscope.assembly.tally import Counted, Walk
from ctxscope.assembly.unseen import Unseen
from ctxscope.model.document import Part, part_id, segment_id
from ctxscope.model.segment import Segment
from ctxscope.model.vocabulary import Basis, Kind, Origin
from ctxscope.tokens.meter import Count


class Layout:
    """Makes parts out of counted messages that are given to it in order."""

    def __init__(self, newest_prompt: str | None, after: Sequence[Part] = ()) -> None:
        self.parts: list[Part] = []
        self._newest_prompt = newest_prompt
        self._start = after[-1].start + after[-1].tokens if after else 0
        self._copies = Counter(map(segment_id, after))

    def add(self, counted: Counted, entered: Iterable[int]) -> None:
        message = counted.held.message
        for segment, turn, count in zip(message.segments, entered, counted.counts, strict=True):
            copy = self._copies[segment.id] = self._copies.get(segment.id, 0) + 1
            id_ = part_id(segment.id, copy)
            self.append(
                part(segment, id_, message.role, turn, self._start, count, self._newest_prompt)
            )

    def append(self, made: Part) -> None:
        self.parts.append(made)
        self._start += made.tokens

    def add_unseen(self, unseen: Unseen, has_head: bool, basis: Basis) -> None:
        self.append(_unseen(unseen, self._start, has_head, basis))


def lay_out(walk: Walk, first_turn: int, carried: Mapping[str, int], basis: Basis) -> list[Part]:
    """`carried` says when the parts that outlived the compaction at `first_turn` entered."""
    layout = Layout(newest_prompt(walk.messages))
    for item in _in_order(walk):
        if isinstance(item, Unseen):
            layout.add_unseen(item, bool(walk.head.counts), basis)
            continue
        message, entered = item.held
        if carried and first_turn in entered:
            pairs = zip(message.segments, entered, strict=True)
            entered = [carried.get(s.id, at) if at == first_turn else at for s, at in pairs]
        layout.add(item, entered)
    return layout.parts


def part(
    segment: Segment,
    id_: str,
    role: str,
    entered: int,
    start: int,
    count: Count,
    prompt: str | None,
) -> Part:
    """`prompt` is the id of the newest prompt; any other has become history."""
    return Part(
        id=id_,
        kind=Kind.HISTORY if segment.kind is Kind.PROMPT and segment.id != prompt else segment.kind,
        label=segment.label,
        path=segment.path,
        role=role,
        origin=segment.origin,
        entered=entered,
        start=start,
        tokens=count.tokens,
        basis=count.basis,
        text=segment.text,
        typed=segment.typed,
        call=segment.call,
        trigger=segment.trigger,
        file_text=segment.file_text,
    )


def _in_order(walk: Walk) -> Iterator[Counted | Unseen]:
    yield walk.head
    done = 0
    for unseen in walk.unseen:
        yield from walk.messages[done : unseen.after]
        yield unseen
        done = max(done, unseen.after)
    yield from walk.messages[done:]


def newest_prompt(messages: list[Counted]) -> str | None:
    segments = (s for each in reversed(messages) for s in reversed(each.held.message.segments))
    return next((segment.id for segment in segments if segment.kind is Kind.PROMPT), None)


def _unseen(unseen: Unseen, start: int, has_head: bool, basis: Basis) -> Part:
    if unseen.after:
        id_, label = f"unseen:{unseen.turn}", f"Not in the log, from turn {unseen.turn}"
    else:
        id_ = "unseen"
        label = (
            "Provider's overhead" if has_head else "System prompt, tools and more, not in the log"
        )
    return Part(
        id=id_,
        kind=Kind.UNSEEN,
        label=label,
        path=None,
        role=None,
        origin=Origin.AGENT,
        entered=unseen.turn,
        start=start,
        tokens=unseen.tokens,
        basis=Basis.REPORTED if basis is Basis.COUNTED else Basis.ESTIMATED,
        text="",
    )
