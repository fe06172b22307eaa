"""A log can record a change to what was sent earlier."""

import ctxscope
from fixtures.claude_log import ClaudeLog, tool, usage
from tests.support.documents import load, only
from tests.support.running import run


def test_a_microcompaction_clears_the_results_that_it_names(tmp_path):
    log = ClaudeLog(version="2.1.45")
    log.prompt("Read them.")
    log.read("old.py", "old = 1", usage=usage(9_000))
    cleared = log.records[-1]["message"]["content"][0]["tool_use_id"]
    log.read("new.py", "new = 1", usage=usage(9_100))
    log.record(
        "system",
        subtype="microcompact_boundary",
        microcompactMetadata={"compactedToolIds": [cleared]},
    )
    log.call("Bash", {"command": "ls"}, "old.py", usage=usage(9_150))
    log.reply("Done.", usage=usage(9_200))
    document = load(log, tmp_path).document()
    assert [part.path for part in document.parts if part.kind == "files"] == ["new.py"]
    assert only(document, label="Cleared: old.py").text == "[Old tool result content cleared]"
    events = run("trace", "old = 1", document.source, "--json").json["events"]
    assert events[-1] == {"turn": 3, "event": "lost", "cause": "cleared result"}


def test_tools_that_a_message_adds_and_removes_are_tools():
    added = {"type": "tool_definition", "definition": tool("mcp__notes__search", "Finds a note.")}
    changes = [
        {"type": "tool_addition", "tool": added},
        {"type": "tool_removal", "tool": {"type": "tool_reference", "name": "Grep"}},
    ]
    messages = [{"role": "user", "content": "Hi."}, {"role": "system", "content": changes}]
    parts = (
        ctxscope.load({"model": "claude-opus-5-5", "system": "Be brief.", "messages": messages})
        .document()
        .parts
    )
    assert [p.label for p in parts if p.kind == "tools"] == [
        "mcp__notes__search",
        "Tool removed: Grep",
    ]


def test_loading_a_tool_explains_a_cache_miss(tmp_path):
    log = ClaudeLog(version="2.1.119")
    log.prompt("Search the web.")
    loaded = [{"type": "tool_reference", "tool_name": "WebSearch"}]
    log.call("ToolSearch", {"query": "web"}, loaded, usage=usage(3, cache_write=30_000))
    log.reply("Done.", usage=usage(3, cache_write=31_000))
    path = log.write(tmp_path / "s.jsonl")
    assert run("diff", path, "--json").json["cache_miss"]["cause"] == "the list of tools changed"
    assert [f["rule"] for f in run("advise", path, "--json").json["findings"]] == ["cache-break"]


def test_quoted_memory_and_a_cut_skill_keep_their_files(tmp_path):
    log = ClaudeLog(version="2.1.358")
    files = [
        {"path": log.absolute("CLAUDE.md"), "type": "Project", "content": "a"},
        {"path": "/m/MEMORY.md", "type": "AutoMem", "content": "a\n\nb"},
    ]
    blocks = (
        f"Contents of {files[0]['path']} (project):\n\na",
        "Contents of /m/MEMORY.md (memory):\n\nNote.\n\n> a\n> \n> b",
    )
    log.attachment({"type": "instructions", "files": files}, *blocks, role="user")
    body = f"Base directory for this skill: {log.absolute('skills/big')}\n\nShip it."
    skill = {"name": "big", "content": f"{body}\n\n[... skill content truncated in one way]"}
    log.attachment(
        {"type": "invoked_skills", "skills": [skill]},
        f"{body}\n\n[... skill content truncated in another]",
    )
    log.prompt("Go.")
    log.reply("Done.", usage=usage(900))
    found = [(part.path, part.text) for part in load(log, tmp_path).document().parts if part.path]
    assert found == [
        ("CLAUDE.md", "a"),
        ("/m/MEMORY.md", "> a\n> \n> b"),
        ("skills/big/SKILL.md", body),
    ]
