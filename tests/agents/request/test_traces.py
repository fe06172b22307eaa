"""Traces give the requests that were sent, or say what they lack."""

import copy
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ctxscope
from tests.agents.request import programs
from tests.agents.request.programs import Collector, Provider
from tests.support import bodies
from tests.support.damage import JUNK, check_damaged, slots
from tests.support.running import run


def parts(source, turn):
    found = ctxscope.load(source).document(turn).parts
    return [(p.kind, p.origin, p.text) for p in found if p.kind not in ("unseen", "tools")]


def assert_gives_what_was_sent(path, sent):
    session = ctxscope.load(path)
    assert [turn.parent for turn in session.turns] == [None, 1, 2]
    assert (session.turns[1].reported, session.turns[1].cache_read) == (340, 300)
    for turn in (1, 2, 3):
        assert parts(path, turn) == parts(sent, turn)
        assert session.document(turn).fidelity == "rebuilt"
        assert "read_file" in [part.label for part in session.document(turn).parts]


@pytest.fixture
def trace_pydantic_ai(tmp_path):
    pytest.importorskip("pydantic_ai")

    def trace(**settings):
        provider, collector = Provider(), Collector()
        client = provider.client(pytest.importorskip("openai"), is_async=True)
        programs.chat_with_pydantic_ai(client, collector.tracing, **settings)
        return collector.write(tmp_path / "spans.jsonl"), provider.sent

    return trace


@pytest.fixture(params=["OpenAI", "Anthropic"])
def trace_openinference(request, tmp_path):
    name = request.param.lower()
    library = pytest.importorskip(f"openinference.instrumentation.{name}")
    instrumentor = getattr(library, f"{request.param}Instrumentor")()

    def trace(**limits):
        provider, collector = Provider(), Collector(**limits)
        instrumentor.instrument(tracer_provider=collector.tracing)
        getattr(programs, f"chat_with_{name}")(provider.client(pytest.importorskip(name)))
        return collector.write(tmp_path / "spans.jsonl"), provider.sent

    yield trace
    instrumentor.uninstrument()


def test_pydantic_ais_spans_give_what_was_sent(trace_pydantic_ai):
    assert_gives_what_was_sent(*trace_pydantic_ai())


def test_openinferences_spans_give_what_was_sent(trace_openinference):
    assert_gives_what_was_sent(*trace_openinference())


def test_the_flat_keys_alone_give_what_was_sent(trace_openinference):
    path, sent = trace_openinference()
    path.write_text(path.read_text().replace('"input.value"', '"other"'))
    assert_gives_what_was_sent(path, sent)


def test_dropped_attributes_make_a_turn_partial(trace_openinference):
    document = ctxscope.load(trace_openinference(max_span_attributes=22)[0]).document()
    assert document.fidelity == "partial"
    assert "OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT" in " ".join(document.warnings)


def test_hidden_inputs_name_their_switch(trace_openinference, monkeypatch):
    monkeypatch.setenv("OPENINFERENCE_HIDE_INPUTS", "true")
    document = ctxscope.load(trace_openinference()[0]).document(2)
    assert (document.fidelity, document.total) == ("partial", 340)
    assert "OPENINFERENCE_HIDE_" in " ".join(document.warnings)


def test_spans_with_no_content_give_sizes_and_cost_and_name_the_switch(trace_pydantic_ai):
    result = run("turns", trace_pydantic_ai(include_content=False)[0], "--json").json
    assert (result["turns"][1]["reported"], result["total_cost"] > 0) == (340, True)
    assert "include_content=True" in result["warnings"][0]


def span(second, trace, **attributes):
    def wrapped(value):
        if isinstance(value, int):
            return {"intValue": str(value)}
        return {"stringValue": value if isinstance(value, str) else json.dumps(value)}

    return {
        "traceId": trace,
        "spanId": f"{second:016x}",
        "startTimeUnixNano": str((1_790_000_000 + second) * 10**9),
        "attributes": [{"key": key, "value": wrapped(value)} for key, value in attributes.items()],
    }


def chat(second, trace, *texts, size=100, **more):
    messages = [
        {"role": ("user", "assistant")[at % 2], "parts": [{"type": "text", "content": text}]}
        for at, text in enumerate(texts)
    ]
    attributes = {
        "gen_ai.operation.name": "chat",
        "gen_ai.request.model": "gpt-5",
        "gen_ai.usage.input_tokens": size,
        "gen_ai.input.messages": messages,
    }
    return span(second, trace, **attributes | more)


def agent(second, trace, session):
    attributes = {"gen_ai.operation.name": "invoke_agent", "gen_ai.usage.input_tokens": 9000}
    return span(second, trace, **attributes, **{"gen_ai.conversation.id": session})


def batch(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def two_sessions():
    return [
        batch(chat(3, "a", "Hi.", "Yes?", "More.", size=130), chat(2, "b", "Hi.", size=120)),
        batch(chat(1, "a", "Hi.", size=110), agent(0, "a", "alpha"), agent(0, "b", "beta")),
    ]


def test_spans_are_put_in_order_and_in_their_sessions_and_count_once(tmp_path):
    path = bodies.write(tmp_path / "s.jsonl", *two_sessions(), two_sessions()[0])

    def turns(ref):
        return [(turn.reported, turn.parent) for turn in ctxscope.load(ref).turns]

    assert turns(path) == [(110, None), (120, None), (130, 1)]
    assert turns(f"{path}#al") == [(110, None), (130, 1)]
    assert "holds 2 sessions" in run("show", path).err
    assert "alpha, beta" in run("show", f"{path}#gamma").err


@pytest.mark.parametrize(
    "lacking",
    [
        chat(1, "a", "Only the new message.", size=20_000),
        chat(1, "a", **{"gen_ai.input.messages": '[{"role": "user", "parts": [{"ty'}),
        chat(1, "a", "Hi.", **{"gen_ai.tool.definitions": [{"name": "search"}]}),
        span(1, "a", **{"gen_ai.request.model": "gpt-5", "gen_ai.prompt.1.content": "Hi."}),
    ],
)
def test_a_span_that_lacks_some_of_the_request_is_partial(tmp_path, lacking):
    path = bodies.write(tmp_path / "s.jsonl", batch(lacking))
    assert ctxscope.load(path).document().fidelity == "partial"


def test_spans_of_the_wrong_shape_are_counted(tmp_path):
    path = bodies.write(tmp_path / "s.jsonl", batch(7, {"attributes": 1}, chat(1, "a", "Hi.")))
    assert "a span has the wrong shape (and 1 more)" in run("show", path).err


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(), st.lists(JUNK, min_size=1, max_size=4))
def test_damaged_spans_add_up_or_are_refused(tmp_path, random, junks):
    call = {"type": "tool_call", "id": "c", "name": "read", "arguments": {"path": "a"}}
    result = {"type": "tool_call_response", "id": "c", "response": "A."}
    content = {
        "gen_ai.input.messages": [
            {"role": "assistant", "parts": [call, {"type": "reasoning", "content": "Hm."}]},
            {"role": "tool", "parts": [result, {"type": "blob", "modality": "image"}]},
        ],
        "gen_ai.output.messages": [{"role": "assistant", "parts": [dict(call)]}],
        "gen_ai.tool.definitions": [{"name": "read", "parameters": {}}],
    }
    flat = {"llm.token_count.prompt": 9, "llm.input_messages.0.message.tool_calls.0.a.id": "c"}
    holder, key = random.choice(list(slots(content)))
    holder[key] = copy.deepcopy(junks[0])
    records = [*two_sessions(), batch(chat(4, "c", **content), span(5, "c", **flat))]
    for junk in junks[1:]:
        holder, key = random.choice(list(slots(random.choice(records))))
        holder[key] = copy.deepcopy(junk)
    check_damaged(bodies.write(tmp_path / "s.jsonl", *records))


def test_spans_saved_with_a_bom_crlf_blank_lines_and_a_cut_end_give_the_same_turns(tmp_path):
    path = bodies.write(tmp_path / "s.jsonl", *two_sessions())
    clean = run("turns", path, "--json").json
    path.write_text(path.read_text() + '\n{"resourceSpans": [{"sc', "utf-8-sig", newline="\r\n")
    saved = run("turns", path, "--json").json
    assert (saved["turns"], len(saved["turns"])) == (clean["turns"], 3)
    assert "line 4 is half written" in " ".join(saved["warnings"])


def sent_in(tmp_path, *spans):
    path = bodies.write(tmp_path / "s.jsonl", batch(*spans))
    return json.loads(run("cat", path, "--format", "request").out)["messages"]


def test_a_number_in_structured_messages_stays_a_number(tmp_path):
    def table(**fields):
        return {"kvlistValue": {"values": [{"key": k, "value": v} for k, v in fields.items()]}}

    def one(value):
        return {"arrayValue": {"values": [value]}}

    call = table(type={"stringValue": "tool_call"}, arguments=table(offset={"intValue": "-5"}))
    structured = chat(1, "a")
    structured["attributes"][-1]["value"] = one(
        table(role={"stringValue": "assistant"}, parts=one(call))
    )
    (message,) = sent_in(tmp_path, structured)
    assert message["tool_calls"][0]["function"]["arguments"] == '{"offset": -5}'


def test_a_part_that_the_model_did_not_see_is_left_out(tmp_path):
    messages = [
        {"role": "system", "parts": [{"type": "text", "content": "Old.", "visible": False}]},
        {"role": "user", "parts": [{"type": "text", "content": "Hi."}]},
    ]
    sent = sent_in(tmp_path, chat(1, "a", **{"gen_ai.input.messages": messages}))
    assert sent == [{"role": "user", "content": "Hi."}]


@pytest.mark.parametrize(
    ("media_type", "type_"), [("image/png", "image_url"), ("audio/wav", "blob")]
)
def test_pydantic_ais_older_binary_part_is_not_counted_as_text(tmp_path, media_type, type_):
    part = {"type": "binary", "media_type": media_type, "content": "AAAA"}
    messages = [{"role": "user", "parts": [part]}]
    (message,) = sent_in(tmp_path, chat(1, "a", **{"gen_ai.input.messages": messages}))
    assert [block["type"] for block in message["content"]] == [type_]
