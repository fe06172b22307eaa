"""What the tokenizer tests share."""

import json
import subprocess
import sys
from importlib.util import find_spec

import pytest

needs_ctok = pytest.mark.skipif(find_spec("ctok") is None, reason="ctok needs Python 3.12")
WITHOUT_CTOK = "import sys; sys.modules['ctok'] = None\n"
_HEAVY = ("ctok", "tiktoken", "tokenizers", "genai_prices", "huggingface_hub")


def in_new_process(expression, setup=""):
    """An expression's value, and the heavy libraries that it imported. Nothing may be printed."""
    script = (
        f"{setup}\nimport json, sys\n"
        "from ctxscope.model.usage import Usage\n"
        "from ctxscope.cache import kv as cache\n"
        "from ctxscope.tokens import pricing\n"
        "from ctxscope.tokens.tokenizers import select\n"
        f"value = {expression}\n"
        f"print(json.dumps([value, [name for name in {_HEAVY} if sys.modules.get(name)]]))"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return tuple(json.loads(done.stdout))


def write_tokenizer(folder, merges=(("a", "b"),), **settings):
    """A tiny tokenizer.json that knows a, b, c and the space."""
    symbols = ["?", "a", "b", "c", " ", *("".join(pair) for pair in merges)]
    model = {
        "type": "BPE",
        "unk_token": "?",
        "vocab": {symbol: number for number, symbol in enumerate(symbols)},
        "merges": merges,
    }
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "tokenizer.json"
    content = {"version": "1.0", "added_tokens": [], "decoder": {"type": "Fuse"}, "model": model}
    path.write_text(json.dumps(content | settings))
    return path
