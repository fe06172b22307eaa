"""Small agents, built on real SDKs and instrumentations, that talk to a mock in this process."""

import json

from tests.conformance.rig.provider_api import ProviderApi

SCRIPT = (
    {"text": "I will look.", "tools": [["read_file", {"path": "a.py"}]]},
    {"text": "It adds.", "usage": {"input_tokens": 40, "cache_read_input_tokens": 300}},
    "You are welcome.",
)
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}


class Provider:
    """Keeps each body that an SDK sent."""

    def __init__(self):
        self.sent = []
        self._api = ProviderApi(lambda body: None)
        self._api.replies = list(SCRIPT)

    def client(self, sdk, *, is_async=False):
        import httpx2

        def answer(request):
            self.sent.append(json.loads(request.content))
            reply = self._api(len(self.sent), request.url.path, request.content)
            stream = httpx2.ByteStream(reply.text.encode())
            return httpx2.Response(
                reply.status, headers={"content-type": reply.media}, stream=stream
            )

        http = (httpx2.AsyncClient if is_async else httpx2.Client)(
            transport=httpx2.MockTransport(answer)
        )
        name = "Async" * is_async + {"anthropic": "Anthropic", "openai": "OpenAI"}[sdk.__name__]
        return getattr(sdk, name)(api_key="made-up-key", http_client=http, max_retries=0)


def chat_with_openai(client):
    tools = [{"type": "function", "function": {"name": "read_file", "parameters": SCHEMA}}]
    messages = [{"role": "system", "content": "Be brief."}]
    for prompt in ("What does a.py do?", None, "Thanks."):
        messages += [{"role": "user", "content": prompt}] if prompt else []
        done = client.chat.completions.create(model="gpt-5.5", messages=messages, tools=tools)
        reply = done.choices[0].message
        messages.append(reply.model_dump(exclude_none=True))
        for call in reply.tool_calls or ():
            messages.append({"role": "tool", "tool_call_id": call.id, "content": "total = 1 + 1"})


def chat_with_anthropic(client):
    tools, messages = [{"name": "read_file", "input_schema": SCHEMA}], []
    for prompt in ("What does a.py do?", None, "Thanks."):
        messages += [{"role": "user", "content": prompt}] if prompt else []
        reply = client.messages.create(
            model="claude-sonnet-4-6",
            system="Be brief.",
            messages=messages,
            tools=tools,
            max_tokens=99,
        )
        messages.append({"role": "assistant", "content": reply.content})
        for call in (block for block in reply.content if block.type == "tool_use"):
            result = {"type": "tool_result", "tool_use_id": call.id, "content": "total = 1 + 1"}
            messages.append({"role": "user", "content": [result]})


def chat_with_pydantic_ai(client, tracing, **settings):
    from pydantic_ai import Agent, InstrumentationSettings
    from pydantic_ai.models.instrumented import InstrumentedModel
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    def read_file(path: str) -> str:
        """Read a file."""
        return "total = 1 + 1"

    model = OpenAIChatModel("gpt-5.5", provider=OpenAIProvider(openai_client=client))
    traced = InstrumentedModel(model, InstrumentationSettings(tracer_provider=tracing, **settings))
    agent = Agent(traced, instructions="Be brief.", tools=[read_file])
    first = agent.run_sync("What does a.py do?")
    agent.run_sync("Thanks.", message_history=first.all_messages())


class Collector:
    """Writes spans as a collector's file exporter does: one OTLP object on each line."""

    def __init__(self, **limits):
        from opentelemetry.sdk.trace import SpanLimits, TracerProvider
        from opentelemetry.sdk.trace.export import SimpleSpanProcessor
        from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

        self._exporter = InMemorySpanExporter()
        self.tracing = TracerProvider(span_limits=SpanLimits(**limits))
        self.tracing.add_span_processor(SimpleSpanProcessor(self._exporter))

    def write(self, path):
        from google.protobuf.json_format import MessageToDict
        from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans

        spans = self._exporter.get_finished_spans()
        batches = (encode_spans(spans[at : at + 2]) for at in range(0, len(spans), 2))
        path.write_text("".join(json.dumps(MessageToDict(batch)) + "\n" for batch in batches))
        return path
