"""Codex and Gemini CLI also log as the user's some text that the user never typed."""

import pytest

from tests.agents.codex.logs import Rollout
from tests.agents.gemini_cli import logs as gemini
from tests.support.running import run


def listed(log):
    return [(p["text"], p["state"]) for p in run("prompts", log, "--json").json["prompts"]]


@pytest.mark.parametrize(
    ("text", "typed"),
    [
        ("PLEASE IMPLEMENT THIS PLAN:\n# Never cache", None),
        ('<hook_prompt hook_run_id="1">Run the tests.</hook_prompt>', None),
        (
            "# Context from my IDE setup:\n\n## Open tabs\n\n## My request for Codex:\nFix it\n",
            "Fix it",
        ),
    ],
)
def test_codex_lists_only_what_was_typed(tmp_path, text, typed):
    log = Rollout().exchange("Start.", 5_000).exchange(text, 5_100).write(tmp_path)
    assert [text for text, _ in listed(log)] == list(filter(None, ["Start.", typed]))


def test_a_message_that_codex_keeps_over_a_compaction_is_listed_once(tmp_path):
    log = Rollout().exchange("yes", 5_000).exchange("Keep the old endpoint.", 5_100)
    log.add("compacted", message="So far.")
    assert listed(log.exchange("yes", 4_000).write(tmp_path)) == [
        ("yes", "present"),
        ("Keep the old endpoint.", "present"),
        ("yes", "present"),
    ]


def test_gemini_does_not_list_its_own_nudges(home):
    records = [gemini.HEADER, gemini.user("u", "Start."), gemini.reply("r", "")]
    records += [gemini.user("v", "System: Please continue."), gemini.reply("w", "Done.")]
    assert listed(gemini.write(home, records)) == [("Start.", "present")]
