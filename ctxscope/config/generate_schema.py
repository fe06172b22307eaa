"""This module prints the config's JSON Schema. `make schemas` saves it."""

import json

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from ctxscope.config.keys import Config


class _ForToml(GenerateJsonSchema):
    """TOML has no null: an optional key is just left out."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def schema_text() -> str:
    schema = Config.model_json_schema(schema_generator=_ForToml)
    whole = {"$schema": _ForToml.schema_dialect, **schema, "title": "ctxscope"}
    return json.dumps(whole, indent=2) + "\n"


if __name__ == "__main__":
    print(schema_text(), end="")
