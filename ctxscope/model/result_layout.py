"""An agent decorates the files that its tools return. A layout lets analyses see through that."""

import re
from functools import cache
from typing import NamedTuple


class ResultLayout(NamedTuple):
    """The default fits a shell's output, in which `cat -n` or `nl` may have numbered the lines."""

    separators: str = "\t"
    """One of these characters follows the number at the start of a line."""
    body_start: int = 0
    """The tool's own output starts here, after any header that the agent adds."""

    def line_number_at(self, text: str, offset: int) -> int | None:
        """Return the number printed on the line that holds an offset."""
        found = _line_number(self.separators).match(text, text.rfind("\n", 0, offset) + 1)
        return int(found[1]) if found else None

    def strip_line_numbers(self, text: str) -> str:
        return _line_number(self.separators).sub("", text)

    def displayed_number_width(self, line: str) -> int:
        """Measure the number that starts a line, after its tabs were expanded for display."""
        found = _line_number(self.separators.replace("\t", " ")).match(line)
        return found.end() if found else 0


SHELL_LAYOUT = ResultLayout()


@cache
def _line_number(separators: str) -> re.Pattern[str]:
    # An agent may trim the separator off an empty line.
    return re.compile(rf"^ *(\d{{1,9}})(?:[{re.escape(separators)}]|$)", re.MULTILINE)
