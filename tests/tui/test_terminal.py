import os
import sys
import threading

import pytest

from ctxscope.tui.terminal_background import has_light_background


@pytest.mark.parametrize(("value", "light"), [("0;15", True), ("15;default;0", False), ("", False)])
def test_the_environment_decides_without_a_terminal(monkeypatch, value, light):
    monkeypatch.setenv("COLORFGBG", value)
    assert has_light_background() is light


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(
    ("answer", "hint", "light"),
    [
        (b"\x1b]11;rgb:ffff/fafa/f0f0\x1b\\", "15;0", True),
        (b"\x1b]11;rgb:1e/1e/2e\x07", "0;15", False),
        (b"", "0;15", True),
    ],
)
def test_the_terminals_answer_outranks_the_environment(monkeypatch, answer, hint, light):
    terminal, device = os.openpty()

    def respond():
        os.read(terminal, 100)
        os.write(terminal, answer + b"\x1b[?62;4c")

    threading.Thread(target=respond, daemon=True).start()
    monkeypatch.setenv("COLORFGBG", hint)
    with os.fdopen(device) as stream, monkeypatch.context() as patch:
        patch.setattr(sys, "stdin", stream)
        patch.setattr(sys, "stdout", stream)
        found = has_light_background()
    os.close(terminal)
    assert found is light
