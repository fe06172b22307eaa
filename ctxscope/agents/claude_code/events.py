"""What Claude Code passes to a hook or a status line on standard input."""

from ctxscope.agents.protocol import Event
from ctxscope.wire.values import Json, as_count, as_object, as_text

_SIZE_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def read(given: Json) -> Event | None:
    log = as_text(given.get("transcript_path"))
    if not log:
        return None
    window = as_object(given.get("context_window"))
    usage = as_object(window.get("current_usage"))
    # Only what a SessionStart hook prints reaches the model.
    starts = given.get("hook_event_name", "SessionStart") == "SessionStart"
    return Event(
        log=log,
        window=as_count(window.get("context_window_size")) or None,
        wants_context=starts and given.get("source") == "compact",
        is_emptied=bool(usage) and not any(as_count(usage.get(key)) for key in _SIZE_KEYS),
    )
