"""Counts real code for Claude, and prints JSON: `python bench/count_code.py ctxscope|ctok`.

The code is the standard library and the installed packages, with no file twice. Plain ctok is
slow, so it counts an even sample. ctxscope's time includes loading its vocabulary; ctok's doesn't.
"""

import json
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

SIZE = 40 * 10**6
SAMPLE_EVERY = 40
VOCABULARY = "4.8"


def corpus() -> list[str]:
    library, packages = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    files = [file for file in sorted(library.rglob("*.py")) if "site-packages" not in file.parts]
    texts: dict[str, None] = {}
    size = 0
    for file in files + sorted(packages.rglob("*.py")):
        text = file.read_text("utf-8", "replace")
        if text and text not in texts:
            texts[text] = None
            size += len(text.encode())
        if size >= SIZE:
            return list(texts)
    sys.exit(f"Found only {size:,} bytes of code. Use a Python that has its `test` package.")


def with_ctxscope() -> Callable[[str], int]:
    import ctxscope

    return lambda text: ctxscope.count(text, tokenizer=f"claude-{VOCABULARY}")


def with_ctok() -> Callable[[str], int]:
    import ctok  # type: ignore[import-untyped]

    frame = ctok.token_count("a", VOCABULARY) - 1
    return lambda text: ctok.token_count(text, VOCABULARY) - frame


def main(counter: str) -> None:
    count, stride = (with_ctok(), SAMPLE_EVERY) if counter == "ctok" else (with_ctxscope(), 1)
    texts = corpus()[::stride]
    began = time.perf_counter()
    counts = [count(text) for text in texts]
    seconds = time.perf_counter() - began
    megabytes = sum(len(text.encode()) for text in texts) / 1e6
    sample = counts[:: SAMPLE_EVERY // stride]
    print(json.dumps({"seconds": seconds, "megabytes": megabytes, "sample": sample}))


if __name__ == "__main__":
    if sys.argv[1:] not in (["ctxscope"], ["ctok"]):
        sys.exit(__doc__)
    main(sys.argv[1])
