"""Lists what programs can rely on, in the form in which released.json holds it."""

import inspect
from pathlib import Path

import yaml

import ctxscope
from ctxscope.cli.main import COMMANDS, cli

ROOT = Path(__file__).parents[2]
_JSON_TYPES = {bool: "boolean", int: "number", float: "number", str: "string", list: "array"}


def flags():
    """Each command's flags and arguments, and each value that a flag offers."""
    context = cli.make_context("ctxscope", [], resilient_parsing=True)
    commands = {name: cli.get_command(context, name) for name in COMMANDS}
    commands["ctxscope [REF]"] = cli.resolve_command(context, ["demo"])[1]
    commands["ctxscope"] = cli
    return {name: sorted(_flags_of(command)) for name, command in commands.items()}


def _flags_of(command):
    arguments = [param for param in command.params if param.param_type_name == "argument"]
    for param in command.params:
        if param in arguments:
            yield f"argument {arguments.index(param) + 1}"
            continue
        for flag in param.opts:
            yield flag
            yield from (f"{flag} {choice}" for choice in getattr(param.type, "choices", ()))


def python_names():
    """Each public name, with a function's parameters or a class's attributes."""
    return {name: _members(getattr(ctxscope, name)) for name in ctxscope.__all__}


def _members(value):
    if inspect.isfunction(value):
        parameters = inspect.signature(value).parameters.values()
        return [
            each.name if each.kind is each.KEYWORD_ONLY else f"{position}: {each.name}"
            for position, each in enumerate(parameters)
        ]
    return [name for name in vars(value) if not name.startswith("_")]


def action_inputs():
    return sorted(yaml.safe_load((ROOT / "action.yml").read_text())["inputs"])


def fields_in_output(value, path=""):
    """Yield `path: type` for each field of some JSON that is not null."""
    if isinstance(value, dict):
        for key, field in value.items():
            yield from fields_in_output(field, f"{path}.{key}".lstrip("."))
    elif value is not None:
        yield f"{path}: {_JSON_TYPES[type(value)]}"
        for item in value if isinstance(value, list) else ():
            yield from fields_in_output(item, f"{path}[]")


def fields_in_schema(node, definitions, path=""):
    """Yield the same for a JSON Schema, and `path = value` for each value of an enum."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    for option in (*node.get("anyOf", ()), *node.get("allOf", ())):
        yield from fields_in_schema(option, definitions, path)
    for key, field in node.get("properties", {}).items():
        yield from fields_in_schema(field, definitions, f"{path}.{key}".lstrip("."))
    if isinstance(values := node.get("additionalProperties"), dict):
        names = node.get("propertyNames", {}).get("$ref", "").rpartition("/")[2]
        for key in definitions[names]["enum"] if names else ["*"]:
            yield from fields_in_schema(values, definitions, f"{path}.{key}")
    for item in (*node.get("prefixItems", ()), *filter(None, [node.get("items")])):
        yield from fields_in_schema(item, definitions, f"{path}[]")
    if node.get("type") not in (None, "null", "object"):
        yield f"{path}: {node['type'].replace('integer', 'number')}"
    yield from (f"{path} = {value}" for value in node.get("enum", ()))
