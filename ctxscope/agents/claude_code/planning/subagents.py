"""The subagent listing: one line each, sorted by name."""

from pathlib import Path

from ctxscope.agents.claude_code.planning import vendor
from ctxscope.agents.claude_code.planning.listing import Entry
from ctxscope.agents.claude_code.planning.patterns import split_outside
from ctxscope.agents.claude_code.planning.site import Site, collated, matter_of
from ctxscope.agents.groundwork import one_or_many
from ctxscope.model.setup import Cause
from ctxscope.model.text import well_formed
from ctxscope.wire.values import Json, as_text


def entries(site: Site) -> list[Entry]:
    """The nearest definition of a name wins, then the user's, then the built-in one."""
    by_name = {name: Entry(name, None) for name in vendor.SUBAGENTS}
    for folder in [*filter(None, [site.user_folder]), *reversed(site.extension_folders)]:
        for path in site.tree.walk(folder / "agents"):
            if path.suffix == ".md" and (entry := _read(site, path, folder)):
                by_name[entry.name] = entry
    return sorted(by_name.values(), key=lambda entry: collated(entry.name))


def _read(site: Site, path: Path, folder: Path) -> Entry | None:
    fields, body, unreadable = matter_of(site.read(path) or "")
    name, description = (well_formed(as_text(fields.get(key))) for key in ("name", "description"))
    if name and description:
        description = description.replace("\\n", "\n")
        line = f"- {name}: {description} (Tools: {well_formed(_tools(fields))})"
        return Entry(name, line, path, site.origin(folder))
    if unreadable or name or description:
        why = "is not valid YAML" if unreadable else "needs both a name and a description"
        site.note(Cause.SKIPPED, path, f"is not offered: its front matter {why}", body)
    return None


def _tools(fields: Json) -> str:
    allowed, denied = _names(fields.get("tools")), _names(fields.get("disallowedTools"))
    if allowed:
        return ", ".join(name for name in allowed if name not in denied) or "None"
    return f"All tools except {', '.join(denied)}" if denied else "All tools"


def _names(value: object) -> list[str]:
    texts = one_or_many(value)
    names = [name.strip() for text in texts for name in split_outside(text, "(", ")", ", ")]
    return [] if "*" in names else list(filter(None, names))
