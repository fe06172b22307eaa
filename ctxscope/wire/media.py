"""The dimensions of attached images and PDFs, which decide what they cost."""

import base64
import io
import re

_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")


def image_size(data: str) -> tuple[int, ...]:
    """Width and height of a base64 image, or nothing if it cannot be read."""
    import imagesize  # type: ignore[import-untyped]

    width, height = imagesize.get(io.BytesIO(_decode(data)))
    return (int(width), int(height)) if min(width, height) >= 1 else ()


def pdf_pages(data: str) -> int:
    """Pages of a base64 PDF. One whose page list is compressed counts as a single page."""
    return len(_PDF_PAGE.findall(_decode(data))) or 1


def _decode(data: str) -> bytes:
    try:
        return base64.b64decode(data)
    except ValueError:
        return b""
