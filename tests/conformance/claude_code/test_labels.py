"""Each `MARK<name>` that a scenario plants in a file turns up in a part labelled as that file."""

import json
import re
from pathlib import Path

from tests.conformance.claude_code.logs import LOGGED, document_of, for_each
from tests.conformance.rig.sandbox import ROOT
from tests.conformance.rig.scenario import file_bytes, load_scenario

LABELLED = [path for path in LOGGED if "labels" in load_scenario(path)]
FILE_KINDS = ("instructions", "rules", "files")


def marks_in(text):
    return set(re.findall(r"MARK<([^>]*)>", text))


def files_written(scenario):
    prompts = [p for run in scenario["runs"] for p in run["prompts"] if isinstance(p, dict)]
    steps = [scenario, *scenario["runs"], *prompts]
    return [(ROOT / name, spec) for step in steps for name, spec in step.get("files", {}).items()]


def names_of(file, scenario):
    """A file's path and the links to it: the client names a linked CLAUDE.md by its link."""
    link = {"symlink": file.name}
    siblings = [
        (path, spec) for path, spec in files_written(scenario) if path.parent == file.parent
    ]
    return [file, *(path for path, spec in siblings if spec == link and path.name == "CLAUDE.md")]


def planted(scenario):
    """The path and the text of the file that holds each mark."""
    return {
        mark: (path, text)
        for path, spec in files_written(scenario)
        if isinstance(spec, str) or (spec and "repeat" in spec)
        for text in [file_bytes(spec).decode()]
        for mark in marks_in(text)
    }


def marked_parts(turns):
    return [(r, p) for r in turns for p in document_of(r)["parts"] if marks_in(p["text"])]


def start_folder(ref):
    lines = Path(ref.rpartition("@")[0]).read_bytes().splitlines()
    return next(Path(record["cwd"]) for record in map(json.loads, lines) if "cwd" in record)


def shown_path(file, ref):
    # The sandbox's repository is gone by now, so the project is the folder the session began in.
    project = start_folder(ref)
    return (file.relative_to(project) if file.is_relative_to(project) else file).as_posix()


@for_each(LABELLED)
def test_marks_are_in_parts_of_the_right_kind(scenario, turns):
    labels = load_scenario(scenario)["labels"]
    expected = {(kind, mark) for kind, marks in labels.items() for mark in marks}
    listed = {mark for _, mark in expected}
    found = {(p["kind"], mark) for _, p in marked_parts(turns) for mark in marks_in(p["text"])}
    assert {(kind, m) for kind, m in found if m in listed or kind in FILE_KINDS} == expected


@for_each([path for path in LABELLED if load_scenario(path)["labels"].keys() & FILE_KINDS])
def test_each_file_is_a_part_of_its_own_with_its_path(scenario, turns):
    script = load_scenario(scenario)
    sources = planted(script)
    parts = [(ref, part) for ref, part in marked_parts(turns) if part["kind"] in FILE_KINDS]
    assert parts
    for ref, part in parts:
        marks = marks_in(part["text"])
        file, text = sources[min(marks)]
        assert marks == marks_in(text), (ref, part["label"])
        assert part["path"] in [shown_path(name, ref) for name in names_of(file, script)], ref


@for_each([path for path in LABELLED if "instructions" in load_scenario(path)["labels"]])
def test_an_instruction_file_holds_none_of_its_wrapper(scenario, turns):
    sources = planted(load_scenario(scenario))
    parts = [(r, p) for r, p in marked_parts(turns) if p["kind"] in ("instructions", "rules")]
    assert parts
    for ref, part in parts:
        _, text = sources[min(marks_in(part["text"]))]
        for wrapper in ("Contents of", "system-reminder>"):
            assert part["text"].count(wrapper) == text.count(wrapper), (ref, part["label"])


def invoked_skills(scenario):
    """The marks in the bodies of the skills and commands that a scenario invokes."""
    sources = planted(scenario)
    marks = scenario["labels"].get("skills", [])
    return {m: sources[m][0] for m in marks if m in marks_in(sources[m][1].split("---")[-1])}


@for_each([path for path in LABELLED if invoked_skills(load_scenario(path))])
def test_each_invoked_skill_is_a_part_of_its_own(scenario, turns):
    skills = invoked_skills(load_scenario(scenario))
    parts = [(ref, p) for ref, p in marked_parts(turns) if marks_in(p["text"]) & skills.keys()]
    assert parts
    for ref, part in parts:
        mark, *others = marks_in(part["text"])
        assert not others, (ref, part["label"])
        # The client logs a skill's folder, but not a command's file.
        if skills[mark].name == "SKILL.md":
            assert part["path"] == shown_path(skills[mark], ref), ref
