"""This module gives the window that the client works with."""

from ctxscope.agents.claude_code import facts, models
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.wire.json_values import as_text


def window(model: str, version: str, settings: Settings) -> Window:
    native = models.native_window(model)
    declared = int(settings.number("CLAUDE_CODE_MAX_CONTEXT_TOKENS"))
    if declared and (native is None or settings.is_on("DISABLE_COMPACT")):
        return Window(declared, WindowSource.AGENT)
    if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        return Window(facts.STANDARD_WINDOW, WindowSource.AGENT)
    chosen = (settings.variable("ANTHROPIC_MODEL") or as_text(settings.value("model"))).lower()
    is_chosen = chosen.removesuffix(models.LONG_SUFFIX) in model.lower()
    if models.asks_for_long_window(model) or (is_chosen and models.asks_for_long_window(chosen)):
        return Window(facts.LONG_WINDOW, WindowSource.AGENT)
    # An older client does not log whether it asked for the long window, though it usually did.
    is_known = native == facts.STANDARD_WINDOW or facts.HAS_NATIVE_LONG_WINDOWS.holds(version)
    if native and is_known:
        return Window(native, WindowSource.AGENT)
    return Window(facts.LONG_WINDOW, WindowSource.GUESS)
