"""This module words what a change does to the agents' files, for `check` and `diff`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from ctxscope.budgets.changes import AgentChanges, FileChange, Loading
from ctxscope.budgets.limit_changes import LimitChange, Setting
from ctxscope.budgets.review import Review
from ctxscope.model.setup import LoadIssue, LoadIssueKind
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import Align, Block, Column, Gap, Row, Table, number_column
from ctxscope.report.palette import Span, Tone

_NAMED_OF_A_SORT = 3
_WHEN = {Loading.ALWAYS: "in every request", Loading.ON_DEMAND: "on demand"}
_LOADS = {Loading.ALWAYS: "always", Loading.ON_DEMAND: "on demand", Loading.NEVER: "never"}


def findings(review: Review) -> Iterator[str]:
    """Yield what a reviewer should know, with what can go unnoticed first."""
    files = by_file(review)
    stopped = [same for same in files if same[0].stopped_loading and same[0].exists]
    yield from _first_few([file_sentence(same, review) for same in stopped], "stopped loading")
    faults = [_fault_sentence(*pair, review) for pair in by_fault(review)]
    yield from _first_few([f.text for f in faults if not f.is_only_worse], "are new faults")
    yield from _first_few(list(map(limit_sentence, review.limits)), "settings were loosened")
    yield from _first_few([f.text for f in faults if f.is_only_worse], "old faults are worse")
    others = [same for same in files if same not in stopped]
    if others:
        more = f" {numbers.plural(len(others) - 1, 'more file')} changed." if others[1:] else ""
        yield file_sentence(others[0], review) + more
    yield from _startup(review.agents)


def _first_few(sentences: Sequence[str], what: str) -> Iterator[str]:
    shown = sentences if len(sentences) <= _NAMED_OF_A_SORT + 1 else sentences[:_NAMED_OF_A_SORT]
    yield from shown
    if rest := len(sentences) - len(shown):
        yield f"{rest:,} more {what}."


def by_file(review: Review) -> list[list[FileChange]]:
    """Group the agents for which a file changed in the same way, with the main agent first."""
    groups: dict[tuple[str, Loading, Loading], list[FileChange]] = {}
    for agent in review.agents:
        for change in _with_moves_joined(agent):
            key = (change.shown_path, change.before.loads, change.after.loads)
            groups.setdefault(key, []).append(change)
    return sorted(groups.values(), key=lambda same: max(c.weight for c in same), reverse=True)


def _with_moves_joined(agent: AgentChanges) -> list[FileChange]:
    """A move becomes one change, under the new name."""
    files = {change.path: change for change in agent.files}
    for change in agent.files:
        old = files.get(change.moved or agent.renames.get(change.path, ""))
        if not old or old.moved not in (None, change.path):
            continue
        if change.before.loads is Loading.NEVER and old.before.loads is change.after.loads:
            files[change.path] = change._replace(before=old.before, moved=old.path)
            del files[old.path]
    return list(files.values())


def by_fault(review: Review) -> list[tuple[LoadIssue, list[str]]]:
    agents: dict[LoadIssue, list[str]] = {}
    for agent, fault in review.new_faults:
        agents.setdefault(fault._replace(unsent=""), []).append(agent)
    return list(agents.items())


def _for(agents: Iterable[str], review: Review) -> str:
    return f" for {wording.and_list(list(dict.fromkeys(agents)))}" if review.agents[1:] else ""


class _FaultSentence(NamedTuple):
    text: str
    is_only_worse: bool = False


def _fault_sentence(fault: LoadIssue, agents: Sequence[str], review: Review) -> _FaultSentence:
    whose = _for(agents, review)
    first = next(each for each in review.agents if each.agent == agents[0])
    alike = (old for old in first.old_faults if old.cause is fault.cause)
    had_it = {old.path for old in alike if old.subject == fault.subject}
    if (old_name := first.renames.get(fault.path)) in had_it:
        return _FaultSentence(f"A renamed file keeps a fault{whose}. {old_name} is now {fault}.")
    if fault.cause is LoadIssueKind.CUT and fault.path in had_it:
        now, before = (_cut_from(fault.path, each) for each in (first.new_faults, first.old_faults))
        if now > before:
            more = f"{now - before:,} more characters of {fault.path} are cut{whose}"
            return _FaultSentence(f"{more}, so the model misses {now:,}.", is_only_worse=True)
        return _FaultSentence(f"An old fault is worse{whose} in {fault}.", is_only_worse=True)
    return _FaultSentence(f"There is a new fault{whose} in {fault}.")


def _cut_from(path: str, faults: Iterable[LoadIssue]) -> int:
    return max(len(f.unsent) for f in faults if f.path == path and f.cause is LoadIssueKind.CUT)


def file_sentence(same: Sequence[FileChange], review: Review) -> str:
    first = same[0]
    sentence = _file_sentence(first, _for((each.agent for each in same), review))
    sizes = {(each.before.tokens, each.after.tokens) for each in same}
    return f"{sentence} The sizes are {first.agent}'s." if len(sizes) > 1 else sentence


def _file_sentence(change: FileChange, whose: str) -> str:
    path, was, now = change.shown_path, change.before, change.after
    before, after = (numbers.tokens(load.tokens, load.basis) for load in (was, now))
    if change.stopped_loading:
        verb = "no longer loads" if change.exists else "was removed"
        return f"{path} {verb}{whose}. Its {before} tokens loaded {_WHEN[was.loads]}."
    when = f"{_WHEN[now.loads]}{whose}"
    if change.moved:
        size = f"went from {before} to {after}" if change.delta else f"has {after}"
        return f"{change.moved} moved to {path}, and still loads {when}. It {size} tokens."
    if change.started_loading:
        verb = "now loads" if change.existed else "is new, and loads"
        return f"{path} {verb} {when}, with {after} tokens."
    if was.loads is not now.loads:
        return f"{path} now loads {when}, and not {_WHEN[was.loads]}. It has {after} tokens."
    if not change.delta:
        what = "has a new trigger" if was.trigger != now.trigger else "was edited"
        return f"{path} {what}, and still has {after} tokens. It loads {when}."
    verb, heading = "grew" if change.delta > 0 else "shrank", change.edit.heading
    under = f", most under “{one_line(heading, 60)}”" if heading and change.delta > 0 else ""
    return f"{path} {verb} from {before} to {after} tokens{under}. It loads {when}."


def limit_sentence(change: LimitChange) -> str:
    name, key, before, after, _ = change
    subject = f"The config's {key}" if name == "config" else f"The {key} of the budget “{name}”"
    if key in ("fail_on", "fail_on_agents"):
        return f"{subject} no longer names {before}."
    if key == "ignore":
        return f"The config now ignores {after}."
    if after is None:
        return f"{subject} was removed. It was {_setting(before)}."
    verb = "raised" if key in ("max", "warn", "max_growth") else "changed"
    return f"{subject} was {verb} from {_setting(before)} to {_setting(after)}."


def _setting(value: Setting) -> str:
    return f"{value:,}" if isinstance(value, int | float) else one_line(value or "the default", 80)


def _startup(agents: Sequence[AgentChanges]) -> Iterator[str]:
    moved = [agent for agent in agents if agent.startup_before != agent.startup_after]
    sizes = [
        f"{numbers.signed_tokens(agent.startup_after - agent.startup_before, agent.basis)} to "
        f"{numbers.tokens(agent.startup_after, agent.basis)} for {agent.agent}"
        for agent in moved
    ]
    if sizes:
        yield f"The tokens in every request change by {wording.and_list(sizes)}."


def table(review: Review) -> Iterator[Block]:
    groups = by_file(review)
    names_agents = (
        len({change.agent for same in groups for change in same} | {review.agents[0].agent}) > 1
    )
    columns = [
        *map(number_column, ("before", "after", "change")),
        Column("loads", public=True),
        *([Column("for", Align.FIT, public=True)] if names_agents else []),
        Column("file", Align.FIT, public=True),
    ]
    if groups:
        yield from (Gap(), Table(columns, [_row(same, names_agents) for same in groups]))


def _row(same: Sequence[FileChange], names_agents: bool) -> Row:
    change = same[0]
    was, now = change.before, change.after
    loads = _LOADS[now.loads]
    if change.stopped_loading:
        loads = "no longer" if change.exists else "removed"
    elif was.loads is not now.loads:
        loads = f"{loads} (new)" if change.started_loading else f"now {loads}"
    name = f"{change.path}, from {change.moved}" if change.moved else change.shown_path
    if listing := now.listing - was.listing:
        name += f" ({listing:+,} always)"
    return [
        *(numbers.tokens(load.tokens, load.basis) if load.kind else "-" for load in (was, now)),
        numbers.signed_tokens(now.tokens - was.tokens, change.basis),
        Span(loads, Tone.WARNING if change.stopped_loading else Tone.PLAIN),
        *([", ".join(dict.fromkeys(each.agent for each in same))] if names_agents else []),
        name,
    ]
