"""A document as the single string that an open model would read."""

from functools import partial
from typing import NamedTuple

from ctxscope.assembly.session import LogSession
from ctxscope.model.document import Document
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.vocabulary import Fidelity
from ctxscope.tokens import choice, model_files
from ctxscope.wire import chat_completions, templates, templates_chat
from ctxscope.wire.templates import Rendering
from ctxscope.wire.templates_chat import Chat

_REMEDY = (
    "give --tokenizer an open model's folder or Hugging Face name, "
    "such as HuggingFaceTB/SmolLM2-135M-Instruct"
)


class Flat(NamedTuple):
    document: Document
    rendering: Rendering
    tokens: int
    textless: int

    @property
    def typed_marks(self) -> int | None:
        """Count the control marks that messages hold. Return None if that cannot be told."""
        typed = [mark.typed for mark in self.rendering.marks]
        return None if None in typed else typed.count(True)


def flatten(session: LogSession, turn: int) -> Flat:
    tokenizer, document = session.tokenizer(turn), session.document(turn)
    if tokenizer.name in choice.NAMES:
        raise CtxscopeError(
            f"the chat template of {document.model} is not public, or not part of "
            f"the built-in tokenizer {tokenizer.name}; {_REMEDY}"
        )
    chat = _chat(session, document)
    rendering = templates.render(chat, tokenizer.name, partial(model_files.beside, tokenizer.name))
    return Flat(document, rendering, tokenizer.count(rendering.text), chat.textless)


def _chat(session: LogSession, document: Document) -> Chat:
    """A body that an open model's server would take keeps its own messages and tools."""
    if document.fidelity is Fidelity.VERIFIED:
        body = session.request(document.turn)
        if "messages" in body and chat_completions.recognises(body) is not False:
            return templates_chat.from_body(body)
    moment = next(session.moments([document.turn]))
    parts = (part for part in document.parts if part.role is not None)
    pairs = zip(parts, moment.segments(), strict=True)
    return templates_chat.from_segments([(part.role or "", segment) for part, segment in pairs])
