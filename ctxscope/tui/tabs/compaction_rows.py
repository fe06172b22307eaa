"""This module makes the Compaction tab's rows: losses, risks, and each part's fate."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from rich.text import Text

from ctxscope.analysis.compaction import Forecast
from ctxscope.analysis.history import Directive, Loss, PastCompaction
from ctxscope.analysis.prompts.states import PromptState, PromptStatus
from ctxscope.model.compaction import Fate, PartFate
from ctxscope.model.document import Part
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.commands import compaction as report
from ctxscope.report.commands import prompts
from ctxscope.report.palette import KIND_STYLES
from ctxscope.report.shorten import shorten
from ctxscope.tui.charts.strips import cell_of
from ctxscope.tui.tabs.shared_rows import directive_entry, heading, note
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.entry_list import GAP, Entry

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_COMPACTIONS_SHOWN = 3
_MESSAGES_SHOWN = 3


def gone(forecast: Forecast, palette: Palette) -> Iterator[Entry]:
    """List what the agent no longer has, with the user's own words first."""
    if forecast.prompts and (forecast.past or forecast.lost_prompts):
        yield heading(report.gone_heading(forecast), "", palette)
    by_file = _grouped(forecast.lost_rules, lambda loss: _file(loss.directive))
    yield from (entry for loss in by_file.pop(None, []) for entry in _loss(loss, palette))
    messages = [_message(status, forecast, palette) for status in forecast.lost_prompts]
    for status, entry in zip(forecast.lost_prompts, messages[:_MESSAGES_SHOWN], strict=False):
        yield entry
        if status.nearest:
            yield _nearest(entry, status.nearest, True, palette)
    if rest := messages[_MESSAGES_SHOWN:]:
        yield _group(numbers.plural(len(rest), "more message"), rest, palette)
    for path, losses in by_file.items():
        entries = [entry for loss in losses for entry in _loss(loss, palette)]
        folded = _folded(path or "", len(losses), entries, "lost", palette)
        yield folded._replace(mark=Text("  ✗ ", palette.bad))


def past(forecast: Forecast, palette: Palette) -> Iterator[Entry]:
    headings = [_heading(compaction, palette) for compaction in forecast.past]
    if earlier := headings[:-_COMPACTIONS_SHOWN]:
        yield _group(numbers.plural(len(earlier), "earlier compaction"), earlier, palette)
    yield from headings[-_COMPACTIONS_SHOWN:]
    if headings:
        yield GAP


def _group(title: str, inside: list[Entry], palette: Palette) -> Entry:
    return Entry(Text(title, palette.muted), mark=Text("    "), key=title, inside=inside)


def _message(status: PromptStatus, forecast: Forecast, palette: Palette) -> Entry:
    prompt = status.prompt
    return Entry(
        Text(one_line(status.excerpt, 200)),
        Text(prompts.state(status, forecast.document), palette.muted),
        Text.assemble("  ", cell_of(prompts.SIGNS[status.state], palette), " "),
        key=(prompt.turn, prompt.segment.id),
        wraps=True,
        sentence=status.candidate or next(iter(status.missing or prompt.sentences), ""),
        words=status.excerpt,
        turn=min(prompt.turn, forecast.document.turn),
    )


def _heading(compaction: PastCompaction, palette: Palette) -> Entry:
    """The heading opens into the kinds and the files that were dropped."""
    turn, before = compaction.turn, compaction.before
    sizes = f"{'' if before is None else f'{before:,} '}→ {compaction.after:,}"
    title = Text.assemble(
        (f"Compacted at turn {turn:,}", palette.strong), (f"  {sizes}", palette.muted)
    )
    dropped = [
        Entry(
            Text(KIND_STYLES[kind].name),
            Text(f"~{numbers.rounded(tokens)} dropped", palette.muted),
            Text.assemble("  ", palette.swatch(kind), " "),
            turn=turn,
        )
        for kind, tokens in sorted(compaction.dropped.items(), key=lambda item: -item[1])
    ]
    most = Text(f"dropped mostly {dropped[0].text.plain.lower()}" if dropped else "", palette.muted)
    dropped += (
        Entry(
            Text(one_line(path)),
            Text(f"~{numbers.rounded(tokens)} dropped", palette.muted),
            Text("      "),
            sentence=path,
            turn=turn,
        )
        for path, tokens in compaction.dropped_files.items()
    )
    return Entry(title, most, Text("↓ ", palette.warning), key=turn, inside=dropped, turn=turn)


def _loss(loss: Loss, palette: Palette) -> Iterator[Entry]:
    entry = directive_entry(loss.directive, Text("  ✗ ", palette.bad), palette)
    entry = entry._replace(key=(loss.turn, loss.directive.key), turn=loss.turn)
    yield from (entry, _nearest(entry, loss.nearest, loss.has_summary, palette))


def _nearest(entry: Entry, nearest: str | None, has_summary: bool, palette: Palette) -> Entry:
    words = Text(f"{report.without_a_match(has_summary).capitalize()}.", palette.muted)
    if nearest:
        quoted = f"“{one_line(nearest, 400)}”"
        words = Text.assemble(("The summary has ", palette.muted), (quoted, palette.warning))
    return entry._replace(text=words, figures=Text(), mark=Text("    "))


def risks(forecast: Forecast, palette: Palette) -> Iterator[Entry]:
    yield heading(report.risk_heading(forecast), "", palette)
    groups = _grouped(
        forecast.at_risk, lambda risk: (_file(risk.directive), risk.remedy, risk.returns_on)
    )
    for (path, remedy, returns_on), group in groups.items():
        mark = Text("  ! ", palette.warning)
        entries = [directive_entry(risk.directive, mark, palette) for risk in group]
        if path is None:
            yield from entries
        else:
            state = f"returns on {one_line(returns_on, 20)}" if returns_on else ""
            yield _folded(path, len(group), entries, state, palette)._replace(mark=mark)
        yield note(f"To keep one, {remedy}.", palette, indent=4)
    if forecast.only_in_summary:
        yield note(report.summary_warning(forecast), palette, indent=2)
    for title, statuses in (
        ("only in the summary", forecast.only_in_summary),
        ("still there", [s for s in forecast.prompts if s.state is PromptState.PRESENT]),
    ):
        if inside := [_message(status, forecast, palette) for status in statuses]:
            yield _group(f"{numbers.plural(len(inside), 'message')} {title}", inside, palette)
    yield from (note(text, palette, indent=2) for text in report.limits_of_the_forecast(forecast))


def fates(forecast: Forecast, palette: Palette) -> Iterator[Entry]:
    yield heading("The fate of each part", "", palette)
    for fate in Fate:
        if part_fates := [item for item in forecast.part_fates if item.fate is fate]:
            reasons = _grouped(part_fates, lambda item: item.why)
            yield Entry(
                Text(wording.FATES[fate]),
                _size([fate.part for fate in part_fates], forecast, palette),
                Text.assemble("  ", cell_of(report.SIGNS[fate], palette), " "),
                key=fate,
                inside=[_reason(group, forecast, palette) for group in reasons.values()],
            )
    if forecast.old_results:
        yield note(report.old_results(forecast), palette, indent=2)


def _reason(part_fates: list[PartFate], forecast: Forecast, palette: Palette) -> Entry:
    parts = sorted((fate.part for fate in part_fates), key=lambda part: -part.tokens)
    inside = [
        Entry(
            Text(one_line(part.label)),
            _size([part], forecast, palette),
            Text.assemble("    ", palette.swatch(part.kind), " "),
            key=part.id,
            sentence=part.path or "",
            part=part,
        )
        for part in parts
    ]
    first = part_fates[0]
    words = Text.assemble(numbers.plural(len(parts), "part"), (f": {first.why}", palette.muted))
    size = _size(parts, forecast, palette)
    return Entry(words, size, Text("    "), key=(first.fate, first.why), inside=inside)


def _size(parts: Sequence[Part], forecast: Forecast, palette: Palette) -> Text:
    tokens = sum(part.tokens for part in parts)
    basis = forecast.document.basis_of_sum(parts) if parts[1:] else parts[0].basis
    last = forecast.part_fates[-1].part
    share = numbers.share(tokens, last.start + last.tokens)
    return Text.assemble(numbers.tokens(tokens, basis), (f"{share:>7}", palette.muted))


def _folded(path: str, count: int, inside: list[Entry], state: str, palette: Palette) -> Entry:
    words = Text(f"{numbers.plural(count, 'rule')} of {shorten(path, 36)}")
    return Entry(words, Text(state, palette.muted), key=(path, state), inside=inside, sentence=path)


def _file(directive: Directive) -> str | None:
    """Return the file under which a directive is folded away."""
    return None if directive.is_own else directive.path


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
