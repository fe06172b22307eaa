"""This module books each request's bill to the parts that it carried, in one pass over a session.

A request is billed in three bands, by position: what the cache served, what was written to it, and
the rest. A new part pays the bands that it lies in. The older parts share what is left, less what
a cache miss added. The output goes to the reply. So a request's parts add up to its bill.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxscope.analysis import cache_miss
from ctxscope.analysis.cache_miss import MissReason
from ctxscope.analysis.cost.attribution import (
    CarriedPart,
    Miss,
    Overhead,
    Request,
    Subject,
    Thread,
    ThreadRole,
)
from ctxscope.analysis.cost.misses import first_change
from ctxscope.analysis.cost.subjects import Subjects
from ctxscope.analysis.lifetimes import LifetimeTracker, PartLifetime
from ctxscope.model.enums import INSTRUCTION_KINDS, Kind, Origin
from ctxscope.model.segment import THINKING_BLOCKS, BlockType, Segment
from ctxscope.model.session import Session, TurnDelta
from ctxscope.model.turn import Turn
from ctxscope.model.usage import PricedUsage, Rates

_CLEAR_EXCESS = 1.01
_SHORTEST_TELLING_REPLY = 40
_CONVERSATION_KINDS = (Kind.HISTORY, Kind.PROMPT, Kind.FILES, Kind.TOOL_OUTPUT, Kind.SUMMARY)
_OUTPUT = Subject(Overhead.OUTPUT.value)

Entered = Sequence[tuple[Segment, PartLifetime]]


class _Bands(NamedTuple):
    read_end: int
    write_end: int
    read: float
    write: float
    uncached: float

    def cost(self, start: float, end: float) -> float:
        return self._up_to(end) - self._up_to(start)

    def _up_to(self, token: float) -> float:
        read, cached = min(token, self.read_end), min(token, self.write_end)
        return read * self.read + (cached - read) * self.write + (token - cached) * self.uncached


class _Stretch(NamedTuple):
    """Some new tokens lie from one position of a request to another."""

    start: float
    end: float


def attribute(session: Session, turns: Sequence[int]) -> "Attributor":
    attributor = Attributor(session, len(turns))
    for delta in session.iter_deltas(turns):
        attributor.observe(delta)
    return attributor


class Attributor:
    def __init__(self, session: Session, turn_count: int) -> None:
        self.lifetimes = LifetimeTracker(turn_count)
        self.requests: list[Request] = []
        self.tasks: dict[str, str] = {}
        """This maps what each subagent was asked to its type."""
        self._session = session
        self._subjects = Subjects()
        self._positions: dict[int, int] = {}
        self._billed_ancestors: dict[int, Turn] = {}
        self._parts: dict[PartLifetime, CarriedPart] = {}
        self._waiting: dict[PartLifetime, CarriedPart] = {}
        """No billed request has held these yet."""
        self._carried = self._unseen = self._overcounted = 0
        self._start_size = self._added_size = 0
        self._outputs: dict[int, tuple[float, int]] = {}
        """These replies are not yet seen. Each has a cost and a size, by its request's position."""

    def observe(self, delta: TurnDelta) -> Entered:
        """Book one more turn, and return the parts that are new in it."""
        turn = delta.turn
        entered = self.lifetimes.observe(delta, len(self.requests))
        for lifetime in self.lifetimes.left:
            if not self._waiting.pop(lifetime, None):
                self._carried -= lifetime.tokens
        for segment, lifetime in entered:
            subject = self._subjects.number(self._subjects.of_segment(segment))
            part = CarriedPart(
                subject, lifetime.tokens, delta.start(segment), lifetime.first, 0, 0, 0
            )
            self._parts[lifetime] = self._waiting[lifetime] = part
        parent = self._positions.get(turn.parent or 0)
        if parent in self._outputs and not turn.compacted:
            self._book_reply(parent, [pair for pair in entered if pair[0].origin is Origin.MODEL])
        if not self.requests:
            self._measure_start(delta, entered)

        before = self._billed_ancestors.get(turn.parent or 0)
        request = self._request(delta, None if parent is None else self.requests[parent], entered)
        if passes := self._session.passes(turn.turn):
            request = self._bill(request, delta, passes, before, entered)
        if billed := turn if passes else before:
            self._billed_ancestors[turn.turn] = billed
        self._positions[turn.turn] = len(self.requests)
        self.requests.append(request)
        return entered

    def _measure_start(self, delta: TurnDelta, entered: Entered) -> None:
        setup = [pair for pair in entered if pair[0].kind not in _CONVERSATION_KINDS]
        self._start_size = delta.unseen_head + sum(lifetime.tokens for _, lifetime in setup)
        self._added_size = max(delta.unseen_head - self._session.profile.bare_head, 0) + sum(
            lifetime.tokens
            for segment, lifetime in setup
            if not segment.is_built_in
            if segment.lists
            or (segment.call and segment.call.server)
            or segment.kind in INSTRUCTION_KINDS
        )

    def thread(self, role: ThreadRole = ThreadRole.MAIN, type_: str = "") -> Thread:
        """Finish the pass. No request holds the last reply, so its calls share it equally."""
        for position in list(self._outputs):
            calls = self._session.activity(self.requests[position].turn).calls
            self.tasks |= {call.task: call.subagent for call in calls if call.subagent}
            self._book_output(position, [(self._subjects.of_written_call(c), 1) for c in calls])
        # A log that starts mid-conversation has history in its head, which a compaction drops.
        heads = [request.head for request in self.requests if request.compacted_from]
        history = max(self.requests[0].head - min(heads), 0) if heads else 0
        turns = {request.model: request.turn for request in self.requests}.values()
        return Thread(
            role=role.value,
            ref=self._session.ref,
            type=type_,
            start_size=self._start_size - history,
            added_size=max(self._added_size - history, 0),
            is_estimated=not all(map(self._session.has_own_tokenizer, turns)),
            overcounted=self._overcounted,
            subjects=list(self._subjects.numbers),
            requests=self.requests,
            parts=[part._replace(end=lifetime.end) for lifetime, part in self._parts.items()],
        )

    def _request(self, delta: TurnDelta, parent: Request | None, entered: Entered) -> Request:
        turn = delta.turn
        time = turn.time.timestamp() if turn.time else None
        is_asked = not turn.compacted and any(segment.kind is Kind.PROMPT for segment, _ in entered)
        if turn.compacted:  # A prompt that outlives a compaction is not new.
            is_asked = self._session.activity(turn.turn).prompt is not None
        return Request(
            turn=turn.turn,
            id=self._session.request_id(turn.turn),
            time=time,
            model=turn.model,
            prompt=turn.turn if is_asked else parent.prompt if parent else 0,
            pause=time - parent.time if time and parent and parent.time else 0,
            compacted_from=parent.size if parent and turn.compacted else 0,
            size=turn.reported or delta.size,
            head=delta.head,
            rates=parent.rates if parent else Rates(),
        )

    def _bill(
        self,
        request: Request,
        delta: TurnDelta,
        passes: Sequence[PricedUsage],
        before: Turn | None,
        entered: Entered,
    ) -> Request:
        (usage, prices), *others = passes
        is_priced = all(each.prices for each in passes)
        prices = prices if is_priced else None
        cost = sum(each.prices.cost(each.usage) for each in passes if prices and each.prices)
        per_million = (prices.cache_read, prices.write_rate(usage), prices.input) if prices else ()
        read, write, uncached = [rate / 1e6 for rate in per_million] or (0, 0, 0)
        bands = _Bands(
            usage.cache_read, usage.cache_read + usage.cache_write, read, write, uncached
        )
        request = request._replace(
            model=usage.model,
            size=usage.input,
            rates=cache_miss.rates(self._session, delta.turn) if prices else Rates(),
            is_billed=True,
            is_priced=is_priced,
            cost=cost,
            uncached=sum(each.usage.uncached for each in passes),
            cache_write=sum(each.usage.cache_write for each in passes),
            cache_read=sum(each.usage.cache_read for each in passes),
            output=sum(each.usage.output for each in passes),
        )
        request = self._book_input(request, delta, bands, before, entered)
        output_cost = usage.output * request.rates.output
        self._outputs[len(self.requests)] = output_cost, usage.output
        if others or usage.web_searches:
            rest = cost - bands.cost(0, usage.input) - output_cost
            side = self._subjects.number(Subject(Overhead.SIDE_REQUESTS.value))
            tokens = request.tokens - usage.input - usage.output
            request = request._replace(charges=[*request.charges, (side, rest, tokens)])
        return request

    def _book_input(
        self,
        request: Request,
        delta: TurnDelta,
        bands: _Bands,
        before: Turn | None,
        entered: Entered,
    ) -> Request:
        size = request.size
        scale = min(size / delta.counted, 1) if delta.counted else 1
        self._overcounted += delta.counted > size * _CLEAR_EXCESS
        unseen = max(size - delta.counted, 0)
        head = min(delta.unseen_head, unseen)
        new_head = 0 if before else head
        new_later = max(unseen - head - (self._unseen if before else 0), 0)
        self._unseen = unseen - head

        carried = self._carried
        new = list(self._book_new_parts(scale, bands))

        at_head = _Stretch(delta.head - new_head, delta.head)
        at_end = _Stretch(size - new_later, size)
        new += at_head, at_end
        new_tokens = sum(end - start for start, end in new)
        new_cost = sum(bands.cost(*stretch) for stretch in new)

        miss = self._miss(delta, before, bands, new, size, entered) if before else None
        old = size - new_tokens
        old_cost = bands.cost(0, size) - new_cost - (miss.cost if miss else 0)
        rate = old_cost / old if old >= 1 else 0
        weight = 1 - miss.tokens / old if miss else 1
        old_head = head - new_head
        old_later = unseen - head - new_later if carried else old - old_head
        share = (old - old_head - old_later) / carried if carried else 0
        rest = 0 if old >= 1 else old_cost
        charges: list[tuple[Kind | Overhead, float, float]] = [
            (
                Overhead.UNSEEN_HEAD,
                bands.cost(*at_head) + old_head * rate,
                new_head + old_head * weight,
            ),
            (
                Kind.UNSEEN,
                bands.cost(*at_end) + old_later * rate + rest,
                new_later + old_later * weight,
            ),
            (Overhead.CACHE_MISSES, miss.cost if miss else 0, miss.tokens if miss else 0),
        ]
        return request._replace(
            new_tokens=new_tokens,
            new_cost=new_cost,
            old_rate=rate,
            carry_rate=rate * share,
            carry_weight=weight * share,
            miss=miss,
            charges=[
                (self._subjects.number(Subject(kind.value)), cost, tokens)
                for kind, cost, tokens in charges
                if cost or tokens
            ],
        )

    def _book_new_parts(self, scale: float, bands: _Bands) -> Iterator[_Stretch]:
        position = len(self.requests)
        for lifetime, (subject, tokens, start, *_) in self._waiting.items():
            stretch = _Stretch(start * scale, (start + tokens) * scale)
            self._parts[lifetime] = CarriedPart(
                subject, tokens, start, position, 0, bands.cost(*stretch), tokens * scale
            )
            self._carried += tokens
            yield stretch
        self._waiting.clear()

    def _miss(
        self,
        delta: TurnDelta,
        before: Turn,
        bands: _Bands,
        new: Sequence[_Stretch],
        size: int,
        entered: Entered,
    ) -> Miss | None:
        """A miss is the older tokens that the cache held, and did not serve."""
        served = bands.read_end
        unserved = [(max(start, served), end) for start, end in new if end > served]
        old = size - served - sum(end - start for start, end in unserved)
        tokens = min(old, cache_miss.cached_tokens(before) - served)
        if tokens < cache_miss.SMALLEST_MISS:
            return None
        paid = bands.cost(served, size) - sum(bands.cost(*stretch) for stretch in unserved)
        turn = delta.turn
        # After a rewind, what has left is the abandoned branch, which the parent never held.
        left = self.lifetimes.left if turn.parent == self.requests[-1].turn else ()
        shared, change = first_change(delta, entered, left)
        reason, cause = cache_miss.find_cause(self._session, before, turn, shared, change)
        may_be_a_skill = reason is MissReason.MODEL and self._session.profile.has_skills_with_models
        skills = (segment.invoked_skill for segment, _ in entered if may_be_a_skill)
        return Miss(
            tokens=tokens,
            cost=tokens * (paid / old - bands.read),
            reason=reason.value,
            cause=cause,
            is_in_head=served < delta.head - cache_miss.SMALLEST_MISS,
            skill=next(filter(None, skills), ""),
        )

    def _book_reply(self, position: int, reply: Entered) -> None:
        shares = []
        thinking = 0
        for segment, lifetime in reply:
            call = segment.call if segment.block_type is BlockType.CALL else None
            shares.append(
                (self._subjects.of_written_call(call) if call else _OUTPUT, lifetime.tokens)
            )
            thinking += lifetime.tokens * (segment.block_type in THINKING_BLOCKS)
            if call:
                shares += ((skill, 0) for skill in self._subjects.of_skills_named_in(call))
            if call and call.subagent:
                self.tasks[call.task] = call.subagent
        if not shares:
            return
        _, reported = self._outputs[position]
        written = sum(tokens for _, tokens in shares)
        # Some clients log a placeholder, from before the reply was written.
        if written - thinking > max(2 * reported, _SHORTEST_TELLING_REPLY):
            unlogged = (written - thinking - reported, written - reported)
            self.requests[position] = self.requests[position]._replace(unlogged_output=unlogged)
        # Thinking that the next request no longer holds was still paid for.
        self._book_output(position, [*shares, (_OUTPUT, max(reported - written, 0))])

    def _book_output(self, position: int, shares: Sequence[tuple[Subject, int]]) -> None:
        cost, tokens = self._outputs.pop(position)
        calls = [share for share in shares if share[0] is not _OUTPUT]
        other = sum(size for subject, size in shares if subject is _OUTPUT)
        if other or not any(size for _, size in calls):
            calls.append((_OUTPUT, other or 1))
        whole = sum(size for _, size in calls)
        request = self.requests[position]
        charges = (
            (self._subjects.number(subject), cost * size / whole, tokens * size / whole)
            for subject, size in calls
        )
        self.requests[position] = request._replace(charges=[*request.charges, *charges])
