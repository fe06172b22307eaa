"""Long results, idle tools and repeated instructions."""

from collections.abc import Iterable, Iterator, Sequence

from ctxscope.analysis.advice.finding import Finding, Severity
from ctxscope.analysis.advice.session_bill import Bill, Span, requests_in, whole
from ctxscope.analysis.advice.session_stays import Stay
from ctxscope.analysis.advice.waste_reads import again, times
from ctxscope.model.segment import Form
from ctxscope.model.vocabulary import INSTRUCTION_KINDS, Action, Kind, Origin

_LARGE_RESULT, _LARGE_READ, _HUGE_READ, _LONG_STAY = 5_000, 10_000, 20_000, 8
_SMALLEST_SERVER, _SMALLEST_REST_OF_A_SERVER, _FEWEST_REQUESTS = 500, 2_000, 3
_SMALLEST_DUPLICATE, _SHORTEST_COPY = 100, 30
_NARROWER = {
    Action.READ: "Search for the name you need and read that range of lines, "
    "or split the file so that one part is enough.",
    Action.RUN: "Use the command's quiet or summary option, pipe it through tail or grep, "
    "or send it to a file and search that.",
}
_NARROWER_CALL = "Ask for less (a filter, a limit, fewer fields), or leave the call to a subagent."


def large_output(stays: Iterable[Stay], bill: Bill) -> Iterator[Finding]:
    groups: dict[tuple[Action, str], list[Stay]] = {}
    for stay in stays:
        if stay.call and stay.form is Form.RESULT and _is_large(stay, stay.call.action):
            groups.setdefault((stay.call.action, stay.path or stay.call.tool), []).append(stay)
    for (action, name), group in groups.items():
        largest, count = max(group, key=lambda stay: stay.tokens), len(group)
        if largest.path:
            first, last = largest.stretch
            message = f"{name} was read {last - first + 1:,} lines at a time"
            message += f", {times(count)}" if count > 1 else ""
        else:
            message = (
                f"{name} returned {f'{count:,} long results' if count > 1 else 'a long result'}"
            )
        subject = largest.call.subject if largest.call and not largest.path else None
        fix = _NARROWER.get(action, _NARROWER_CALL)
        yield bill.finding("large-output", whole(group), message, fix, evidence=subject or None)


def unused_tool(stays: Sequence[Stay], bill: Bill, last_action: str) -> Iterator[Finding]:
    """`last_action` names the calls of the last reply, which no request holds yet."""
    servers: dict[str, dict[str, list[Stay]]] = {}
    called = set(last_action.replace(",", " ").split())
    for stay in stays:
        if stay.call and stay.call.server and stay.form is Form.SCHEMA:
            servers.setdefault(stay.call.server, {}).setdefault(stay.call.tool, []).append(stay)
        elif stay.call and stay.form is Form.CALL:
            called.add(stay.call.tool)
    for server, tools in servers.items():
        idle = [tool for tool in tools if tool not in called]
        spans = whole([stay for tool in idle for stay in tools[tool]])
        tokens = sum(tools[tool][-1].tokens for tool in idle)
        is_idle = len(idle) == len(tools)
        floor = _SMALLEST_SERVER if is_idle else _SMALLEST_REST_OF_A_SERVER
        if tokens < floor or requests_in(spans) < _FEWEST_REQUESTS:
            continue
        yield bill.finding(
            "unused-tool",
            spans,
            f"MCP server {server}: {len(idle)} of {len(tools)} tools sent and never called",
            "Turn the server off where this kind of work doesn't need it."
            if is_idle
            else "Enable only the tools you use, if the server or the agent allows it.",
            evidence=", ".join(idle),
            severity=Severity.WARNING if is_idle else Severity.NOTE,
        )


def duplicate_instructions(stays: Iterable[Stay], bill: Bill) -> Iterator[Finding]:
    for label, copies in _needless_copies(filter(_instructs, stays)).items():
        if sum(span.stay.tokens for span, _ in copies) < _SMALLEST_DUPLICATE:
            continue
        span, other = copies[-1]
        if span.stay.digest != other.digest:
            message = f"{label} changed and was sent again, and the old version stayed"
            fix = "Compact or start a new session, so that only the current version is read."
        elif other.label != label:
            message = f"{label} is sent beside {other.label}, which has the same text"
            fix = "Keep the text in one file, and load only that one."
        else:
            message = f"{label} was sent {again(len(copies))} with a copy still in the window"
            fix = "Send it once: a skill, command or hook's text stays until the next compaction."
        yield bill.finding("duplicate-instructions", [span for span, _ in copies], message, fix)


def _is_large(stay: Stay, action: Action) -> bool:
    """A file read for a short errand is fair, and nobody chooses what an edit prints."""
    if stay.path:
        return stay.tokens >= (_LARGE_READ if stay.end - stay.first >= _LONG_STAY else _HUGE_READ)
    return action is not Action.EDIT and stay.tokens >= _LARGE_RESULT


def _instructs(stay: Stay) -> bool:
    """Instructions that a user can change: files, skills, commands and what hooks add."""
    if stay.tokens < _SHORTEST_COPY or stay.origin is Origin.AGENT:
        return False
    return stay.kind in (*INSTRUCTION_KINDS, Kind.SKILLS, Kind.REMINDERS)


def _needless_copies(stays: Iterable[Stay]) -> dict[str, list[tuple[Span, Stay]]]:
    """By label, each needless copy and the one that made it so."""
    by_text: dict[int, Stay] = {}
    by_file: dict[tuple[str, str], Stay] = {}
    needless: dict[Stay, tuple[Span, Stay]] = {}
    for new in stays:
        same, older = by_text.get(new.digest), by_file.get((new.id, new.path or ""))
        if same and same.is_there_with(new):
            needless[new] = Span(new, new.first), same
            continue
        if older and older.kind in INSTRUCTION_KINDS and older.first < new.first < older.end:
            needless[older] = Span(older, new.first), new
        by_text[new.digest] = by_file[new.id, new.path or ""] = new
    groups: dict[str, list[tuple[Span, Stay]]] = {}
    for stay, copy in needless.items():
        groups.setdefault(stay.label, []).append(copy)
    return groups
