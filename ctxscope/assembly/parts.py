"""Lays a counted request out as parts, in the order the model reads them."""

from collections.abc import Iterator, Mapping

from ctxscope.assembly.tally import Counted, Tally
from ctxscope.assembly.unseen import Unseen
from ctxscope.model.document import Part
from ctxscope.model.vocabulary import Basis, Kind, Origin


def lay_out(tally: Tally, first_turn: int, carried: Mapping[str, int], basis: Basis) -> list[Part]:
    """`carried` says when the parts that outlived the compaction at `first_turn` entered."""
    parts: list[Part] = []
    copies: dict[str, int] = {}
    newest_prompt, start = _newest_prompt(tally.messages), 0
    for item in _in_order(tally):
        if isinstance(item, Unseen):
            parts.append(_unseen(item, start, bool(tally.head.counts), basis))
            start += item.tokens
            continue
        (message, entered), counts = item
        for segment, turn, count in zip(message.segments, entered, counts, strict=True):
            copy = copies[segment.id] = copies.get(segment.id, 0) + 1
            is_history = segment.kind is Kind.PROMPT and segment.id != newest_prompt
            parts.append(
                Part(
                    id=segment.id if copy == 1 else f"{segment.id}#{copy}",
                    kind=Kind.HISTORY if is_history else segment.kind,
                    label=segment.label,
                    path=segment.path,
                    role=message.role,
                    origin=segment.origin,
                    entered=carried.get(segment.id, turn) if turn == first_turn else turn,
                    start=start,
                    tokens=count.tokens,
                    basis=count.basis,
                    text=segment.text,
                    typed=segment.typed,
                    call=segment.call,
                )
            )
            start += count.tokens
    return parts


def _in_order(tally: Tally) -> Iterator[Counted | Unseen]:
    yield tally.head
    done = 0
    for unseen in tally.unseen:
        yield from tally.messages[done : unseen.after]
        yield unseen
        done = max(done, unseen.after)
    yield from tally.messages[done:]


def _newest_prompt(messages: list[Counted]) -> str | None:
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
