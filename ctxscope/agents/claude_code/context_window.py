"""This module gives the window that the client works with."""

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.wire.json_values import as_text


def window(model: str, settings: Settings) -> Window:
    if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        return Window(models.STANDARD_WINDOW, WindowSource.AGENT)
    chosen = (settings.variable("ANTHROPIC_MODEL") or as_text(settings.value("model"))).lower()
    asks_for_long = chosen.endswith(models.LONG_SUFFIX)
    if model.lower().endswith(models.LONG_SUFFIX) or (
        asks_for_long and chosen.removesuffix(models.LONG_SUFFIX) in model.lower()
    ):
        return Window(models.LONG_WINDOW, WindowSource.AGENT)
    if native := models.native_window(model):
        return Window(native, WindowSource.AGENT)
    return Window(models.LONG_WINDOW, WindowSource.GUESS)
