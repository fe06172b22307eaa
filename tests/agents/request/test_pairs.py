"""Requests with their responses, in JSON Lines, an array or a HAR file."""

import base64
import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ctxscope
from tests.support import bodies
from tests.support.damage import JUNK, check_damaged, slots
from tests.support.running import run

SECRET = {"name": "x-api-key", "value": "hunter2"}
TEXT = [{"type": "text", "text": "Done."}]
MESSAGES = [{"role": "user", "content": "Hi."}]
CLAUDE = {"input_tokens": 400, "cache_read_input_tokens": 600, "output_tokens": 20}
CHAT = {
    "prompt_tokens": 1000,
    "completion_tokens": 20,
    "prompt_tokens_details": {"cached_tokens": 600},
}
RESPONSE = {
    "output": [{"type": "message", "role": "assistant", "content": TEXT}],
    "usage": {
        "input_tokens": 1000,
        "output_tokens": 20,
        "input_tokens_details": {"cached_tokens": 600},
    },
}
GEMINI = {
    "candidates": [{"content": {"role": "model", "parts": [{"text": "Done."}]}}],
    "usageMetadata": {
        "promptTokenCount": 1000,
        "cachedContentTokenCount": 600,
        "candidatesTokenCount": 5,
        "thoughtsTokenCount": 15,
    },
}
EXCHANGES = {
    "anthropic": (
        "/v1/messages",
        {"model": "claude-sonnet-4-6", "messages": MESSAGES},
        {"content": TEXT, "usage": CLAUDE},
        [
            {"message": {"usage": {**CLAUDE, "output_tokens": 1}}},
            {"index": 0, "content_block": {"type": "text", "text": ""}},
            *({"index": 0, "delta": {"text": text}} for text in ("Do", "ne.")),
            {"usage": {"output_tokens": 20}},
        ],
    ),
    "chat": (
        "/v1/chat/completions",
        {"model": "gpt-5", "messages": MESSAGES},
        {"choices": [{"message": {"role": "assistant", "content": "Done."}}], "usage": CHAT},
        [
            *({"choices": [{"delta": {"content": text}}], "usage": None} for text in ("Do", "ne.")),
            {"choices": [], "usage": CHAT},
        ],
    ),
    "responses": (
        "/v1/responses",
        {"model": "gpt-5", "input": "Hi."},
        RESPONSE,
        [{"response": {"output": []}}, {"delta": "Done."}, {"response": RESPONSE}],
    ),
    "gemini": (
        "/v1beta/models/gemini-2.5-flash:generateContent?key=hunter2",
        {"contents": [{"role": "user", "parts": [{"text": "Hi."}]}]},
        GEMINI,
        [GEMINI],
    ),
}


def streamed(events):
    return "".join(f"data: {json.dumps(event)}\r\n\r\n" for event in events) + "data: [DONE]\n\n"


def pair(url, body, response):
    return {
        "request": {"url": url, "headers": [SECRET], "body": body, "timestamp": 1_790_000_000.5},
        "response": {"headers": [SECRET], "body": response},
    }


def har(url, body, response):
    text = response if isinstance(response, str) else json.dumps(response)
    content = {"text": base64.b64encode(text.encode()).decode(), "encoding": "base64"}
    entries = [
        {
            "startedDateTime": "2026-09-21T10:00:00.000Z",
            "request": {"url": to, "headers": [SECRET], "postData": {"text": json.dumps(body)}},
            "response": {"content": content},
        }
        for to in (url, "/v1/embeddings")
    ]
    return {"log": {"entries": [*entries, {"request": {"url": "/logo.png"}}]}}


@pytest.mark.parametrize("name", EXCHANGES)
@pytest.mark.parametrize("is_streamed", [False, True])
@pytest.mark.parametrize("save", [pair, har, lambda *given: [pair(*given)]])
def test_a_response_gives_usage_cost_and_reply_and_no_header(tmp_path, name, is_streamed, save):
    url, body, whole, events = EXCHANGES[name]
    path = tmp_path / "saved.json"
    saved = save(url, body, streamed(events) if is_streamed else whole)
    path.write_text(json.dumps(saved, indent=2), "utf-8-sig", newline="\r\n")
    listed = run("turns", path, "--json")
    (turn,) = listed.json["turns"]
    assert (turn["reported"], turn["cache_read"], turn["output"]) == (1000, 600, 20)
    assert (turn["model"], turn["action"]) == (body.get("model", "gemini-2.5-flash"), "Done.")
    assert (turn["time"][:10], listed.json["warnings"]) == ("2026-09-21", [])
    assert run("cost", path, "--json").json["total"] == pytest.approx(turn["cost"])
    assert json.loads(run("cat", path, "--format", "request").out) == body
    assert "hunter2" not in listed.out + run("show", path, "--json", "--text").out


def test_an_array_of_bodies_and_a_body_as_bytes_load(tmp_path):
    sent = [bodies.plain("a"), bodies.plain("a", "b", "c")]
    (tmp_path / "r.json").write_text(json.dumps(sent))
    assert [turn.parent for turn in ctxscope.load(tmp_path / "r.json").turns] == [None, 1]
    as_bytes = ctxscope.load(json.dumps(sent[0]).encode())
    assert as_bytes.document().parts == ctxscope.load(sent[0]).document().parts


def test_a_kind_that_is_absent_is_zero_and_a_misspelt_one_is_an_error():
    kinds = ctxscope.load(bodies.plain("a")).document().kinds
    assert (kinds["tools"], "tools" in kinds, str(kinds)[:10]) == (0, False, "{'prompt':")
    with pytest.raises(KeyError):
        kinds["tool"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (json.dumps({"ctxscope_recording": 2, "request": bodies.plain("a")}), "newer ctxscope"),
        ("interactions:\n- request:\n    body: '{}'\n", "not a log"),
        (json.dumps({"interactions": [{"request": {"body": bodies.plain("a")}}]}), "not a log"),
        (json.dumps({"log": {"entries": []}}), "no request"),
    ],
)
def test_what_cannot_be_read_is_refused(tmp_path, text, said):
    (tmp_path / "saved").write_text(text)
    ran = run("show", tmp_path / "saved")
    assert (ran.code, said in ran.err) == (2, True)


@pytest.mark.parametrize("named", ["fetch", "fetch:where"])
def test_a_named_read_tool_has_its_repeated_reads_found(tmp_path, named):
    messages, sent = list(MESSAGES), []
    for id_ in "abc":
        call = {"type": "tool_use", "id": id_, "name": "fetch", "input": {"where": "a.py"}}
        result = {"type": "tool_result", "tool_use_id": id_, "content": "total = 1\n" * 400}
        messages += [
            {"role": "assistant", "content": [call]},
            {"role": "user", "content": [result]},
        ]
        sent.append({"model": "claude-sonnet-4-6", "messages": list(messages)})
    path = bodies.write(tmp_path / "r.jsonl", *sent)
    assert "--read-tool" in run("advise", path).prose
    findings = run("advise", path, "--read-tool", named, "--json").json["findings"]
    assert ("repeated-read", "a.py") in [(f["rule"], f["path"]) for f in findings]
    assert ctxscope.load(sent, read_tools=named).document().kinds["files"] > 0


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(EXCHANGES)), st.randoms(), st.lists(JUNK, min_size=1, max_size=4))
def test_damaged_pairs_add_up_or_are_refused(tmp_path, name, random, junks):
    url, body, whole, events = EXCHANGES[name]
    saved = (pair(url, body, whole), pair(url, body, events), har(url, body, whole))
    records = [copy.deepcopy(record) for record in saved]
    for junk in junks:
        holder, key = random.choice(list(slots(random.choice(records))))
        holder[key] = copy.deepcopy(junk)
    check_damaged(bodies.write(tmp_path / "r.jsonl", *records))


def chunks(*choices):
    return [{"choices": [{"index": index, "delta": delta}]} for index, delta in choices]


def gemini_chunks(*parts):
    return [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]


@pytest.mark.parametrize(
    ("name", "events"),
    [
        ("chat", chunks((0, {"content": "Do"}), (1, {"content": "No."}), (0, {"content": "ne."}))),
        ("chat", chunks((0, {"refusal": "Do"}), (0, {"refusal": "ne."}))),
        (
            "gemini",
            gemini_chunks({"text": "Hm.", "thought": True}, {"text": "Do"}, {"text": "ne."}),
        ),
    ],
)
def test_a_streamed_reply_is_put_together_as_the_whole_one_reads(tmp_path, name, events):
    url, body, *_ = EXCHANGES[name]
    path = bodies.write(tmp_path / "r.jsonl", pair(url, body, streamed(events)))
    assert run("turns", path, "--json").json["turns"][0]["action"] == "Done."


def test_requests_of_one_second_are_put_in_the_order_sent(tmp_path):
    later, earlier = (
        {"request": bodies.plain(*texts), "timestamp": 1_790_000_000 + fraction}
        for texts, fraction in (("abc", 0.75), ("a", 0.25))
    )
    turns = ctxscope.load(bodies.write(tmp_path / "r.jsonl", later, earlier)).turns
    assert [turn.parent for turn in turns] == [None, 1]


@pytest.mark.parametrize(
    ("thread", "fidelity"),
    [
        ({"type": "create"}, "verified"),
        ({"type": "continue", "previous_message_id": "msg_1"}, "partial"),
    ],
)
def test_a_body_that_continues_a_thread_of_the_providers_is_partial(thread, fidelity):
    assert ctxscope.load(bodies.anthropic() | {"thread": thread}).document().fidelity == fidelity
