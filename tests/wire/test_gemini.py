import pytest

from ctxscope.model.segment import BlockType
from ctxscope.wire import gemini


def segments(contents):
    return [segment for message in gemini.messages(contents) for segment in message.segments]


@pytest.mark.parametrize(
    ("tools", "system"),
    [
        ("functionDeclarations", "systemInstruction"),
        ("function_declarations", "system_instruction"),
    ],
)
def test_head_has_each_tool_then_the_system_prompt_in_either_spelling(tools, system):
    request = {
        "tools": [{tools: [{"name": "a"}, {"name": "b"}]}, {"googleSearch": {}}],
        system: {"parts": [{"text": "Be brief."}]},
    }
    labels = [segment.label for segment in gemini.head(request).segments]
    assert labels == ["a", "b", "googleSearch", "System prompt"]


@pytest.mark.parametrize("contents", ["hi", ["hi"], {"parts": {"text": "hi"}}, [{"text": "hi"}]])
def test_shorthand_contents_are_one_prompt(contents):
    assert [(segment.kind, segment.text) for segment in segments(contents)] == [("prompt", "hi")]


def test_calls_results_and_thoughts_have_their_forms():
    call = {"functionCall": {"name": "f", "args": {"n": 1}}}
    results = [{"output": "two\nlines"}, {"error": "no"}, {"value": 3}]
    found = segments(
        [
            {"role": "model", "parts": [{"text": "hm", "thought": True}, call]},
            {"parts": [{"functionResponse": {"name": "f", "response": r}} for r in results]},
        ]
    )
    assert [(segment.block_type, segment.text) for segment in found] == [
        (BlockType.THINKING, "hm"),
        (BlockType.CALL, '{"n": 1}'),
        (BlockType.RESULT, "two\nlines"),
        (BlockType.RESULT, "no"),
        (BlockType.RESULT, '{"value": 3}'),
    ]
    assert [segment.call.failed for segment in found[2:]] == [False, True, False]


@pytest.mark.parametrize(
    ("kind", "form"),
    [
        ("image/png", BlockType.IMAGE),
        ("application/pdf", BlockType.PDF),
        ("audio/wav", BlockType.TEXT),
    ],
)
def test_media_is_never_counted_as_its_base64(kind, form):
    (segment,) = segments([{"inlineData": {"mimeType": kind, "data": "AAAA" * 99}}])
    assert (segment.block_type, segment.text) == (form, "")
