import json

import pytest

from ctxscope.agents.planning import FirstInput
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType
from tests.agents.claude_code.planning.support import (
    injected,
    loaded,
    plan_of,
    rule,
    segments,
    skill,
)
from tests.support.repositories import committed, write


def test_files_load_from_the_organisation_down_to_the_start_directory(tmp_path, home):
    personal = ["managed/CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/u.md"]
    own = ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/rules/a.md", "CLAUDE.local.md", "p/CLAUDE.md"]
    write(home, dict.fromkeys(personal, "x"))
    committed(tmp_path, dict.fromkeys([*own, "q/CLAUDE.md"], "x"))
    assert loaded(plan_of(tmp_path / "p")) == [*(str(home / name) for name in personal), *own]


def test_a_revision_has_its_own_files_and_settings(tmp_path):
    excludes = json.dumps({"claudeMdExcludes": ["**/a.md"]})
    committed(tmp_path, {"CLAUDE.md": "@a.md", "a.md": "x", ".claude/settings.json": excludes})
    write(tmp_path, {".claude/settings.json": "{}"})
    assert loaded(plan_of(tmp_path)) == ["CLAUDE.md", "a.md"]
    assert loaded(plan_of(tmp_path, revision="HEAD")) == ["CLAUDE.md"]


@pytest.mark.parametrize("model", ["claude-opus-5-5", "claude-sonnet-4-6"])
def test_a_read_sends_nested_files_then_rules_once(tmp_path, model):
    files = {"s/CLAUDE.md": "@i.md", "s/i.md": "x", ".claude/rules/r.md": rule("'*.TS'")}
    plan = plan_of(committed(tmp_path, {**files, "s/a.ts": "x", "s/b.ts": "x"}), model)
    assert injected(plan, tmp_path / "s/a.ts", tmp_path / "s/b.ts") == list(files)
    assert [s.trigger for s in plan.on_demand()] == ["s/**", "s/**", "*.TS"]


def test_grouped_files_inject_what_each_read_does(tmp_path):
    rules = ["src/**", '["*.ts", "!a.ts"]', '"/{src,lib}/*.py"', "src/**"]
    files = {f".claude/rules/{n}.md": rule(paths) for n, paths in enumerate(rules)}
    files |= {"src/CLAUDE.md": "x", "src/.claude/rules/n.md": rule("a.*"), "lib/AGENTS.md": "x"}
    folders = ("", "src/", "src0/", "lib/", "lib/src/")
    files |= {folder + name: "" for folder in folders for name in ("a.ts", "b.ts", "c.py")}
    plan = plan_of(committed(tmp_path, files))
    expected = {}
    for file in files:
        paths = sorted(injected(plan, tmp_path / file))
        expected.setdefault(frozenset(paths), (file, paths))
    found = [(file, sorted(s.path for s in sent)) for file, sent in plan.triggered(list(files))]
    assert found == list(expected.values())
    assert len(found) > 8


def test_listing_lines_name_their_file_and_owner(tmp_path, home):
    write(home, {".claude/skills/mine/SKILL.md": skill("Mine")})
    agent = "---\nname: rev\ndescription: Reviews\ntools: Read\n---\n"
    files = {".claude/agents/rev.md": agent, ".claude/commands/git/up.md": "# Update <it>"}
    plan = plan_of(committed(tmp_path, files))
    assert [(s.id, s.text, s.origin, s.path) for s in segments(plan) if s.path] == [
        ("subagent:rev", "- rev: Reviews (Tools: Read)\n", Origin.REPO, ".claude/agents/rev.md"),
        ("skill:mine", "- mine: Mine\n", Origin.USER, str(home / ".claude/skills/mine/SKILL.md")),
        ("skill:git:up", "- git:up: Update &lt;it&gt;\n", Origin.REPO, list(files)[1]),
    ]
    assert {(s.kind, s.trigger) for s in plan.on_demand()} == {(Kind.SKILLS, "when invoked")}


@pytest.mark.parametrize(("model", "kept"), [("claude-opus-5-5", 74), ("claude-sonnet-4-5", 2)])
def test_built_in_skills_take_their_share_of_the_allowance(tmp_path, model, kept):
    files = {f".claude/skills/k{n:03}/SKILL.md": skill("d" * 300) for n in range(150)}
    plan = plan_of(committed(tmp_path, files), model)
    assert sum("ddd" in s.text for s in segments(plan)) == kept
    assert [note.unsent for note in plan.issues] == ["d" * 300] * (150 - kept)


def test_the_vendors_text_is_sizes_alone(tmp_path):
    plan = plan_of(committed(tmp_path, {}))
    vendors = [*plan.head().segments, *segments(plan)]
    assert [s.id for s in vendors if s.text] == ["agent_listing_delta", "skill_listing"]
    assert all(s.block_type is BlockType.SIZED and s.extent[0] > 0 for s in vendors if not s.text)
    assert plan.request(FirstInput("Hi"))["messages"] == [
        {"role": "user", "content": [{"type": "text", "text": "Hi"}]}
    ]
