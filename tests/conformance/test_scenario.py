import json

import pytest

from tests.conformance.rig.scenario import load_scenario, write_files


def loaded(folder, **scenario):
    (folder / "scenario.json").write_text(json.dumps(scenario))
    return load_scenario(folder / "scenario.json")


def test_ranges_and_repeats_are_written_out(tmp_path):
    scenario = loaded(tmp_path, files={"f{09..11}": "a{x*3}"})
    assert scenario["files"] == {"f09": "axxx", "f10": "axxx", "f11": "axxx"}


def test_each_keeps_the_type_of_a_value_that_stands_alone(tmp_path):
    runs = [{"each": [1, "b"], "of": {"whole": "{each}", "inside": "f{each}"}}, "last"]
    assert loaded(tmp_path, runs=runs)["runs"] == [
        {"whole": 1, "inside": "f1"},
        {"whole": "b", "inside": "fb"},
        "last",
    ]


def test_a_scenario_adds_to_the_files_and_arguments_that_it_includes(tmp_path):
    (tmp_path / "base.json").write_text('{"args": ["-a"], "files": {"a": "1", "b": "1"}}')
    scenario = loaded(tmp_path, include=["base.json"], args=["-b"], files={"b": "2"})
    assert scenario == {"args": ["-a", "-b"], "files": {"a": "1", "b": "2"}}


def test_a_file_outside_the_root_is_refused(tmp_path):
    with pytest.raises(ValueError, match="outside the sandbox"):
        write_files(tmp_path / "root", {"../escaped": "x"})
    assert not (tmp_path / "escaped").exists()
