"""What the repo view says that Copilot CLI would load, and what it warns of."""

import pytest

from ctxscope.agents.copilot.agent import COPILOT
from ctxscope.agents.planning import Assumptions, FirstInput
from ctxscope.model.enums import Kind
from ctxscope.workspace.tree import Tree
from tests.support.repositories import committed, write
from tests.support.running import run

OWN = ".github/copilot-instructions.md"
RULE = ".github/instructions/a.instructions.md"


def scoped(patterns, key="applyTo"):
    return f"---\n{key}: '{patterns}'\n---\nUse cents.\n"


@pytest.fixture
def plan_of(tmp_path):
    def make(files, start=".", project_only=True):
        root = committed(tmp_path / "shop", files).resolve()
        tree = Tree(root, project_only=project_only)
        return COPILOT.planner.plan(tree, root / start, "gpt-4.1", Assumptions())

    return make


def loaded(plan, kind=Kind.INSTRUCTIONS):
    segments = (s for message in plan.messages(FirstInput()) for s in message.segments)
    return list(dict.fromkeys(s.path for s in segments if s.kind is kind))


def faults(plan):
    return [(issue.cause, issue.path) for issue in (*plan.issues, *plan.unmatched())]


def test_the_root_and_the_start_come_before_the_folders_between(plan_of):
    names = [OWN, "AGENTS.md", "a/b/AGENTS.md", "a/AGENTS.md", RULE]
    plan = plan_of({name: name for name in (*names, ".claude/CLAUDE.md", "c/AGENTS.md")}, "a/b")
    assert loaded(plan) == names
    assert [(s.path, s.trigger) for s in plan.on_demand()] == [("c/AGENTS.md", "c/**")]


@pytest.mark.parametrize("project_only", [True, False])
def test_the_users_own_file_leads_unless_only_the_project_counts(plan_of, home, project_only):
    write(home, {".copilot/copilot-instructions.md": "Mine."})
    own = [] if project_only else [str(home / ".copilot/copilot-instructions.md")]
    assert loaded(plan_of({OWN: "Ours."}, project_only=project_only)) == [*own, OWN]


def test_a_file_that_an_import_cuts_in_two_is_one_part(plan_of):
    plan = plan_of({"AGENTS.md": "Before @a.md after.", "a.md": "Imported."})
    (system,) = plan.messages(FirstInput())
    assert [s.text for s in system.segments if s.path] == ["Before @a.md after.", "Imported."]
    sent = plan.request(FirstInput())["messages"][0]["content"]
    assert sent.index("Before") < sent.index("Imported") < sent.index("after")


def test_a_copy_is_sent_once(plan_of):
    assert loaded(plan_of({"AGENTS.md": "Same.", "CLAUDE.md": "Same."})) == ["AGENTS.md"]


@pytest.mark.parametrize(
    ("patterns", "matched"),
    [
        ("*.ts", ["x/a.ts", "x/y/b.ts"]),
        ("x/*", ["x/a.ts"]),
        ("./x/**/*.{ts,py}", ["x/a.ts", "x/y/b.ts"]),
        ("y/*.ts, c.py", ["c.py"]),
        ("x/**,!x/a.ts", ["c.py", "x/a.ts", "x/y/b.ts"]),
        ("x", []),
        ("X/**", []),
    ],
)
def test_patterns_are_a_shells(plan_of, patterns, matched):
    plan = plan_of({RULE: scoped(patterns)})
    assert [file for file in ("c.py", "x/a.ts", "x/y/b.ts") if plan.triggered([file])] == matched
    assert (loaded(plan), loaded(plan, Kind.SKILLS)) == ([], [RULE])


@pytest.mark.parametrize(
    ("files", "cause", "words"),
    [
        ({RULE: "Use cents."}, "always_on", "has no applyTo"),
        ({RULE: scoped("src/**", "globs")}, "always_on", "the key is applyTo, and not globs"),
        ({RULE: "\n" + scoped("src/**")}, "always_on", "does not start on the first line"),
        ({RULE: scoped("src/**,!src/b.py")}, "always_on", "every file outside src/b.py"),
        ({RULE: scoped("lib/**")}, "dead_glob", "no file in the project matches lib/**"),
        ({RULE: scoped("src/, *.py")}, "dead_glob", "needs ** after the /"),
        ({RULE: scoped("**") + "@b.md", "b.md": ""}, "skipped", "has no imports"),
        ({".github/instructions/a.md": "A."}, "skipped", "does not end in .instructions.md"),
        ({OWN: "Ask @team/core.\nSee @docs/a.md."}, "broken_import", "@docs/a.md names no file"),
        ({"AGENTS.md": "See @../a.md"}, "skipped", "only a relative path in the project"),
        ({"CLAUDE.md": "@AGENTS.md", "AGENTS.md": "A."}, "repeated", "gets it twice"),
        ({".github/skills/a/SKILL.md": "Body."}, "skipped", "no front matter"),
    ],
)
def test_a_file_that_loads_otherwise_than_it_reads_is_reported(plan_of, files, cause, words):
    plan = plan_of({"src/a.py": "", **files})
    (issue,) = (*plan.issues, *plan.unmatched())
    assert (issue.cause, issue.path, words in issue.message) == (cause, next(iter(files)), True)


def test_a_sound_project_has_no_fault(plan_of):
    files = {OWN: "See @../docs/a.md, `@b.md`.", "docs/a.md": "A.", ".claude/rules/b.md": "B."}
    plan = plan_of({**files, RULE: scoped("**/*.py"), "a.py": ""})
    assert (loaded(plan), faults(plan)) == (list(files), [])


def test_skills_past_the_limit_lose_their_descriptions(plan_of):
    text = f"---\ndescription: {'x' * 1_000}\n---\nBody."
    plan = plan_of({f".github/skills/s{n:02}/SKILL.md": text for n in range(15)})
    assert faults(plan) == [("cut", f".github/skills/s{n}/SKILL.md") for n in (13, 14)]


@pytest.mark.parametrize(
    "text",
    [
        "---\napplyTo: {a: b}\ndescription: [x]\nexcludeAgent: {}\n---\n",
        "---\napplyTo: '[, {, \\, !, **a**b**c**d**e**'\n---\n@\0.md @" + "x" * 5_000 + ".md",
        '---\n? [a]\n: b\nname: "\\ud83d"\napplyTo: "\\ud83d"\n---\n',
        "\ufeff---\r\n",
    ],
)
def test_odd_files_give_a_view(tmp_path, text):
    names = (OWN, RULE, ".github/skills/a/SKILL.md", ".github/agents/a.md", ".mcp.json")
    root = committed(tmp_path / "shop", dict.fromkeys(names, text))
    for command in (("show", "--read", OWN), ("advise",), ("cat", "--format", "request")):
        assert run(*command, root, "--agent", "copilot").code == 0


def test_a_project_with_only_its_files_defaults_to_copilot_and_its_model(tmp_path):
    settings = '// Ours.\n{"model": "gpt-4.1"}'
    root = committed(tmp_path / "shop", {OWN: "A.", ".github/copilot/settings.json": settings})
    shown = run("show", root, "--json").json
    assert (shown["agent"], shown["model"]) == ("copilot", "gpt-4.1")
