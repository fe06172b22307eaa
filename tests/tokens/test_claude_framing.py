from types import SimpleNamespace

import pytest

from ctxscope.model.basis import Basis
from ctxscope.model.enums import Kind, Origin
from ctxscope.model.segment import BlockType, Message, Segment, ToolCall
from ctxscope.tokens.framing import images
from ctxscope.tokens.framing.claude import CLAUDE_3, ClaudeSizer

WORDS = SimpleNamespace(
    basis=Basis.COUNTED, caveat=lambda text: None, count_embedded=lambda text, *_: len(text.split())
)


def segment(block_type, text="", kind=Kind.HISTORY, **fields):
    return Segment(
        id="x", kind=kind, label="", origin=Origin.TOOL, text=text, block_type=block_type, **fields
    )


def measure(role, *segments, output=None):
    message = Message(role=role, segments=segments, output_tokens=output)
    return ClaudeSizer(WORDS, CLAUDE_3).measure(message)


def step(calls):
    made = [ToolCall(id=str(number), tool="Read") for number in range(calls)]
    said = measure(
        "assistant", *(segment(BlockType.CALL, call=c, arguments=(("k", "v"),)) for c in made)
    )
    heard = measure("user", *(segment(BlockType.RESULT, "two words", call=call) for call in made))
    return sum(count.tokens for count in said + heard)


def test_lone_call_and_result_cost_their_text_and_45_and_15_a_key():
    assert step(1) == 5 + 45 + 15


def test_parallel_calls_cost_30_and_38_each_and_name_the_tool_twice():
    assert step(3) == 3 * (5 + 15 + 1) + 30 + 3 * 38


def test_hidden_thinking_is_the_reported_output_less_what_shows():
    hidden = segment(BlockType.HIDDEN_THINKING, extent=(4000,))
    call = segment(BlockType.CALL, call=ToolCall(id="1", tool="Read"))
    assert measure("assistant", hidden, call, output=534)[0] == (500, Basis.REPORTED)
    assert measure("assistant", hidden, call)[0] == (1061, Basis.ESTIMATED)


def test_clients_words_take_the_slack_of_a_split_string():
    header = segment(BlockType.TEXT, "of a", Kind.REMINDERS)
    file = segment(BlockType.TEXT, "b c d", Kind.RULES, path="r.md", continues=True)
    assert [count.tokens for count in measure("user", header, file)] == [1 + 5, 3]


@pytest.mark.parametrize(
    ("size", "tokens"),
    [((28, 28), 5), ((1000, 750), 976), ((20_000, 10), 60), ((9000, 9000), 1525)],
)
def test_image_costs_its_patches_after_shrinking(size, tokens):
    assert images.claude_tokens(size, images.BEFORE_OPUS_4_7) == tokens
