"""`check --base` sees a change that only Copilot CLI loads, in a project with two agents."""

import pytest

from tests.budgets.projects import budget, config, words
from tests.support.repositories import committed, git, write
from tests.support.running import run

OWN = ".github/copilot-instructions.md"
RULE = ".github/instructions/db.instructions.md"
LINES = "".join(f"- Keep module {number} free of side effects.\n" for number in range(300))
PROJECT = {
    "CLAUDE.md": f"# Project\n\n{words(1000)}",
    OWN: words(200),
    RULE: f"---\napplyTo: 'db/**'\n---\n{words(100)}",
    "db/schema.sql": "",
}
CHANGES = {
    OWN: PROJECT[OWN] + LINES,
    ".github/instructions/all.instructions.md": f"---\napplyTo: '**'\n---\n{LINES}",
    ".github/instructions/unscoped.instructions.md": LINES,
}


def on_a_branch(root):
    committed(root, {})
    git(root, "switch", "-c", "change")
    return root


@pytest.fixture
def root(tmp_path):
    root = committed(tmp_path / "repo", PROJECT)
    assert run("init", cwd=root).code == 0
    return on_a_branch(root)


def check(root):
    return run("check", "--base", "main", "--json", cwd=root)


def listed(ran):
    return [(each["agent"], each["path"], each["loads"]) for each in ran.json["changes"]]


@pytest.mark.parametrize("path", CHANGES)
def test_300_always_on_lines_fail_the_budgets_that_init_wrote(root, path):
    assert check(root).code == 0
    write(root, {path: CHANGES[path]})
    ran = check(root)
    failed = [verdict["name"] for verdict in ran.json["budgets"] if verdict["status"] == "fail"]
    assert ran.code == 1
    assert {name.split()[0].rstrip(":") for name in failed} == {"copilot"}
    assert listed(ran) == [("copilot", path, "always")]


@pytest.mark.parametrize("path", CHANGES)
def test_they_are_listed_though_no_budget_covers_copilot(tmp_path, path):
    only_claude = config(budget("startup", agent="claude-code", max=50_000))
    root = on_a_branch(committed(tmp_path / "repo", PROJECT | only_claude))
    write(root, {path: CHANGES[path]})
    ran = check(root)
    assert [verdict["status"] for verdict in ran.json["budgets"]] == ["pass"]
    assert listed(ran) == [("copilot", path, "always")]


def test_a_move_that_leaves_a_pattern_dead_is_a_new_fault(root):
    git(root, "mv", "db", "database")
    ran = run("check", "--base", "main", cwd=root)
    assert (ran.code, f"new fault for copilot in {RULE}:2" in ran.prose) == (1, True)
