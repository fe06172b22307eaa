"""This module reads request bodies as a log, with one turn for each."""

from collections.abc import Callable, Sequence

from ctxscope.agents.base import Log, SessionInfo
from ctxscope.agents.request import formats
from ctxscope.agents.request.bodies import Bodies
from ctxscope.agents.request.formats import RequestFormat
from ctxscope.agents.request.parents import ParentFinder
from ctxscope.agents.request.steps import Steps
from ctxscope.model.enums import Fidelity, Missing
from ctxscope.model.segment import BlockType, Step
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn
from ctxscope.wire.json_values import Json
from ctxscope.workspace.paths import ProjectPaths


class RequestLog(Log):
    def __init__(self, open_bodies: Callable[[], Bodies]) -> None:
        self._open_bodies = open_bodies
        self.paths = ProjectPaths(None)
        self._read()

    def refresh(self) -> bool:
        changed = self._bodies.changed()
        if changed:
            self._read()
        return changed

    def _read(self) -> None:
        self._bodies = self._open_bodies()
        self._steps = Steps()
        parents = ParentFinder()
        self.turns: list[Turn] = []
        self._formats: list[RequestFormat] = []
        self._partial: set[int] = set()
        warnings: list[str | None] = []
        for number, body in enumerate(self._bodies.scan(), 1):
            format_ = formats.format_of(body)
            self._formats.append(format_)
            model = formats.named_model(body) or format_.usual_model
            parent = parents.add(number, formats.items_of(body))
            self.turns.append(Turn(turn=number, parent=parent, model=model))
            warnings.append(formats.assumption(body, format_))
            if stored := formats.stored_state(body):
                self._partial.add(number)
                warnings.append(
                    f"text that the provider adds for {', '.join(stored)} is not counted"
                )
            if tools := ", ".join(formats.provider_tools(body)):
                warnings.append(
                    f"the provider defines {tools} itself, and that text is not counted"
                )
        named = (f"{self._bodies.name}: {text}" for text in dict.fromkeys(warnings) if text)
        self._warnings = [*self._bodies.warnings, *named]

    @property
    def warnings(self) -> Sequence[str]:
        return self._warnings

    def info(self) -> SessionInfo:
        return SessionInfo(one_line(self._bodies.name))

    def step(self, turn: int) -> Step:
        return self._steps.of(self.request(turn), self._formats[turn - 1])

    def request(self, turn: int) -> Json:
        return self._bodies.read(turn - 1)

    def missing(self, turn: int) -> Sequence[Missing]:
        return [Missing.PROVIDER_TEXT] if turn in self._partial else []

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PARTIAL if self.missing(turn) else Fidelity.VERIFIED

    def activity(self, turn: int) -> Activity:
        """A body holds no reply, so a turn goes by what it sends since the last one."""
        messages = self.step(turn).messages
        replies = (at for at, message in enumerate(messages, 1) if message.role == "assistant")
        new = [s for message in messages[max(replies, default=0) :] for s in message.segments]
        prompts = [segment.text for segment in new if segment.typed]
        results = ", ".join(
            segment.label for segment in new if segment.block_type is BlockType.RESULT
        )
        action = f"after {results}" if results else f"{self._formats[turn - 1].name} request"
        return Activity(prompt=prompts[-1] if prompts else None, text=action)
