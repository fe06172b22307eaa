"""This module gives the window that the client works with, and the size at which it compacts."""

from ctxscope.agents.claude_code import models
from ctxscope.agents.claude_code.settings import Settings
from ctxscope.model.document import Window
from ctxscope.model.enums import WindowSource
from ctxscope.wire.json_values import as_count, as_text

_OUTPUT_RESERVE = 20_000
_MARGIN = 13_000
_SMALLEST_COMPACTION_WINDOW = 100_000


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


def threshold(model: str, window: int, version: str, settings: Settings) -> int | None:
    if settings.is_on("DISABLE_AUTO_COMPACT") or settings.is_on("DISABLE_COMPACT"):
        return None
    chosen = number(settings, "CLAUDE_CODE_AUTO_COMPACT_WINDOW") or as_count(
        settings.value("autoCompactWindow")
    )
    if chosen:
        window = min(window, max(int(chosen), _SMALLEST_COMPACTION_WINDOW))
    elif models.compacts_only_on_error(model, window, version):
        return None
    output = number(settings, "CLAUDE_CODE_MAX_OUTPUT_TOKENS") or _OUTPUT_RESERVE
    usable = window - min(output, _OUTPUT_RESERVE)
    percent = number(settings, "CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") or 100
    size = int(min(usable - _MARGIN, usable * percent / 100))
    return size if size > 0 else None


def number(settings: Settings, name: str) -> float:
    try:
        value = float(settings.variable(name))
    except ValueError:
        return 0
    return value if 0 < value < 1e12 else 0
