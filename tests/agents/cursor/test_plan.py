import pytest

import ctxscope
from ctxscope.agents.cursor.agent import CURSOR
from ctxscope.agents.planning import Assumptions
from ctxscope.workspace.tree import Tree
from tests.conformance.rig.scenario import write_files
from tests.support.running import run

FILES = {
    "AGENTS.md": "Shared.",
    ".cursorrules": "Legacy.",
    ".cursor/rules/always.mdc": "---\nalwaysApply: true\nglobs: src/**\n---\nAlways.",
    ".cursor/rules/deep/ts.mdc": "---\ndescription: TS\nglobs: **/*.ts\n---\nTyped.",
    ".cursor/rules/asked.mdc": "---\ndescription: How to ship\nglobs:\n---\nShip.",
    ".cursor/rules/manual.mdc": "---\nalwaysApply: false\n---\nManual.",
    ".cursor/rules/plain.md": "Ignored.",
    "web/AGENTS.md": "Web.",
    "web/a.ts": "let a",
}


def sent(document):
    return [(part.kind, part.text) for part in document.parts]


def plan(root):
    return CURSOR.planner.plan(Tree(root), root, "auto", Assumptions())


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_rule_applies_as_its_front_matter_says(tmp_path, saved):
    write_files(tmp_path, {name: saved(text) for name, text in FILES.items()})
    document = ctxscope.assemble(tmp_path, agent="cursor")
    always = [("instructions", text) for text in ("Shared.", "Legacy.", "Always.")]
    assert sent(document) == [*always, ("skills", "How to ship")]
    assert {each.text: each.trigger for each in document.on_demand} == {
        "Typed.": "**/*.ts",
        "Web.": "web/**",
        "Ship.": "when the agent asks for it",
        "Manual.": "when @-mentioned",
    }


def test_read_attaches_its_rules_once(tmp_path):
    write_files(tmp_path, FILES)
    document = ctxscope.assemble(tmp_path, agent="cursor", read=["web/a.ts", "web/a.ts"])
    read = ("files", "let a")
    assert sent(document)[4:] == [read, ("rules", "Typed."), ("rules", "Web."), read]


def test_view_says_what_is_ignored_and_that_it_was_not_observed(tmp_path):
    write_files(tmp_path, FILES | {".cursor/rules/up.mdc": "---\nglobs: ../x/*\n---\nUp."})
    document = ctxscope.assemble(tmp_path, agent="cursor")
    assert {note.path.rpartition("/")[2]: note.cause for note in document.notes} == {
        ".cursor": "unmeasured",
        "always.mdc": "always_on",
        "plain.md": "skipped",
        "up.mdc": "dead_glob",
    }
    assert "follows Cursor's documentation and was not observed" in document.warnings[0]


@pytest.mark.parametrize(
    "globs",
    [
        "*.ts,*.tsx",
        "**/*.{ts,tsx}",
        '"*.ts", "*.tsx"',
        '["./src/*.ts", "src/**/*.tsx"]',
        "[*.ts, *.tsx]",
        "\n  - src/*.ts\n  - '*.tsx'",
    ],
)
@pytest.mark.parametrize("folder", ["", "[app]/"])
def test_globs_are_read_however_they_are_written(tmp_path, globs, folder):
    write_files(tmp_path, {f"{folder}.cursor/rules/r.mdc": f"---\nglobs: {globs}\n---\nRule."})
    files = [f"{folder}src/a.ts", f"{folder}src/b.tsx", f"{folder}src/c.py"]
    assert [bool(plan(tmp_path).triggered([file])) for file in files] == [True, True, False]
    assert [file for file, _ in plan(tmp_path).triggered(files)] == files[:1]


def test_compaction_is_refused_since_it_is_not_documented(tmp_path):
    write_files(tmp_path, FILES)
    ran = run("compaction", tmp_path, "--agent", "cursor")
    assert (ran.code, "does not document" in ran.err) == (2, True)
