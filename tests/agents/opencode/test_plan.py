import json

import pytest

from ctxscope.agents.opencode.agent import OPENCODE
from ctxscope.agents.planning import Assumptions, FirstInput
from ctxscope.model.enums import Kind
from ctxscope.model.servers import ServerOffer
from ctxscope.model.setup import LoadIssueKind
from ctxscope.workspace.tree import Tree
from tests.support.repositories import committed
from tests.support.running import run

SKILL = "---\ndescription: Ship it.\n{}---\nRun make.\n"


@pytest.fixture
def planned(tmp_path):
    def plan(files, start=".", project_only=False):
        root = committed(tmp_path / "shop", files).resolve()
        tree = Tree(root, project_only=project_only)
        return OPENCODE.planner.plan(tree, root / start, "claude-sonnet-4-5", Assumptions())

    return plan


def paths(plan, kind):
    return [s.path for m in plan.messages(FirstInput()) for s in m.segments if s.kind is kind]


def causes(plan):
    return [(issue.path, issue.cause) for issue in plan.issues]


def test_files_load_from_the_inside_out_and_then_as_configured(planned):
    config = '{"instructions": ["docs/**/*.{md,txt}", "AGENTS.md",], /* "x" */}'
    names = ("AGENTS.md", "app/AGENTS.md", "docs/b.md", "docs/a/c.txt", "docs/d.py")
    plan = planned({"opencode.jsonc": config, **dict.fromkeys(names, "Rule.\n")}, "app")
    expected = ["app/AGENTS.md", "AGENTS.md", "docs/a/c.txt", "docs/b.md"]
    assert (paths(plan, Kind.INSTRUCTIONS), plan.issues) == (expected, [])


def test_a_pattern_over_very_many_ignored_folders_is_not_followed_to_the_end(planned, tmp_path):
    config = json.dumps({"instructions": ["**/rule.md"]})
    plan = planned({"opencode.json": config, ".gitignore": "deps\n", "z/y/rule.md": "Rule."})
    for number in range(600):
        (tmp_path / f"shop/deps/{number}").mkdir(parents=True)
    assert paths(plan, Kind.INSTRUCTIONS) == ["z/y/rule.md"]
    assert causes(plan) == [("opencode.json", LoadIssueKind.UNMEASURED)]


def test_a_read_brings_the_files_that_the_start_did_not(planned):
    names = ("AGENTS.md", "app/AGENTS.md", "app/x/AGENTS.md", "lib/AGENTS.md", "lib/y/AGENTS.md")
    plan = planned(dict.fromkeys(names, "Rule.\n"), "app")
    brought = plan.triggered(["app/a.py", "app/x/a.py", "lib/y/a.py"])
    assert {file: [segment.path for segment in due] for file, due in brought} == {
        "app/x/a.py": ["app/x/AGENTS.md"],
        "lib/y/a.py": ["lib/y/AGENTS.md", "lib/AGENTS.md"],
    }


def test_the_users_own_files_come_first(planned, home):
    (home / ".config/opencode").mkdir(parents=True)
    (home / ".config/opencode/AGENTS.md").write_text("Mine.")
    plan = planned({"AGENTS.md": "Ours."})
    assert paths(plan, Kind.INSTRUCTIONS) == [str(home / ".config/opencode/AGENTS.md"), "AGENTS.md"]


def test_what_is_skipped_or_cannot_be_measured_is_an_issue(planned):
    files = {
        "CLAUDE.md": "Rule.",
        "opencode.json": json.dumps({"instructions": ["gone.md", "https://example.invalid/a.md"]}),
        ".opencode/opencode.json": "{",
        ".claude/skills/ship/SKILL.md": SKILL.format("name: old\n"),
        ".opencode/skills/ship/SKILL.md": SKILL.format(""),
        ".agents/skills/bare/SKILL.md": "No front matter.",
        ".agents/skills/mine/SKILL.md": SKILL.format("disable-model-invocation: true\n"),
    }
    plan = planned(files, project_only=True)
    assert paths(plan, Kind.SKILLS) == [".opencode/skills/ship/SKILL.md"]
    assert causes(plan) == [
        (".agents/skills/bare/SKILL.md", LoadIssueKind.SKIPPED),
        (".claude/skills/ship/SKILL.md", LoadIssueKind.SHADOWED),
        (".opencode/opencode.json", LoadIssueKind.SKIPPED),
        ("CLAUDE.md", LoadIssueKind.SKIPPED),
        ("opencode.json", LoadIssueKind.BROKEN_IMPORT),
        ("opencode.json", LoadIssueKind.UNMEASURED),
    ]


def test_servers_are_read_in_either_generations_form(planned):
    older = {"type": "local", "command": ["db", "{env:KEY}"], "codemode": False}
    off = {"type": "remote", "url": "https://example.invalid", "enabled": False}
    newer = {"servers": {"shop": {"type": "local", "command": ["shop"]}}}
    plan = planned({"opencode.json": json.dumps({"mcp": {"db": older, "off": off, **newer}})})
    direct, listed = plan.servers()
    assert (direct.command, listed.command) == (("db", "${KEY}"), ("shop",))
    schema = {"type": "object", "properties": {"id": {"type": "string", "description": "x" * 900}}}
    offer = ServerOffer("", [{"name": f"t{n}", "inputSchema": schema} for n in range(10)])
    sizes = [list(map(len, plan.server_segments(each, offer))) for each in (direct, listed)]
    assert sizes == [[10, 0], [4, 6]]


def test_its_config_makes_it_the_projects_agent_and_chooses_the_model(tmp_path):
    models = {"own": {"models": {"a/b": {"limit": {"context": 100_000}}}}}
    config = json.dumps({"model": "own/a/b#high", "providers": models})
    shown = run("show", committed(tmp_path / "shop", {"opencode.json": config}), "--json").json
    assert [shown[key] for key in ("agent", "model", "window")] == ["opencode", "a/b", 100_000]


@pytest.mark.parametrize("junk", [None, 1, "\0", "", ["\0", "", ".", "[", "\ud83d", 1], {"a": []}])
def test_a_config_of_the_wrong_shape_reads_as_empty(tmp_path, junk):
    keys = ("model", "instructions", "skills", "mcp", "providers", "compaction")
    config = json.dumps(dict.fromkeys(keys, junk))
    root = committed(tmp_path / "shop", {"opencode.json": config, "AGENTS.md": "Rule."})
    assert "Rule." in run("cat", root).out
