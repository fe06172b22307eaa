"""A Gemini CLI session that has not begun."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from ctxscope.agents.gemini_cli import compaction, entries, labels, settings
from ctxscope.agents.gemini_cli.entries import Entry
from ctxscope.agents.gemini_cli.planning import oversights
from ctxscope.agents.gemini_cli.planning.context_files import ContextFiles
from ctxscope.agents.gemini_cli.planning.folder_tree import folder_tree
from ctxscope.agents.gemini_cli.planning.site import Site
from ctxscope.agents.gemini_cli.planning.skills import skills
from ctxscope.agents.groundwork import sized
from ctxscope.agents.planning import Opening
from ctxscope.model.compaction import Outlook
from ctxscope.model.document import Part, Window
from ctxscope.model.segment import Message, Segment
from ctxscope.model.setup import Note
from ctxscope.model.text import well_formed
from ctxscope.model.vocabulary import Kind
from ctxscope.wire.segments import one_string
from ctxscope.wire.values import Json
from ctxscope.workspace.tree import Tree

# Estimated tokens of the vendor's text in version 0.61.0, with every built-in tool on.
_TOOLS, _SYSTEM, _OLDER_SYSTEM, _PREAMBLE = 5_800, 7_100, 5_700, 130
_LINES_READ = 2_000


class GeminiPlan:
    """Implements `Plan`. It writes the messages of a log, and has the log reader label them."""

    def __init__(self, tree: Tree, directory: Path, model: str) -> None:
        self._site = Site(tree, directory)
        self._model = model
        self._files = ContextFiles(self._site)
        self._skills = skills(self._site)

    @cached_property
    def notes(self) -> Sequence[Note]:
        for file in (*self._files.users, *self._files.at_start, *self._nested):
            self._files.text(file)
        oversights.note_all(self._site, self._files)
        return self._site.notes

    def head(self) -> Message:
        tools = sized("tools", Kind.TOOLS, "Built-in tools", _TOOLS)
        size = _OLDER_SYSTEM if self._model.startswith("gemini-2") else _SYSTEM
        system = sized("system", Kind.SYSTEM, "System prompt", size)
        return Message(role="system", segments=(tools, system))

    def messages(self, opening: Opening) -> Sequence[Message]:
        planned = list(self._entries(opening))
        calls = {id_: call for entry in planned for id_, call in entry.calls.items()}
        first, *rest = entries.messages(planned, self._labels(calls))
        preamble = sized(labels.SESSION_CONTEXT, Kind.REMINDERS, "Session context", _PREAMBLE)
        history = [replace(first, segments=(preamble, *first.segments)), *rest]
        own = self._system_additions()
        return [Message(role="system", segments=own), *history] if own else history

    def request(self, opening: Opening) -> Json:
        body: Json = {"contents": entries.contents(list(self._entries(opening)))}
        if own := "".join(segment.text for segment in self._system_additions()):
            body["systemInstruction"] = {"parts": [{"text": own}]}
        return body

    def on_demand(self) -> Sequence[Segment]:
        return [*self._nested.values(), *(skill.body for skill in self._skills)]

    def triggered(self, files: Sequence[str]) -> Iterable[tuple[str, Sequence[Segment]]]:
        seen = set()
        folders: dict[str, str] = {}
        for file in files if self._nested else ():
            folders.setdefault(file.rpartition("/")[0], file)
        for folder, file in folders.items():
            due = tuple(path for start, path in self._starts if f"{folder}/".startswith(start))
            if due and due not in seen:
                seen.add(due)
                yield file, [self._nested[path] for path in due]

    def unmatched(self) -> Iterable[Note]:
        return ()

    def window(self) -> Window:
        return settings.window(self._model)

    def threshold(self, window: int) -> int | None:
        return self._site.settings.threshold(window)

    def outlook(self, parts: Sequence[Part]) -> Outlook:
        return compaction.outlook(parts, ())

    def _labels(self, calls: dict[str, Json]) -> labels.GeminiLabels:
        tree = self._site.tree
        base = tree.root if tree.project_only else self._site.directory
        return labels.GeminiLabels(tree.paths, str(base), calls)

    def _system_additions(self) -> tuple[Segment, ...]:
        """What the user's files add to the vendor's system prompt."""
        text = self._files.blocks([*self._files.users, *filter(None, [self._site.private_memory])])
        around = labels.frame("user-context", "Around the user's context files")
        files = self._labels({}).with_files(text, around)
        return tuple(one_string([*(skill.entry for skill in self._skills), *files]))

    def _entries(self, opening: Opening) -> Iterator[Entry]:
        yield Entry("context", "user", [{"text": self._session_context}])
        if opening.prompt:
            yield Entry("prompt", "user", [{"text": opening.prompt}])
        sent: list[Path] = []
        for number, file in enumerate(opening.reads, 1):
            due = self._files.on_touching(file.parent, sent)
            sent += due
            call = {"id": f"read-{number}", "name": "read_file"}
            made = call | {"args": {"file_path": self._site.spelled(file)}}
            answer = call | {"response": {"output": self._read(file, due)}}
            yield Entry(f"call-{number}", "model", [{"functionCall": made}])
            yield Entry(f"result-{number}", "user", [{"functionResponse": answer}])

    def _read(self, file: Path, due: list[Path]) -> str:
        lines = (self._site.tree.read(file) or "").removeprefix("\ufeff").split("\n")
        text = "\n".join(line.removesuffix("\r") for line in lines[:_LINES_READ])
        found = self._files.blocks(due)
        return f"{text}{labels.DISCOVERY_START}{found}{labels.DISCOVERY_END}" if found else text

    @cached_property
    def _session_context(self) -> str:
        site, picture = self._site, ""
        if site.settings.value("context", "includeDirectoryTree") is not False:
            picture = f"{site.spelled(site.directory)}/\n{folder_tree(site.tree, site.directory)}"
        if loaded := self._files.blocks(self._files.at_start):
            loaded = f"<project_context>\n{loaded}\n</project_context>"
            loaded = f"\n<loaded_context>\n{loaded}\n</loaded_context>"
        return f"<session_context>\n{well_formed(picture)}\n\n{loaded}\n</session_context>"

    @cached_property
    def _nested(self) -> dict[Path, Segment]:
        """The context files below the starting directory, outermost first."""
        tree, names = self._site.tree, tuple(self._files.names)
        folders = {(tree.root / file).parent for file in tree.files if file.endswith(names)}
        files = (file for folder in sorted(folders) for file in self._files.on_touching(folder))
        return {
            file: self._labels({}).context_file(str(file), text, Kind.RULES)
            for file in dict.fromkeys(files)
            if (text := self._files.text(file))
        }

    @cached_property
    def _starts(self) -> list[tuple[str, Path]]:
        return [(f"{self._site.tree.name(file.parent)}/", file) for file in self._nested]
