import json

import pytest

import ctxscope
from ctxscope.agents.pi.agent import PI
from ctxscope.agents.planning import Assumptions, FirstInput
from ctxscope.model.enums import Kind
from ctxscope.model.servers import ServerOffer
from ctxscope.workspace.tree import Tree
from tests.agents.pi import logs
from tests.support.repositories import committed, git, write
from tests.support.running import run


def skill(description="Ships it.", **fields):
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items())
    return f"---\ndescription: {description}\n{lines}---\nTag it.\n"


def plan_of(directory):
    return PI.planner.plan(
        Tree.around(directory), directory, PI.planner.default_model, Assumptions()
    )


def loaded(directory, kind=Kind.INSTRUCTIONS):
    segments = (
        s for message in plan_of(directory).messages(FirstInput()) for s in message.segments
    )
    return [segment.path for segment in segments if segment.kind is kind and segment.path]


def issues(directory):
    return [(issue.cause, issue.path) for issue in plan_of(directory).issues]


@pytest.fixture
def project(tmp_path):
    return lambda files: committed(tmp_path / "shop", files).resolve()


def test_one_file_a_folder_loads_from_above_the_root_down_to_the_start(project, home):
    names = ("AGENTS.md", "CLAUDE.md", "app/CLAUDE.md", "app/deep/AGENTS.md", ".pi/SYSTEM.md")
    root = project({name: f"Rules of {name}\n" for name in names})
    write(root.parent, {"AGENTS.md": "Above.\n"})
    write(home, {".pi/agent/AGENTS.md": "Mine.\n"})
    outside = [str(home / ".pi/agent/AGENTS.md"), str(root.parent / "AGENTS.md")]
    assert loaded(root / "app") == [*outside, "AGENTS.md", "app/CLAUDE.md"]
    assert issues(root / "app") == [("shadowed", "CLAUDE.md")]


def test_an_import_is_a_fault_only_where_it_loses_text(project):
    root = project(
        {"AGENTS.md": "@style.md\n@team\n", "CLAUDE.md": "@AGENTS.md\n", "style.md": "Tabs."}
    )
    assert [str(issue) for issue in plan_of(root).issues] == [
        "AGENTS.md:1: pi has no imports, so style.md is not loaded"
    ]


def test_a_nested_work_tree_hides_its_main_checkouts_copy(project):
    root = project({"AGENTS.md": "Rules.\n"})
    git(root, "worktree", "add", "-q", "trees/fix")
    assert loaded(root / "trees/fix") == ["AGENTS.md"]


def test_a_project_that_is_not_trusted_gives_only_its_instruction_files(project, home):
    root = project(
        {"AGENTS.md": "A.", ".pi/APPEND_SYSTEM.md": "B.", ".agents/skills/s/SKILL.md": skill()}
    )
    assert loaded(root) == [".pi/APPEND_SYSTEM.md", "AGENTS.md"]
    write(home, {".pi/agent/trust.json": json.dumps({str(root.parent): False})})
    assert (loaded(root), loaded(root, Kind.SKILLS)) == (["AGENTS.md"], [])
    assert issues(root) == [("skipped", ".agents/skills"), ("skipped", ".pi")]


def test_settings_add_skills_and_turn_them_off(project):
    files = {
        f"{folder}/SKILL.md": skill() for folder in ("extra/a", ".pi/skills/b", ".pi/skills/c")
    }
    manual = {".pi/skills/d/SKILL.md": skill(**{"disable-model-invocation": "true"})}
    root = project({**files, **manual, ".pi/settings.json": '{"skills": ["../extra", "!b"]}'})
    assert loaded(root, Kind.SKILLS) == ["extra/a/SKILL.md", ".pi/skills/c/SKILL.md"]
    assert [segment.path for segment in plan_of(root).on_demand()][-1] in manual


@pytest.mark.parametrize("text", ["{", "[]", "\x00", '{"a":' * 300 + "1" + "}" * 300])
def test_settings_that_cannot_be_read_are_named(project, text):
    root = project({".pi/settings.json": text, ".pi/mcp.json": text})
    assert issues(root) == [("skipped", ".pi/mcp.json"), ("skipped", ".pi/settings.json")]


def test_only_direct_tools_are_sent_at_the_start(project, home):
    mine = {"db": {"command": "db"}, "off": {"command": "off"}}
    ours = {
        "db": {"toolExposure": {"get_*": "direct", "drop": "hidden"}},
        "off": {"enabled": False},
    }
    write(home, {".pi/agent/mcp.json": json.dumps({"mcpServers": mine})})
    plan = plan_of(project({".pi/mcp.json": json.dumps({"mcpServers": ours})}))
    (server,) = plan.servers()
    offer = ServerOffer("Holds orders.\nMore.", [{"name": n} for n in ("get_row", "put", "drop")])
    (tool, line), (later,) = plan.server_segments(server, offer)
    assert (tool.label, line.text) == ("mcp__db__get_row", "- mcp__db: Holds orders.\n")
    assert later.label == "mcp__db__put"
    assert "tool:codemode" in [segment.id for segment in plan.head().segments]


def test_another_projects_log_adds_nothing_to_the_view(project, home):
    root = project({".pi/settings.json": '{"defaultModel": "claude-haiku-4-5"}'})
    before = ctxscope.assemble(root)
    logs.sample(home / ".pi/agent/sessions/--work-shop--")
    assert (before.agent, before.model) == ("pi", "claude-haiku-4-5")
    assert ctxscope.assemble(root).parts == before.parts


def test_the_gate_holds_a_file_that_only_pi_loads(project):
    root = project({"AGENTS.md": "Use cents.\n", ".pi/APPEND_SYSTEM.md": "Be brief.\n"})
    for command in ("init", "check", "history", "mcp", "advise"):
        assert run(command, "--agent", "pi", *["."] * (command == "advise"), cwd=root).code == 0, (
            command
        )
    write(root, {".pi/APPEND_SYSTEM.md": "Be brief and kind.\n" * 900})
    assert run("check", cwd=root).code == 1
