"""This module reads what Claude Code passes to a hook or a status line on standard input."""

from ctxscope.agents.base import HookInput
from ctxscope.wire.json_values import Json, as_count, as_object, as_text

_SIZE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def read(given: Json) -> HookInput | None:
    log = as_text(given.get("transcript_path"))
    if not log:
        return None
    window = as_object(given.get("context_window"))
    usage = as_object(window.get("current_usage"))
    # Only what a SessionStart hook prints reaches the model.
    starts = given.get("hook_event_name", "SessionStart") == "SessionStart"
    return HookInput(
        log=log,
        window=as_count(window.get("context_window_size")) or None,
        wants_context=starts and given.get("source") == "compact",
        just_compacted=bool(usage) and not any(as_count(usage.get(key)) for key in _SIZE_KEYS),
    )
