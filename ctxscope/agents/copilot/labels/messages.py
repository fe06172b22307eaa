"""This module writes a history's entries as messages, both labelled and in a provider's shape."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from ctxscope.agents.copilot import compaction
from ctxscope.agents.copilot.labels import segments, tool_calls
from ctxscope.agents.copilot.labels.segments import wrapper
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
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import HookEvent, Message, Segment, ToolCall
from ctxscope.model.text import one_line
from ctxscope.wire import anthropic, chat_completions
from ctxscope.wire.json_values import Json, as_text
from ctxscope.wire.segments import LABEL_LENGTH, one_string, tool_result
from ctxscope.workspace.paths import ProjectPaths, recorded_path

_TIME = re.compile(r"(?:<current_datetime>[^<]*</current_datetime>\n\n)?")
_SUMMARY_START = (
    "Some of the conversation history has been summarized to free up context.\n\nYou were "
    "originally given instructions from a user over one or more turns. Here were the user "
    "messages:\n"
)
_NEWEST_SKILL = (
    "\n\n<invoked_skills>\n## Most recent skill: {}\nPath: {}\n\n"
    "Continue to follow these instructions:\n\n"
)
_EARLIER_SKILLS = (
    "\n\n## Previously used skills\nThese skills were used earlier in the session. Reactivate one "
    "before relying on its instructions unless its instructions are retained below:"
)


class Messages:
    def __init__(self, paths: ProjectPaths, cwd: str | None) -> None:
        self._paths = paths
        self._cwd = recorded_path(cwd or "")

    def labelled(self, entries: Sequence[Entry]) -> tuple[Message, ...]:
        return tuple(map(self._message, entries))

    def chat_body(self, system_prompt: str, entries: Sequence[Entry]) -> Json:
        system = [{"role": "system", "content": system_prompt}] if system_prompt else []
        return {"messages": [*system, *chat_completions.from_blocks(map(self._blocks, entries))]}

    def anthropic_body(self, system_prompt: str, entries: Sequence[Entry]) -> Json:
        """The results of one reply share a message."""
        messages: list[Json] = []
        for are_results, group in groupby(entries, lambda entry: isinstance(entry, Result)):
            each = list(map(self._blocks, group))
            results = [block for message in each for block in message["content"]]
            messages += [{"role": "user", "content": results}] if are_results else each
        return {**({"system": system_prompt} if system_prompt else {}), "messages": messages}

    def task(self, prompt: Prompt) -> str:
        return prompt.sent[_time_end(prompt.sent) :]

    def _message(self, entry: Entry) -> Message:
        if isinstance(entry, Reply):
            labels = _ReplyLabels({c.id: c for c in map(self._call, entry.calls)})
            return Message(
                role="assistant",
                segments=anthropic.split(self._blocks(entry), f"reply:{entry.key}", labels),
                output_tokens=entry.output_tokens,
                reasoning_tokens=entry.reasoning_tokens,
            )
        if isinstance(entry, Result):
            call = self._call(entry.call)
            call = tool_calls.with_result(call, entry.call, entry.text, entry.failed)
            return Message(role="user", segments=(tool_result(call)._replace(text=entry.text),))
        return Message(role="user", segments=tuple(one_string(self._pieces(entry))))

    def _blocks(self, entry: Entry) -> Json:
        if isinstance(entry, Reply):
            return {"role": "assistant", "content": list(_reply_blocks(entry))}
        if isinstance(entry, Result):
            id_ = as_text(entry.call.get("toolCallId"))
            block = {"type": "tool_result", "tool_use_id": id_, "content": entry.text}
        else:
            block = anthropic.text_block("".join(piece.text for piece in self._pieces(entry)))
        return {"role": "user", "content": [block]}

    def _call(self, request: Json) -> ToolCall:
        return tool_calls.describe(request, self._name)

    def _name(self, path: str) -> str:
        return self._paths.relative(str(self._cwd / recorded_path(path)))

    def _pieces(self, entry: Prompt | Notice | Discovered | Summary) -> list[Segment]:
        """Return segments that spell the text of one of the user's messages."""
        match entry:
            case Prompt():
                pieces = self._prompt(entry)
            case Notice():
                pieces = self._notice(entry)
            case Discovered():
                pieces = self._discovered(entry)
            case Summary():
                pieces = self._summary(entry)
        return [piece for piece in pieces if piece.text]

    def _prompt(self, prompt: Prompt) -> Iterator[Segment]:
        sent, start = prompt.sent, _time_end(prompt.sent)
        around = wrapper(f"around:{prompt.key}", "Added to a prompt", "")
        yield wrapper(f"time:{prompt.key}", "Date and time", sent[:start])
        if prompt.is_task:
            label = f"Task: {one_line(sent[start:], LABEL_LENGTH)}"
            task = _typed(prompt, sent[start:])
            yield task._replace(label=label, origin=Origin.MODEL, typed=False)
            return
        typed = _typed(prompt, prompt.typed)
        if prompt.skill and (at := sent.find(prompt.skill.body, start)) >= 0:
            typed = typed._replace(text=typed.unwrapped or "", unwrapped=None)
            asked = None if typed.text else typed.command
            yield around._replace(text=sent[start:at], command=asked)
            yield self._skill(prompt.skill)
            start = at + len(prompt.skill.body)
        if typed.text and (at := sent.find(typed.text, start)) >= 0:
            yield around._replace(text=sent[start:at])
            yield typed
            start = at + len(typed.text)
        elif typed.text:  # The client has reworded it, as it does some commands.
            yield typed._replace(text=sent[start:], unwrapped=typed.text)
            return
        yield around._replace(text=sent[start:])

    def _notice(self, notice: Notice) -> Iterator[Segment]:
        own = wrapper(f"notice:{notice.key}", notice.label, notice.text)
        at = notice.text.rfind(notice.skill.body) if notice.skill else -1
        if notice.skill and at >= 0:
            yield own._replace(text=notice.text[:at])
            yield self._skill(notice.skill)
            yield own._replace(text=notice.text[at + len(notice.skill.body) :])
        else:
            yield own._replace(hook=HookEvent.SESSION_START if notice.is_from_a_hook else None)

    def _discovered(self, discovered: Discovered) -> Iterator[Segment]:
        for path in discovered.paths:
            name = segments.scoped_file_name(path, self._paths, str(self._cwd))
            yield from segments.reminder_without_text(name, path, discovered.key)

    def _summary(self, summary: Summary) -> Iterator[Segment]:
        def around(text: str) -> Segment:
            return wrapper(f"around:{summary.key}", "Around the summary", text)

        kept = compaction.kept_prompts([prompt.typed for prompt in summary.prompts])
        omitted = kept.count(None)
        before = _SUMMARY_START
        for prompt, text in zip(summary.prompts, kept, strict=True):
            if text is not None:
                yield around(f"{before}<user_message>\n")
                yield _typed(prompt, text)
                before = "\n</user_message>\n"
                before += f"... {omitted} messages omitted ...\n" if omitted else ""
                omitted = 0
        yield around(f"{before}\nHere is a summary of the prior context:\n<summary>\n")
        yield Segment(
            id=f"summary:{summary.key}",
            kind=Kind.SUMMARY,
            label="Summary",
            origin=Origin.MODEL,
            text=summary.text,
        )
        if not summary.skills:
            yield around("\n</summary>\n")
            return
        *earlier, newest = summary.skills
        yield around("\n</summary>\n" + _NEWEST_SKILL.format(newest.name, newest.path))
        yield self._skill(newest)
        lines = "".join(f"\n- {skill.name}: {skill.path}" for skill in earlier)
        yield around(f"{lines and _EARLIER_SKILLS}{lines}\n</invoked_skills>")

    def _skill(self, skill: Skill) -> Segment:
        return segments.skill_body(skill.name, self._paths.relative(skill.path) or None, skill.body)


class _ReplyLabels:
    """A reply holds calls, and neither results nor the user's text."""

    def __init__(self, calls: dict[str, ToolCall]) -> None:
        self._calls = calls

    def call(self, block: Json) -> ToolCall:
        return self._calls[one_line(block["id"])]

    def text(self, text: str, role: str) -> Sequence[Segment]:
        return ()

    def result(self, text: str, own: Segment) -> Sequence[Segment]:
        return ()


def _time_end(sent: str) -> int:
    time = _TIME.match(sent)
    return time.end() if time else 0


def _typed(prompt: Prompt, text: str) -> Segment:
    command = prompt.skill.name if prompt.skill and text.startswith("/") else None
    words = "".join(text.split(maxsplit=1)[1:]).strip() if command else text
    return Segment(
        id=f"prompt:{prompt.key}",
        kind=Kind.PROMPT,
        label=f"Prompt: {one_line(text, LABEL_LENGTH)}",
        origin=Origin.USER,
        text=text,
        typed=bool(words),
        unwrapped=words if command else None,
        command=command and one_line(command),
    )


def _reply_blocks(reply: Reply) -> Iterator[Json]:
    if reply.thinking or reply.sealed_thinking:
        yield {"type": "thinking", "thinking": reply.thinking, "signature": reply.sealed_thinking}
    if reply.text:
        yield anthropic.text_block(reply.text)
    for call in reply.calls:
        yield {
            "type": "tool_use",
            "id": as_text(call.get("toolCallId")),
            "name": as_text(call.get("name")),
            "input": tool_calls.arguments(call),
        }
