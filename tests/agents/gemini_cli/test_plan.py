import subprocess

import pytest

import ctxscope
from ctxscope.agents.gemini_cli.agent import GEMINI_CLI
from ctxscope.agents.planning import Assumptions
from ctxscope.workspace.tree import Tree
from tests.conformance.rig.scenario import write_files

SKILL = "---\nname: ship\ndescription: Ships it.\n---\nSteps.\n"


def repo(root, files):
    write_files(root, files)
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


def texts(document, kind):
    return [(part.path, part.text) for part in document.parts if part.kind == kind and part.path]


def test_files_load_in_sorted_order_after_the_users_own(tmp_path, home):
    write_files(home, {".gemini/GEMINI.md": "Mine."})
    repo(tmp_path, {"GEMINI.md": "\ufeffRoot.\r\n", "App/GEMINI.md": "App."})
    document = ctxscope.assemble(tmp_path / "App")
    assert document.agent == "gemini-cli"
    assert texts(document, "instructions") == [
        (str(home / ".gemini/GEMINI.md"), "Mine."),
        ("App/GEMINI.md", "App."),
        ("GEMINI.md", "Root."),
    ]


def test_imports_are_inlined_and_a_broken_one_is_noted_with_its_line(tmp_path):
    document = ctxscope.assemble(repo(tmp_path, {"GEMINI.md": "@a.md `@b`\nask @ops", "a.md": "A"}))
    ((_, text),) = texts(document, "instructions")
    assert text.startswith(
        "<!-- Imported from: a.md -->\nA\n<!-- End of import from: a.md --> `@b`"
    )
    assert [(note.cause, note.line) for note in document.notes] == [("broken_import", 2)]


def test_imports_that_multiply_are_refused(tmp_path):
    files = {f"f{n}.md": f"@f{n + 1}.md " * 30 for n in range(5)}
    with pytest.raises(ctxscope.CtxscopeError, match="imports too much"):
        ctxscope.assemble(repo(tmp_path, {"GEMINI.md": "@f0.md", **files}))


def test_agents_md_is_noted_until_the_setting_adds_it(tmp_path):
    repo(tmp_path, {"GEMINI.md": "G", "AGENTS.md": "A"})
    assert [(n.path, n.unsent) for n in ctxscope.assemble(tmp_path).notes] == [("AGENTS.md", "A")]
    write_files(
        tmp_path, {".gemini/settings.json": {"json": {"context": {"fileName": "AGENTS.md"}}}}
    )
    document = ctxscope.assemble(tmp_path)
    assert texts(document, "instructions") == [("AGENTS.md", "A"), ("GEMINI.md", "G")]
    assert not document.notes


def test_nested_files_and_skill_bodies_wait_until_they_are_needed(tmp_path):
    files = {"GEMINI.md": "G", "a/GEMINI.md": "A", "a/b/GEMINI.md": "B", "a/b/x.py": "x"}
    repo(tmp_path, files | {".agents/skills/ship/SKILL.md": SKILL})
    waiting = [(each.text, each.trigger) for each in ctxscope.assemble(tmp_path).on_demand]
    assert waiting == [("A", "a/**"), ("B", "a/b/**"), ("Steps.", "when invoked")]
    document = ctxscope.assemble(tmp_path, read=["a/b/x.py", "a/b/x.py"])
    assert texts(document, "rules") == [("a/GEMINI.md", "A"), ("a/b/GEMINI.md", "B")]
    assert texts(document, "files") == [("a/b/x.py", "x")] * 2
    plan = GEMINI_CLI.planner.plan(Tree(tmp_path), tmp_path, "gemini-2.5-pro", Assumptions())
    due = plan.triggered(["top.py", "a/1.py", "a/c/2.py", "a/b/x.py", "ab/3.py"])
    assert {file: [s.text for s in rules] for file, rules in due} == {
        "a/1.py": ["A"],
        "a/b/x.py": ["A", "B"],
    }


def test_project_only_view_is_the_same_wherever_the_checkout_is(tmp_path):
    files = {"GEMINI.md": "@gone.md", "a/GEMINI.md": "A", ".gemini/skills/ship/SKILL.md": SKILL}
    one, other = (
        ctxscope.assemble(repo(tmp_path / name, files) / "a", project_only=True)
        for name in ("one", "some/other/place")
    )
    assert one.parts == other.parts
    assert [path for path, _ in texts(one, "instructions")] == ["GEMINI.md", "a/GEMINI.md"]
