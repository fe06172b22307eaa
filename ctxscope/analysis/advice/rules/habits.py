"""These rules report what makes every request dearer, and requests that did nothing."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ctxscope.analysis.advice.bill_finding import finding_at, is_worth_a_change, sentence
from ctxscope.analysis.advice.finding import Finding
from ctxscope.analysis.cost import what_if
from ctxscope.analysis.cost.attribution import Role
from ctxscope.analysis.cost.bill import ItemisedBill
from ctxscope.analysis.cost.groupings import is_written_call
from ctxscope.analysis.cost.spending import ThreadSpending
from ctxscope.analysis.cost.what_if import Change, Lever
from ctxscope.model.enums import INSTRUCTION_KINDS, Action, ExtensionType

_LARGE_ADDITION = 8_000
_SMALLEST_NAMED = 1_000
_LONG_SESSION = Change(Lever.COMPACT_AT, 100_000)
_FEWEST_POLLS = 5
_SMALLEST_UNUSED_COST = 0.25
_NAMED = 3
_TO_REMOVE = {
    ExtensionType.SERVER: "Turn these servers off, or keep them to the projects that need them.",
    ExtensionType.SKILL: "Remove these skills, or keep them to the projects that need them.",
    ExtensionType.SUBAGENT: "Remove these subagents, or keep them to the projects that need them.",
}


def large_head(bill: ItemisedBill) -> Iterator[Finding]:
    heavy = [
        e
        for e in bill.threads
        if e.is_main and e.requests and e.thread.added_size >= _LARGE_ADDITION
    ]
    costs = [
        what_if.saving([e], Change(Lever.SMALLER_HEAD, e.thread.added_size)).likely for e in heavy
    ]
    if not is_worth_a_change(sum(costs), bill):
        return
    each = heavy[costs.index(max(costs))]
    thread = each.thread
    several = f"{len(heavy):,} sessions start large. The dearest"
    message = (
        f"{several if heavy[1:] else 'The session'} starts with {thread.start_size:,} tokens on "
        f"turn {thread.requests[0].turn}, "
        f"of which about {thread.added_size:,} are not the agent's own"
    )
    if largest := _largest_additions(each):
        message += f". The largest in the log: {largest}"
        fix = "Shorten those, and remove the skills and servers that this project does not need."
    else:
        message += ". The log does not hold their text"
        fix = (
            f"To see what they are, {each.profile.to_inspect_head}. Then shorten the instruction "
            "files, and turn off the servers and plugins that this project does not need."
        )
    yield finding_at(
        each,
        thread.requests[0],
        "large-head",
        message,
        fix,
        tokens=sum(e.thread.added_size * len(e.requests) for e in heavy),
        turns=sum(len(e.requests) for e in heavy),
        cost=sum(costs),
    )


def _largest_additions(each: ThreadSpending) -> str:
    sizes: Counter[str] = Counter()
    for subject, part in each.parts():
        if part.first > 0:
            break
        if subject.server:
            sizes[f"the server {subject.server}"] += part.tokens
        elif (
            subject.role == Role.LISTING
            and (subject.skill or subject.subagent)
            and not subject.is_built_in
        ):
            sizes[f"the list of {'skills' if subject.skill else 'subagents'}"] += part.tokens
        elif subject.kind in INSTRUCTION_KINDS:
            sizes[subject.path or "the instruction files"] += part.tokens
    largest = sizes.most_common(_NAMED)
    return ", ".join(f"{name} ({size:,})" for name, size in largest if size >= _SMALLEST_NAMED)


def long_session(bill: ItemisedBill) -> Iterator[Finding]:
    limit = _LONG_SESSION.tokens
    long = {e: [r for r in e.requests if r.size > limit] for e in bill.threads if e.is_main}
    saving = bill.saving(_LONG_SESSION)
    if saving.low <= 0 or not is_worth_a_change(saving.likely / 2, bill) or not any(long.values()):
        return
    each = max(long, key=lambda thread: sum(request.size - limit for request in long[thread]))
    first, peak = long[each][0], max(request.size for request in long[each])
    requests = [request for own in long.values() for request in own]
    sessions = [thread for thread in long if long[thread]]
    grew = f"passed {limit:,} tokens on turn {first.turn}, and grew to {peak:,}"
    saved = (
        f"at {limit:,} would have saved ${saving.low:,.2f} to ${saving.high:,.2f}, "
        "had the work gone the same way"
    )
    yield finding_at(
        each,
        first,
        "long-session",
        f"Compacting {len(sessions):,} long sessions {saved}. The longest {grew}"
        if sessions[1:]
        else f"The context {grew}. Compacting {saved}",
        _to_compact_sooner(sessions),
        tokens=sum(request.size - limit for request in requests),
        turns=len(requests),
        cost=saving.likely,
    )


def _to_compact_sooner(sessions: Sequence[ThreadSpending]) -> str:
    orders = {each.session.agent: each.profile.to_compact_sooner for each in sessions}
    if len(orders) == 1:
        return sentence(sessions[0].profile.to_compact_sooner)
    return " ".join(f"In {agent}, {order}." for agent, order in sorted(orders.items()))


def polling(bill: ItemisedBill) -> Iterator[Finding]:
    polls = bill.round_trips.get(Action.WAIT, [])
    cost = sum(request.old_cost for _, request in polls)
    if len(polls) < _FEWEST_POLLS or not is_worth_a_change(cost, bill):
        return
    names = [
        next(
            s.command or s.tool
            for at, *_ in request.charges
            if is_written_call(s := each.thread.subjects[at])
        )
        for each, request in polls
    ]
    name, count = Counter(names).most_common(1)[0]
    each, first = polls[names.index(name)]
    yield finding_at(
        each,
        first,
        "polling",
        f"{len(polls):,} turns only waited, and each read the whole context again. "
        f"{count:,} of them were for `{name}`. One of those was turn {first.turn}",
        sentence(each.profile.to_wait),
        tokens=sum(request.size for _, request in polls),
        turns=len(polls),
        cost=cost,
    )


def unused_extensions(bill: ItemisedBill) -> Iterator[Finding]:
    for type_, fix in _TO_REMOVE.items():
        unused = [u for u in bill.extensions if u.extension.type is type_ and u.is_waste]
        cost = sum(use.cost for use in unused)
        if cost < _SMALLEST_UNUSED_COST:
            continue
        names = ", ".join(use.extension.name for use in unused[:_NAMED])
        more = f" and {len(unused) - _NAMED:,} more" if unused[_NAMED:] else ""
        turns = max(use.requests for use in unused)
        yield Finding(
            rule="unused-extension",
            message=f"These {type_}s were sent in up to {max(len(u.sessions) for u in unused):,} "
            f"sessions and never used: {names}{more}",
            fix=f"{fix} `ctxscope cost --by {type_}` lists them all.",
            tokens=round(sum(use.tokens * use.requests for use in unused) / turns),
            turns=turns,
            cost=cost,
        )
