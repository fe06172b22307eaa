"""This dialog goes to a turn by its number, its prompt or its action."""

import re
from collections.abc import Sequence

from rich.text import Text

from ctxscope.model.text import one_line
from ctxscope.model.turn import Turn
from ctxscope.report import numbers
from ctxscope.tui.navigator import Navigator
from ctxscope.tui.pager import fold
from ctxscope.tui.screens.picker import Picker
from ctxscope.tui.widgets.canvas import spread

_NUMBER = re.compile(r"-?\d[\d,]{0,11}")


class TurnPicker(Picker[Turn]):
    def __init__(self, navigator: Navigator, turns: Sequence[Turn]) -> None:
        super().__init__("Go to turn", "A number, or words from a prompt or an action")
        self._navigator = navigator
        self._turns = turns
        self.choices.empty = f"None of the {numbers.plural(len(turns), 'turn')} matches."

    def on_mount(self) -> None:
        self.relist(self._navigator.turn - 1)
        self._navigator.read_activities(lambda: self.relist(self.choices.cursor))

    def on_unmount(self) -> None:
        self._navigator.worker.abandon("activities")

    def matching(self, words: str) -> Sequence[Turn]:
        turns, activities = self._turns, self._navigator.activities
        found = turns
        if sought := fold(words):
            numbered = self._numbered(words)
            found = numbered + [
                turn
                for turn, activity in zip(turns, activities, strict=False)
                if sought in fold(f"{activity.prompt or ''}\n{activity.action}")
                and turn not in numbered
            ]
        unread = len(activities) < len(turns)
        status = f"reading {len(activities) / len(turns):.0%} · " if unread else ""
        self.frame.border_subtitle = f"{status}{numbers.plural(len(found), 'turn')}, as reported"
        return found

    def _numbered(self, words: str) -> list[Turn]:
        number = int(words.replace(",", "")) if _NUMBER.fullmatch(words) else 0
        if 0 < abs(number) <= len(self._turns):
            return [self._turns[number - 1 if number > 0 else number]]
        return []

    def line(self, choice: Turn, width: int) -> Text:
        palette = self.palette
        words = Text()
        for activity in self._navigator.activities[choice.turn - 1 : choice.turn]:
            if activity.prompt:
                words.append("❯ ", palette.accent).append(
                    one_line(activity.prompt) + "  ", palette.strong
                )
            words.append(one_line(activity.action))
        words.highlight_words([self.field.value.strip()], palette.match, case_sensitive=False)
        number = (f"{choice.turn:>{len(str(len(self._turns)))}} ", palette.muted)
        mark = ("↓ " if choice.compacted else "  ", palette.warning)
        size = Text("-" if choice.reported is None else f"{choice.reported:,}", palette.muted)
        return spread(Text.assemble(number, mark, words), size, width)

    def choose(self, choice: Turn) -> None:
        self._navigator.go(choice.turn)
        super().choose(choice)
