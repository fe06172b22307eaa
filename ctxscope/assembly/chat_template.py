"""This module turns a document into the single string that an open model would read."""

from functools import partial
from typing import NamedTuple

from ctxscope.assembly.session import LogSession
from ctxscope.model.document import Document
from ctxscope.model.enums import Fidelity
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers import huggingface, select
from ctxscope.wire import chat_completions
from ctxscope.wire.chat_template import render
from ctxscope.wire.chat_template.chat import Chat, from_body, from_segments
from ctxscope.wire.chat_template.render import Rendering

_REMEDY = (
    "give --tokenizer an open model's folder or Hugging Face name, "
    "such as HuggingFaceTB/SmolLM2-135M-Instruct"
)


class TemplatedPrompt(NamedTuple):
    document: Document
    rendering: Rendering
    tokens: int
    textless: int

    @property
    def typed_marks(self) -> int | None:
        """Count the control marks that messages hold. Return None if that cannot be told."""
        typed = [mark.typed for mark in self.rendering.marks]
        return None if None in typed else typed.count(True)


def apply_chat_template(session: LogSession, turn: int) -> TemplatedPrompt:
    tokenizer = session.tokenizer(turn)
    document = session.document(turn)
    if tokenizer.name in select.NAMES:
        raise CtxscopeError(
            f"the chat template of {document.model} is not public, or not part of "
            f"the built-in tokenizer {tokenizer.name}; {_REMEDY}"
        )
    chat = _chat(session, document)
    rendering = render.render(chat, tokenizer.name, partial(huggingface.model_file, tokenizer.name))
    return TemplatedPrompt(document, rendering, tokenizer.count(rendering.text), chat.textless)


def _chat(session: LogSession, document: Document) -> Chat:
    """A body that an open model's server would take keeps its own messages and tools."""
    if document.fidelity is Fidelity.VERIFIED:
        body = session.request(document.turn)
        if "messages" in body and chat_completions.recognises(body) is not False:
            return from_body(body)
    delta = next(session.iter_deltas([document.turn]))
    parts = (part for part in document.parts if part.role is not None)
    pairs = zip(parts, delta.segments(), strict=True)
    return from_segments([(part.role or "", segment) for part, segment in pairs])
