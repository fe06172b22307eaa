"""This module says how the client writes a request for a model."""

import re
from enum import Enum, auto
from typing import NamedTuple

from ctxscope.agents.pi import facts
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.wire.json_values import Json, as_count, as_list, as_object, as_objects

_GUESSED_WINDOW = 200_000


class Format(Enum):
    MESSAGES = auto()
    """This also stands in for the formats that ctxscope does not write, such as Gemini's."""
    CHAT = auto()
    RESPONSES = auto()


class ModelName(NamedTuple):
    provider: str
    id: str
    api: str = ""

    @property
    def in_full(self) -> str:
        return f"{self.provider}/{self.id}"


class Model(NamedTuple):
    name: ModelName
    format: Format
    window: Window
    takes_images: bool
    takes_strict_schemas: bool
    takes_prompt_changes: bool
    """A change to the system prompt is sent where it happened, and the old text stays."""
    takes_tool_changes: bool


def describe(name: ModelName, providers: Json) -> Model:
    """What the user's `models.json` says of a model beats what the client knows."""
    provider = as_object(providers.get(name.provider))
    custom = next((m for m in as_objects(provider.get("models")) if m.get("id") == name.id), {})
    override = as_object(as_object(provider.get("modelOverrides")).get(name.id))
    stated = custom | override
    layers = (as_object(layer.get("compat")) for layer in (provider, custom, override))
    flags = {flag: value for layer in layers for flag, value in layer.items()}

    def takes(pattern: str, *names: str) -> bool:
        known = not custom and bool(re.match(pattern, name.in_full))
        return next((flags[flag] is True for flag in names if flag in flags), known)

    format_ = _format(name.api or str(custom.get("api") or provider.get("api") or ""), name)
    takes_changes = takes(facts.TAKES_PROMPT_CHANGES, "supportsMidConvoSystemMessages")
    return Model(
        name=name,
        format=format_,
        window=_window(name, as_count(stated.get("contextWindow")), is_custom=bool(custom)),
        takes_images="image" in as_list(stated.get("input", [] if custom else ["image"])),
        takes_strict_schemas=takes(
            facts.TAKES_STRICT_SCHEMAS, "supportsStrictTools", "supportsStrictMode"
        ),
        takes_prompt_changes=takes_changes,
        takes_tool_changes=takes_changes
        and format_ is not Format.CHAT
        and takes(
            facts.TAKES_TOOL_CHANGES, "supportsMidConvoToolChanges", "supportsAdditionalTools"
        ),
    )


def _format(api: str, name: ModelName) -> Format:
    if api.endswith("-responses") or (not api and name.provider.startswith("openai")):
        return Format.RESPONSES
    return Format.CHAT if api == "openai-completions" else Format.MESSAGES


def _window(name: ModelName, stated: int, *, is_custom: bool) -> Window:
    if stated or is_custom:
        return Window(stated or facts.WINDOW_OF_A_CUSTOM_MODEL, WindowSource.AGENT)
    for pattern, tokens in facts.WINDOWS.items():
        if re.match(pattern, name.in_full):
            return Window(tokens, WindowSource.AGENT)
    return Window(_GUESSED_WINDOW, WindowSource.GUESS)
