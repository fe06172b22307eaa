import json

import pytest

from ctxscope.model.setup import LoadIssueKind
from tests.agents.claude_code.planning.support import causes, loaded, plan_of, rule
from tests.support.repositories import committed, write


def test_an_at_sign_in_prose_is_no_broken_import(tmp_path):
    text = "Ask @ann or @team/docs. Use @mock.patch, @scope/pkg, @/lib/x and @src. `@gone.md`"
    assert not plan_of(committed(tmp_path, {"CLAUDE.md": text, "src/a": ""})).issues


@pytest.mark.parametrize(
    ("target", "why"),
    [("gone.md", "no file"), ("a.md'", "punctuation"), ("d/", "folder"), ("d/a.mdx", ".mdx")],
)
def test_a_broken_import_has_its_line_and_reason(tmp_path, target, why):
    files = {"CLAUDE.md": f"---\na: b\n---\nSee @{target}\n", "a.md": "x", "d/a.mdx": "x"}
    (note,) = plan_of(committed(tmp_path, files)).issues
    assert (note.cause, note.path, note.line) == (LoadIssueKind.BROKEN_IMPORT, "CLAUDE.md", 4)
    assert why in note.message


def test_the_fifth_hop_is_cut(tmp_path):
    files = {"CLAUDE.md": "@1.md", **{f"{n}.md": f"Hop {n} @{n + 1}.md" for n in range(1, 6)}}
    (note,) = plan_of(committed(tmp_path, files)).issues
    assert (note.cause, note.path, note.unsent) == (LoadIssueKind.CUT, "4.md", files["5.md"])


def test_agents_md_is_shadowed_only_if_its_text_is_not_sent(tmp_path):
    plan = plan_of(committed(tmp_path, {"AGENTS.md": "Shared.", "CLAUDE.md": "Own."}))
    assert [(n.path, n.cause, n.unsent) for n in plan.issues] == [
        ("AGENTS.md", LoadIssueKind.SHADOWED, "Shared.")
    ]
    assert not plan_of(write(tmp_path, {"CLAUDE.md": "@AGENTS.md"})).issues
    (tmp_path / "CLAUDE.md").unlink()
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    assert not plan_of(tmp_path).issues


def test_a_nested_link_to_a_loaded_file_is_a_repeat(tmp_path):
    write(tmp_path, {"CLAUDE.md": "x", "p/a": ""})
    (tmp_path / "p/CLAUDE.md").symlink_to("../CLAUDE.md")
    assert causes(plan_of(committed(tmp_path, {}))) == [("p/CLAUDE.md", LoadIssueKind.REPEATED)]


@pytest.mark.parametrize("pattern", ["./src/*", "../a", "src/@(a|b).ts", "[a", "!a", "#a"])
def test_a_pattern_that_cannot_match_is_dead(tmp_path, pattern):
    plan = plan_of(committed(tmp_path, {".claude/rules/r.md": rule(json.dumps([pattern]))}))
    assert causes(plan) == [(".claude/rules/r.md", LoadIssueKind.DEAD_GLOB)]


def test_caps_give_the_text_that_is_lost(tmp_path):
    files = {"p/CLAUDE.md": "line\n" * 8000 + "Lost.", "CLAUDE.md": "x" * (4 << 20) + "!"}
    plan = plan_of(committed(tmp_path, files), "claude-sonnet-4-6")
    assert not loaded(plan)
    assert [(n.cause, n.line, n.unsent[-6:]) for n in plan.issues] == [
        (LoadIssueKind.SKIPPED, None, "xxxxx!"),
        (LoadIssueKind.CUT, 8001, "\nLost."),
    ]


def test_hooks_are_named_without_their_commands(tmp_path):
    def messages(*commands):
        hooks = [{"matcher": "Bash", "hooks": [{"command": command}]} for command in commands]
        files = {
            ".claude/settings.json": json.dumps({"hooks": {"PreToolUse": hooks}}),
        }
        notes = plan_of(committed(tmp_path, files)).issues
        assert {note.cause for note in notes} == {LoadIssueKind.UNMEASURED}
        return {note.message for note in notes}

    before, after = messages("lint SECRET"), messages("new SECRET", "lint SECRET")
    (added,) = after - before
    assert "PreToolUse" in added and "Bash" in added
    assert before < after and "SECRET" not in repr(after)
