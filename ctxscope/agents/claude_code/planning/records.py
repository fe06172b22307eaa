"""This module writes the records that the client would log, for the log reader to assemble.

A stand-in takes the place of the vendor's own words, and `vendor_sizes` turns it into a size.
"""

import base64
import mimetypes
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.labels.attachments import (
    MEMORY_HEADING,
    quoted,
    with_headings_marked,
)
from ctxscope.agents.claude_code.log import attachment_text
from ctxscope.agents.claude_code.planning.auto_memory import first_lines
from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.planning.instruction_files import InstructionFile, Scope
from ctxscope.agents.claude_code.planning.on_demand import OnDemandFile
from ctxscope.agents.claude_code.planning.skill_listing import ListingEntry
from ctxscope.wire.json_values import Json, as_text
from ctxscope.workspace import front_matter

_SCOPE_LABELS = {
    Scope.MANAGED: "organization-managed policy instructions",
    Scope.USER: "user's private global instructions for all projects",
    Scope.PROJECT: "project instructions, checked into the codebase",
    Scope.LOCAL: "user's private project instructions, not checked in",
    Scope.MEMORY: "user's auto-memory, persists across conversations",
}
_QUOTING_NOTE = 'Each line\'s leading "> " was added here: leave it out of edits to the file.'
_LARGEST_READ = 256 << 10
_MOST_TOKENS_READ = 25_000
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


def attachment(type_: str, text: str, role: str, key: str = "plan", **fields: object) -> Json:
    return {
        "type": "attachment",
        "uuid": key,
        "attachment": {"type": type_, **fields},
        "rendered": [{"content": attachment_text.wrapped(text)}],
        "renderedRole": role,
    }


def file_fields(context: PlanContext, file: InstructionFile, globs: Sequence[str] = ()) -> Json:
    return {
        "path": context.tree.path_in_prompt(file.path),
        "type": file.scope.value,
        "content": file.text,
        "rawContent": file.saved,
        "globs": list(globs),
    }


def instructions(context: PlanContext, files: Sequence[InstructionFile]) -> Iterator[Json]:
    """The client sends its own memory in a second block, with each line quoted."""
    written = [
        _with_heading(context, f, with_headings_marked(f.trimmed))
        for f in files
        if f.scope is not Scope.MEMORY
    ]
    blocks = ["\n\n".join(written)] if written else []
    for file in (file for file in files if file.scope is Scope.MEMORY):
        memory = _with_heading(context, file, f"{_QUOTING_NOTE}\n\n{quoted(file.trimmed)}")
        blocks.append(f"{MEMORY_HEADING}\n\n{memory}")
    if files:
        fields = [{**file_fields(context, file), "content": file.trimmed} for file in files]
        rendered = [{"content": attachment_text.wrapped(block)} for block in blocks]
        yield attachment("instructions", "", "user", files=fields) | {"rendered": rendered}


def _with_heading(context: PlanContext, file: InstructionFile, text: str) -> str:
    path = context.tree.path_in_prompt(file.path)
    return f"Contents of {path} ({_SCOPE_LABELS[file.scope]}):\n\n{text}"


def injected(context: PlanContext, due: Sequence[OnDemandFile], key: str) -> Iterator[Json]:
    """Nested AGENTS.md files come together, as the output of a built-in hook."""
    texts = [
        f"Contents of {context.tree.path_in_prompt(pending.file.path)}:\n\n{pending.file.text}"
        for pending in due
    ]
    hooked = [text for text, pending in zip(texts, due, strict=True) if pending.is_agents_md]
    if hooked:
        text = "tool.call hook additional context: " + "\n".join(hooked)
        yield attachment(
            "hook_additional_context", text, "system", key, content=hooked, hookName="tool.call"
        )
    for text, pending in zip(texts, due, strict=True):
        if not pending.is_agents_md:
            fields = file_fields(context, pending.file, pending.globs)
            yield attachment(
                "nested_memory", text, "user", context.name(pending.file.path), content=fields
            )


def skill_listing(entries: Sequence[ListingEntry], key: str = "plan") -> Iterator[Json]:
    if entries:
        listed = "\n".join(map(_line, entries))
        names = [entry.name for entry in entries]
        text = f"The following skills are available for use with the Skill tool:\n\n{listed}"
        yield attachment("skill_listing", text, "system", key, content=listed, names=names)


def subagent_listing(entries: Sequence[ListingEntry], closing: str) -> Iterator[Json]:
    if entries:
        lines = list(map(_line, entries))
        names = [entry.name for entry in entries]
        text = "\n".join(["Available agent types for the Agent tool:", *lines]) + closing
        yield attachment("agent_listing_delta", text, "system", addedLines=lines, addedTypes=names)


def output_style(context: PlanContext) -> Iterator[Json]:
    """Yield the chosen style, if a file defines it."""
    chosen = as_text(context.settings.value("outputStyle"))
    folders = [*context.extension_folders, *filter(None, [context.user_folder])] if chosen else []
    for path in (path for f in folders for path in context.tree.walk(f / "output-styles")):
        fields, body, _ = front_matter.parse(context.read(path) or "")
        if path.suffix == ".md" and (fields.get("name") or path.stem) == chosen:
            text = f"# Output Style: {chosen}\n{body.strip()}"
            yield attachment("output_style_instructions", text, "system")
            return


def prompt(text: str) -> Json:
    return {"type": "user", "uuid": "prompt", "message": {"content": text}}


def read(context: PlanContext, path: Path, key: str) -> list[Json]:
    call = {"type": "tool_use", "id": key, "name": "Read"}
    call_with_path = {**call, "input": {"file_path": context.tree.path_in_prompt(path)}}
    result = {"type": "tool_result", "tool_use_id": key, **_result(context, path)}
    return [
        {"type": "assistant", "message": {"id": key, "content": [call_with_path]}},
        {"type": "user", "uuid": key, "message": {"content": [result]}},
    ]


def _result(context: PlanContext, path: Path) -> Json:
    content = context.tree.read_bytes(path) or b""
    if (media_type := mimetypes.guess_type(path.name)[0]) in _IMAGE_TYPES:
        data = base64.b64encode(content).decode()
        source = {"type": "base64", "media_type": media_type, "data": data}
        return {"content": [{"type": "image", "source": source}]}
    if len(content) > _LARGEST_READ:
        return {"content": "The file is too large to be read whole.", "is_error": True}
    text = content.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    page = first_lines(text, _MOST_TOKENS_READ * models.characters_a_token(context.model))
    lines = page.split("\n") if page else []
    return {"content": "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, 1))}


def _line(entry: ListingEntry) -> str:
    return entry.line or f"- {entry.name}"
