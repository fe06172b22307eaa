"""The segments that every provider's format has: calls, results, images and PDFs."""

from collections.abc import Iterable
from dataclasses import replace

from ctxscope.model.segment import Form, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.model.vocabulary import Action, Kind, Origin
from ctxscope.wire.values import Json, spell

LABEL_LENGTH = 80


def spelled(value: object) -> str:
    return well_formed(spell(value))


def one_string(segments: Iterable[Segment]) -> list[Segment]:
    """Segments that are sent as a single string."""
    return [replace(each, continues=True) if at else each for at, each in enumerate(segments)]


def tool_call(call: ToolCall, text: str, arguments: Json) -> Segment:
    return Segment(
        id=f"call:{call.id}",
        kind=Kind.HISTORY,
        label=f"Call: {_describe(call)}",
        origin=Origin.MODEL,
        text=text,
        form=Form.CALL,
        call=call,
        arguments=tuple((spelled(key), spelled(value)) for key, value in arguments.items()),
    )


def tool_result(call: ToolCall) -> Segment:
    """With no text yet. What a read returns is its file, unless the read failed."""
    path = call.path if call.action is Action.READ and not call.failed else None
    return Segment(
        id=f"result:{call.id}",
        kind=Kind.FILES if path else Kind.TOOL_OUTPUT,
        label=path or _describe(call),
        origin=Origin.TOOL,
        text="",
        path=path,
        form=Form.RESULT,
        call=call,
    )


def image(base64: str, like: Segment) -> Segment:
    from ctxscope.wire import media

    extent = media.image_size(base64)
    name = "Image {}×{}".format(*extent) if extent else "Image"
    return replace(like, label=like.label or name, form=Form.IMAGE, extent=extent)


def pdf(base64: str, like: Segment) -> Segment:
    from ctxscope.wire import media

    extent = (media.pdf_pages(base64),)
    return replace(like, label=like.label or "PDF", form=Form.PDF, extent=extent)


def _describe(call: ToolCall) -> str:
    return one_line(f"{call.tool} {call.subject}", LABEL_LENGTH)
