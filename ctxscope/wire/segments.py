"""This module builds the segments that every format has: calls, results, images and PDFs."""

import base64
import io
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress

from ctxscope.model.enums import Action, Kind, Origin
from ctxscope.model.segment import BlockType, Segment, ToolCall
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.json_values import Json, to_display_json

LABEL_LENGTH = 80

_MOST_PDF_BYTES_UNPACKED = 64 << 20
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")


def display_text(value: object) -> str:
    return well_formed(to_display_json(value))


def one_string(segments: Iterable[Segment]) -> list[Segment]:
    """Mark these segments as being sent in a single string."""
    return [
        segment._replace(continues=True) if at else segment for at, segment in enumerate(segments)
    ]


def tool_call(call: ToolCall, text: str, arguments: Json) -> Segment:
    return Segment(
        id=f"call:{call.id}",
        kind=Kind.HISTORY,
        label=f"Call: {_describe(call)}",
        origin=Origin.MODEL,
        text=text,
        block_type=BlockType.CALL,
        call=call,
        arguments=tuple(
            (display_text(key), display_text(value)) for key, value in arguments.items()
        ),
    )


def tool_result(call: ToolCall) -> Segment:
    """Make a result with no text yet. A read returns its file, unless the read failed."""
    path = call.path if call.action is Action.READ and not call.failed else None
    return Segment(
        id=f"result:{call.id}",
        kind=Kind.FILES if path else Kind.TOOL_OUTPUT,
        label=path or _describe(call),
        origin=Origin.TOOL,
        text="",
        path=path,
        block_type=BlockType.RESULT,
        call=call,
    )


def image(base64: str, like: Segment, detail: str = "") -> Segment:
    extent = image_size(base64)
    name = "Image {}×{}".format(*extent) if extent else "Image"
    return like._replace(
        label=like.label or name,
        block_type=BlockType.IMAGE,
        extent=extent,
        image_detail=detail,
    )


def pdf(base64: str, like: Segment) -> Segment:
    extent = (pdf_pages(base64),)
    return like._replace(label=like.label or "PDF", block_type=BlockType.PDF, extent=extent)


def _describe(call: ToolCall) -> str:
    return one_line(f"{call.tool} {call.subject}", LABEL_LENGTH)


def image_size(data: str) -> tuple[int, ...]:
    """Return the width and height of a base64 image, or nothing if it cannot be read."""
    import imagesize  # type: ignore[import-untyped]

    width, height = imagesize.get(io.BytesIO(_decode(data)))
    return (int(width), int(height)) if min(width, height) >= 1 else ()


def pdf_pages(data: str) -> int:
    """Count the pages of a base64 PDF, whose page objects may lie in compressed streams."""
    content = _decode(data)
    pages = len(_PDF_PAGE.findall(content))
    room = _MOST_PDF_BYTES_UNPACKED
    for piece in content.split(b"/ObjStm")[1:]:
        stream = piece.partition(b"stream")[2].lstrip(b"\r\n")
        with suppress(zlib.error):
            objects = zlib.decompressobj().decompress(stream, max(room, 1))
            pages += len(_PDF_PAGE.findall(objects))
            room -= len(objects)
    return pages or 1


def _decode(data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""
