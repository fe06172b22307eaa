"""Builds opencode's database, with the columns that ctxscope reads and a table of secrets."""

import json
import sqlite3
from contextlib import closing
from itertools import count

SECRET = "made-up-secret-that-must-stay-unread"
START = 1_790_000_000_000
MODEL = "claude-sonnet-4-5"

_SESSION = "id PRIMARY KEY, parent_id, directory, title, version, agent, time_created, time_updated"
_TIMES = "session_id, time_created, time_updated"
TABLES = {
    "credential": "id, value",
    "session": _SESSION,
    "session_v2": _SESSION,
    "message": f"id, {_TIMES}, data",
    "part": f"id, message_id, {_TIMES}, data",
    "session_message": f"id, type, seq, {_TIMES}, data",
    "session_part": f"message_id, ordinal, {_TIMES}, data",
    "instruction_state": "session_id, epoch_start, initial_values",
    "instruction_blob": "hash, value",
}


def tokens(size, read=0, write=0, output=10, reasoning=0):
    cache = {"read": read, "write": write}
    return {"input": size - read - write, "output": output, "reasoning": reasoning, "cache": cache}


class Session:
    """Each row names its table, and has its columns as keys."""

    table, version = "session_v2", "2.2.5"

    def __init__(self, id_="ses_main", start=START, directory="/work/shop", **columns):
        self.id, self.directory = id_, directory
        self._clock = count(start + 1_000, 1_000)
        self.head = {"table": self.table, "id": id_, "directory": directory, "title": "Fix it"}
        self.head |= {"version": self.version, "time_created": start, "time_updated": start}
        self.head |= columns
        self.rows = [self.head]

    def row(self, table, data, **columns):
        time = self.head["time_updated"] = next(self._clock)
        own = {"id": f"{self.id}_{time}", "session_id": self.id, "data": data}
        self.rows.append(
            {"table": table, "time_created": time, "time_updated": time} | own | columns
        )
        return self.rows[-1]["id"]


class Second(Session):
    """This is a session of opencode 2."""

    def add(self, type_, **data):
        return self.row("session_message", data, type=type_, seq=len(self.rows))

    def ask(self, text, **data):
        return self.add("user", text=text, **data)

    def reply(self, size, *content, model=MODEL, provider="anthropic", **data):
        parts = [{"type": "text", "text": c} if isinstance(c, str) else c for c in content]
        own = {"model": {"id": model, "providerID": provider}, "tokens": tokens(size)}
        return self.add("assistant", content=parts, **own | data)

    def tool(self, name, arguments, output, **state):
        state = {"status": "completed", "content": [{"type": "text", "text": output}]} | state
        state["input"] = arguments
        return {"type": "tool", "id": f"call_{len(self.rows)}", "name": name, "state": state}

    def compact(self, keep=None, **data):
        own = {"status": "completed", "reason": "auto", "summary": "So far.", "tokens": tokens(900)}
        return self.add("compaction", **own | {"metadata": {"keepID": keep}} | data)

    def instruct(self, **files):
        """Store the system prompt's files, as the client does at the start and when it compacts."""
        self.rows = [row for row in self.rows if row["table"] != "instruction_state"]
        hash_ = f"{self.id}_{len(self.rows)}"
        value = [{"path": f"{self.directory}/{n}.md", "content": text} for n, text in files.items()]
        state = {"session_id": self.id, "epoch_start": len(self.rows)}
        state["initial_values"] = {"core/instructions": hash_}
        self.rows.append({"table": "instruction_blob", "hash": hash_, "value": value})
        self.rows.append({"table": "instruction_state"} | state)


class First(Session):
    """This is a session of opencode 1."""

    table, version = "session", "1.19.5"

    def add(self, data, parts):
        id_ = self.row("message", data)
        for part in parts:
            whole = {"type": "text", "text": part} if isinstance(part, str) else part
            self.row("part", whole, message_id=id_)
        return id_

    def ask(self, *parts):
        return self.add({"role": "user"}, parts)

    def reply(self, size, *parts, model=MODEL, **data):
        own = {"role": "assistant", "modelID": model, "providerID": "anthropic", "finish": "stop"}
        return self.add(own | {"tokens": tokens(size)} | data, [{"type": "step-start"}, *parts])

    def tool(self, name, arguments, output, **state):
        state = {"status": "completed", "input": arguments, "output": output} | state
        return {"type": "tool", "callID": f"call_{len(self.rows)}", "tool": name, "state": state}

    def compact(self, keep=None, **data):
        question = self.ask({"type": "compaction", "auto": True, "tail_start_id": keep})
        return self.reply(900, "So far.", summary=True, parentID=question, **data)


def busy_second(**columns):
    session = Second(**columns)
    session.instruct(AGENTS="Use cents.\n")
    session.ask("first")
    read = session.tool("read", {"path": "src/a.py"}, "Read file src/a.py, lines 1-1\n1: total = 1")
    session.reply(5_000, {"type": "reasoning", "text": "Look."}, "Reading.", read)
    nested = f"{session.directory}/src/AGENTS.md"
    metadata = {"instruction": {"paths": [nested]}}
    session.add("synthetic", text=f"Instructions from: {nested}\nNo floats.\n", metadata=metadata)
    session.reply(5_200, "Read.")
    second = session.ask("second")
    session.reply(5_400, session.tool("shell", {"command": "make"}, "built\n" * 400))
    session.compact(keep=second)
    session.instruct(AGENTS="Use cents.\n")
    session.reply(5_600, "Built.")
    session.add("idle")
    return session


def busy_first(**columns):
    session = First(**columns)
    session.ask("first")
    nested = f"{session.directory}/src/AGENTS.md"
    added = f"\n\n<system-reminder>\nInstructions from: {nested}\nNo floats.\n</system-reminder>"
    output, loaded = f"1: total = 1{added}", {"loaded": [nested]}
    read = session.tool("read", {"filePath": "src/a.py"}, output, metadata=loaded)
    session.reply(5_000, {"type": "reasoning", "text": "Look."}, "Reading.", read)
    session.reply(5_200, "Read.")
    second = session.ask("second")
    session.reply(5_400, session.tool("bash", {"command": "make"}, "built\n"))
    session.compact(keep=second)
    session.reply(5_300, "Built.")
    return session


def insert(connection, rows):
    for row in rows:
        if isinstance(row["table"], str) and (listed := TABLES.get(row["table"])):
            names = [column.split()[0] for column in listed.split(", ")]
            query = f"INSERT OR REPLACE INTO {row['table']} VALUES ({', '.join('?' * len(names))})"
            connection.execute(query, [_stored(row.get(name)) for name in names])


def _stored(value):
    is_plain = value is None or isinstance(value, float | bytes)
    is_plain |= isinstance(value, str) and value.isascii()
    is_plain |= isinstance(value, int) and abs(value) < 2**63
    return value if is_plain else json.dumps(value)


def write(folder, *sessions, name="opencode.db"):
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / name
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("PRAGMA synchronous = OFF")
        connection.execute("PRAGMA journal_mode = WAL")
        for table, columns in TABLES.items():
            connection.execute(f"CREATE TABLE {table} ({columns})")
        connection.execute("INSERT INTO credential VALUES ('key', ?)", [SECRET])
        insert(connection, (row for session in sessions for row in session.rows))
    return path


def install(home, *sessions):
    return write(home / ".local/share/opencode", *sessions)


def change(path, *statements):
    with closing(sqlite3.connect(path)) as connection, connection:
        for statement in statements:
            connection.execute(statement)


def drop_the_later_half(path):
    change(path, "DELETE FROM session_message WHERE seq > (SELECT avg(seq) FROM session_message)")


def sample(folder):
    return write(folder, busy_second())
