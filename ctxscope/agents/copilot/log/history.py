"""A history replays the events of one agent, which is the main one or a subagent."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, islice
from typing import NamedTuple

from ctxscope.agents.copilot.log.batch import Batch
from ctxscope.agents.copilot.log.entries import (
    Discovered,
    Entry,
    Notice,
    Prompt,
    Reply,
    Result,
    Skill,
    Summary,
)
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import Json, as_count, as_object, as_objects, as_text

_SIDE_CALLS = ("conversation-sampling", "conversation-background", "conversation-compaction")
_SHELL_OUTPUT = (
    "<user_shell_command_output>\n"
    "The user executed a shell command directly in their terminal (exit code {}).\n\n"
    "Command:\n{}\n\nOutput:\n{}\n</user_shell_command_output>"
)


@dataclass(slots=True, kw_only=True)
class Request:
    entries: list[Entry]
    """Requests share this list for as long as the history only grows."""
    length: int
    system_prompt: str
    usage: Json
    model: str
    time: object
    version: str
    compacted: bool
    other_usage: list[Json]
    """The client paid for these calls, such as one for a summary, since its last request."""
    reply: Reply | None = None
    results: list[Entry] = field(default_factory=list)

    @property
    def newest_key(self) -> int:
        """A prompt with a higher key came after this request."""
        return self.entries[self.length - 1].key if self.length else 0

    @property
    def sent(self) -> list[Entry]:
        return self.entries[: self.length]


class LostFiles(NamedTuple):
    """A resume dropped these on-demand files."""

    after_turn: int
    paths: tuple[str, ...]


class _Compaction(NamedTuple):
    """A compaction runs in the background, on what the history held when it started."""

    key: int
    prompts: tuple[Prompt, ...]


class History:
    def __init__(self, version: str, model: str) -> None:
        self.version = version
        self.model = model
        self.requests: list[Request] = []
        self.entries: list[Entry] = []
        """The next request would hold these."""
        self.other_usage: list[Json] = []
        self.has_compacted = False
        self.automatic_compactions: list[tuple[int, int]] = []
        self.lost_files: list[LostFiles] = []
        self.unsent: dict[int, list[Entry]] = {}
        """A compaction took these prompts, which were typed after the turn that is their key."""
        self._stored: list[Entry] = []
        """A resume rebuilds these from the log."""
        self._keys = count(1)
        self._system_prompt = ""
        self._prompts: list[Prompt] = []
        self._skills: dict[str, Skill] = {}
        self._skills_at_prompt: tuple[Skill, ...] = ()
        self._typed_skill: Skill | None = None
        self._compaction: _Compaction | None = None
        self._logs_usage = False
        self._batch = Batch(())
        self._shell_commands: dict[str, str] = {}

    def add(self, type_: str, data: Json, time: object) -> None:
        match type_:
            case "user.message":
                self._add_prompt(data)
            case "system.message" if data.get("role") != "developer":
                self._system_prompt = _text(data, "content")
            case "session.usage_record":
                self._add_usage(as_object(data.get("usage")), time)
            case "assistant.message":
                self._add_reply(data, time)
            case "tool.user_requested":
                command = _text(as_object(data.get("arguments")), "command")
                self._shell_commands[_text(data, "toolCallId")] = command
            case "tool.execution_complete":
                self._add_result(data)
            case "system.notification" | "system.message":
                self._add_notification(data)
            case "skill.invoked":
                self._invoke_skill(data)
            case "skill.context_delivered":
                self._deliver_skill(data)
            case _:
                self._change_session(type_, data)

    def _change_session(self, type_: str, data: Json) -> None:
        match type_:
            case "session.model_change":
                self.model = _text(data, "newModel") or self.model
            case "hook.end" if data.get("hookType") == "sessionStart":
                self._add_start_hook(_text(as_object(data.get("output")), "additionalContext"))
            case "session.resume":
                self._resume()
            case "session.compaction_start":
                self._start_compaction(data)
            case "session.compaction_complete":
                self._complete_compaction(data)
            case "session.truncation":
                self._close_reply()
                removed = as_count(data.get("messagesRemovedDuringTruncation"))
                self.entries = _truncated(self.entries, removed)
            case "session.context_cleared":
                self._close_reply()
                self.entries, self._stored, self._prompts, self._skills = [], [], [], {}

    def forget_requests(self) -> None:
        """A fork copies the events of its origin, whose requests that session paid for."""
        self.requests, self.other_usage, self.automatic_compactions = [], [], []
        self.lost_files, self.unsent = [], {}

    def open_results(self) -> list[Entry]:
        return self._batch.entries()

    def _append(self, entry: Entry) -> None:
        self._close_reply()
        self.entries.append(entry)
        self._stored.append(entry)

    def _close_reply(self) -> None:
        added = self._batch.entries()
        self._stored += (entry for entry in added if not isinstance(entry, Discovered))
        if self.requests and self.entries and self.entries[-1] is self.requests[-1].reply:
            self.requests[-1].results = added
        self.entries += added
        self._batch = Batch(())

    def _add_prompt(self, data: Json) -> None:
        content, source = _text(data, "content"), _text(data, "source")
        is_typed = source in ("", "user") and not data.get("isAutopilotContinuation")
        sent = _text(data, "transformedContent") or content
        tagged = [_text(each, "taggedFilesEntry") for each in as_objects(data.get("attachments"))]
        if any(tagged) and "<tagged_files>" not in sent:
            sent += "\n\n\n\n<tagged_files>\n{}\n</tagged_files>".format(
                "\n".join(filter(None, tagged))
            )
        is_task = source.startswith("agent-")
        prompt = Prompt(next(self._keys), content * is_typed, sent, self._typed_skill, is_task)
        self._typed_skill = None
        self._append(prompt)
        if prompt.typed:
            self._prompts.append(prompt)
        self._skills_at_prompt = tuple(self._skills.values())

    def _add_usage(self, usage: Json, time: object) -> None:
        if usage.get("interactionType") in _SIDE_CALLS and self.requests:
            self.other_usage.append(usage)
        else:
            self._logs_usage = True
            self._add_request(usage, time)

    def _add_request(self, usage: Json, time: object) -> None:
        self._close_reply()
        self.model = _text(usage, "model") or self.model
        self.requests.append(
            Request(
                entries=self.entries,
                length=len(self.entries),
                system_prompt=self._system_prompt,
                usage=usage,
                model=self.model,
                time=time,
                version=self.version,
                compacted=self.has_compacted and bool(self.requests),
                other_usage=self.other_usage,
            )
        )
        self.has_compacted, self.other_usage = False, []

    def _add_reply(self, data: Json, time: object) -> None:
        """Older clients log no usage. Newer ones write a reply themselves, to read a shell."""
        if not self._logs_usage and not as_count(data.get("chunkIndex")):
            self._add_request({"model": data.get("model")}, time)
        request = self.requests[-1] if self.requests and not self.requests[-1].reply else None
        usage = request.usage if request else {}
        reply = Reply(
            key=next(self._keys),
            text=_text(data, "content"),
            calls=tuple(as_objects(data.get("toolRequests"))),
            thinking=_text(data, "reasoningText"),
            sealed_thinking=_text(data, "reasoningOpaque") or _text(data, "encryptedContent"),
            output_tokens=as_count(usage.get("outputTokens")) or None,
            reasoning_tokens=as_count(usage.get("reasoningTokens")) or None,
        )
        if reply.text or reply.calls or reply.thinking or reply.sealed_thinking:
            self._append(reply)
        self._batch = Batch(reply.calls)
        if request:
            request.reply = reply

    def _add_result(self, data: Json) -> None:
        if self.requests and not self.model:  # Older clients name the model only here.
            self.model = self.requests[-1].model = _text(data, "model")
        id_ = as_text(data.get("toolCallId"))
        error = _text(as_object(data.get("error")), "message")
        text = _text(as_object(data.get("result")), "content") or error
        if call := self._batch.calls.get(id_):
            failed = data.get("success") is False
            self._batch.results[id_] = Result(next(self._keys), call, text, failed)
        elif command := self._shell_commands.pop(id_, ""):
            code = as_count(as_object(data.get("shellExecution")).get("exitCode"))
            sent = _SHELL_OUTPUT.format(code, command, text)
            self._append(Notice(next(self._keys), f"Shell command: {command}", sent))

    def _add_notification(self, data: Json) -> None:
        kind = as_object(data.get("kind"))
        if kind.get("type") == "instruction_discovered":
            if path := _text(kind, "sourcePath"):
                self._batch.add_file(next(self._keys), path, _text(kind, "triggerFile"))
        elif text := _text(data, "content"):
            self._add_notice(Notice(next(self._keys), "Notification", text))

    def _add_notice(self, notice: Notice) -> None:
        if self._batch.calls:
            self._batch.add_notice(notice)
        else:
            self._append(notice)

    def _add_start_hook(self, text: str) -> None:
        """The text leads the history until the client exits."""
        if text:
            notice = Notice(0, "Hook output: sessionStart", text, is_from_a_hook=True)
            self.entries = [notice, *self.entries]

    def _invoke_skill(self, data: Json) -> None:
        skill = Skill(_text(data, "name"), _text(data, "path"), _text(data, "content"))
        self._skills.pop(skill.name, None)
        self._skills[skill.name] = skill
        if data.get("trigger") == "user-invoked":
            self._typed_skill = skill

    def _deliver_skill(self, data: Json) -> None:
        skill = self._skills.get(_text(data, "source").removeprefix("skill-"))
        text = _text(data, "content")
        self._add_notice(Notice(next(self._keys), "Around a skill", text, skill))

    def _resume(self) -> None:
        self._close_reply()
        lost = [path for e in self.entries if isinstance(e, Discovered) for path in e.paths]
        if lost:
            self.lost_files.append(LostFiles(len(self.requests), tuple(lost)))
        self._stored = [_as_resumed(entry) for entry in self._stored]
        self.entries = list(self._stored)
        self._compaction = None

    def _start_compaction(self, data: Json) -> None:
        self._close_reply()
        self._compaction = _Compaction(next(self._keys), tuple(self._prompts))
        size = as_count(data.get("currentTokens"))
        if data.get("trigger") == "threshold" and size and self.requests:
            self.automatic_compactions.append((len(self.requests), size))

    def _complete_compaction(self, data: Json) -> None:
        started = self._compaction or _Compaction(next(self._keys), tuple(self._prompts))
        self._compaction = None
        if usage := as_object(data.get("compactionTokensUsed")):
            self.other_usage.append(usage)
        if data.get("success") is False or not (text := _text(data, "summaryContent")):
            return
        self._close_reply()
        self._note_unsent(started.key)
        stored = Summary(started.key, text, started.prompts, tuple(self._skills.values()))
        # In the background, the client knows only the skills that it had when the prompt began.
        is_manual = data.get("trigger") == "manual"
        live = stored if is_manual else stored._replace(skills=self._skills_at_prompt)
        self._stored = [stored, *_newer(self._stored, started.key)]
        self.entries = [live, *_newer(self.entries, started.key)]
        self.has_compacted = True

    def _note_unsent(self, before: int) -> None:
        if self.requests:
            newer = _newer(self.entries, self.requests[-1].newest_key)
            unsent = (e for e in newer if isinstance(e, Prompt) and e.key < before)
            self.unsent.setdefault(len(self.requests), []).extend(unsent)


def _text(data: Json, key: str) -> str:
    return well_formed(as_text(data.get(key)))


def _newer(entries: Sequence[Entry], key: int) -> Iterator[Entry]:
    return (entry for entry in entries if entry.key > key)


def _as_resumed(entry: Entry) -> Entry:
    """Thinking comes back only with the provider's seal."""
    if isinstance(entry, Reply) and entry.thinking and not entry.sealed_thinking:
        return entry._replace(thinking="")
    return entry


def _truncated(entries: Sequence[Entry], removed: int) -> list[Entry]:
    """Earlier replies and results go first, then earlier prompts, and then the newest replies."""
    last_prompt = max((at for at, e in enumerate(entries) if isinstance(e, Prompt)), default=0)
    is_output = [isinstance(entry, Reply | Result) for entry in entries]
    in_order = (
        *(at for at in range(last_prompt) if is_output[at]),
        *(at for at in range(last_prompt) if not is_output[at]),
        *(at for at in range(last_prompt, len(entries)) if is_output[at]),
    )
    gone = set(islice(in_order, removed))
    return [entry for at, entry in enumerate(entries) if at not in gone]
