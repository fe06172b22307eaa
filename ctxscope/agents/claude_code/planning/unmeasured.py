"""Notes on what would have to be run to be measured. Nothing here runs it."""

import hashlib
from pathlib import Path

from ctxscope.agents.claude_code.planning.site import Site
from ctxscope.agents.claude_code.settings import read_object
from ctxscope.model.setup import Cause
from ctxscope.model.text import one_line, well_formed
from ctxscope.wire.values import Json, as_object, as_objects, as_text, as_texts

_WHAT_A_HOOK_RUNS = ("command", "prompt", "url", "server", "tool")


def note_all(site: Site) -> None:
    lists = site.settings.values("disabledMcpjsonServers")
    disabled = {name for names in lists for name in as_texts(names)}
    for folder in site.folders:
        file = folder / ".mcp.json"
        _note_servers(site, file, read_object(file, site.tree), disabled)
    for holder in (site.state, site.project_state):
        _note_servers(site, site.state_file, holder, set())
    plugins = site.settings.table("enabledPlugins")
    for file, settings in site.settings.files.items():
        if site.settings.value("disableAllHooks") is not True:
            _note_hooks(site, file, as_object(settings.get("hooks")))
        for name, is_on in as_object(settings.get("enabledPlugins")).items():
            if is_on and plugins[name]:
                site.note(Cause.UNMEASURED, file, f"the plugin {name} is not measured")


def _note_servers(site: Site, file: Path, holder: Json, disabled: set[str]) -> None:
    for name in sorted(as_object(holder.get("mcpServers")).keys() - disabled):
        site.note(Cause.UNMEASURED, file, f"the MCP server {name} is not measured")


def _note_hooks(site: Site, file: Path, events: Json) -> None:
    """A command can hold a secret, so a hash stands for it."""
    for event, groups in events.items():
        for group in as_objects(groups):
            matcher = one_line(as_text(group.get("matcher")), 80)
            for hook in as_objects(group.get("hooks")):
                words = [as_text(hook.get(key)) for key in _WHAT_A_HOOK_RUNS]
                runs = well_formed("\n".join([*words, *as_texts(hook.get("args"))]))
                digest = hashlib.sha256(runs.encode()).hexdigest()[:8]
                name = f"the {event} hook {digest}{f' on {matcher}' if matcher else ''}"
                site.note(Cause.UNMEASURED, file, f"{name} is not measured")
