from importlib.util import find_spec

import pytest

import ctxscope
from ctxscope.assembly.open import open_ref
from ctxscope.assembly.options import Options
from fixtures.claude_log import ClaudeLog, tool
from tests.support.documents import say
from tests.support.repositories import committed, write
from tests.support.running import run

RULE = ".claude/rules/sql.md"
FILES = {
    "CLAUDE.md": "# Shop\n\n<!-- Ask the team first. -->\n\nUse tabs.\n",
    "AGENTS.md": "Prefer small commits.\n",
    RULE: "---\npaths: ['**/*.sql']\n---\nAlways name columns.\n",
    "db/a.sql": "SELECT 1;\n",
}


@pytest.fixture
def repo(tmp_path):
    return committed(tmp_path / "shop", FILES)


def paths(shown, kind):
    return [part["path"] for part in shown["parts"] if part["kind"] == kind]


def logged(repo, home, **options):
    log = ClaudeLog(cwd=repo, **options)
    log.instructions({"CLAUDE.md": "# Shop\n\nUse tabs."})
    log.prompt_snapshot(["Be brief."], [tool("Read", "Reads."), tool("mcp__db__ask", "Asks.")])
    say(log, "hi")
    return log.install(home)


def test_rule_waits_on_demand_until_a_read_triggers_it(repo):
    before = run("show", repo, "--json").json
    assert (before["fidelity"], before["reported"]) == ("predicted", None)
    assert (paths(before, "instructions"), paths(before, "rules")) == (["CLAUDE.md"], [])
    (waiting,) = before["on_demand"]
    assert (waiting["path"], waiting["trigger"]) == (RULE, "**/*.sql")
    after = run("show", "--read", "a.sql", "--prompt", "Fix it.", "--json", cwd=repo / "db").json
    assert (paths(after, "files"), paths(after, "rules"), after["on_demand"]) == (
        ["db/a.sql"],
        [RULE],
        [],
    )
    assert after["kinds"]["rules"] == waiting["tokens"]
    assert "prompt" in after["kinds"]


def test_text_report_lists_what_loads_on_demand(repo):
    out = run("show", repo).out
    assert RULE in out.partition("on demand")[2]


def test_vendors_text_comes_from_the_newest_log_of_that_model_else_is_estimated(repo, home):
    def head(*flags):
        parts = run("show", repo, "--json", "--text", *flags).json["parts"]
        return [
            part for part in parts if part["kind"] == "system" or part["id"].startswith("tool:")
        ]

    logged(repo, home, model="claude-sonnet-4-5-20250929")
    borrowed = head("--model", "claude-sonnet-4-5")
    assert [part["label"] for part in borrowed] == ["Read", "System prompt"]
    for flags in ([], ["--model", "claude-sonnet-4-5", "--project-only"]):
        assert {(part["basis"], part["text"]) for part in head(*flags)} == {("estimated", "")}


def test_diff_with_a_base_shows_what_an_edit_saved(repo):
    write(repo, {"CLAUDE.md": "# Shop\n"})
    diff = run("diff", "--base", "HEAD", "--json", cwd=repo).json
    (change,) = (each for each in diff["changes"] if each["path"])
    assert change["path"] == "CLAUDE.md"
    # Estimates are rounded, which can move a token between a file and the words around it.
    assert abs(change["delta"] - diff["delta"]) <= (0 if find_spec("ctok") else 2)
    assert diff["delta"] < 0
    assert "-Use tabs." in change["patch"]


def test_repo_view_and_a_logged_turn_agree_on_an_unchanged_file(repo, home):
    diff = run("diff", repo, logged(repo, home), "--model", "claude-sonnet-4-6", "--json").json
    assert "CLAUDE.md" not in [change["path"] for change in diff["changes"]]


def test_logged_turn_says_when_a_file_has_changed_on_disk(repo, home):
    log = logged(repo, home)

    def about_the_file():
        return [each for each in run("show", log, "--json").json["warnings"] if "CLAUDE" in each]

    assert about_the_file() == []
    write(repo, {"CLAUDE.md": FILES["CLAUDE.md"] + "\nNever push.\n"})
    assert "has changed on disk" in about_the_file()[0]
    (repo / "CLAUDE.md").unlink()
    assert "removed" in about_the_file()[0]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("always name columns", "its glob never matched"),
        ("prefer small commits", "because CLAUDE.md exists"),
        ("never push", "edited after the session began"),
        ("ask the team first", "in a comment or front matter"),
    ],
)
def test_trace_says_why_a_sentence_of_the_repository_was_not_sent(repo, home, text, why):
    log = logged(repo, home)
    write(repo, {"CLAUDE.md": FILES["CLAUDE.md"] + "\nNever push.\n"})
    assert why in run("trace", text, log, "--json").json["absence"]
    assert why in " ".join(run("trace", text, log).out.split())


@pytest.mark.parametrize("command", ["cat", "turns", "compaction", "dilution", "trace"])
def test_every_view_works_on_it(repo, command):
    for flags in ([], ["--json"]):
        ran = run(command, repo, "--read", "db/a.sql", *flags)
        assert (ran.code, bool(ran.out)) == (0, True), ran.err


def test_rule_that_a_read_injected_is_at_risk(repo):
    at_risk = run("compaction", repo, "--read", "db/a.sql", "--json").json["at_risk"]
    assert [(each["path"], each["returns_on"]) for each in at_risk] == [(RULE, "**/*.sql")]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([".", "--read", "absent.py"], "no such file"),
        (["demo", "--rev", "HEAD"], "not a log"),
        (["--rev", "nope"], "'nope'"),
    ],
)
def test_bad_flags_exit_2(repo, arguments, cause):
    ran = run("show", *arguments, cwd=repo)
    assert (ran.code, cause in ran.err) == (2, True)


def test_assemble_reads_a_revision(repo):
    committed(repo, {"CLAUDE.md": "Use spaces."})
    texts = [
        next(
            part.text for part in ctxscope.assemble(repo, rev=rev).parts if part.path == "CLAUDE.md"
        )
        for rev in ("HEAD~1", None)
    ]
    assert [text.split()[-1] for text in texts] == ["tabs.", "spaces."]


def test_view_refreshes_when_an_instruction_file_is_saved(repo):
    view = open_ref(str(repo), Options()).session
    before = view.document().total
    assert not view.refresh()
    write(repo, {".claude/rules/new.md": "Keep functions short, and name them for what they do."})
    assert view.refresh()
    assert view.document().total > before


def test_every_agents_view_is_set_side_by_side(repo):
    views = run("show", "--agent", "all", "--json", cwd=repo).json["agents"]
    loaded = {view["agent"]: paths(view, "instructions") for view in views}
    assert loaded == {
        "claude-code": ["CLAUDE.md"],
        "codex": ["AGENTS.md"],
        "gemini-cli": [],
        "cursor": ["AGENTS.md", "CLAUDE.md"],
        "opencode": ["AGENTS.md"],
        "pi": ["AGENTS.md"],
        "copilot": ["AGENTS.md", "CLAUDE.md"],
    }
    row = next(
        line for line in run("show", repo, "--agent", "all").out.splitlines() if RULE in line
    )
    assert [cell[0] for cell in row.split()[1:]] == ["(", "-", "-", "-"]


def test_a_repository_that_git_refuses_is_still_shown(tmp_path):
    root = write(tmp_path / "moved", {".git": "gitdir: nowhere\n", "AGENTS.md": "Use tabs.\n"})
    shown = run("show", root, "--agent", "codex", "--json").json
    assert "AGENTS.md" in [part["path"] for part in shown["parts"]]
    assert "share is left out: git ls-files failed" in " ".join(shown["warnings"])
