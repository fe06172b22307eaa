"""This script prints the JSON Schema of `--json` output. `make schemas` runs it."""

import json

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import TypedDict

from ctxscope.report.json.types import OUTPUTS, Envelope


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema_text() -> str:
    outputs = TypedDict("outputs", {"envelope": Envelope, **OUTPUTS})  # type: ignore[misc]
    adapter = TypeAdapter(list[outputs], config=ConfigDict(use_attribute_docstrings=True))
    definitions = adapter.json_schema(schema_generator=_WithoutFieldTitles)["$defs"]
    references = definitions.pop("outputs")["properties"]
    commands = {name: {"allOf": [references["envelope"], references[name]]} for name in OUTPUTS}
    schema = {
        "$schema": _WithoutFieldTitles.schema_dialect,
        "title": "ctxscope --json",
        "description": "Each command's output is defined under its name in $defs.",
        "anyOf": [{"$ref": f"#/$defs/{name}"} for name in commands],
        "$defs": commands | definitions,
    }
    return json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
