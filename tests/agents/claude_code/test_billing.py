"""Each request is one turn, at its own size and price, however its usage was written."""

import pytest

from fixtures.claude_log import Call, ClaudeLog, usage
from tests.support.documents import load, say


def turns(log, folder):
    return load(log, folder).turns


def billed(folder, model="claude-opus-4-8", **fields):
    log = ClaudeLog(model=model)
    log.prompt("Go.")
    log.reply("Done.", usage=usage(100_000, output=1_000, **fields))
    return turns(log, folder)[0]


@pytest.mark.parametrize("later", [usage(0, output=0), usage(2, output=0), {"input_tokens": "?"}])
def test_a_zeroed_or_garbled_record_does_not_wipe_a_good_one(tmp_path, later):
    log = ClaudeLog()
    log.prompt("Go.")
    log.reply("Done.", thinking="Hm.", usage=usage(2, cache_read=30_000))
    log.records[-1]["message"]["usage"] = later
    assert [(turn.reported, turn.output) for turn in turns(log, tmp_path)] == [(30_002, 10)]


def test_usage_that_is_written_as_strings_is_read(tmp_path):
    log = ClaudeLog()
    log.prompt("Go.")
    log.reply("Done.", usage={"input_tokens": "900", "output_tokens": "5"})
    assert [(turn.reported, turn.output) for turn in turns(log, tmp_path)] == [(900, 5)]


@pytest.mark.parametrize("request_id", [{}, {"requestId": None}, {"requestId": "req_same"}])
def test_requests_that_share_a_message_id_stay_apart(tmp_path, request_id):
    log = ClaudeLog()
    log.prompt("Build it.")
    for size in (20_000, 26_000, 32_000):
        log.call("Bash", {"command": "make"}, f"built {size}", usage=usage(size), **request_id)
        log.records[-2]["message"]["id"] = "msg_same"
    session = load(log, tmp_path)
    assert [turn.reported for turn in session.turns] == [20_000, 26_000, 32_000]
    seen = [part for part in session.document().parts if part.kind != "unseen"]
    assert [part.role for part in seen[-4:]] == ["assistant", "user"] * 2


def test_a_result_between_two_blocks_of_one_reply_does_not_split_it(tmp_path):
    log = ClaudeLog()
    log.prompt("Build it.")
    log.reply(
        calls=[Call("Bash", {"command": "a"}), Call("Bash", {"command": "b"})], usage=usage(900)
    )
    log.results("one", "two")
    first_call, second_call, first_result, second_result = log.records[1:]
    second_call["parentUuid"] = first_result["uuid"]
    log.records[1:] = [first_call, first_result, second_call, second_result]
    assert len(turns(log, tmp_path)) == 1


@pytest.mark.parametrize(("written_first", "extra"), [(0, 0), (200, 98_000 * 2e-6 + 200 * 10e-6)])
def test_a_fallback_has_the_serving_size_and_a_declined_pass_costs_only_if_it_wrote(
    tmp_path, written_first, extra
):
    declined = {
        "type": "message",
        "model": "claude-sonnet-5-5",
        **usage(98_000, output=written_first),
    }
    served = {"type": "fallback_message", **usage(100_000, output=1_000)}
    turn = billed(tmp_path, iterations=[declined, served])
    assert (turn.reported, turn.cost) == (100_000, pytest.approx(0.525 + extra))


@pytest.mark.parametrize(
    ("fields", "dollars"),
    [
        ({"inference_geo": "us"}, 0.525 * 1.1),
        ({"inference_geo": "global"}, 0.525),
        ({"server_tool_use": {"web_search_requests": 3}}, 0.555),
        ({"service_tier": "batch"}, 0.525 / 2),
        ({"speed": "fast"}, 0.525 * 2),
    ],
)
def test_each_billing_field_is_read(tmp_path, fields, dollars):
    assert billed(tmp_path, **fields).cost == pytest.approx(dollars)


def test_a_model_that_the_catalog_lacks_is_priced_from_the_table(tmp_path):
    assert billed(tmp_path, model="claude-opus-5-6").cost == pytest.approx(0.42)


@pytest.mark.parametrize("model", ["claude-opus-5-6", "claude-ballad-9"])
@pytest.mark.parametrize("is_a_guess", [False, True])
def test_the_clients_own_cost_beats_the_table_unless_it_guessed(tmp_path, model, is_a_guess):
    log = ClaudeLog(model=model)
    say(log, "Go.", 100_000)
    figures = {"inputTokens": 100_000, "outputTokens": 10, "costUSD": 0.7}
    log.raw(
        {"type": "cost-state", "modelUsage": {model: figures}, "hasUnknownModelCost": is_a_guess}
    )
    assert (turns(log, tmp_path)[0].cost == pytest.approx(0.7)) is not is_a_guess
