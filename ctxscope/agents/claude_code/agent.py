"""Claude Code, as the rest of ctxscope sees it."""

from collections.abc import Iterator
from pathlib import Path

from ctxscope.agents.claude_code import models, store
from ctxscope.agents.claude_code.log import ClaudeLog
from ctxscope.agents.protocol import Log, StoredLog
from ctxscope.model.session import Progress
from ctxscope.wire.values import Json, as_text

_OWN_RECORD_TYPES = ("queue-operation", "file-history-snapshot", "api-request", "permission-mode")


class ClaudeCode:
    name = "claude-code"
    default_model = models.DEFAULT_MODEL

    def log_folder(self) -> Path:
        return store.log_folder()

    def stored_logs(self) -> Iterator[StoredLog]:
        return store.stored_logs()

    def directory_of(self, log: Path) -> str | None:
        return as_text(store.first_record(log).get("cwd")) or None

    def recognises(self, record: Json) -> bool:
        is_linked = "parentUuid" in record or "leafUuid" in record
        return is_linked or record.get("type") in _OWN_RECORD_TYPES

    def open(self, log: Path, thread: str | None, progress: Progress) -> Log:
        return ClaudeLog(log, thread, progress)
