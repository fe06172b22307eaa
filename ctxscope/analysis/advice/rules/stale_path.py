"""`stale-path` reports the files that instructions name and the project does not have."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from ctxscope.analysis.advice.finding import Finding, Replacement, Severity
from ctxscope.analysis.advice.setup_context import SetupContext, SetupFile
from ctxscope.analysis.directives.text_blocks import text_blocks
from ctxscope.model.setup import ProjectFiles
from ctxscope.model.text import one_line
from ctxscope.workspace.paths import is_inside

_PATH = r"(?:[\w.-]+/)+[\w.-]+\.[A-Za-z]\w{0,7}"
_MENTION = re.compile(rf"`({_PATH})(?::\d+)?`|\]\((?:mdc:)?({_PATH})(?:#[^)\s]*)?\)")
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(?:foo|bar|baz|my|your|examples?|some|name|path/to|x+|n{3,}|y{4})(?![a-z])|\.\.\.",
    re.IGNORECASE,
)
_NOT_SAID_TO_EXIST = re.compile(
    r"\b(?:e\.g|examples?|for instance|such as|like|creat\w+|generat\w+|writes?|written|outputs?"
    r"|new|if|optional\w*|remov\w+|delet\w+|renamed|moved|former\w*|no longer|not|never|don't)\b",
    re.IGNORECASE,
)


def stale_path(context: SetupContext) -> Iterator[Finding]:
    missing = _MissingPaths(context.setup.files)
    for file in context.instructions:
        for name, offset, sentence in missing.named_in(file):
            finding = Finding(
                rule="stale-path",
                severity=Severity.NOTE,
                message=f"names {one_line(name, 200)}, which is not in the repository",
                fix="Correct the path, or delete the mention.",
                evidence=sentence,
                path=file.path,
                line=file.line(offset),
                tokens=context.count(sentence),
            )
            if moved := missing.new_name(name, posixpath.dirname(file.path), sentence):
                finding = replace(
                    finding,
                    fix=f"It seems to have moved. Write {one_line(moved, 200)} instead.",
                    replacement=Replacement(name, moved),
                )
            yield context.carried(finding, file)


class _MissingPaths:
    def __init__(self, files: ProjectFiles) -> None:
        self._files = files

    def named_in(self, file: SetupFile) -> Iterator[tuple[str, int, str]]:
        """Yield each missing path once, with its offset and the line that names it."""
        seen = set()
        for block in text_blocks(file.text) if is_inside(file.path) else ():
            text = file.text[block.start : block.end]
            if _NOT_SAID_TO_EXIST.search(_MENTION.sub("", text)):
                continue
            for found in _MENTION.finditer(text):
                name = found[1] or found[2]
                if name not in seen and self._is_missing(name, posixpath.dirname(file.path)):
                    yield name, block.start + found.start(), _line_at(text, found.start())
                seen.add(name)

    def new_name(self, name: str, folder: str, line: str) -> str | None:
        """A Markdown link starts from its file's folder, and other mentions from the root."""
        places = (posixpath.normpath(posixpath.join(base, name)) for base in (folder, ""))
        moved = next(filter(None, map(self._files.moved_to, places)), None)
        is_a_link = moved and f"]({name}" in line
        return posixpath.relpath(f"/{moved}", f"/{folder}") if is_a_link else moved

    def _is_missing(self, name: str, folder: str) -> bool:
        """A path whose first folder is not here either may be about another project."""
        if _PLACEHOLDER.search(name) or f"/{name.removeprefix('./')}\n" in self._listing:
            return False
        bases = [folder]
        while bases[-1]:
            bases.append(posixpath.dirname(bases[-1]))
        first = re.match(r"(?:\.\.?/)*(?:[^/]+/)?", name)
        assert first
        rooted = (base for base in bases if self._files.exists(posixpath.join(base, first[0])))
        paths = [posixpath.normpath(posixpath.join(base, name)) for base in rooted]
        paths = [path for path in paths if not path.startswith("../")]
        files = self._files
        return bool(paths) and not any(files.exists(p) or files.is_ignored(p) for p in paths)

    @cached_property
    def _listing(self) -> str:
        """People leave out the leading folders, so any file that ends the same will do."""
        return "".join(f"/{path}\n" for path in self._files.paths)


def _line_at(text: str, offset: int) -> str:
    return text[text.rfind("\n", 0, offset) + 1 :].partition("\n")[0].strip()
