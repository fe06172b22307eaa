"""Request bodies as a log, one turn each."""

from collections.abc import Callable, Sequence

from ctxscope.agents.protocol import About
from ctxscope.agents.request import formats
from ctxscope.agents.request.bodies import Bodies
from ctxscope.agents.request.formats import Format
from ctxscope.agents.request.lineage import Lineage
from ctxscope.agents.request.steps import Steps
from ctxscope.model.compaction import Fate, Outcome, Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.segment import Form, Message, Step
from ctxscope.model.session import Subagent
from ctxscope.model.text import one_line
from ctxscope.model.turn import Activity, Turn, Usage
from ctxscope.model.vocabulary import Fidelity, WindowSource
from ctxscope.wire.values import Json
from ctxscope.workspace.projects import ProjectPaths

_GUESSED_WINDOW = 128_000
_NO_POLICY = "a request body has no compaction policy"


class RequestLog:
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
        self._bodies, self._steps, lineage = self._open_bodies(), Steps(), Lineage()
        self.turns: list[Turn] = []
        self._formats: list[Format] = []
        self._partial: set[int] = set()
        said: list[str | None] = []
        for number, body in enumerate(self._bodies.scan(), 1):
            format_ = formats.format_of(body)
            self._formats.append(format_)
            model = formats.named_model(body) or format_.usual_model
            self.turns.append(_turn(number, lineage.add(number, formats.items_of(body)), model))
            said.append(formats.assumption(body, format_))
            if stored := formats.stored_state(body):
                self._partial.add(number)
                said.append(f"text that the provider adds for {', '.join(stored)} is not counted")
            if tools := ", ".join(formats.provider_tools(body)):
                said.append(f"the provider defines {tools} itself, and that text is not counted")
        named = (f"{self._bodies.name}: {each}" for each in dict.fromkeys(said) if each)
        self.warnings = [*self._bodies.warnings, *named]

    def about(self) -> About:
        return About(one_line(self._bodies.name), None, None, None, None, None)

    def subagents(self) -> Sequence[Subagent]:
        return ()

    def step(self, turn: int) -> Step:
        return self._steps.of(self.request(turn), self._formats[turn - 1])

    def request(self, turn: int) -> Json:
        return self._bodies.read(turn - 1)

    def fidelity(self, turn: int) -> Fidelity:
        return Fidelity.PARTIAL if turn in self._partial else Fidelity.VERIFIED

    def activity(self, turn: int) -> Activity:
        """A body holds no reply, so a turn goes by what it sends since the last one."""
        messages = self.step(turn).messages
        replies = (at for at, message in enumerate(messages, 1) if message.role == "assistant")
        new = [s for message in messages[max(replies, default=0) :] for s in message.segments]
        prompts = [segment.text for segment in new if segment.typed]
        results = ", ".join(segment.label for segment in new if segment.form is Form.RESULT)
        action = f"after {results}" if results else f"{self._formats[turn - 1].name} request"
        return Activity(prompt=prompts[-1] if prompts else None, action=action)

    def usage(self, turn: int) -> Sequence[Usage]:
        return ()

    def window(self, turn: int, model: str) -> Window:
        return Window(_GUESSED_WINDOW, WindowSource.GUESS)

    def threshold(self, turn: int, model: str, window: int) -> None:
        return None

    def aftermath(self, turn: int) -> Sequence[Message]:
        return ()

    def outlook(self, turn: int, parts: Sequence[Part], aftermath: Sequence[Part]) -> Outlook:
        kept = (Outcome(part=p, fate=Fate.KEPT, why=_NO_POLICY, returning=p.tokens) for p in parts)
        return Outlook(outcomes=tuple(kept), usual_summary=0, durable_file="system prompt")


def _turn(number: int, parent: int | None, model: str) -> Turn:
    return Turn(
        turn=number, parent=parent, time=None, model=model,
        reported=None, cache_read=None, cache_write=None, output=None,
    )  # fmt: skip
