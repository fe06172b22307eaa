"""`check --base` says what a change does, and `init`'s config fails the changes that do harm."""

import json
import re

import pytest

from tests.budgets.projects import budget, config, rule, words
from tests.support.repositories import committed, git, write
from tests.support.running import run

RULE = ".claude/rules/db.md"
PROJECT = {
    "CLAUDE.md": "@AGENTS.md\n",
    "AGENTS.md": f"# Project\n\n{words(3000)}",
    "CONTRIBUTING.md": words(900),
    "apps/web/CLAUDE.md": words(300),
    "apps/api/CLAUDE.md": words(3000),
    "apps/web/a.ts": "",
    RULE: rule("db/**", 4000),
    "db/schema.sql": "",
    ".cursor/rules/all.mdc": f"---\nalwaysApply: true\n---\n{words(100)}",
}


@pytest.fixture
def root(tmp_path):
    root = committed(tmp_path / "repo", PROJECT)
    assert run("init", "--tokenizer", "o200k_base", cwd=root).code == 0
    committed(root, {})
    git(root, "switch", "-c", "change")
    return root


def check(root, *flags):
    return run("check", "--base", "main", *flags, cwd=root)


def changes(root, agent="claude-code"):
    found = check(root, "--json").json["changes"]
    return {each["path"]: each for each in found if each["agent"] == agent}


def annotations(root):
    """Return the level, the file and the line of each."""
    printed = check(root, "--format", "github").out
    return re.findall(r"(?m)^::(\w+) file=([^,]+)(?:,line=(\d+))?", printed)


def test_a_rename_that_breaks_an_import_fails_on_the_import(root):
    git(root, "mv", "AGENTS.md", "GUIDE.md")
    ran = check(root)
    assert ran.code == 1
    assert "new fault for claude-code in CLAUDE.md:1" in ran.prose
    assert changes(root)["AGENTS.md"]["loads"] == "never"
    assert annotations(root)[0] == ("error", "CLAUDE.md", "1")


@pytest.mark.parametrize("is_committed", [False, True])
def test_update_does_not_lock_in_a_drop_that_a_fault_caused(root, is_committed):
    git(root, "mv", "AGENTS.md", "GUIDE.md")
    if is_committed:
        committed(root, {})
    ran = run("init", "--update", cwd=root)
    assert "a fault may have caused the drop: CLAUDE.md:1" in ran.err
    git(root, "mv", "GUIDE.md", "AGENTS.md")
    verdicts = run("check", "--json", cwd=root).json["budgets"]
    assert {v["status"] for v in verdicts if not v["name"].startswith("cursor")} == {"pass"}


def test_update_holds_for_a_file_that_was_shadowed_since_the_config(tmp_path):
    files = {"AGENTS.md": words(3000), **config(budget("startup", agent="claude-code", max=3300))}
    root = write(committed(tmp_path, files), {"CLAUDE.md": "Be brief.\n"})
    assert "Nothing to tighten" in run("init", "--update", cwd=root).out
    committed(root, config(budget("startup", agent="claude-code", max=3301)))
    assert "Tightened" in run("init", "--update", cwd=root).out


def test_a_move_that_kills_a_glob_fails_and_says_that_the_rule_stopped_loading(root):
    git(root, "mv", "db", "database")
    ran = check(root)
    assert (ran.code, f"{RULE} no longer loads" in ran.prose) == (1, True)
    assert "did not lower worst path" in run("init", "--update", cwd=root).err


def test_a_nested_file_that_grows_eightfold_fails_and_diff_agrees(root):
    write(root, {"apps/web/CLAUDE.md": words(2400)})
    change = changes(root)["apps/web/CLAUDE.md"]
    assert (change["loads"], change["after"] - change["before"]) == ("on_demand", 2100)
    assert check(root).code == 1
    diff = run("diff", "--base", "main", "--json", cwd=root).json
    assert diff["files"] == check(root, "--json").json["changes"]
    assert "apps/web/CLAUDE.md grew" in run("diff", "--base", "main", cwd=root).prose


@pytest.mark.parametrize("format_", ["text", "markdown", "github"])
def test_every_format_lists_a_changed_file(root, format_):
    write(root, {"apps/web/CLAUDE.md": words(310)})
    assert re.search(r"\+10\b.*on demand.*apps/web/CLAUDE", check(root, "--format", format_).out)


def test_a_raised_or_removed_limit_is_reported(tmp_path):
    before = config(budget("startup", max=100), budget("worst-path", max=200))
    root = committed(tmp_path, {"CLAUDE.md": words(50), **before})
    write(root, config(budget("startup", max=1000)))
    assert [
        (each["name"], each["key"], each["before"], each["after"])
        for each in check(root, "--json").json["limit_changes"]
    ] == [("startup", "max", 100, 1000), ("worst-path", "max", 200, None)]
    assert ("warning", "ctxscope.toml", "4") in annotations(root)


def test_another_agents_growth_fails(root):
    write(root, {".cursor/rules/more.mdc": f"---\nalwaysApply: true\n---\n{words(900)}"})
    assert "It fails “cursor startup”" in check(root).prose


def test_growth_for_an_agent_with_no_budget_is_still_reported(tmp_path):
    root = committed(tmp_path, {"CLAUDE.md": words(50), **config(budget("startup", max=100))})
    write(root, {".cursor/rules/a.mdc": f"---\nalwaysApply: true\n---\n{words(900)}"})
    assert changes(root, "cursor")[".cursor/rules/a.mdc"]["loads"] == "always"
    assert "No budget covers cursor" in check(root).prose


def test_a_new_import_is_annotated_once_on_its_own_line(root):
    write(root, {"CLAUDE.md": "@AGENTS.md\n\n@CONTRIBUTING.md\n"})
    assert annotations(root) == [("error", "CLAUDE.md", "3")]


def test_annotations_stop_at_githubs_limit_with_the_worst_first(tmp_path):
    root = committed(tmp_path, {"CLAUDE.md": "Hello.\n", **config(budget("file", max=50))})
    write(root, {f"p{size}/CLAUDE.md": words(size) for size in range(100, 115)})
    assert [file for _, file, _ in annotations(root)] == [
        f"p{size}/CLAUDE.md" for size in range(114, 104, -1)
    ]


@pytest.mark.parametrize("format_", ["text", "markdown", "github"])
def test_a_change_to_nothing_relevant_gets_one_line(root, format_):
    write(root, {"apps/web/a.ts": "export {}\n"})
    ran = check(root, "--format", format_)
    assert (ran.code, len(ran.out.splitlines()), ran.err) == (0, 1, "")


def test_a_moved_file_is_one_change_and_no_loss(root):
    git(root, "mv", RULE, ".claude/rules/sql.md")
    ran = check(root)
    assert (ran.code, f"{RULE} moved to .claude/rules/sql.md" in ran.prose) == (0, True)


@pytest.mark.parametrize("ignore", ["", '[[ignore]]\nrule = "truncated"\n'])
def test_growth_past_an_agents_cut_is_reported_though_the_cut_is_ignored(tmp_path, ignore):
    files = {"AGENTS.md": words(7000), **config(budget("startup", agent="codex", max=9000), ignore)}
    root = write(committed(tmp_path, files), {"AGENTS.md": words(7000) + "Never push.\n"})
    assert [fault["path"] for fault in check(root, "--json").json["new_faults"]] == ["AGENTS.md"]
    ran = check(root)
    assert (ran.code, "12 more characters of AGENTS.md are cut" in ran.prose) == (0, True)


def test_a_heading_that_was_only_renamed_is_not_where_the_file_grew(tmp_path):
    old = f"# Hooks\n\n{words(300)}\n# Style\n\n{words(10)}"
    new = f"{old.replace('Hooks', 'Git hooks')}\n{words(50)}"
    root = committed(tmp_path, {"CLAUDE.md": old, **config(budget("startup", max=900))})
    assert "most under “Style”" in check(write(root, {"CLAUDE.md": new})).prose


def test_a_warning_about_a_package_names_it_and_an_approval_can_be_assumed(tmp_path):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": words(500), "web/a.ts": ""}
    limits = config(budget("startup", from_=["web"], max=900))
    root = committed(tmp_path, {**files, **limits})
    assert "from web: " in run("check", cwd=root).err
    write(root, {"ctxscope.toml": "approve_imports = true\n" + limits["ctxscope.toml"]})
    ran = run("check", "--json", cwd=root)
    assert (ran.json["budgets"][0]["actual"] > 500, "from web" in ran.out) == (True, False)


def test_a_new_cursor_server_earns_a_warning(root):
    write(root, {".cursor/mcp.json": json.dumps({"mcpServers": {"db": {"command": "db"}}})})
    assert ("warning", ".cursor/mcp.json", "") in annotations(root)


def test_diff_names_the_revision_that_it_compared(root):
    committed(root, {"CLAUDE.md": "Other.\n"})
    assert "at change" in run("diff", "--base", "main", "--rev", "change", cwd=root).prose


def test_show_leads_with_the_figures_that_budgets_hold(root):
    shown = run("show", ".", "--project-only", "--tokenizer", "o200k_base", "--json", cwd=root)
    held = {v["name"]: v["actual"] for v in run("check", "--json", cwd=root).json["budgets"]}
    repo = shown.json["repo"]
    assert (repo["startup"], repo["worst_path"]) == (held["startup"], held["worst path"])


def lines(count):
    return "".join(f"Keep the module number {number} small.\n" for number in range(count))


def test_a_file_has_the_main_agents_sizes_though_another_sends_it_twice(tmp_path):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": words(100)}
    agents = ("claude-code", "copilot")
    limits = config(*(budget("startup", agent=a, tokenizer="o200k_base", max=900) for a in agents))
    root = write(committed(tmp_path, {**files, **limits}), {"AGENTS.md": words(110)})
    own, doubled = changes(root)["AGENTS.md"], changes(root, "copilot")["AGENTS.md"]
    assert (own["after"] - own["before"], doubled["after"] - doubled["before"]) == (10, 20)
    prose = check(root).prose
    assert f"AGENTS.md grew from {own['before']} to {own['after']} tokens" in prose
    assert "The sizes are claude-code's." in prose


def test_an_edit_behind_a_link_is_one_change_to_the_real_file(tmp_path):
    limits = config(*(budget("startup", agent=a, max=900) for a in ("claude-code", "codex")))
    (write(tmp_path, {"AGENTS.md": words(100)}) / "CLAUDE.md").symlink_to("AGENTS.md")
    root = write(committed(tmp_path, limits), {"AGENTS.md": words(110)})
    prose = check(root).prose
    assert re.search(r"AGENTS.md grew .* for claude-code and codex\.", prose)
    assert "more file" not in prose


@pytest.mark.parametrize(("text", "is_a_move"), [(lines(101), True), (lines(300), False)])
def test_a_file_that_was_renamed_and_edited_is_not_all_growth(tmp_path, text, is_a_move):
    files = {"CLAUDE.md": "Hello.\n", "old/CLAUDE.md": lines(100)}
    root = committed(tmp_path, {**files, **config(budget("file", max_growth=100))})
    git(root, "mv", "old", "new")
    ran = check(write(root, {"new/CLAUDE.md": text}))
    assert (ran.code == 0) == is_a_move
    assert ("old/CLAUDE.md moved to new/CLAUDE.md" in ran.prose) == is_a_move


def test_a_fault_that_moves_with_its_file_is_not_called_new(tmp_path):
    files = {"CLAUDE.md": "Hello.\n", "old/AGENTS.md": lines(10)}
    root = committed(tmp_path, {**files, **config(budget("startup", max=900))})
    git(root, "mv", "old", "new")
    prose = check(root).prose
    assert "old/AGENTS.md is now new/AGENTS.md: is not loaded" in prose
    assert "new fault" not in prose


def test_directories_that_fail_alike_are_explained_once(tmp_path):
    files = {"CLAUDE.md": words(50), **{f"apps/{name}/a.ts": "" for name in "abc"}}
    root = committed(tmp_path, {**files, **config(budget("startup", from_=["apps/*"], max=100))})
    prose = check(write(root, {"CLAUDE.md": words(200)})).prose
    assert prose.count("It is over by") == 1
    assert "The figures are the same from apps/b and apps/c." in prose


def test_a_lone_failure_names_its_limit_at_the_top(tmp_path):
    files = {"CLAUDE.md": words(50), **config(budget("startup", max=900, max_growth=30))}
    prose = check(write(committed(tmp_path, files), {"CLAUDE.md": words(100)})).prose
    assert "It fails “startup”, by 20 over its max_growth of 30." in prose


def test_the_first_of_many_failures_is_explained_at_the_top(tmp_path):
    limits = [budget("file", max=60), *(budget("startup", name=n, max=60) for n in "abc")]
    root = committed(tmp_path, {"CLAUDE.md": words(50), **config(*limits)})
    prose = check(write(root, {"CLAUDE.md": words(100)})).prose
    assert "It fails “file” (CLAUDE.md), by 40 over its max of 60. It also fails 3 others." in prose


def test_a_skills_description_is_not_blamed_on_a_heading_of_its_body(tmp_path):
    root = committed(tmp_path, {"CLAUDE.md": words(50), **config(budget("startup", max=52))})
    skill = f"---\nname: ship\ndescription: {words(20)}\n---\n# Steps\n\n{words(300)}"
    prose = check(write(root, {".claude/skills/ship/SKILL.md": skill})).prose
    assert re.search(r"ship/SKILL.md:1 is new and adds \d+\.", prose)


def test_leaving_subagents_out_of_a_cost_is_reported(tmp_path):
    startup = budget("startup", max=100)
    before = config(startup, budget("cost", max=2, subagents=True))
    root = committed(tmp_path, {"CLAUDE.md": words(50), **before})
    write(root, config(startup, budget("cost", max=2)))
    assert "The subagents of the budget “cost” was changed from true to false" in check(root).prose


def test_of_two_copies_of_a_removed_file_one_is_new(tmp_path):
    files = {"CLAUDE.md": "Hello.\n", "old/CLAUDE.md": lines(10)}
    root = committed(tmp_path, {**files, **config(budget("startup", max=900))})
    git(root, "mv", "old", "b")
    out = check(write(root, {"a/CLAUDE.md": lines(10)})).out
    assert (out.count("(new)"), out.count("from old/CLAUDE.md")) == (1, 1)


def test_growth_at_the_root_that_cuts_a_packages_file_is_a_fault(tmp_path):
    files = {"AGENTS.md": words(5000), "web/AGENTS.md": words(1000)}
    limits = config(budget("startup", agent="codex", from_=["web"], max=9000))
    root = write(committed(tmp_path, {**files, **limits}), {"AGENTS.md": words(6000)})
    faults = check(root, "--json").json["new_faults"]
    assert [(each["rule"], each["path"]) for each in faults] == [("truncated", "web/AGENTS.md")]


def test_a_renamed_file_that_starts_to_load_is_not_new_text(tmp_path):
    limits = config(budget("startup", agent="codex", max=50))
    root = committed(tmp_path, {"CLAUDE.md": f"# Style\n\n{words(100)}", **limits})
    git(root, "mv", "CLAUDE.md", "AGENTS.md")
    assert re.search(r"- AGENTS.md now loads and adds \d+\.", check(root).prose)


def test_init_writes_no_budget_that_measures_nothing(tmp_path):
    root = committed(tmp_path, {"docs/AGENTS.md": words(100)})
    assert run("init", "--agent", "codex", cwd=root).code == 0
    assert [each["status"] for each in run("check", "--json", cwd=root).json["budgets"]] == ["pass"]


def test_every_command_on_the_files_follows_the_config(tmp_path):
    files = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Use tabs.\n", "web/a.ts": ""}
    settings = "approve_imports = true\n" + budget("startup", max=900)
    web = committed(tmp_path, {**files, "ctxscope.toml": settings}) / "web"
    for command in (("cat", "."), ("cat",), ("show", "--text", "--json")):
        assert "Use tabs." in run(*command, cwd=web).out
