"""This module labels an attachment, with each instruction file, skill and server apart."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from ctxscope.agents.claude_code import facts
from ctxscope.agents.claude_code.labels.tool_calls import RESULT_LAYOUT, line_range
from ctxscope.agents.claude_code.log import attachment_text
from ctxscope.agents.claude_code.log.inferred_reminders import INFERRED_KEY
from ctxscope.agents.claude_code.log.unlogged_reminders import ELLIPSIS, WORDING_KEY
from ctxscope.agents.mcp_config import in_a_tool_name
from ctxscope.model.enums import Action, ExtensionType, Kind, Origin
from ctxscope.model.segment import Extension, HookEvent, Segment, ToolCall, WordingSize
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.anthropic import server_of
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts
from ctxscope.workspace.paths import ProjectPaths, recorded_path

# Sent once for a conversation and again after a compaction, so each keeps one id throughout.
SENT_AT_START = {
    "instructions": (Kind.REMINDERS, "Around instruction files"),
    "environment": (Kind.REMINDERS, "Environment"),
    "model": (Kind.REMINDERS, "Model name"),
    "date": (Kind.REMINDERS, "Date"),
    "session_context": (Kind.REMINDERS, "Git status"),
    "remote_session_change": (Kind.REMINDERS, "Commit attribution"),
    "output_style_instructions": (Kind.REMINDERS, "Output style"),
    "deferred_tools_delta": (Kind.TOOLS, "Deferred tool names"),
    "mcp_instructions_delta": (Kind.TOOLS, "MCP instructions header"),
    "skill_listing": (Kind.SKILLS, "Skill listing header"),
    "agent_listing_delta": (Kind.SKILLS, "Subagent listing header"),
}
_OCCASIONAL = {
    "nested_memory": (Kind.REMINDERS, "Around an injected rule"),
    "invoked_skills": (Kind.SKILLS, "Invoked skills header"),
    "dynamic_skill": (Kind.SKILLS, "Skills discovered"),
    "file": (Kind.REMINDERS, "Around an attached file"),
    "compact_file_reference": (Kind.REMINDERS, "Named and not attached again"),
    "edited_text_file": (Kind.REMINDERS, "Changed on disk"),
    "directory": (Kind.REMINDERS, "Around an attached folder"),
    "todo_reminder": (Kind.REMINDERS, "To-do reminder"),
    "task_reminder": (Kind.REMINDERS, "Task reminder"),
    "output_style": (Kind.REMINDERS, "Output style reminder"),
}
PREAMBLE = "instructions:preamble"
"""A repo view gives this id to the vendor's words before the first instruction file."""
MEMORY_HEADING = "Auto-memory is shown below."
SKILL_BODY = "skill-body:"
SKILL_FOLDER = re.compile(r"Base directory for this skill: (.+)")
_USERS_OWN_FILES = ("User", "Local", "Managed", "AutoMem")
_NESTED_AGENTS_FILE = re.compile(r"Contents of (.+):\n\n")
_LISTED = re.compile(r"^- (\S+?)(?: \([^()\n]*\))?(?::(?= |$)|$)", re.MULTILINE)
_LIKE_A_HEADING = re.compile(r"^(?=Contents of .*:\r?$)", re.MULTILINE)
_NOT_A_HEADING = "[text of this file, not a heading from Claude Code] "
_BUILT_IN = {
    ExtensionType.SKILL: tuple(facts.BUILT_IN_SKILLS),
    ExtensionType.SUBAGENT: facts.BUILT_IN_SUBAGENTS,
}
_MEMORY_CUT = "> WARNING: MEMORY.md is "
_SKILL_CUT = "\n\n[... skill content truncated"
_ATTACHED_RESULT = re.compile(r"Result of calling the \w+ tool:\s")


def split(record: Json, text: str, paths: ProjectPaths) -> list[Segment]:
    """Return the segments of one text of an attachment, as it stands in the request."""
    frame = _wrapper_segment(record, paths)
    segments: list[Segment] = []
    position = 0
    for header, inner in _contents(record, text, frame, paths):
        after_header = max(text.find(header, position), position)
        if header in text:
            after_header += len(header)
        start = text.find(inner.text, after_header) if inner.text else -1
        if start < 0:
            continue
        if start > position:
            segments.append(frame._replace(text=text[position:start]))
        segments.append(inner)
        position = start + len(inner.text)
    if position < len(text):
        segments.append(frame._replace(text=text[position:]))
    return _with_wording_size(_with_blanks_absorbed(segments), record, frame)


def quoted(text: str) -> str:
    """Return a text as some clients send their own memory."""
    lines = text.split("\n")
    return "\n".join(line if line.startswith(_MEMORY_CUT) else f"> {line}" for line in lines)


def with_headings_marked(text: str) -> str:
    """Newer clients mark each line of a file that could pass for the heading of another."""
    return _LIKE_A_HEADING.sub(_NOT_A_HEADING, text)


def _with_wording_size(segments: list[Segment], record: Json, frame: Segment) -> list[Segment]:
    size = record.get(WORDING_KEY)
    if (
        isinstance(size, tuple)
        and segments
        and segments[0].id == frame.id
        and ELLIPSIS in segments[0].text
    ):
        segments[0] = segments[0]._replace(unlogged_wording=WordingSize(*size))
    return segments


def instruction_file(file: Json, kind: Kind, paths: ProjectPaths) -> Segment:
    path = paths.relative(well_formed(as_text(file.get("path"))))
    scope = file.get("type")
    return Segment(
        id=f"file:{path}",
        kind=kind,
        label=path,
        path=path,
        origin=Origin.USER if scope in _USERS_OWN_FILES else Origin.REPO,
        text=well_formed(as_text(file.get("content"))).strip(),
        trigger=_trigger(path, as_texts(file.get("globs"))) if kind is Kind.RULES else None,
        file_text=as_text(file.get("rawContent")) or None,
    )


def _trigger(path: str, globs: list[str]) -> str:
    """Return a rule's own patterns, or the folder of a nested instruction file."""
    folder = re.sub(r"(^|/)(\.claude/.*|[^/]*)$", r"\1", path, count=1)
    return one_line(", ".join(globs) or f"{folder}**")


def _wrapper_segment(record: Json, paths: ProjectPaths) -> Segment:
    """Return the label for whatever of an attachment is not one of its named contents."""
    name = one_line(attachment_text.type_of(record))
    attachment = as_object(record.get("attachment"))
    fallback = (Kind.REMINDERS, name.replace("_", " ").capitalize() or "Attachment")
    kind, label = SENT_AT_START.get(name) or _OCCASIONAL.get(name) or fallback
    if name.startswith("hook_"):
        label = f"Hook: {as_text(attachment.get('hookName'))}"
    elif file := as_text(attachment.get("filename")):
        label = f"{label}: {paths.relative(file)}"
    if record.get(INFERRED_KEY):
        label = f"{label} (inferred)"
    is_foreign = name.startswith("hook_") or name in ("diagnostics", "edited_text_file")
    return Segment(
        id=name if name in SENT_AT_START else f"{name}:{one_line(as_text(record.get('uuid')))}",
        kind=kind,
        label=one_line(label),
        origin=Origin.TOOL if is_foreign else Origin.AGENT,
        text="",
        hook=_hook_event(attachment) if name.startswith("hook_") else None,
        changes_tools=name == "deferred_tools_delta" and bool(attachment.get("removedNames")),
    )


def _hook_event(attachment: Json) -> HookEvent:
    event = as_text(attachment.get("hookEvent") or attachment.get("hookName"))
    return HookEvent.SESSION_START if event.startswith("SessionStart") else HookEvent.OTHER


def _contents(
    record: Json, text: str, frame: Segment, paths: ProjectPaths
) -> Iterable[tuple[str, Segment]]:
    """List each named content in order, with a text that precedes it and is not part of it."""
    attachment = as_object(record.get("attachment"))
    match attachment_text.type_of(record):
        case "instructions":
            files = _files(as_objects(attachment.get("files")), Kind.INSTRUCTIONS, text, paths)
            # The files can be spread over several texts, and a short one could be found in any.
            return (pair for pair in files if pair[0] or "rendered" not in record)
        case "nested_memory":
            file = {"path": attachment.get("path"), **as_object(attachment.get("content"))}
            return _files([file], Kind.RULES, text, paths)
        case "hook_additional_context" if attachment.get("hookName") == "tool.call":
            return _files(_nested_agents_files(attachment), Kind.RULES, text, paths)
        case "invoked_skills":
            return _invoked_skills(attachment, paths)
        case "file" | "directory":
            return _attached(record, text, frame, paths)
        case "queued_command" if _was_typed(attachment):
            return _queued_prompt(attachment, frame)
        case "mcp_instructions_delta":
            return _servers(attachment, text)
    return _extensions(record, attachment)


def _extensions(record: Json, attachment: Json) -> Iterable[tuple[str, Segment]]:
    match attachment_text.type_of(record):
        case "skill_listing":
            listed = as_text(attachment.get("content"))
            return _listing(listed, ExtensionType.SKILL, attachment.get("names"))
        case "agent_listing_delta":
            listed = "\n".join(as_texts(attachment.get("addedLines")))
            return _listing(listed, ExtensionType.SUBAGENT, attachment.get("addedTypes"))
        case "deferred_tools_delta":
            return _deferred_tools(attachment)
    return ()


def _files(
    files: Iterable[Json], kind: Kind, text: str, paths: ProjectPaths
) -> Iterator[tuple[str, Segment]]:
    for file in files:
        path = re.escape(well_formed(as_text(file.get("path"))))
        header = re.search(rf"Contents of {path}(?: \(.*\))?:\n\n", text)
        segment = instruction_file(file, kind, paths)
        is_memory = file.get("type") == "AutoMem"
        sent = quoted(segment.text) if is_memory else with_headings_marked(segment.text)
        if sent != segment.text and f"\n\n{sent}" in text:
            segment = segment._replace(text=sent, file_text=segment.file_text or segment.text)
        yield header[0] if header else "", segment


def _nested_agents_files(attachment: Json) -> Iterator[Json]:
    for content in as_texts(attachment.get("content")):
        if header := _NESTED_AGENTS_FILE.match(content):
            yield {"path": header[1], "content": content[header.end() :]}


def _listing(listed: str, type_: ExtensionType, names: object) -> Iterator[tuple[str, Segment]]:
    """Yield a segment for each entry. A description can hold lines that start with a dash."""
    listed = well_formed(listed)
    known = set(as_texts(names))
    entries = [m for m in _LISTED.finditer(listed) if not known or m[1] in known]
    ends = [entry.start() for entry in entries[1:]] + [len(listed)]
    for entry, end in zip(entries, ends, strict=False):
        name = one_line(entry[1])
        yield (
            "",
            Segment(
                id=f"{type_}:{name}",
                kind=Kind.SKILLS,
                label=f"{type_.capitalize()}: {name}",
                origin=Origin.AGENT,
                text=listed[entry.start() : end],
                lists=Extension(type_, name),
                is_built_in=name in _BUILT_IN[type_],
            ),
        )


def _servers(attachment: Json, sent: str) -> Iterator[tuple[str, Segment]]:
    """Newer clients escape the tags in a server's text."""
    names = as_texts(attachment.get("addedNames"))
    blocks = map(well_formed, as_texts(attachment.get("addedBlocks")))
    texts = (block if block in sent else block.replace("<", "&lt;") for block in blocks)
    for name, text in zip(map(one_line, names), texts, strict=False):
        yield (
            "",
            Segment(
                id=f"mcp:{name}",
                kind=Kind.TOOLS,
                label=f"MCP instructions: {name}",
                origin=Origin.TOOL,
                text=text,
                lists=Extension(ExtensionType.SERVER, in_a_tool_name(name)),
            ),
        )


def _deferred_tools(attachment: Json) -> Iterator[tuple[str, Segment]]:
    """Yield the names of each server's tools, which are sent in place of their definitions."""
    for server, lines in groupby(
        map(well_formed, as_texts(attachment.get("addedLines"))), server_of
    ):
        if name := one_line(server or ""):
            tools = list(lines)
            yield (
                "",
                Segment(
                    id=f"mcp-tools:{name}",
                    kind=Kind.TOOLS,
                    label=f"Deferred tool names: {name}",
                    origin=Origin.TOOL,
                    text="\n".join(tools),
                    lists=Extension(ExtensionType.SERVER, name),
                    listed_tools=len(tools),
                ),
            )


def _invoked_skills(attachment: Json, paths: ProjectPaths) -> Iterator[tuple[str, Segment]]:
    for skill in as_objects(attachment.get("skills")):
        name = one_line(as_text(skill.get("name")))
        source = as_text(skill.get("path"))
        # The sentence that marks a cut is logged in other words than it is sent in.
        content = as_text(skill.get("content")).partition(_SKILL_CUT)[0]
        body = skill_body(name, well_formed(content), paths)
        is_built_in = not body.path and not source.startswith(("project", "user"))
        yield "", body._replace(origin=Origin.AGENT) if is_built_in else body


def skill_body(name: str | None, text: str, paths: ProjectPaths) -> Segment:
    """Label an invoked skill, which starts by naming its folder, or a command, which does not."""
    path = None
    origin = Origin.REPO
    if folder := SKILL_FOLDER.match(text):
        file = recorded_path(folder[1]) / "SKILL.md"
        name = name or one_line(file.parent.name)
        path = paths.relative(str(file))
        origin = Origin.USER if path == str(file) else Origin.REPO
    return Segment(
        id=f"{SKILL_BODY}{name}",
        kind=Kind.SKILLS,
        label=f"Invoked skill: {name}",
        origin=origin,
        text=text,
        path=path,
        invoked_skill=name,
    )


def _attached(
    record: Json, text: str, frame: Segment, paths: ProjectPaths
) -> Iterator[tuple[str, Segment]]:
    """A mentioned or re-attached file is sent as a made-up call, then a made-up result."""
    attachment = as_object(record.get("attachment"))
    inner = attachment_text.unwrapped(text.strip())
    header = _ATTACHED_RESULT.match(inner)
    if (
        "rendered" in record
        and not header
        and attachment.get("type") == "directory"
        and WORDING_KEY in record
    ):
        inner = as_text(attachment.get("content"))
    elif "rendered" in record and not header:
        return
    body = inner[header.end() :] if header else inner
    name = as_text(attachment.get("filename") or attachment.get("path"))
    path = paths.relative(well_formed(name))
    read = ToolCall(
        id="",
        tool="Read",
        action=Action.READ,
        path=path,
        subject=path,
        lines=line_range(body),
        layout=RESULT_LAYOUT,
    )
    yield (
        header[0] if header else "",
        Segment(
            id=f"attached:{frame.id}",
            kind=Kind.FILES,
            label=path,
            path=path,
            origin=Origin.TOOL,
            text=body,
            call=read if attachment_text.type_of(record) == "file" else None,
        ),
    )


def _was_typed(queued: Json) -> bool:
    """The queue also holds notifications, and messages from other agents."""
    sender = as_object(queued.get("origin")).get("kind", "human")
    is_prompt = queued.get("commandMode", "prompt") == "prompt" and not queued.get("isMeta")
    is_tagged = as_text(queued.get("prompt")).startswith(("<task-notification>", "<teammate-"))
    return is_prompt and sender == "human" and not is_tagged


def _queued_prompt(attachment: Json, frame: Segment) -> Iterator[tuple[str, Segment]]:
    """Label what the user typed while the agent was working."""
    prompt = attachment.get("prompt")
    texts = [prompt] if isinstance(prompt, str) else [b.get("text") for b in as_objects(prompt)]
    for text in map(well_formed, as_texts(texts)):
        yield (
            ":\n",
            Segment(
                id=f"prompt:{frame.id}",
                kind=Kind.PROMPT,
                label=f"You: {one_line(text, 80)}",
                origin=Origin.USER,
                text=text,
                typed=True,
            ),
        )


def _with_blanks_absorbed(segments: list[Segment]) -> list[Segment]:
    """Blank space joins the segment before it, unless that is a file's own text."""
    kept: list[Segment] = []
    for segment in segments:
        if kept and segment.text.isspace() and kept[-1].path is None:
            kept[-1] = kept[-1]._replace(text=kept[-1].text + segment.text)
        else:
            kept.append(segment)
    return kept
