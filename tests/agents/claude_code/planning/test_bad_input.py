import json
import os

import pytest

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.setup import LoadIssueKind
from tests.agents.claude_code.planning.support import (
    causes,
    injected,
    loaded,
    plan_of,
    rule,
    segments,
)
from tests.support.repositories import committed, write

RULE = ".claude/rules/r.md"


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_rule_keeps_its_patterns_however_it_was_saved(tmp_path, start, ending):
    text = start + '---\npaths:\n  - "a/*"\n  - b/*\n---\nRule.\n'.replace("\n", ending)
    plan = plan_of(committed(tmp_path, {RULE: text}))
    assert [(s.trigger, s.text, s.file_text) for s in plan.on_demand()] == [
        ("a/*, b/*", "Rule.", text)
    ]
    assert not loaded(plan) and not plan.issues


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_unquoted_pattern_is_repaired(tmp_path, line_end):
    plan = plan_of(committed(tmp_path, {RULE: rule("**/*.ts").replace("\n", line_end), "a.ts": ""}))
    assert injected(plan, tmp_path / "a.ts") == [RULE]


@pytest.mark.parametrize("text", [rule("\n  - **/*.ts"), "---\nglobs: a\n---\nx"])
def test_a_rule_whose_scope_the_client_cannot_read_always_loads(tmp_path, text):
    plan = plan_of(committed(tmp_path, {RULE: text}))
    assert loaded(plan) == [RULE]
    assert causes(plan) == [(RULE, LoadIssueKind.ALWAYS_ON)]


def test_an_import_cycle_loads_each_file_once(tmp_path):
    files = {"CLAUDE.md": "@a.md", "a.md": "@b.md", "b.md": "@a.md @CLAUDE.md @b.md"}
    assert loaded(plan_of(committed(tmp_path, files))) == list(files)


def test_link_loops_end(tmp_path):
    write(tmp_path, {"CLAUDE.md": "@loop.md", RULE: "Rule."})
    (tmp_path / "loop.md").symlink_to("loop.md")
    (tmp_path / ".claude/rules/again").symlink_to(".")
    (tmp_path / ".claude/skills").symlink_to("skills")
    plan = plan_of(committed(tmp_path, {}))
    assert loaded(plan) == ["CLAUDE.md", RULE]
    assert causes(plan) == [("CLAUDE.md", LoadIssueKind.BROKEN_IMPORT)]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs pipes")
def test_a_pipe_or_device_is_never_opened(tmp_path, home):
    committed(tmp_path, {"CLAUDE.md": "@pipe.md"})
    write(home, {".claude/CLAUDE.md": f"@{os.devnull}"})
    os.mkfifo(tmp_path / "pipe.md")
    os.mkfifo(tmp_path / "CLAUDE.local.md")
    plan = plan_of(tmp_path)
    assert loaded(plan) == [str(home / ".claude/CLAUDE.md"), "CLAUDE.md"]
    assert ["a pipe or a device" in note.message for note in plan.issues] == [True] * 3


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("{a,b}" * 40, LoadIssueKind.DEAD_GLOB),
        ("{a}" * 5000, LoadIssueKind.DEAD_GLOB),
        ("*a" * 30 + "b", LoadIssueKind.SKIPPED),
        ("**/a/" * 30 + "b", LoadIssueKind.SKIPPED),
    ],
    ids=["doubling", "long", "stars", "folders"],
)
def test_a_runaway_pattern_is_noted_and_the_others_still_match(tmp_path, pattern, cause):
    plan = plan_of(committed(tmp_path, {RULE: rule(json.dumps([pattern, "ok"]))}))
    assert causes(plan) == [(RULE, cause)]
    found = plan.triggered(["a" * 200, "a/" * 100 + "c", "ok"])
    assert [(file, len(rules)) for file, rules in found] == [("a" * 200, 0), ("ok", 1)]


@pytest.mark.parametrize("pattern", ["**/" + "{a,b}" * 40, "**/" + "*a" * 30, "**/+(a|aa)b"])
def test_a_runaway_exclude_is_refused(tmp_path, pattern):
    settings = json.dumps({"claudeMdExcludes": [pattern]})
    committed(tmp_path, {"CLAUDE.md": "x", ".claude/settings.json": settings})
    with pytest.raises(CtxscopeError, match=r"settings\.json: .* too complex"):
        plan_of(tmp_path)


@pytest.mark.parametrize("target", ["a\0b.md", "x" * 5000 + ".md", "#", "/", "~/", "."])
def test_an_impossible_import_loads_nothing(tmp_path, target):
    plan = plan_of(committed(tmp_path, {"CLAUDE.md": f"@{target}"}))
    assert loaded(plan) == ["CLAUDE.md"]
    assert all(len(note.message) < 200 for note in plan.issues)


@pytest.mark.parametrize("value", ["[", '{"hooks": 1, "claudeMdExcludes": 2, "env": []}', "[]"])
def test_settings_of_the_wrong_shape_are_passed_over(tmp_path, value):
    files = {"CLAUDE.md": "x", ".claude/settings.json": value, ".mcp.json": value}
    plan = plan_of(committed(tmp_path, files))
    assert loaded(plan) == ["CLAUDE.md"] and not plan.issues


def test_project_only_is_the_same_wherever_the_checkout_lies(tmp_path, home, monkeypatch):
    imports = f"@../one/a.md @{tmp_path}/one/a.md @~/own.md @../outside.md @link.md"
    excludes = json.dumps({"claudeMdExcludes": ["**/one/**"]})
    files = {"CLAUDE.md": imports, "a.md": "A.", ".claude/settings.json": excludes}
    write(tmp_path, {"outside.md": "SECRET", "CLAUDE.md": "SECRET", ".claude/rules/o.md": "SECRET"})
    write(home, {"own.md": "SECRET", ".claude/CLAUDE.md": "SECRET"})
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_CLAUDE_MDS", "1")
    views = []
    for root in (tmp_path / "one", tmp_path / "deeper/two"):
        write(root, files)
        for link in ("link.md", "CLAUDE.local.md"):
            (root / link).symlink_to(tmp_path / "outside.md")
        (root / ".claude/rules").symlink_to(tmp_path / ".claude/rules")
        plan = plan_of(committed(root, {}), project_only=True)
        assert loaded(plan) == ["CLAUDE.md"]
        views.append((segments(plan, root / "a.md"), plan.issues, plan.on_demand()))
    assert views[0] == views[1]
    assert "SECRET" not in repr(views)
