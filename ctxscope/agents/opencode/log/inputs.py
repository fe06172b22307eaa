"""This module reads the rows that opencode 2 sends as the user's messages."""

import base64
import re
from collections.abc import Iterator

from ctxscope.agents.opencode import labels
from ctxscope.agents.opencode.checkpoint import headed, lines, shortened
from ctxscope.agents.opencode.entries import Block, Input
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import Segment
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, as_texts

TYPES = ("user", "synthetic", "skill", "shell", "location-switched")

_TO_A_SUBAGENT = "You are a subagent spawned by another session.\n"
_INLINED_FILE = re.compile(r'\n\n<file name="([^"\n]+)">\n')
_MEDIA = ("image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf")
_LISTED = {"text/plain": "file", "application/x-directory": "directory"}


def read_input(key: str, type_: str, data: Json, labelled: labels.Labels) -> Input:
    text = as_text(data.get("text"))
    if type_ == "user":
        return _user(key, data, labelled)
    if type_ == "shell":
        return _shell(key, data)
    if type_ == "skill":
        name = as_text(data.get("name"))
        return _one_text(key, f"[Skill activated: {name}]\n", [labels.skill_body(key, name, text)])
    if type_ == "location-switched":
        directory = as_text(as_object(data.get("location")).get("directory"))
        text = f"The working directory has been changed to {directory}."
        return _one_text(key, "[User]: ", [labels.notice(key, text, text)])
    paths = as_texts(as_object(as_object(data.get("metadata")).get("instruction")).get("paths"))
    own = labels.notice(key, as_text(data.get("description")) or text, text)
    segments = labelled.nested_files(own.text, paths, key) if paths else [own]
    return _one_text(key, "[Synthetic context]: ", segments or [own])


def _one_text(key: str, heading: str, segments: list[Segment]) -> Input:
    block = Block.of(*segments)
    recent = [headed(heading, segments[0]), *segments[1:]]
    return Input(key, [block] if block.segments else [], recent=recent)


def _shell(key: str, data: Json) -> Input:
    if as_object(data.get("metadata")).get("background") is True:
        return Input(key, [])
    command = as_text(data.get("command"))
    output = as_text(as_object(data.get("output")).get("output"))
    heading = "The following shell command was executed by the user:"
    sent = f"{heading}\n\nCommand:\n{command}\n\nOutput:\n{output}"
    whole, recent = (
        labels.notice(key, f"!{command}", text)._replace(kind=Kind.TOOL_OUTPUT, origin=Origin.TOOL)
        for text in (sent, f"[Shell]: {command}\n{shortened(output)}")
    )
    return Input(key, [Block.of(whole)], recent=[recent])


def _user(key: str, data: Json, labelled: labels.Labels) -> Input:
    blocks, before, after = [], [], []
    for at, skill in enumerate(as_objects(data.get("skills"))):
        if text := as_text(skill.get("text")):
            name = as_text(skill.get("name"))
            body = labels.skill_body(f"{key}:skill:{at}", name, text)
            blocks.append(Block.of(body))
            before.append(headed(f"[Skill activated: {name}]\n", body))
    typed, *inlined = _typed_and_files(key, as_text(data.get("text")), labelled)
    if typed.text or inlined:
        blocks.append(Block.of(typed, *inlined))
    for at, file in enumerate(as_objects(data.get("files"))):
        blocks += _attachment(f"{key}:file:{at}", file, labelled)
        named = f"\n[Attached {as_text(file.get('mime'))}: {_name(file)}]"
        after.append(labels.notice(f"{key}:named:{at}", named, named))
    spoken = headed("\n[User]: " if before else "[User]: ", typed)
    return Input(key, blocks, recent=[*lines(*before), spoken, *inlined, *after])


def _typed_and_files(key: str, text: str, labelled: labels.Labels) -> Iterator[Segment]:
    """`opencode run --file` appends a text file to the prompt."""
    typed, *rest = _INLINED_FILE.split(text) if text.endswith("\n</file>") else [text]
    prompt = labelled.prompt(key, typed)
    if typed.startswith(_TO_A_SUBAGENT):
        task = labelled.prompt(key, typed.removeprefix(_TO_A_SUBAGENT))
        prompt = task._replace(text=prompt.text, unwrapped=task.text)
    yield prompt if typed else labels.notice(key, "Empty prompt", "")
    for at, (name, content) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        whole = f'\n\n<file name="{name}">\n{content}'
        yield labelled.attached_file(f"{key}:inlined:{at}", name, whole)


def _name(file: Json) -> str:
    address = as_text(as_object(file.get("source")).get("uri"))
    return as_text(file.get("name")) or address or "inline attachment"


def _attachment(key: str, file: Json, labelled: labels.Labels) -> Iterator[Block]:
    media_type, data = as_text(file.get("mime")), as_text(file.get("data"))
    path = _local_path(as_text(as_object(file.get("source")).get("uri")))
    if media_type in _MEDIA:
        if path:
            yield Block.of(labels.notice(f"{key}:name", path, f"Attached file: {path}"))
        yield Block.attached(key, media_type, data)
    elif what := _LISTED.get(media_type):
        name = path if path and what == "directory" else _name(file)
        described = as_text(file.get("description"))
        text = f"\n\nAttached {what}: {name}" + (f"\nDescription: {described}" if described else "")
        text += f"\n\n{_decoded(data)}" if data or what == "file" else ""
        yield Block.of(labelled.attached_file(key, path or name, text))


def _local_path(address: str) -> str:
    from urllib.parse import unquote

    if not address.startswith("file://"):
        return ""
    host, slash, path = unquote(re.split("[?#]", address)[0].removeprefix("file://")).partition("/")
    if host and host != "localhost" and not host.endswith(":"):
        return f"//{host}/{path}".replace("/", "\\")
    return re.sub("^(?:localhost)?/(?=[A-Za-z]:)|^localhost", "", host + slash + path)


def _decoded(data: str) -> str:
    try:
        return base64.b64decode(data).decode(errors="replace")
    except ValueError:
        return ""
