"""Nothing that was released may disappear. Add to released.json at a release; never remove."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from ctxscope.report.json.generate_schema import schema_text
from tests.surface import inventory
from tests.surface.cases import JSON_CASES

RELEASED = json.loads(Path(__file__).with_name("released.json").read_text())
SCHEMA = json.loads((inventory.ROOT / "ctxscope-output.schema.json").read_text())
CONFIG_SCHEMA = json.loads((inventory.ROOT / "ctxscope.schema.json").read_text())
OTHER_OUTPUTS = {
    "default": "show",
    "show-agents": "show-all-agents",
    "advise-period": "advise-period",
    "cat-template": "cat-template",
}


def declared(output):
    return set(inventory.fields_in_schema(SCHEMA["$defs"][output], SCHEMA["$defs"]))


@pytest.mark.parametrize("command", RELEASED["flags"])
def test_released_flags_are_still_taken(command):
    assert set(RELEASED["flags"][command]) <= set(inventory.flags()[command])


@pytest.mark.parametrize("name", RELEASED["python"])
def test_released_python_names_are_still_there(name):
    assert set(RELEASED["python"][name]) <= set(inventory.python_names()[name])


@pytest.mark.parametrize("output", RELEASED["json"])
def test_released_json_fields_and_values_are_still_declared(output):
    assert set(RELEASED["json"][output]) <= declared(output)


def test_released_config_keys_are_still_taken():
    keys = inventory.fields_in_schema(CONFIG_SCHEMA, CONFIG_SCHEMA["$defs"])
    assert set(RELEASED["config"]) <= set(keys)


def test_released_action_inputs_are_still_taken():
    assert set(RELEASED["action"]) <= set(inventory.action_inputs())


@pytest.mark.locked_versions
def test_published_schema_is_up_to_date():
    assert json.loads(schema_text()) == SCHEMA, "run `make schemas`"


@pytest.mark.parametrize("case", JSON_CASES)
def test_real_output_fits_the_schema_and_has_no_undeclared_field(project, case):
    output = OTHER_OUTPUTS.get(case, JSON_CASES[case].split()[0])
    printed = project.run(JSON_CASES[case]).json
    jsonschema.validate(printed, {"$ref": f"#/$defs/{output}", "$defs": SCHEMA["$defs"]})
    fields = inventory.fields_in_output(printed)
    assert {re.sub(r"^left_out\..*:", "left_out.*:", field) for field in fields} <= declared(output)
