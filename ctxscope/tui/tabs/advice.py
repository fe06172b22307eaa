"""The Advice tab lists what to change, costliest first. A row leads to its part."""

from collections.abc import Callable, Hashable, Iterator

from rich.text import Text
from textual.app import ComposeResult

from ctxscope.analysis.advice.finding import Advice, Finding, Severity
from ctxscope.analysis.advice.run_rules import advise
from ctxscope.config.find import advice_settings
from ctxscope.model.session import Session
from ctxscope.model.text import one_line
from ctxscope.report import numbers
from ctxscope.report.commands.advise import (
    ABOUT_NOTES,
    LONGEST_EVIDENCE,
    finding_sentence,
    place,
    stake,
)
from ctxscope.report.shorten import shorten
from ctxscope.tui import keys
from ctxscope.tui.snapshots import TurnSnapshot
from ctxscope.tui.tab_state import TabState
from ctxscope.tui.tabs.base import AnalysisTab
from ctxscope.tui.widgets.entry_list import Entry
from ctxscope.tui.widgets.panel import Panel, set_title


class AdviceTab(AnalysisTab[Advice]):
    """It covers the branch that leads to the newest turn, so a jump leaves the list as it is."""

    NAME = "Advice"
    HINTS = (keys.GO_THERE, keys.FOLD, keys.TRACE_IT)

    def __init__(self, tab_state: TabState) -> None:
        super().__init__(tab_state)
        self._why = Panel(id="why")

    def compose(self) -> ComposeResult:
        yield from (self.entries, self._why)

    def question(self, view: TurnSnapshot) -> Hashable:
        return view.session

    def work(self, view: TurnSnapshot) -> Callable[[Session], Advice]:
        return lambda session: advise(session, session.document(), advice_settings(session))

    def present(self, result: Advice) -> Iterator[Entry]:
        muted = self.palette.muted
        notes = [finding for finding in result.findings if finding.severity is Severity.NOTE]
        warnings = [finding for finding in result.findings if finding.severity is not Severity.NOTE]
        order = ", costliest first" if len(warnings) > 1 else ""
        count_label = numbers.plural(len(warnings), "warning") + order
        only_notes = numbers.plural(len(notes), "note") if notes else ""
        set_title(self.entries, "Advice", count_label if warnings else only_notes)
        self.entries.border_subtitle = " · ".join(_limits(result))
        self.entries.empty = "Nothing to fix."
        yield from (self._entry(finding, result) for finding in warnings or notes)
        if warnings and notes:
            words = Text.assemble(numbers.plural(len(notes), "note"), (f"  {ABOUT_NOTES}", muted))
            yield Entry(words, key="notes", inside=[self._entry(note, result) for note in notes])

    def _entry(self, finding: Finding, advice: Advice) -> Entry:
        palette = self.palette
        is_guess = finding.severity is Severity.NOTE
        mark = Text.assemble(("? ", palette.muted) if is_guess else ("! ", palette.warning))
        cost = Text(stake(finding, advice), palette.muted)
        room = self.size.width - cost.cell_len - len(finding.rule) - 13
        where = shorten(place(finding), max(room, 8))
        words = Text.assemble((finding.rule, palette.strong), "  ", where)
        return Entry(words, cost, mark, key=finding, sentence=finding.path or "")

    def follow_cursor(self) -> None:
        finding = self.entries.current.key if self.entries.current else None
        self._why.display = bool(self.entries.rows)
        if isinstance(finding, Finding):
            set_title(self._why, finding.rule)
            self._why.show(lambda width, height: self._explained(finding, width, height))
        else:
            set_title(self._why, "Notes")
            self._why.show(
                lambda *_: [Text("Press space to open or close them.", self.palette.muted)]
            )

    def _explained(self, finding: Finding, width: int, height: int) -> list[Text]:
        """The evidence gives way to the fix."""
        palette, console = self.palette, self.app.console
        message = Text(finding_sentence(finding)).wrap(console, width)
        fix = Text.assemble(("Fix: ", palette.good), one_line(finding.fix, 1000)).wrap(
            console, width
        )
        quote = Text(f"“{one_line(finding.evidence or '', LONGEST_EVIDENCE)}”", palette.muted)
        spare = max(height - len(message) - len(fix), 0) if finding.evidence else 0
        return [*message, *quote.wrap(console, width)[:spare], *fix]

    def open_entry(self, entry: Entry) -> None:
        if not (isinstance(finding := entry.key, Finding) and self.result and self.result.document):
            return
        document = self.result.document
        of_its_file = (part.id for part in document.parts if part.path == (finding.path or ""))
        part = finding.part or next(of_its_file, None)
        if part or finding.turn:
            self.post_message(self.PartWanted(finding.turn or document.turn, part))
        else:
            self.notify(f"{place(finding) or 'This'} is not in the context", markup=False)


def _limits(advice: Advice) -> Iterator[str]:
    if advice.ignored:
        yield f"{advice.ignored:,} ignored by the config"
    if count := sum(len(rules) for rules, _ in advice.not_run):
        yield f"{numbers.plural(count, 'rule')} could not run"
    if any(finding.tokens for finding in advice.findings):
        yield f"tokens {advice.basis}"
