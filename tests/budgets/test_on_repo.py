import pytest

from tests.budgets.projects import budget, config, rule, statuses, verdicts, words
from tests.support.repositories import committed, git, write
from tests.support.running import run

SKILL = "---\nname: ship\ndescription: Ships a release.\n---\n" + words(700)
PROJECT = {
    "CLAUDE.md": "# Project\n\nNever run migrations.\n\n@docs/style.md\n\n" + words(100),
    "docs/style.md": words(50),
    ".claude/rules/sql.md": rule("**/*.sql", 200),
    ".claude/rules/db.md": rule("db/**", 300),
    ".claude/rules/web.md": rule("apps/web/**", 20),
    ".claude/skills/ship/SKILL.md": SKILL,
    "apps/web/CLAUDE.md": words(400),
    "apps/web/main.ts": "",
    "apps/api/main.py": "",
    "db/schema.sql": words(5000),
    ".gitignore": "CLAUDE.local.md\nignored*\n",
}
EVERY_SIZE = config(
    budget("startup", max="6k", from_=[".", "apps/*"]),
    budget("worst-path", max="6k"),
    budget("file", max="6k"),
)
BASE = ("--base", "main")


@pytest.fixture
def project(tmp_path):
    return lambda *budgets: committed(tmp_path / "repo", {**PROJECT, **config(*budgets)})


def about(tokens):
    return pytest.approx(tokens, abs=5)


def test_startup_is_the_repositorys_own_parts_and_a_limit_is_inclusive(project):
    root = project(budget("startup", max="6k", kinds=["instructions"]), budget("startup", max="6k"))
    shown = run("show", ".", "--project-only", "--tokenizer", "o200k", "--json", cwd=root).json
    instructions, whole = (verdict["actual"] for verdict in verdicts(root))
    assert instructions == shown["kinds"]["instructions"]
    assert instructions < whole < instructions + 50
    write(root, config(budget("startup", max=whole), budget("startup", max=whole - 1)))
    assert [verdict["status"] for verdict in verdicts(root)] == ["pass", "fail"]


def test_each_from_directory_gets_a_verdict(project):
    root = project(budget("startup", warn=100, max=400, from_=[".", "./apps/*/"]))
    assert statuses(root) == {".": "warn", "apps/api": "warn", "apps/web": "fail"}
    assert statuses(root / "db") == statuses(root)
    assert statuses(root, "apps/api") == {"apps/api": "warn"}


def test_the_worst_path_adds_the_rules_of_one_file_but_not_its_text(project):
    root = project(budget("startup", max="6k"), budget("worst-path", max="6k"))
    startup, worst = verdicts(root)
    assert worst["path"] == "db/schema.sql"
    assert worst["actual"] - startup["actual"] == about(500)


def test_file_holds_each_match_whole_largest_first(project):
    root = project(budget("file", max=250, paths=[".claude/**/{SKILL,sql}.md", "*/*/CLAUDE.md"]))
    assert list(statuses(root).items()) == [
        (".claude/skills/ship/SKILL.md", "fail"),
        ("apps/web/CLAUDE.md", "fail"),
        (".claude/rules/sql.md", "pass"),
    ]


def test_present_fails_once_the_text_is_only_in_a_comment(project):
    root = project(budget("present", text="never run **migrations**"))
    assert statuses(root) == {".": "pass"}
    write(root, {"CLAUDE.md": "# Project\n\n<!-- Never run migrations. -->\n"})
    assert statuses(root, *BASE) == {".": "fail"}
    assert "comment" in verdicts(root)[0]["remark"]


def test_figures_do_not_depend_on_the_machine(tmp_path, home):
    files = {**PROJECT, **EVERY_SIZE}
    clean = run("check", "--json", cwd=committed(tmp_path / "a", files)).json
    crlf = {name: text.replace("\n", "\r\n") for name, text in files.items()}
    root = committed(tmp_path / "far" / "away, with spaces" / "b", crlf)
    extra = words(900)
    write(home, {".claude/CLAUDE.md": extra, ".claude/skills/own/SKILL.md": SKILL})
    write(home, {".claude/settings.json": '{"claudeMdExcludes": ["**/CLAUDE.md"]}'})
    write(home, {"managed/CLAUDE.md": extra})
    write(tmp_path, {"far/CLAUDE.md": extra})
    write(root, {"CLAUDE.local.md": extra, ".claude/rules/ignored.md": extra})
    assert run("check", "--json", cwd=root).json == clean


def test_a_named_directory_counts_ignored_files_but_not_the_home_folder(project, home):
    root = project(budget("startup", max="6k"))
    write(root, {"CLAUDE.local.md": words(900)})
    write(home, {".claude/CLAUDE.md": words(2000)})
    assert verdicts(root, ".")[0]["actual"] - verdicts(root)[0]["actual"] == about(900)


def test_an_old_excess_only_warns_until_it_grows(project):
    root = project(budget("startup", max=100))
    assert (statuses(root), statuses(root, *BASE)) == ({".": "fail"}, {".": "warn"})
    write(root, {"docs/style.md": words(51)})
    assert statuses(root, *BASE) == {".": "fail"}


def test_the_base_is_the_merge_base(project):
    root = project(budget("startup", max=100))
    git(root, "branch", "topic")
    committed(root, {"CLAUDE.md": "Short.\n"})
    git(root, "switch", "topic")
    assert statuses(root, *BASE) == {".": "warn"}


@pytest.mark.parametrize(
    ("limit", "status"), [(30, "fail"), (60, "pass"), ("10%", "fail"), ("50%", "pass")]
)
def test_growth_is_held_in_tokens_or_as_a_share(project, limit, status):
    root = project(budget("startup", max="6k", max_growth=limit))
    write(root, {"docs/style.md": words(100)})
    assert statuses(root, *BASE) == {".": status}
    unbased = run("check", cwd=root)
    assert unbased.code == 0
    assert "max_growth was not checked" in unbased.out


def test_growth_is_blamed_on_a_heading_at_its_line_in_the_file(project):
    root = project(budget("worst-path", max_growth=10))
    text = f"{rule('db/**', 300)}\n## Indexes\n{words(80)}\n## Views\n{words(5)}"
    write(root, {".claude/rules/db.md": text})
    (grown,) = verdicts(root, *BASE)[0]["grown"]
    assert (grown["path"], grown["line"], grown["heading"]) == (".claude/rules/db.md", 6, "Indexes")


def test_a_new_directory_is_compared_with_its_parent_at_the_base(project):
    root = project(budget("startup", max=100, from_="apps/*"))
    write(root, {"apps/bare/a.py": "", "apps/[new]/CLAUDE.md": words(10)})
    found = statuses(root, *BASE)
    assert (found["apps/bare"], found["apps/[new]"]) == ("warn", "fail")


def test_a_new_file_has_no_old_excess_but_a_renamed_one_has(project):
    root = project(budget("file", max=250, max_growth="10%", paths=".claude/rules/*"))
    git(root, "mv", ".claude/rules/db.md", ".claude/rules/moved.md")
    write(root, {".claude/rules/big.md": rule("*.c", 260), ".claude/rules/tiny.md": rule("*.c", 9)})
    found = statuses(root, *BASE)
    named = [found[f".claude/rules/{name}.md"] for name in ("moved", "big", "tiny")]
    assert named == ["warn", "fail", "pass"]


@pytest.mark.parametrize("held", [budget("startup", max="6k"), budget("present", text="Never run")])
def test_a_server_is_listed_as_not_measured_and_warned_of_only_when_new(project, held):
    root = project(held)
    old = '"old": {"command": "true"}'
    committed(root, {".mcp.json": f'{{"mcpServers": {{{old}}}}}'})
    write(root, {".mcp.json": f'{{"mcpServers": {{\n"fresh": {{"command": "true"}},\n{old}}}}}'})
    result = run("check", "--json", *BASE, cwd=root).json
    assert sorted(each["new"] for each in result["unmeasured"]) == [False, True]
    (warning,) = (each for each in result["warnings"] if ".mcp.json" in each)
    assert "fresh" in warning


def test_a_budget_with_its_own_agent_takes_that_agents_model_and_tokenizer(project):
    root = project()
    own = budget("startup", max="6k", agent="claude-code")
    top = 'model = "gpt-5"\ntokenizer = "cl100k_base"\n'
    write(root, {"ctxscope.toml": top + budget("startup", max="6k") + own})
    first, second = run("check", "--json", cwd=root).json["methods"]
    assert (first["model"], first["tokenizer"]) == ("gpt-5", "cl100k_base")
    assert second["model"].startswith("claude") and second["tokenizer"].startswith("claude")


def test_a_revision_is_checked_without_the_work_tree(project):
    root = project(budget("startup", max=300))
    write(root, {"CLAUDE.md": words(900)})
    assert (statuses(root), statuses(root, "--rev", "HEAD")) == ({".": "fail"}, {".": "pass"})


def test_braces_in_a_pattern_name_each_alternative(project):
    root = project(budget("startup", max="6k", from_="apps/{web,api,none}"))
    assert statuses(root) == {"apps/api": "pass", "apps/web": "pass"}
