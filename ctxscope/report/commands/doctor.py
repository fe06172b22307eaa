"""`doctor` reports how well ctxscope understands each agent, with any problems first."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from ctxscope.agents.base import Integration, IntegrationKind
from ctxscope.assembly.doctor import RECENT_LOGS, TURNS_OF_A_LOG, AgentHealth
from ctxscope.model.enums import Fidelity
from ctxscope.report import numbers, wording
from ctxscope.report.blocks import Block, Bullets, Gap, Heading, Paragraph
from ctxscope.report.palette import Tone

_NAMES = {IntegrationKind.HOOK: "The hook", IntegrationKind.STATUS_LINE: "The status line"}
_FIDELITIES = {
    Fidelity.VERIFIED: "verified as exact",
    Fidelity.REBUILT: "rebuilt whole",
    Fidelity.PARTIAL: "only partly in the log",
}


def report(agents: Sequence[AgentHealth], installation: str) -> Iterator[Block]:
    yield Paragraph(installation, Tone.STRONG, public=True)
    found = [f"{health.agent}: {problem}" for health in agents for problem in problems(health)]
    if found:
        yield Heading(
            f"ctxscope found {numbers.plural(len(found), 'problem')}.", Tone.WARNING, True
        )
        yield Bullets(found, public=True)
    else:
        yield Heading("ctxscope found no problem.", Tone.GOOD, public=True)
    for health in agents:
        yield Heading(health.agent, public=True)
        yield from (Paragraph(line, indent=2, public=True) for line in _facts(health))
    method = (
        f"This read each agent's {RECENT_LOGS} newest logs, and checked up to {TURNS_OF_A_LOG} "
        "turns of each. It names no path and quotes no conversation, so you can paste it in a bug "
        "report."
    )
    yield from (Gap(), Paragraph(method, Tone.MUTED, public=True))


def problems(health: AgentHealth) -> Iterator[str]:
    if version := health.untested_version:
        yield f"Version {version} is newer than {health.newest_tested}, the newest that was tested."
    if health.logs_unreadable:
        yield f"{numbers.plural(health.logs_unreadable, 'log')} could not be read."
    if health.unknown_records:
        named = [f"{name} ({count:,})" for name, count in health.unknown_records.most_common(10)]
        yield f"ctxscope does not know these types of record: {', '.join(named)}."
    if health.unpriced_models:
        yield f"No price is known for {wording.and_list(sorted(health.unpriced_models))}."
    if far := sum(bool(c.predicted) and not c.is_as_predicted for c in health.compactions):
        yield f"{numbers.plural(far, 'compaction')} came over 10% away from the predicted size."
    for integration in health.integrations:
        if integration.fault:
            yield f"{_NAMES[integration.kind]} is set up, but {integration.fault}."
    if health.hook_runs.failed:
        yield f"The logs show that the hook failed {wording.times(health.hook_runs.failed)}."


def _facts(health: AgentHealth) -> Iterator[str]:
    if not health.sessions:
        yield "No session was found."
    else:
        yield f"ctxscope found {numbers.plural(health.sessions, 'session')}. {_versions(health)}"
        yield from _fidelity(health)
        if health.logs_with_warnings:
            damaged = numbers.plural(health.logs_with_warnings, "log")
            yield f"Records are damaged or missing in {damaged}."
        yield from _compactions(health)
    yield from (_integration(integration, health) for integration in health.integrations)


def _versions(health: AgentHealth) -> str:
    versions = health.sorted_versions
    if not versions:
        return f"They name no version. The newest tested is {health.newest_tested}."
    used = versions[0] if len(versions) == 1 else f"{versions[0]} to {versions[-1]}"
    return f"The recent ones are from {used}, and the newest tested is {health.newest_tested}."


def _fidelity(health: AgentHealth) -> Iterator[str]:
    if checked := health.fidelity.total():
        shares = [
            f"{health.fidelity[fidelity] / checked:.0%} are {words}"
            for fidelity, words in _FIDELITIES.items()
            if health.fidelity[fidelity] or fidelity is Fidelity.VERIFIED
        ]
        yield f"Of {numbers.plural(checked, 'turn')} checked, {wording.and_list(shares)}."


def _compactions(health: AgentHealth) -> Iterator[str]:
    by_prediction = defaultdict(list)
    for check in health.compactions:
        by_prediction[check.predicted].append(check.actual)
    for predicted, sizes in by_prediction.items():
        span = " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))
        expected = f"{predicted:,}" if predicted else "no threshold"
        yield (
            f"It compacted by itself {wording.times(len(sizes))} at {span} tokens, "
            f"where ctxscope predicted {expected}."
        )
    if not by_prediction:
        yield "The recent logs hold no automatic compaction to check the prediction against."


def _integration(integration: Integration, health: AgentHealth) -> str:
    name = _NAMES[integration.kind]
    if not integration.is_set_up:
        return f"{name} is not set up. `ctxscope {integration.kind} --help` says how."
    if integration.fault:
        return f"{name} is set up, but cannot work."
    if integration.kind is IntegrationKind.HOOK and health.hook_runs.succeeded:
        runs = wording.times(health.hook_runs.succeeded)
        return f"{name} is set up, and the logs show that it ran {runs}."
    return f"{name} is set up, and nothing in the settings or on the PATH stops it."
