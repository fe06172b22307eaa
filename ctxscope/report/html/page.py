"""This module fills the page's template. Every text is masked, and the template escapes it."""

import base64
import hashlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import jinja2
from markupsafe import Markup

from ctxscope.model.enums import Kind
from ctxscope.model.text import printable, well_formed
from ctxscope.report.blocks import ADD_ALL, Block, Gap, Hint, Paragraph, Quote
from ctxscope.report.html import shapes
from ctxscope.report.html.contents import Page
from ctxscope.report.masking import mask
from ctxscope.report.palette import KIND_STYLES, Colour, Tone
from ctxscope.report.privacy import public_blocks

_FOLDER = Path(__file__).parent


def render(page: Page, *, with_text: bool) -> str:
    colours = (f".{_class(kind)}{{--c:{style.colour}}}" for kind, style in KIND_STYLES.items())
    style = (_FOLDER / "page.css").read_text("utf-8") + "".join(colours)
    script = (_FOLDER / "page.js").read_text("utf-8")
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_safe_to_show,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "shown": lambda blocks: _shown(blocks, with_text=with_text),
        "type": lambda value: type(value).__name__,
        "colour": _class,
        "masked": mask,
    }
    return environment.get_template("page.html").render(
        page=page,
        with_text=with_text,
        shapes=shapes,
        style=Markup(style),
        script=Markup(script),
        style_hash=_hash(style),
        script_hash=_hash(script),
    )


def _safe_to_show(value: object) -> object:
    if isinstance(value, float):
        return f"{value:.2f}".rstrip("0").rstrip(".")
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return printable(mask(well_formed(str(value)))) if is_text else value


def _hash(source: str) -> Markup:
    """The page's policy lets only its own style and script act."""
    return Markup(f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}")


def _class(colour: Colour) -> str:
    return f"k-{colour}" if isinstance(colour, Kind) else colour.name.lower()


def _without_flags(block: Block) -> Block:
    """Whoever reads a page cannot add --all."""
    if isinstance(block, Paragraph) and block.plain_text.startswith(ADD_ALL):
        return block._replace(text=block.plain_text.replace(ADD_ALL, "This leaves out", 1))
    return block


def _shown(blocks: Iterable[Block], *, with_text: bool) -> Iterator[Block]:
    """Markdown shares a rule's words. A page holds them only if asked."""
    for block in blocks if with_text else public_blocks(blocks):
        is_quoted = isinstance(block, Paragraph) and block.tone is Tone.QUOTED
        if isinstance(block, Quote) and not with_text:
            yield block._replace(text="")
        elif not isinstance(block, Gap | Hint) and (with_text or not is_quoted):
            yield _without_flags(block)
