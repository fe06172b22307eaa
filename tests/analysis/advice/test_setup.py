import pytest

from tests.budgets.projects import rule, words
from tests.support.repositories import committed
from tests.support.running import run

RULE, SKILL, MDC = ".claude/rules/a.md", ".claude/skills/a/SKILL.md", ".cursor/rules/a.mdc"
CLEAN = {"CLAUDE.md": "Run `make test` before a commit.\n", "src/a.py": "", ".gitignore": "*.env\n"}


def lines(count, between="\n"):
    return "".join(f"Step {number}.{between}" for number in range(count))


def skill(description, body="Do it.\n", more=""):
    return {SKILL: f"---\nname: a\ndescription: {description}\n{more}---\n{body}"}


def found(folder, files, *flags):
    root = committed(folder / "repo", {**CLEAN, **files})
    return run("advise", ".", "--json", *flags, cwd=root).json["findings"]


def places(*given):
    return [(each["rule"], each["path"], each["line"]) for each in found(*given)]


@pytest.mark.parametrize(
    ("name", "files", "path", "line"),
    [
        ("broken-import", {"CLAUDE.md": "Hello.\n\n@docs/gone.md\n"}, "CLAUDE.md", 3),
        ("dead-glob", {RULE: rule("lib/**/*.py", 5)}, RULE, 2),
        ("dead-glob", {RULE: rule("./src/*.py", 5)}, RULE, 2),
        ("always-on-rule", {RULE: "---\nglobs: src/*.py\n---\nUse tabs.\n"}, RULE, 2),
        ("truncated", skill("Use when " + "word " * 400), SKILL, None),
        ("long-instructions", {"CLAUDE.md": words(6000)}, "CLAUDE.md", None),
        ("long-skill", skill("Use when releasing.", words(6000)), SKILL, None),
        ("skill-trigger", skill("Helps with documents"), SKILL, None),
        ("vague-line", {"CLAUDE.md": "<!-- x -->\n# A\n\n- Write clean code.\n"}, "CLAUDE.md", 4),
        ("vague-line", {"CLAUDE.md": "\ufeff# A\r\n\r\nFollow best practices\r\n"}, "CLAUDE.md", 3),
        ("stale-path", {"CLAUDE.md": "# A\n\nRoutes are in `src/routes.py`.\n"}, "CLAUDE.md", 3),
        ("stale-path", {"src/CLAUDE.md": "See [it](../src/b.py).\n"}, "src/CLAUDE.md", 1),
    ],
)
def test_a_fault_is_found_once_at_its_line(tmp_path, name, files, path, line):
    assert places(tmp_path, files) == [(name, path, line)]


@pytest.mark.parametrize(
    "files",
    [
        {},
        {"CLAUDE.md": "@docs/here.md and `@docs/gone.md`\n", "docs/here.md": "Use tabs.\n"},
        {RULE: rule("SRC/**/*.{py,pyi}", 5)},
        {RULE: "Use tabs.\n"},
        skill("Use when " + "word " * 250),
        {"CLAUDE.md": lines(300, "\n\n")},
        skill("Use when releasing.", lines(300)),
        skill("Helps with documents", more="when_to_use: A PDF is named\n"),
        skill("Helps with documents", more="disable-model-invocation: true\n"),
        {**skill("Helps with documents"), "CLAUDE.md": "For a PDF, run `/a`.\n"},
        skill("Prépare une version, quand on le demande"),
        {"CLAUDE.md": "- Write clean code: no function over 40 lines.\n"},
        {"CLAUDE.md": "- Follow best practices\n  - Pin each version\n"},
        {"CLAUDE.md": "See `src/a.py`, `src/local.env` and `other/project.py`.\n"},
        {"CLAUDE.md": "Create `src/routes.py` first.\n\nTests go in `src/test_foo.py`.\n"},
        {"CLAUDE.md": "See `src/b.py`.\n", "web/src/b.py": ""},
    ],
)
def test_a_near_miss_is_not_a_finding(tmp_path, files):
    assert found(tmp_path, files) == []


@pytest.mark.parametrize(("glob", "expected"), [("*.go", [("dead-glob", MDC, None)]), ("*.py", [])])
def test_cursors_globs_are_matched_too(tmp_path, glob, expected):
    files = {MDC: f"---\nglobs: {glob}\n---\nUse tabs.\n"}
    assert places(tmp_path, files, "--agent", "cursor") == expected


def test_a_rule_for_another_folder_is_not_dead_from_a_subdirectory(tmp_path):
    root = committed(tmp_path / "repo", {**CLEAN, RULE: rule("web/**", 5), "web/a.ts": ""})
    assert run("advise", "src", "--json", cwd=root).json["findings"] == []


def test_what_every_request_carries_comes_first_and_guesses_last(tmp_path):
    files = {"CLAUDE.md": words(6000) + "\nBe careful.\n", **skill("Use when asked.", words(9000))}
    ranks = [(f["rule"], f["severity"], f["turns"]) for f in found(tmp_path, files)]
    assert ranks == [
        ("long-instructions", "warning", 1),
        ("long-skill", "warning", 0),
        ("vague-line", "note", 1),
    ]


def test_a_long_file_is_told_which_heading_to_move_and_where(tmp_path):
    about_src = "See src/a.py, src/b.py and src/c.py.\n" + words(5000)
    text = f"# Project\n\nHello.\n\n## Backend\n\n{about_src}\n## Style\n\n{words(900)}"
    finding = found(tmp_path, {"CLAUDE.md": text})[0]
    assert (finding["line"], "“Backend”" in finding["fix"]) == (5, True)
    assert "to src/CLAUDE.md" in finding["fix"]


def test_the_rules_past_an_agents_cut_are_listed(tmp_path):
    files = {"AGENTS.md": f"Never use tabs.\n\n{words(7000)}\nNever push to main.\n"}
    (cut,) = (f for f in found(tmp_path, files, "--agent", "codex") if f["rule"] == "truncated")
    assert cut["cut_rules"] == ["Never push to main."]


def test_a_one_word_description_says_nothing_of_when(tmp_path):
    assert places(tmp_path, skill("Deploy")) == [("skill-trigger", SKILL, None)]


def test_a_cursor_link_to_a_moved_file_names_its_new_place(tmp_path):
    files = {MDC: "---\nalwaysApply: true\n---\nSee [it](mdc:src/b.py).\n", "lib/b.py": ""}
    (finding,) = found(tmp_path, files, "--agent", "cursor")
    assert (finding["rule"], "lib/b.py" in finding["fix"]) == ("stale-path", True)
