"""A forecast as the entries of a list: what was lost, what is at risk, and each part's fate."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from typing import TypeVar

from rich.text import Text

from ctxscope.analysis.forecast import Forecast
from ctxscope.analysis.standing import Directive, Loss, PastCompaction
from ctxscope.model.compaction import Fate, Outcome
from ctxscope.model.text import one_line
from ctxscope.report import figures, phrases
from ctxscope.report.palette import LOOKS
from ctxscope.tui.charts import fate_chart
from ctxscope.tui.tabs.rows import directive_entry, heading, note
from ctxscope.tui.theme import Ink
from ctxscope.tui.widgets.entries import GAP, Entry

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)

_COMPACTIONS_SHOWN = 3


def past(ahead: Forecast, back: Collection[str], ink: Ink) -> Iterator[Entry]:
    """Those that dropped the user's own words come first, and then the newest."""
    ranked = sorted(
        ahead.past, key=lambda each: (not any(x.directive.is_own for x in each.lost), -each.turn)
    )
    for compaction in ranked[:_COMPACTIONS_SHOWN]:
        yield from _compaction(compaction, back, ink)
    if rest := ranked[_COMPACTIONS_SHOWN:]:
        inside = [entry for each in rest for entry in _compaction(each, back, ink)]
        yield Entry(Text(f"{len(rest):,} more", ink.muted), key="more", inside=inside)
    if ranked:
        yield GAP


def _compaction(compaction: PastCompaction, back: Collection[str], ink: Ink) -> Iterator[Entry]:
    yield _heading(compaction, ink)
    for path, losses in _grouped(compaction.lost, lambda x: _file(x.directive)).items():
        entries = [entry for loss in losses for entry in _loss(loss, back, ink)]
        if path is None:
            yield from entries
        else:
            state = "back since" if all(x.directive.key in back for x in losses) else ""
            sign = Text("  ✗ ", ink.muted if state else ink.bad)
            yield _folded(path, len(losses), entries, state, ink)._replace(
                mark=sign, key=(compaction.turn, path)
            )


def _heading(compaction: PastCompaction, ink: Ink) -> Entry:
    """It opens into the kinds that left."""
    turn, before = compaction.turn, compaction.before
    sizes = f"{'' if before is None else f'{before:,} '}→ {compaction.after:,}"
    title = Text.assemble((f"Compacted at turn {turn:,}", ink.strong), (f"  {sizes}", ink.muted))
    left = [
        Entry(
            Text(LOOKS[kind].name),
            Text(f"~{figures.rounded(tokens)} dropped", ink.muted),
            Text.assemble("  ", ink.swatch(kind), " "),
            turn=turn,
        )
        for kind, tokens in sorted(compaction.left.items(), key=lambda item: -item[1])
    ]
    most = Text(f"dropped mostly {left[0].words.plain.lower()}" if left else "", ink.muted)
    return Entry(title, most, Text("↓ ", ink.warning), key=turn, inside=left, turn=turn)


def _loss(loss: Loss, back: Collection[str], ink: Ink) -> Iterator[Entry]:
    is_back = loss.directive.key in back
    mark = Text("  ✗ ", ink.muted if is_back else ink.bad)
    entry = directive_entry(loss.directive, mark, ink, "back since" if is_back else "")
    entry = entry._replace(key=(loss.turn, loss.directive.key), turn=loss.turn)
    yield entry
    words = Text("No similar sentence was found in the summary.", ink.muted)
    if loss.nearest:
        nearest = f"“{one_line(loss.nearest, 400)}”"
        words = Text.assemble(("The summary has ", ink.muted), (nearest, ink.warning))
    yield entry._replace(words=words, figures=Text(), mark=Text("    "))


def risks(ahead: Forecast, ink: Ink) -> Iterator[Entry]:
    if not ahead.at_risk:
        yield heading("No directive is at risk in the next compaction", "", ink)
        return
    count = figures.plural(len(ahead.at_risk), "directive")
    yield heading(f"{count} at risk", "the next summary may or may not carry them", ink)
    groups = _grouped(ahead.at_risk, lambda x: (_file(x.directive), x.remedy, x.returns_on))
    for (path, remedy, returns_on), group in groups.items():
        mark = Text("  ! ", ink.warning)
        entries = [directive_entry(each.directive, mark, ink) for each in group]
        if path is None:
            yield from entries
        else:
            state = f"returns on {one_line(returns_on, 20)}" if returns_on else ""
            yield _folded(path, len(group), entries, state, ink)._replace(mark=mark)
        yield note(f"To keep one, {remedy}.", ink, indent=4)


def fates(ahead: Forecast, ink: Ink) -> Iterator[Entry]:
    yield heading("The fate of each part", "", ink)
    for fate in Fate:
        if outcomes := [each for each in ahead.outcomes if each.fate is fate]:
            reasons = _grouped(outcomes, lambda each: each.why)
            yield Entry(
                Text(phrases.FATES[fate]),
                _size(ahead.tokens(fate), ahead, ink),
                Text.assemble("  ", fate_chart.sign(fate, ink), " "),
                key=fate,
                inside=[_reason(group, ahead, ink) for group in reasons.values()],
            )
    if ahead.old_results:
        how = "cleared before any summary" if ahead.clears_results else "not cleared first"
        words = Text.assemble("Old tool results", (f" among them: {how}", ink.muted))
        yield Entry(words, _size(ahead.old_results, ahead, ink), Text("  "))


def _reason(outcomes: list[Outcome], ahead: Forecast, ink: Ink) -> Entry:
    parts = sorted((each.part for each in outcomes), key=lambda part: -part.tokens)
    inside = [
        Entry(
            Text(one_line(part.label)),
            _size(part.tokens, ahead, ink),
            Text.assemble("    ", ink.swatch(part.kind), " "),
            key=part.id,
            sentence=part.path or "",
            part=part,
        )
        for part in parts
    ]
    first = outcomes[0]
    words = Text.assemble(figures.plural(len(parts), "part"), (f": {first.why}", ink.muted))
    size = _size(sum(part.tokens for part in parts), ahead, ink)
    return Entry(words, size, Text("    "), key=(first.fate, first.why), inside=inside)


def _size(tokens: int, ahead: Forecast, ink: Ink) -> Text:
    last = ahead.outcomes[-1].part
    share = figures.share(tokens, last.start + last.tokens)
    return Text.assemble(figures.tokens(tokens, ahead.document.basis), (f"{share:>7}", ink.muted))


def _folded(path: str, count: int, inside: list[Entry], state: str, ink: Ink) -> Entry:
    words = Text(f"{figures.plural(count, 'directive')} of {figures.shorten(path, 36)}")
    return Entry(words, Text(state, ink.muted), key=(path, state), inside=inside, sentence=path)


def _file(directive: Directive) -> str | None:
    """The file under which a directive is folded away."""
    return None if directive.is_own else directive.path


def _grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups
