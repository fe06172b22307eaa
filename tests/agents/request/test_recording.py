"""`ctxscope.record` saves what the real SDKs send, and changes nothing that they return."""

import asyncio
import gzip
import json
import os

import pytest

import ctxscope
from tests.agents.request import programs
from tests.agents.request.programs import Provider
from tests.support.running import run

ASK = {"messages": [{"role": "user", "content": "Hi."}], "max_tokens": 9}


@pytest.fixture(params=["anthropic", "openai"])
def sdk(request):
    return pytest.importorskip(request.param)


def create(client, **more):
    if hasattr(client, "chat"):
        return client.chat.completions.create(model="gpt-5.5", **ASK, **more)
    return client.messages.create(model="claude-sonnet-4-6", **ASK, **more)


def test_a_conversation_is_saved_as_sent_with_its_usage_and_no_key(sdk, tmp_path):
    provider, path = Provider(), tmp_path / "r.jsonl"
    client = ctxscope.record(ctxscope.record(provider.client(sdk), path), path)
    getattr(programs, f"chat_with_{sdk.__name__}")(client)
    bodies = [json.loads(run("cat", f"{path}@{n}", "--format", "request").out) for n in (1, 2, 3)]
    _, second, _ = ctxscope.load(path).turns
    assert bodies == provider.sent
    assert (second.reported, second.cache_read, second.cost > 0) == (340, 300, True)
    assert "made-up-key" not in path.read_text()
    assert os.name != "posix" or path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("is_async", [False, True])
@pytest.mark.parametrize("stream", [False, True])
def test_each_way_to_call_gives_the_usage_and_the_reply(sdk, tmp_path, is_async, stream):
    path = tmp_path / "r.jsonl"
    client = ctxscope.record(Provider().client(sdk, is_async=is_async), path)

    async def ask():
        answer = await create(client, stream=stream)
        return [event async for event in answer] if stream else [answer]

    assert asyncio.run(ask()) if is_async else list(create(client, stream=stream))
    (turn,) = run("turns", path, "--json").json["turns"]
    assert (turn["reported"] > 0, turn["output"], turn["action"]) == (True, 10, "read_file a.py")


def test_a_stream_that_is_left_early_is_still_a_turn(sdk, tmp_path):
    client = ctxscope.record(Provider().client(sdk), tmp_path / "r.jsonl")
    with create(client, stream=True) as stream:
        next(stream)
    assert len(ctxscope.load(tmp_path / "r.jsonl").turns) == 1


def test_a_packed_response_is_read_and_other_requests_and_errors_are_not_kept(tmp_path):
    httpx2, path = pytest.importorskip("httpx2"), tmp_path / "r.jsonl"

    def answer(request):
        said = {"usage": {"input_tokens": 7}, "error": "the key hunter2"}
        is_refused = request.url.query == b"refuse"
        packed = httpx2.ByteStream(
            gzip.compress(json.dumps(said if is_refused else {"usage": said["usage"]}).encode())
        )
        return httpx2.Response(
            401 if is_refused else 200, headers={"content-encoding": "gzip"}, stream=packed
        )

    client = ctxscope.record(httpx2.Client(transport=httpx2.MockTransport(answer)), path)
    others = ("messages/count_tokens", "models/count-tokens:rawPredict", "embeddings")
    for address in ("messages", "messages?refuse", *others):
        client.post(f"http://mock.invalid/v1/{address}", json={"model": "claude-opus-5-5", **ASK})
    assert [turn.reported for turn in ctxscope.load(path).turns] == [7, None]
    assert "hunter2" not in path.read_text()


def test_a_mistake_is_named_before_any_request(sdk, tmp_path):
    with pytest.raises(ctxscope.CtxscopeError, match="cannot write"):
        ctxscope.record(Provider().client(sdk), tmp_path / "no" / "r.jsonl")
    with pytest.raises(ctxscope.CtxscopeError, match="is not a client"):
        ctxscope.record(sdk, tmp_path / "r.jsonl")


def test_the_sdks_marks_for_an_absent_field_are_left_out(sdk):
    body = {"model": "gpt-5", **ASK}
    marked = {**body, "tools": sdk.NOT_GIVEN, "system": sdk.omit}
    assert ctxscope.load(marked).document().parts == ctxscope.load(body).document().parts


def test_a_recording_with_a_bom_crlf_and_a_cut_end_loses_no_whole_request(sdk, tmp_path):
    path = tmp_path / "r.jsonl"
    client = ctxscope.record(Provider().client(sdk), path)
    create(client)
    path.write_text(path.read_text() + '{"ctxscope_recording": 1, "re', "utf-8-sig", newline="\r\n")
    assert len(ctxscope.load(path).turns) == 1
    create(client)
    assert [turn.output for turn in ctxscope.load(path).turns] == [10, 10]


def test_a_redirected_request_is_one_turn_with_its_usage(tmp_path):
    httpx2, path = pytest.importorskip("httpx2"), tmp_path / "r.jsonl"

    class Moved(httpx2.BaseTransport):
        """Unlike the mock transport, a real one leaves the request unread."""

        def handle_request(self, request):
            if request.url.path == "/old/messages":
                return httpx2.Response(307, headers={"location": "/new/messages"})
            return httpx2.Response(200, json={"usage": {"input_tokens": 7}})

    client = ctxscope.record(httpx2.Client(transport=Moved(), follow_redirects=True), path)
    client.post("http://mock.invalid/old/messages", json={"model": "claude-opus-5-5", **ASK})
    assert [turn.reported for turn in ctxscope.load(path).turns] == [7]


def test_a_stream_that_is_closed_again_after_a_cancellation_is_one_turn(tmp_path):
    httpx2, path = pytest.importorskip("httpx2"), tmp_path / "r.jsonl"
    cancellations = [asyncio.CancelledError()]

    class Interrupted(httpx2.ByteStream):
        async def aclose(self):
            if cancellations:
                raise cancellations.pop()

    async def ask():
        transport = httpx2.MockTransport(lambda _: httpx2.Response(200, stream=Interrupted(b"")))
        client = ctxscope.record(httpx2.AsyncClient(transport=transport), path)
        async with client.stream("POST", "http://mock.invalid/v1/messages", json=ASK) as response:
            with pytest.raises(asyncio.CancelledError):
                await response.aclose()

    asyncio.run(ask())
    assert len(ctxscope.load(path).turns) == 1
