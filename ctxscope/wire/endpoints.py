"""This module knows the addresses of requests to a model, and the mark of a recorded one."""

import re

RECORDING_KEY = "ctxscope_recording"
RECORDING_VERSION = 1

_TO_A_MODEL = re.compile(
    r"(?i)(/messages|/completions|/responses|generateContent|rawPredict|/invoke[\w-]*)/?$"
)
_MODEL = re.compile(r"/models?/([^/:?]+)")


def asks_a_model(url: str) -> bool:
    """A request for embeddings, or to count tokens, has a body of the same shape."""
    path = url.partition("?")[0][-200:]
    return bool(_TO_A_MODEL.search(path)) and not path.endswith("/count-tokens:rawPredict")


def model_in(url: str) -> str:
    """Gemini, Vertex and Bedrock name the model here, and not in the body."""
    found = _MODEL.search(url.partition("?")[0])
    return found[1] if found else ""
