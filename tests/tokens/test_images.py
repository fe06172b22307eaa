import base64
import zlib

import pytest

from ctxscope.tokens.framing import images
from ctxscope.wire.segments import pdf_pages


def test_newer_claude_models_take_larger_images():
    assert images.claude_tokens((2000, 1250), images.FROM_OPUS_4_7) == 3_240 + 4
    assert images.claude_tokens((2000, 1250), images.BEFORE_OPUS_4_7) <= 1_568 + 4


@pytest.mark.parametrize(
    ("size", "detail", "model", "tokens"),
    [
        ((1920, 1080), "", "gpt-5.2", 1_536),
        ((1920, 1080), "", "gpt-6-astra", 2_448),
        ((6400, 3200), "", "gpt-5.4", 2_500),
        ((6400, 3200), "", "gpt-5.5", 10_000),
        ((6400, 3200), "high", "gpt-5.5", 2_500),
        ((6400, 3200), "original", "gpt-5.6-sol", 20_000),
    ],
)
def test_openais_cap_goes_by_model_and_detail(size, detail, model, tokens):
    assert images.other_tokens(size, detail, model) == tokens


def test_pages_in_a_compressed_stream_are_counted():
    stream = zlib.compress(b"<</Type/Page>>" * 7 + b"<</Type/Pages>>")
    assert (
        pdf_pages(base64.b64encode(b"<</Type/ObjStm>>stream\r\n" + stream + b"endstream").decode())
        == 7
    )
