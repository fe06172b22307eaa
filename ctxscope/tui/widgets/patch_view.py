"""A part's text, or the lines of it that changed."""

from rich.text import Text

from ctxscope.model.document import Part
from ctxscope.tui.pager import Line
from ctxscope.tui.widgets.text_view import TextView


class PatchView(TextView):
    is_patch = False

    def _body(self, line: Line, part: Part) -> Text:
        if not self.is_patch:
            return super()._body(line, part)
        ink, text = self.ink, self.pager.text(line.place.part)
        sign = text[text.rfind("\n", 0, line.place.offset) + 1]
        return Text(line.text, {"+": ink.good, "-": ink.bad}.get(sign, ink.muted))
