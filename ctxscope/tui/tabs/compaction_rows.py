"""This module makes the Compaction tab's rows: losses, risks, and each part's fate."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from rich.text import Text

from ctxscope.analysis.compaction import Forecast
from ctxscope.analysis.directives.history import Directive, Loss, PastCompaction
from ctxscope.model.basis import basis_of
from ctxscope.model.compaction import Fate, PartFate
from ctxscope.model.document import Part
from ctxscope.model.text import one_line
from ctxscope.report import numbers, wording
from ctxscope.report.commands import compaction as report
from ctxscope.report.palette import KIND_STYLES
from ctxscope.report.shorten import shorten
from ctxscope.tui.charts.strips import cell_of
from ctxscope.tui.tabs.shared_rows import directive_entry, heading, note
from ctxscope.tui.theme import Palette
from ctxscope.tui.widgets.entry_list import GAP, Entry

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_COMPACTIONS_SHOWN = 3
_IS_BACK = "in the context again"


def past(forecast: Forecast, back: Collection[str], palette: Palette) -> Iterator[Entry]:
    """Compactions that dropped the user's own words come first, and then the newest."""
    ranked = sorted(
        forecast.past,
        key=lambda past: (not any(loss.directive.is_own for loss in past.lost), -past.turn),
    )
    for compaction in ranked[:_COMPACTIONS_SHOWN]:
        yield from _compaction(compaction, back, palette)
    if rest := ranked[_COMPACTIONS_SHOWN:]:
        inside = [entry for past in rest for entry in _compaction(past, back, palette)]
        yield Entry(Text(f"{len(rest):,} more", palette.muted), key="more", inside=inside)
    if ranked:
        yield GAP


def _compaction(
    compaction: PastCompaction, back: Collection[str], palette: Palette
) -> Iterator[Entry]:
    yield _heading(compaction, palette)
    for path, losses in _grouped(compaction.lost, lambda loss: _file(loss.directive)).items():
        entries = [entry for loss in losses for entry in _loss(loss, back, palette)]
        if path is None:
            yield from entries
        else:
            state = _IS_BACK if all(loss.directive.key in back for loss in losses) else ""
            sign = Text("  ✗ ", palette.muted if state else palette.bad)
            yield _folded(path, len(losses), entries, state, palette)._replace(
                mark=sign, key=(compaction.turn, path)
            )


def _heading(compaction: PastCompaction, palette: Palette) -> Entry:
    """The heading opens into the kinds that were dropped."""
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
    return Entry(title, most, Text("↓ ", palette.warning), key=turn, inside=dropped, turn=turn)


def _loss(loss: Loss, back: Collection[str], palette: Palette) -> Iterator[Entry]:
    is_back = loss.directive.key in back
    mark = Text("  ✗ ", palette.muted if is_back else palette.bad)
    entry = directive_entry(loss.directive, mark, palette, _IS_BACK if is_back else "")
    entry = entry._replace(key=(loss.turn, loss.directive.key), turn=loss.turn)
    yield entry
    words = Text("No similar sentence was found in the summary.", palette.muted)
    if loss.nearest:
        nearest = f"“{one_line(loss.nearest, 400)}”"
        words = Text.assemble(("The summary has ", palette.muted), (nearest, palette.warning))
    yield entry._replace(text=words, figures=Text(), mark=Text("    "))


def risks(forecast: Forecast, palette: Palette) -> Iterator[Entry]:
    if not forecast.at_risk:
        yield heading("No rule is at risk in the next compaction", "", palette)
        return
    count = numbers.plural(len(forecast.at_risk), "rule")
    yield heading(f"{count} at risk", "the next summary may or may not carry them", palette)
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
    last = forecast.part_fates[-1].part
    share = numbers.share(tokens, last.start + last.tokens)
    return Text.assemble(numbers.tokens(tokens, basis_of(parts)), (f"{share:>7}", palette.muted))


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
