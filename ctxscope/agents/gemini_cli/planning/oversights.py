"""Files that look meant for the model but are not loaded, and what cannot be measured."""

from ctxscope.agents.gemini_cli.planning.context_files import ContextFiles
from ctxscope.agents.gemini_cli.planning.site import Site
from ctxscope.model.setup import Cause
from ctxscope.model.text import one_line
from ctxscope.wire.values import as_object

_UNMEASURED = {"mcpServers": "MCP servers", "hooks": "hooks"}


def note_all(site: Site, files: ContextFiles) -> None:
    tree = site.tree
    loaded = {*map(tree.resolve, files.at_start), *files.imported}
    for shared in dict.fromkeys(folder / "AGENTS.md" for folder in (tree.root, site.directory)):
        if tree.is_file(shared) and tree.resolve(shared) not in loaded:
            why = "is not loaded: list it in context.fileName, or import it from GEMINI.md"
            site.note(Cause.SKIPPED, shared, why, tree.read(shared) or "")
    for file in site.settings.unreadable:
        site.note(Cause.SKIPPED, file, "is not valid JSON, so this view leaves its settings out")
    for file, settings in site.settings.files.items():
        for key, what in _UNMEASURED.items():
            if names := one_line(", ".join(as_object(settings.get(key)))):
                site.note(Cause.UNMEASURED, file, f"its {what} ({names}) are not run or counted")
    if site.home and tree.children(extensions := site.home / ".gemini/extensions"):
        site.note(Cause.UNMEASURED, extensions, "what extensions add is not counted")
