"""This module runs a chat template, which makes the one string that an open model reads."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.chat_template.chat import Chat
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text, parse

SECONDS_ALLOWED = 20
_OWN_FILE = "chat_template.jinja"
_CONFIG = "tokenizer_config.json"
_TOKENIZER = "tokenizer.json"

ModelFiles = Callable[[str], Path | None]
"""This function returns a model's file by its name, if the model has it."""


class Mark(NamedTuple):
    """The tokenizer reads these characters as a control token."""

    start: int
    end: int
    typed: bool | None
    """A message holds the mark, and not the template. None means that this cannot be told."""


class Rendering(NamedTuple):
    text: str
    marks: list[Mark]
    left_out: dict[str, int]
    """This counts each sort of content that the template did not write."""
    refusal: str | None
    """This says why the template did not take the chat as it was."""
    changes: list[str]


def render(chat: Chat, model: str, files: ModelFiles) -> Rendering:
    config = _object(files(_CONFIG))
    source = _source(files(_OWN_FILE), config, bool(chat.tools))
    if not source:
        raise CtxscopeError(f"{model} has no chat template, in {_OWN_FILE} or in {_CONFIG}")
    variables = {
        key: text
        for key, value in config.items()
        if key.endswith("_token") and (text := as_text(as_object(value).get("content", value)))
    }
    marks = _mark_names(_object(files(_TOKENIZER)), source)
    answer = _run({"source": source, "variables": variables, "marks": marks, "chat": chat})
    if "error" in answer:
        raise CtxscopeError(f"the chat template of {model} failed: {one_line(answer['error'])}")
    answer |= {"text": well_formed(answer["text"]), "marks": [Mark(*m) for m in answer["marks"]]}
    return Rendering(**answer)


def _source(own_file: Path | None, config: Json, has_tools: bool) -> str:
    if own_file:
        return _read(own_file).decode("utf-8-sig", "replace")
    listed = config.get("chat_template")
    named = {as_text(entry.get("name")): entry.get("template") for entry in as_objects(listed)}
    return as_text((has_tools and named.get("tool_use")) or named.get("default") or listed)


def _mark_names(tokenizer: Json, source: str) -> list[str]:
    """Added tokens can also be ordinary words, or runs of spaces."""
    added = as_objects(tokenizer.get("added_tokens"))
    names = ((as_text(token.get("content")), token.get("special")) for token in added)
    return [name for name, special in names if name.strip() and (special or name in source)]


def _run(job: Json) -> Json:
    command = [sys.executable, "-P", "-m", f"{__package__}.sandbox"]
    try:
        done = subprocess.run(
            command, input=json.dumps(job).encode(), capture_output=True, timeout=SECONDS_ALLOWED
        )
    except subprocess.TimeoutExpired:
        return {"error": f"it was stopped after {SECONDS_ALLOWED} seconds"}
    if done.returncode:
        return {"error": f"its process ended with status {done.returncode}"}
    return as_object(parse(done.stdout))


def _object(path: Path | None) -> Json:
    try:
        return as_object(parse(_read(path))) if path else {}
    except ValueError as error:
        raise CtxscopeError(f"{path} is not JSON: {error}") from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise CtxscopeError(f"cannot read {path}: {error.strerror}") from None
