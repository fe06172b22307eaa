"""This module replays a log's system messages, which set the prompt's sections and the tools."""

from collections.abc import Iterable, Iterator, Sequence

from ctxscope.agents.pi.log.tools import declared
from ctxscope.agents.pi.messages import SentMessage, Source
from ctxscope.agents.pi.models import Format, Model
from ctxscope.wire import anthropic
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text

_FREE_TEXT = "content"
_BLANK_LINE = ("", "\n\n")


def tools_of(messages: Iterable[Json], model: Model) -> list[Json]:
    tools: dict[str, Json] = {}
    for message in messages:
        for name in _by_name(message.get("toolsRemoved")):
            tools.pop(name, None)
        tools |= _by_name(message.get("toolsAdded"))
    return [declared(tool, model) for tool in tools.values()]


def prompt_of(messages: Sequence[Json]) -> SentMessage:
    sections: dict[str, str] = {}
    for message in messages:
        for name, text in as_object(message.get("sections")).items():
            if text is None:
                sections.pop(name, None)
            else:
                sections[name] = as_text(text)
    pieces = [*((_FREE_TEXT, _free_text(message)) for message in messages), *sections.items()]
    return with_sections("system", Source.SYSTEM, pieces)


def update_of(key: str, message: Json, model: Model) -> SentMessage:
    added = _by_name(message.get("toolsAdded")) if model.takes_tool_changes else {}
    gone = _by_name(message.get("toolsRemoved")) if model.takes_tool_changes else {}
    removed = [name for name in gone if name not in added]
    pieces = list(_changes(message))
    if removed and model.format is Format.RESPONSES:
        names = "".join(f"\n- {name}" for name in removed)
        pieces.append(
            ("", f"The following tools are no longer available. Do not call them:{names}")
        )
        removed = []
    update = with_sections(key, Source.UPDATE, pieces)
    for name in removed:
        reference = {"type": "tool_reference", "name": name}
        update.blocks.append({"type": "tool_removal", "tool": reference})
    for tool in added.values():
        definition = {"type": "tool_definition", "definition": declared(tool, model)}
        update.blocks.append({"type": "tool_addition", "tool": definition})
    return update


def with_sections(key: str, source: Source, pieces: Iterable[tuple[str, str]]) -> SentMessage:
    sections = [each for piece in pieces if piece[1] for each in (_BLANK_LINE, piece)][1:]
    text = "".join(text for _, text in sections)
    return SentMessage(key, source, [anthropic.text_block(text)] if text else [], sections=sections)


def _changes(message: Json) -> Iterator[tuple[str, str]]:
    yield _FREE_TEXT, _free_text(message)
    for name, text in as_object(message.get("sections")).items():
        if text is None:
            yield "", f'Removed system prompt section "{name}".'
        else:
            yield "", f'Updated system prompt section "{name}":'
            yield name, as_text(text)


def _free_text(message: Json) -> str:
    blocks = anthropic.blocks(message.get("content"))
    return "\n".join(as_text(block.get("text")) for block in blocks if block.get("type") == "text")


def _by_name(tools: object) -> dict[str, Json]:
    return {as_text(tool.get("name")): tool for tool in as_objects(tools)}
