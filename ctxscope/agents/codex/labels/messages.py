"""This module labels the texts of Codex's input messages."""

import re
from collections.abc import Callable, Iterator, Sequence

from ctxscope.agents.codex.labels import instructions, tool_calls
from ctxscope.model.enums import ExtensionType, Kind, Origin
from ctxscope.model.segment import Extension, HookEvent, Segment, ToolCall
from ctxscope.model.text import one_line
from ctxscope.wire import responses
from ctxscope.wire.json_values import Json, as_list, as_object, as_text
from ctxscope.workspace.paths import ProjectPaths

PASSTHROUGH = "internal_chat_message_metadata_passthrough"
SKILL_LISTING = "skills_instructions"
SKILL_BODY = "skill-body:"

_LEADING_TAG = re.compile(r"</?([a-z_]+(?: instructions)?)(?:>| \w+=)")
_SUMMARY_OPENING = "Another language model started"
_SKILL_ROOT = re.compile(r"^- `(r\d+)` = `(.*)`$", re.MULTILINE)
_SERVER_ENTRY = re.compile(r"(?m)^(- mcp__([A-Za-z0-9_-]{1,200}): .*\n)")
_SKILL_ENTRY = re.compile(r"^- (\S+): .*\(file: (.*)\)\n", re.MULTILINE)
_SKILL = re.compile(r"<skill>\n<name>(.*)</name>\n<path>(.*)</path>")
_OLDER_KINDS = {
    "user_instructions": "agents_md.instructions",
    "skill": "skills.selected_skill_instructions",
    SKILL_LISTING: "host_skills.instructions",
}
_CLIENTS_TAGS = (
    "environment_context",
    "turn_aborted",
    "user_shell_command",
    "subagent_notification",
    "user_action",
    "codex_internal_context",
    "goal_context",
    "heartbeat",
    "hook_prompt",
    "realtime_delegation",
    "recommended_plugins",
)
_EDITOR_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_BEFORE_REQUEST = "## My request for Codex:"
_BEFORE_PLAN = re.compile(r"PLEASE IMPLEMENT THIS PLAN:\n|A previous agent produced the plan .*\n")


def classify(text: str, item: Json, position: int) -> str:
    """Classify a text by the client's own label or, in older rollouts, by how it begins."""
    labels = as_object(item.get(PASSTHROUGH))
    kinds = as_list(labels.get("content_item_kinds"))
    kind = as_text(kinds[position]) if position < len(kinds) else ""
    tag = found[1] if (found := _LEADING_TAG.match(text)) else ""
    if tag == "image" or item.get("type") == "agent_message":
        return tag or "agent_message"
    if kind not in ("", "unknown"):
        return one_line(kind)
    if text.startswith((instructions.OPENING, _SUMMARY_OPENING)):
        return (
            "compaction.summary" if text.startswith(_SUMMARY_OPENING) else "agents_md.instructions"
        )
    if item.get("role") == "user" and not kind and tag not in (*_OLDER_KINDS, *_CLIENTS_TAGS):
        return "user.text"
    return _OLDER_KINDS.get(tag, tag or "notice")


def is_typed(item: Json) -> bool:
    texts = [as_text(content.get("text")) for content in responses.contents(item.get("content"))]
    return item.get("role") == "user" and any(
        classify(text, item, position) == "user.text" for position, text in enumerate(texts)
    )


def _users_message(text: str, id_: str) -> Segment:
    """The client sends an approved plan as the user's, and an editor adds its state to a prompt."""
    prompt = responses.prompt(text, id_)
    if opening := _BEFORE_PLAN.match(text):
        plan = text[opening.end() :].strip()
        return prompt._replace(label="Approved plan", origin=Origin.MODEL, typed=False, plan=plan)
    if text.lstrip().startswith(_EDITOR_CONTEXT) and _BEFORE_REQUEST in text:
        request = text.rpartition(_BEFORE_REQUEST)[2].strip()
        return prompt._replace(typed=bool(request), unwrapped=request)
    return prompt


class CodexLabels(responses.Labels):
    def __init__(
        self,
        paths: ProjectPaths,
        files: Callable[[], Sequence[instructions.InstructionFile]],
        describe: Callable[[Json, ToolCall], ToolCall] = lambda item, call: call,
    ) -> None:
        self._paths = paths
        self._files = files
        self._describe = describe

    def text(self, text: str, item: Json, position: int, id_: str) -> Sequence[Segment]:
        kind = classify(text, item, position)
        notice = Segment(
            id=kind, kind=Kind.REMINDERS, label=_title(kind), origin=Origin.AGENT, text=text
        )
        match kind:
            case "user.text":
                return [_users_message(text, id_)]
            case "model.base_instructions" | "model.instructions":
                return [responses.system_prompt(text)]
            case "agents_md.instructions":
                return instructions.split_by_file(text, self._files())
            case "host_skills.instructions":
                return list(
                    self._listing(notice._replace(kind=Kind.SKILLS, label="Skill listing header"))
                )
            case "skills.selected_skill_instructions":
                return [self._skill(notice)]
            case "compaction.summary":
                return [
                    notice._replace(
                        id=id_,
                        kind=Kind.SUMMARY,
                        label="Compaction summary",
                        origin=Origin.MODEL,
                    )
                ]
            case "agent_message":
                label = f"Message from {one_line(as_text(item.get('author')))}"
                return [
                    notice._replace(id=id_, kind=Kind.TOOL_OUTPUT, label=label, origin=Origin.TOOL)
                ]
            case "hooks.additional_context" | "hook_prompt":
                return [notice._replace(id=id_, origin=Origin.TOOL, hook=HookEvent.OTHER)]
            case "user_shell_command" | "subagent_notification":
                return [notice._replace(id=id_, origin=Origin.TOOL)]
        return list(_tool_notice(notice)) if kind.startswith("tools") else [notice]

    def call(self, item: Json) -> ToolCall:
        return self._describe(item, super().call(item))

    def result(self, own: Segment) -> Segment:
        """The script runner's status line is a text of its own, and no copy of the file."""
        if own.call and own.call.command_line and (id_ := tool_calls.running_process(own.text)):
            own = own._replace(call=own.call._replace(process=id_))
        if own.path and tool_calls.is_status(own.text):
            call = own.call and own.call._replace(lines=None)
            return own._replace(kind=Kind.TOOL_OUTPUT, label="Script status", path=None, call=call)
        if own.path and own.call:
            return own._replace(
                call=own.call._replace(layout=tool_calls.layout_of_output(own.text))
            )
        return own

    def _listing(self, whole: Segment) -> Iterator[Segment]:
        text = whole.text
        position = 0
        roots = dict(_SKILL_ROOT.findall(text))
        for entry in _SKILL_ENTRY.finditer(text):
            if entry.start() > position:
                yield whole._replace(text=text[position : entry.start()])
            root, _, rest = entry[2].partition("/")
            file = f"{roots[root]}/{rest}" if root in roots else entry[2]
            yield listed_skill(entry[1], entry[0], file, self._paths)
            position = entry.end()
        yield whole._replace(text=text[position:])

    def _skill(self, whole: Segment) -> Segment:
        found = _SKILL.match(whole.text)
        name, file = (one_line(found[1]), found[2]) if found else ("skill", "")
        like = listed_skill(name, whole.text, file, self._paths)
        return like._replace(
            id=f"{SKILL_BODY}{name}",
            label=f"Invoked skill: {name}",
            lists=None,
            invoked_skill=name,
        )


def listed_skill(name: str, text: str, file: str, paths: ProjectPaths) -> Segment:
    path = paths.relative(file)
    origin = Origin.AGENT if "/.system/" in file else Origin.USER if path == file else Origin.REPO
    name = one_line(name)
    return Segment(
        id=f"skill:{name}",
        kind=Kind.SKILLS,
        label=f"Skill: {name}",
        path=path or None,
        origin=origin,
        text=text,
        lists=Extension(ExtensionType.SKILL, name),
        is_built_in=origin is Origin.AGENT,
    )


def _title(kind: str) -> str:
    name = kind.removesuffix(".instructions").rpartition(".")[2]
    return name.replace("_", " ").capitalize()


def _tool_notice(notice: Segment) -> Iterator[Segment]:
    """Give each line that offers an MCP server a segment of its own."""
    whole = notice._replace(kind=Kind.TOOLS)
    pieces = [whole.text] if "\nRemoved " in whole.text else _SERVER_ENTRY.split(whole.text)
    yield whole._replace(text=pieces[0])
    for line, name, between in zip(pieces[1::3], pieces[2::3], pieces[3::3], strict=True):
        yield whole._replace(
            id=f"mcp:{name}",
            label=f"MCP server: {name}",
            origin=Origin.TOOL,
            text=line,
            lists=Extension(ExtensionType.SERVER, name),
        )
        yield from [whole._replace(text=between)] if between else []
