"""What a newcomer types, and the answer that sets them right."""

import pytest

from tests.support.running import run


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["hook", "--preview"], "No session was found"),
        (["diff"], "No session was found"),
        (["diff", "."], "The repo view has no earlier turn"),
        (["check", "--agent", "all"], "is only for show, sessions"),
        (["trace", "never", "edit", "migrations"], "put a sentence in quotes"),
        (["trace", "never", "demo", "--jsno"], "--json"),
        (["demo", "--jsno"], "Try 'ctxscope --help'"),
    ],
)
def test_a_mistake_is_named(tmp_path, words, said):
    ran = run(*words, cwd=tmp_path)
    assert ran.code == 2
    assert said in ran.err


@pytest.mark.parametrize("topic", [[], ["trace"]])
def test_help_is_a_word_too(tmp_path, topic):
    assert run("help", *topic, cwd=tmp_path).out == run(*topic, "--help", cwd=tmp_path).out


def test_all_unfolds_markdown_too(tmp_path):
    rules = tmp_path / ".claude" / "rules"
    rules.mkdir(parents=True)
    for number in range(12):
        (rules / f"{number}.md").write_text("---\npaths: ['*.py']\n---\nUse tabs.\n")
    assert "Add --all to see" in run("show", ".", "--markdown", cwd=tmp_path).out
    assert "Add --all to see" not in run("show", ".", "--markdown", "--all", cwd=tmp_path).out
