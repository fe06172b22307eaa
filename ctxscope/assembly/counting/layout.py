"""The third stage lays a counted request out as parts, in the order that the model reads them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ctxscope.assembly.counting.count import CountedMessage, CountedRequest, UnseenTokens
from ctxscope.model.basis import Basis
from ctxscope.model.document import (
    UNSEEN_HEAD_ID,
    UNSEEN_PIECE_PREFIX,
    Part,
    UnseenPiece,
    part_id,
    segment_id,
)
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import THINKING_BLOCKS, Segment
from ctxscope.tokens.framing.base import SegmentSize


def lay_out(
    request: CountedRequest,
    first_turn: int,
    carried: Mapping[str, int],
    unseen_basis: Basis,
    head_pieces: Sequence[UnseenPiece],
) -> list[Part]:
    """`carried` says when each part that outlived the compaction at `first_turn` entered."""
    layout = _Layout(_newest_prompt_id(request.messages))
    for item in _in_order(request):
        if isinstance(item, UnseenTokens) and item.messages_before:
            label = f"Unlogged text that arrived on turn {item.turn}"
            layout.add_unseen(f"unseen:{item.turn}", label, item.turn, item.tokens, unseen_basis)
        elif isinstance(item, UnseenTokens):
            layout.add_unseen_head(item, head_pieces, bool(request.head.sizes), unseen_basis)
        elif carried and first_turn in item.entered:
            entered = [
                carried.get(segment.id, turn) if turn == first_turn else turn
                for segment, turn in zip(item.message.segments, item.entered, strict=True)
            ]
            layout.add(item._replace(entered=entered))
        else:
            layout.add(item)
    return layout.parts


def lay_out_after(parts: Sequence[Part], messages: Iterable[CountedMessage]) -> list[Part]:
    """Lay out messages that follow a document, such as the model's reply to it."""
    layout = _Layout(None, after=parts)
    for message in messages:
        layout.add(message)
    return layout.parts


def make_part(
    segment: Segment,
    id_: str,
    role: str,
    entered: int,
    start: int,
    size: SegmentSize,
    newest_prompt_id: str | None,
) -> Part:
    return Part(
        id=id_,
        kind=segment.kind if segment.id == newest_prompt_id else segment.lasting_kind,
        label=segment.label,
        path=segment.path,
        role=role,
        origin=segment.origin,
        entered=entered,
        start=start,
        tokens=size.tokens,
        basis=size.basis,
        text=segment.text,
        typed=segment.typed,
        call=segment.call,
        trigger=segment.trigger,
        file_text=segment.file_text,
        lacks_text=segment.lacks_text,
        is_thinking=segment.block_type in THINKING_BLOCKS,
        changes_tools=segment.changes_tools,
    )


class _Layout:
    """This gives each segment its position, and a number if its id was used before."""

    def __init__(self, newest_prompt_id: str | None, after: Sequence[Part] = ()) -> None:
        self.parts: list[Part] = []
        self._prompt_id = newest_prompt_id
        self._start = after[-1].start + after[-1].tokens if after else 0
        self._copies = Counter(map(segment_id, after))

    def add(self, counted: CountedMessage) -> None:
        message, entered, sizes = counted
        for segment, turn, size in zip(message.segments, entered, sizes, strict=True):
            copy = self._copies[segment.id] = self._copies.get(segment.id, 0) + 1
            id_ = part_id(segment.id, copy)
            self._append(
                make_part(segment, id_, message.role, turn, self._start, size, self._prompt_id)
            )

    def add_unseen_head(
        self, unseen: UnseenTokens, pieces: Sequence[UnseenPiece], has_head: bool, basis: Basis
    ) -> None:
        """Name each piece that fits. None is scaled, so the rest stays unnamed."""
        rest = unseen.tokens
        label = "System prompt, tools and other unlogged text"
        for piece in pieces:
            if 0 < piece.tokens <= rest:
                is_all = piece.tokens == unseen.tokens
                id_ = UNSEEN_HEAD_ID if is_all else UNSEEN_PIECE_PREFIX + piece.name
                self.add_unseen(id_, piece.label, unseen.turn, piece.tokens, Basis.ESTIMATED)
                rest -= piece.tokens
                basis = Basis.ESTIMATED
                label = "Other unlogged text at the start" if piece.name == "system" else label
        if has_head:
            label = "Unlogged text at the start, such as the provider's own"
        if rest:
            self.add_unseen(UNSEEN_HEAD_ID, label, unseen.turn, rest, basis)

    def add_unseen(self, id_: str, label: str, entered: int, tokens: int, basis: Basis) -> None:
        self._append(
            Part(
                id=id_,
                kind=Kind.UNSEEN,
                label=label,
                path=None,
                role=None,
                origin=Origin.AGENT,
                entered=entered,
                start=self._start,
                tokens=tokens,
                basis=basis,
                text="",
            )
        )

    def _append(self, part: Part) -> None:
        self.parts.append(part)
        self._start += part.tokens


def _in_order(request: CountedRequest) -> Iterator[CountedMessage | UnseenTokens]:
    yield request.head
    done = 0
    for unseen in request.unseen:
        yield from request.messages[done : unseen.messages_before]
        yield unseen
        done = max(done, unseen.messages_before)
    yield from request.messages[done:]


def _newest_prompt_id(messages: Sequence[CountedMessage]) -> str | None:
    for counted in reversed(messages):
        for segment in reversed(counted.message.segments):
            if segment.kind is Kind.PROMPT:
                return segment.id
    return None
