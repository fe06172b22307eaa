from pathlib import Path

import pytest

from tests.budgets.projects import budget
from tests.support.repositories import committed, write
from tests.support.running import run

FAULTY = {"CLAUDE.md": "A secret sentence.\n\n@docs/gone.md\n\nWrite clean code.\n"}


def project(folder, rules, files=FAULTY, more=""):
    return committed(folder / "repo", {**files, "ctxscope.toml": f"fail_on = {rules}\n{more}"})


def statuses(root, *flags):
    ran = run("check", "--json", *flags, cwd=root)
    return ran.code, [each["status"] for each in ran.json["fail_on"]]


@pytest.mark.parametrize("format_", ["text", "json", "github", "markdown"])
def test_every_format_names_the_finding_and_quotes_nothing(tmp_path, format_):
    root = project(tmp_path, ["broken-import", "vague-line"])
    ran = run("check", "--format", format_, cwd=root)
    assert ran.code == 1
    assert all(word in ran.out for word in ("broken-import", "vague-line", "CLAUDE.md"))
    assert not any(word in ran.out for word in ("secret", "clean code"))


def test_only_the_chosen_rules_fail_and_warn_only_softens_them(tmp_path):
    root = project(tmp_path, ["broken-import", "truncated"])
    assert statuses(root) == (1, ["fail", "pass"])
    assert statuses(root, "--warn-only") == (0, ["warn", "pass"])


def test_an_ignored_finding_does_not_fail(tmp_path):
    root = project(tmp_path, ["broken-import"], more='ignore = [{path = "CLAUDE.md"}]')
    assert statuses(root) == (0, ["pass"])


def test_a_finding_that_the_base_had_only_warns(tmp_path):
    root = project(tmp_path, ["broken-import"])
    assert statuses(root, "--base", "main") == (0, ["warn"])
    write(root, {"CLAUDE.md": FAULTY["CLAUDE.md"] + "\n@docs/lost.md\n"})
    assert statuses(root, "--base", "main") == (1, ["fail"])


def test_a_users_own_files_are_not_the_repositorys_fault(tmp_path):
    files = {".gitignore": "CLAUDE.local.md\n", "CLAUDE.local.md": "@docs/gone.md\n"}
    root = project(tmp_path, ["broken-import"], files)
    write(Path.home(), {".claude/CLAUDE.md": "@docs/gone.md\n"})
    assert len(run("advise", ".", "--json", cwd=root).json["findings"]) == 2
    assert statuses(root, ".") == (0, ["pass"])


@pytest.mark.parametrize(("rule", "source"), [("repeated-read", "."), ("dead-glob", "demo")])
def test_a_rule_that_cannot_apply_is_never_a_pass(tmp_path, rule, source):
    ran = run("check", source, cwd=project(tmp_path, [rule]))
    assert (ran.code, f"`{rule}`" in ran.err) == (2, True)


def test_a_rule_that_is_skipped_beside_a_budget_is_said_aloud(tmp_path):
    root = project(tmp_path, ["repeated-read"], more=budget("startup", max="6k"))
    assert statuses(root) == (0, ["skipped"])
    assert "`repeated-read` was not checked" in run("check", cwd=root).err
    assert statuses(root, "demo") == (1, ["fail"])


def test_init_adds_budgets_to_a_config_that_only_ignores(tmp_path):
    root = project(tmp_path, [], more='[[ignore]]\nrule = "vague-line"\n')
    assert (run("init", cwd=root).code, run("check", cwd=root).code) == (0, 0)
    assert "tokenizer = " in (root / "ctxscope.toml").read_text()


def test_claudes_estimate_can_be_pinned_and_is_above_the_general_one(tmp_path):
    root = project(tmp_path, [], more=budget("startup", max="6k"))
    general, claude = (
        run("check", "--json", "--tokenizer", name, cwd=root).json["budgets"][0]
        for name in ("estimate", "claude-4.8-estimate")
    )
    assert (claude["basis"], claude["actual"] > general["actual"]) == ("estimated", True)


@pytest.mark.parametrize(
    ("text", "more", "status"),
    [
        ("A.\n" * 201, "", "fail"),
        ("word " * 9000, "", "pass"),
        ("A.\n" * 201, "long_instructions = 5000\n", "pass"),
        ("word " * 9000, "long_instructions = 5000\n", "fail"),
    ],
    ids=["many lines", "long lines", "many lines by tokens", "long lines by tokens"],
)
def test_a_long_file_fails_by_lines_unless_the_config_sets_tokens(tmp_path, text, more, status):
    files = {"CLAUDE.md": text, "ctxscope.toml": f'fail_on = ["long-instructions"]\n{more}'}
    assert statuses(committed(tmp_path, files))[1] == [status]
