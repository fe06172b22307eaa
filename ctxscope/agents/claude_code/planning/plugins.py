"""This module finds the folders of the plugins that are turned on."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ctxscope.agents.claude_code.planning.context import PlanContext
from ctxscope.agents.claude_code.settings import read_object
from ctxscope.agents.planning import one_or_many
from ctxscope.model.setup import LoadIssueKind
from ctxscope.model.text import well_formed
from ctxscope.wire.json_values import Json, as_object, as_objects, as_text


class Plugin(NamedTuple):
    name: str
    folder: Path
    manifest: Json

    def places(self, key: str) -> list[Path]:
        """List the usual folder for `skills`, `commands` or `agents`, and any that it names."""
        named = (_within(self.folder, place) for place in one_or_many(self.manifest.get(key)))
        return list(dict.fromkeys([self.folder / key, *named]))


def enabled_plugins(context: PlanContext) -> Iterator[Plugin]:
    """A plugin whose files are not at hand, or that is not to be counted, gets an issue."""
    is_enabled = context.settings.table("enabledPlugins")
    files = {
        id_: file
        for file, settings in context.settings.files.items()
        for id_, is_on in as_object(settings.get("enabledPlugins")).items()
        if is_on and is_enabled[id_]
    }
    for id_, file in files.items():
        name, _, marketplace = id_.partition("@")
        is_counted = context.assumptions.counts_plugins
        folder, entry = (
            _in_a_local_marketplace(context, name, marketplace) if is_counted else (None, {})
        )
        folder = folder or (_installed(context, id_) if is_counted else None)
        if folder and context.tree.is_folder(folder):
            manifest = read_object(folder / ".claude-plugin" / "plugin.json", context.tree)
            yield Plugin(well_formed(name), folder, entry | manifest)
        else:
            context.issue(LoadIssueKind.UNMEASURED, file, f"the plugin {id_} is not measured")


def _in_a_local_marketplace(
    context: PlanContext, name: str, marketplace: str
) -> tuple[Path | None, Json]:
    known = as_object(context.settings.table("extraKnownMarketplaces").get(marketplace))
    source = as_object(known.get("source"))
    if source.get("source") != "directory":
        return None, {}
    home = _within(context.tree.root, as_text(source.get("path")))
    listing = read_object(home / ".claude-plugin" / "marketplace.json", context.tree)
    entry = next((e for e in as_objects(listing.get("plugins")) if e.get("name") == name), {})
    place = as_text(entry.get("source"))
    return (_within(home, place) if place else None), entry


def _installed(context: PlanContext, id_: str) -> Path | None:
    if not context.user_folder:
        return None
    record = read_object(context.user_folder / "plugins" / "installed_plugins.json", context.tree)
    installs = as_object(record.get("plugins")).get(id_)
    for install in as_objects(installs if isinstance(installs, list) else [installs]):
        place = as_text(install.get("installPath"))
        if place and install.get("projectPath") in (None, str(context.tree.root)):
            return _within(context.user_folder, place)
    return None


def _within(folder: Path, place: str) -> Path:
    return Path(os.path.normpath(folder / place))
