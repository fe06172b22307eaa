"""This module writes a logged tool as the client declares it, in the form of Anthropic's."""

from ctxscope.agents.pi.models import Format, Model
from ctxscope.wire.json_values import Json, as_list, as_object, as_objects, as_texts

_KEPT_AT_THE_ROOT = ("additionalProperties", "$schema", "$defs", "definitions")
_NEVER_STRICT = {
    "$ref", "$defs", "definitions", "allOf", "oneOf", "not", "if", "contains", "prefixItems",
    "patternProperties", "propertyNames",
}  # fmt: skip


class _NotStrictError(Exception):
    """A schema has no strict form, so the client sends it as it is."""


def declared(tool: Json, model: Model) -> Json:
    schema = as_object(tool.get("parameters"))
    definition = {"name": tool.get("name"), "description": tool.get("description")}
    wants_strict = as_object(tool.get("constrainedSampling")).get("type") == "json_schema"
    if wants_strict and model.takes_strict_schemas:
        try:
            return definition | {"strict": True, "input_schema": _strict(schema)}
        except _NotStrictError:
            pass
    if model.format is Format.MESSAGES:
        schema = {
            "type": "object",
            "properties": schema.get("properties", {}),
            "required": schema.get("required", []),
            **{key: schema[key] for key in _KEPT_AT_THE_ROOT if key in schema},
        }
    return definition | {"input_schema": schema}


def _strict(schema: Json) -> Json:
    """Every property becomes required, and one that was optional may be null."""
    if schema.keys() & _NEVER_STRICT or schema.get("additionalProperties", False) is not False:
        raise _NotStrictError
    if "items" in schema:
        return schema | {"items": _strict(as_object(schema["items"]))}
    if schema.get("type") != "object":
        return schema
    required = as_texts(schema.get("required"))
    properties = {k: _strict(as_object(v)) for k, v in as_object(schema.get("properties")).items()}
    nullable = {
        name: {"anyOf": [value, {"type": "null"}]}
        for name, value in properties.items()
        if name not in required and not _may_be_null(value)
    }
    return schema | {
        "properties": properties | nullable,
        "required": list(properties),
        "additionalProperties": False,
    }


def _may_be_null(schema: Json) -> bool:
    types = (schema.get("type"), *as_list(schema.get("type")))
    return "null" in types or any(map(_may_be_null, as_objects(schema.get("anyOf"))))
