"""This runs a chat template in its own process, as Jinja bounds neither time nor memory.

It reads one job as JSON on standard input, and answers on standard output.
"""

import json
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any, NoReturn

from jinja2 import TemplateError, nodes
from jinja2.ext import Extension, loopcontrols
from jinja2.parser import Parser
from jinja2.sandbox import ImmutableSandboxedEnvironment

from ctxscope.wire.chat_template import fallbacks
from ctxscope.wire.chat_template.chat import Chat
from ctxscope.wire.json_values import Json

_MEMORY = 2 << 30
_SPARE_CHARACTERS = 1 << 20
_MOST_GROWTH = 10


class _Generation(Extension):
    """This tag marks the text to train on, which makes no difference to what is read."""

    tags = {"generation"}  # noqa: RUF012

    def parse(self, parser: Parser) -> nodes.Node:
        line = next(parser.stream).lineno
        body = parser.parse_statements(("name:endgeneration",), drop_needle=True)
        return nodes.Scope(body, lineno=line)


def _to_json(value: object, ensure_ascii: bool = False, **layout: Any) -> str:
    return json.dumps(value, ensure_ascii=ensure_ascii, **layout)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)


def _compile(source: str, variables: Json) -> Callable[[Chat], str]:
    environment = ImmutableSandboxedEnvironment(
        trim_blocks=True, lstrip_blocks=True, extensions=[_Generation, loopcontrols]
    )
    environment.filters["tojson"] = _to_json
    environment.globals.update(raise_exception=_refuse, strftime_now=datetime.now().strftime)
    template = environment.from_string(source)
    return lambda chat: template.render(
        variables,
        messages=chat.messages,
        tools=chat.tools or None,
        documents=None,
        add_generation_prompt=True,
    )


def _fit(chat: Chat, render: Callable[[Chat], str]) -> tuple[Chat, Json]:
    refusals: list[Exception] = []
    for fitted, changes in fallbacks.attempts(chat):
        try:
            text = render(fitted)
        except MemoryError:
            raise
        except Exception as error:  # A template can raise whatever Python can.
            refusals.append(error)
        else:
            refusal = str(refusals[0]) if refusals else None
            return fitted, {"text": text, "changes": changes, "refusal": refusal}
    raise refusals[0]


def _marks(text: str, chat: Chat, render: Callable[[Chat], str], names: list[str]) -> list[Any]:
    """A mark is the template's own if it is still there once the chat's have been blanked."""
    if not names:
        return []
    pattern = re.compile("|".join(map(re.escape, sorted(names, key=len, reverse=True))))

    def blank(value: str) -> str:
        return pattern.sub(lambda mark: "x" * len(mark[0]), value)

    blanked = render(Chat(*fallbacks.rewritten(chat, blank)))
    is_aligned = len(blanked) == len(text)
    return [
        (*mark.span(), not blanked.startswith(mark[0], mark.start()) if is_aligned else None)
        for mark in pattern.finditer(text)
    ]


def _answer(job: Json, size: int) -> Json:
    render = _compile(job["source"], job["variables"])
    chat, answer = _fit(Chat(*job["chat"]), render)
    if len(answer["text"]) > size * _MOST_GROWTH + _SPARE_CHARACTERS:
        raise TemplateError(f"it wrote {len(answer['text']):,} characters")
    marks = _marks(answer["text"], chat, render, job["marks"])
    return {**answer, "marks": marks, "left_out": fallbacks.left_out(chat, render)}


def main() -> None:
    with suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such limit.
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY, _MEMORY))
    job = sys.stdin.read()
    try:
        answer = _answer(json.loads(job), len(job))
    except MemoryError:
        answer = {"error": f"it needs over {_MEMORY >> 30} GiB of memory"}
    except Exception as error:
        answer = {"error": str(error) or type(error).__name__}
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
