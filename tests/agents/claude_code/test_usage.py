"""Each request's usage counts once, however the client wrote it."""

import pytest

from fixtures.claude_log import Call, ClaudeLog, usage
from tests.agents.claude_code.support import MODEL, column, exchange, filler, said, succeed


def three_block_reply(log):
    log.prompt("List the files.")
    calls = [Call("Bash", {"command": "ls -la"})]
    log.reply("Listing them.", thinking="One command will do.", calls=calls, usage=usage(1_000))
    return log.records[-3:]


@pytest.mark.parametrize("has_request_id", [True, False])
def test_reply_split_over_records_is_one_turn(log, ask, has_request_id):
    # https://github.com/ccusage/ccusage/issues/994
    for record in three_block_reply(log):
        if not has_request_id:
            del record["requestId"]
    assert column(ask("turns"), "reported") == [1_000]

    log.results("app.py")
    log.reply("There is one.", usage=usage(1_100))
    _, thinking, text, call = said(ask("show", "--text"))
    assert (thinking, text) == ("One command will do.", "Listing them.")
    assert "ls -la" in call


def test_output_is_the_last_streamed_figure(log, ask):
    # https://github.com/ccusage/ccusage/issues/938
    for record, output in zip(three_block_reply(log), (4, 4, 200), strict=True):
        record["message"]["usage"]["output_tokens"] = output
    assert column(ask("turns"), "output") == [200]


def three_turns(log, middle):
    for each in (usage(100_000), middle, usage(101_000)):
        log.prompt("Go on.")
        log.reply("Going on.", usage=each)


ITERATIONS = [
    usage(100_010, type="message"),
    usage(30_000, type="advisor_message", model=MODEL),
    usage(100_990, type="message"),
]


def test_turn_with_server_iterations_is_as_large_as_its_last_message(log, ask, tmp_path):
    # https://github.com/anthropics/claude-code/issues/84738
    three_turns(log, usage(201_000, output=20, iterations=ITERATIONS))
    plain = ClaudeLog(model=MODEL)
    three_turns(plain, usage(100_990))
    expected = succeed("show", plain.write(tmp_path / "plain.jsonl"), "--turn", 2, "--json").json

    assert column(ask("turns"), "reported") == [100_000, 100_990, 101_000]
    shown = ask("show", "--turn", 2)
    assert (shown["total"], shown["window"]) == (100_990, 200_000)
    assert shown["warnings"] == expected["warnings"]


def test_cost_covers_every_server_iteration(log, ask):
    for each in [usage(201_000, output=20, iterations=ITERATIONS), *ITERATIONS]:
        log.prompt("Go on.")
        log.reply("Going on.", usage=each)
    together, *apart = column(ask("turns"), "cost")
    assert together == pytest.approx(sum(apart), abs=1e-4)
    assert min(apart) > 0.05


def test_rewound_prompt_leaves_the_history_but_not_the_bill(log, ask):
    # https://github.com/backnotprop/plannotator/pull/1141
    long_prompt = filler(5_000)
    first_reply = exchange(log, "Prompt 1.", "Reply 1.", 1_000)
    exchange(log, long_prompt, "Reply 2.", 6_020)
    log.rewind(first_reply)
    exchange(log, "Prompt 3.", "Reply 3.", 1_020)

    third = ask("show", "--turn", 3, "--text")
    assert said(third) == ["Prompt 1.", "Reply 1.", "Prompt 3."]
    assert min(part["tokens"] for part in third["parts"]) >= 0
    assert sum(third["kinds"].values()) == 1_020
    assert said(ask("show", "--turn", 2, "--text")) == ["Prompt 1.", "Reply 1.", long_prompt]
    turns = ask("turns")
    assert column(turns, "parent") == [None, 1, 1]
    first, rewound, _ = column(turns, "cost")
    assert rewound > 5 * first > 0
