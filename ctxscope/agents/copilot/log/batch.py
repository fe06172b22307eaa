"""A batch holds what follows one reply, which the client logs in the order that it finishes."""

from collections.abc import Sequence

from ctxscope.agents.copilot.log.entries import Discovered, Entry, Notice, Result
from ctxscope.wire.json_values import Json, as_object, as_text


class Batch:
    def __init__(self, calls: Sequence[Json]) -> None:
        self.calls = {as_text(call.get("toolCallId")): call for call in calls}
        self.results: dict[str, Result] = {}
        self._notices: list[tuple[str | None, Notice]] = []
        self._files: dict[str | None, Discovered] = {}

    def add_notice(self, notice: Notice) -> None:
        call = self._call_with("skill", notice.skill.name if notice.skill else "")
        self._notices.append((call, notice))

    def add_file(self, key: int, path: str, trigger: str) -> None:
        """The files that one read brings share a message."""
        call = self._call_with("path", trigger)
        found = self._files.get(call, Discovered(key, ()))
        self._files[call] = found._replace(paths=(*found.paths, path))

    def entries(self) -> list[Entry]:
        """Results go in the order of the calls. What they brought follows, as they finished."""
        finished: dict[str | None, int] = {id_: at for at, id_ in enumerate(self.results)}
        brought: list[tuple[str | None, Entry]] = [*self._files.items(), *self._notices]
        brought.sort(key=lambda each: finished.get(each[0], len(finished)))
        results = (self.results[id_] for id_ in self.calls if id_ in self.results)
        return [*results, *(entry for _, entry in brought)]

    def _call_with(self, argument: str, value: str) -> str | None:
        """Return the id of the first call that names a skill or a path, which may be relative."""
        for id_, call in self.calls.items():
            own = as_text(as_object(call.get("arguments")).get(argument))
            if own and (value == own or value.endswith(f"/{own}")):
                return id_
        return None
