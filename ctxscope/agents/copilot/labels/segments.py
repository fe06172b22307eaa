"""This module builds the segments that a log and a plan have in common."""

from ctxscope.model.enums import ExtensionType, Kind, Origin
from ctxscope.model.segment import Extension, Segment
from ctxscope.model.text import one_line, well_formed
from ctxscope.workspace.paths import ProjectPaths, is_inside, recorded_path

BLOCK_START = "<custom_instruction>\n"
BLOCK_END = "\n</custom_instruction>"
IMPORT_START = '\n\n<imported_custom_instruction source="{}">\n'
IMPORT_END = "\n</imported_custom_instruction>"
IMPORT_SKIPPED = '\n\n<imported_custom_instruction source="{}" skipped="already-loaded" />'

_BEFORE_PATH = "\n<system_reminder>\nCustom instructions from "
_AFTER_PATH = ". Apply these to any code you write here:\n\n"
_REMINDER_END = "\n</system_reminder>"


def wrapper(id_: str, label: str, text: str) -> Segment:
    """Label text that the client wrote itself."""
    label = one_line(label, 80)
    return Segment(id=id_, kind=Kind.REMINDERS, label=label, origin=Origin.AGENT, text=text)


def around_instructions(text: str) -> Segment:
    return wrapper("around-instructions", "Around instruction files", text)


def instruction_file(path: str | None, text: str, kind: Kind = Kind.INSTRUCTIONS) -> Segment:
    return Segment(
        id=f"{kind}:{path or ''}",
        kind=kind,
        label=one_line(path) if path else "Instructions that match no file on disk",
        origin=_origin(path),
        text=text,
        path=path,
    )


def in_a_reminder(file: Segment, sent_path: str) -> list[Segment]:
    """Wrap an instruction file that arrives on demand."""
    id_, label = f"around:{file.id}", f"Around {file.path}"
    start = _BEFORE_PATH + sent_path + _AFTER_PATH
    return [wrapper(id_, label, start), file, wrapper(id_, label, _REMINDER_END)]


def reminder_without_text(name: str, sent_path: str, key: int) -> list[Segment]:
    """A log has only the path of such a file, so that is the file's part.

    An ellipsis stands where its text was. A file can arrive again, so `key` names this copy.
    """
    file = instruction_file(name, sent_path, Kind.RULES)
    file = file._replace(
        id=f"{file.id}:{key}", label=f"{file.label} (text not logged)", lacks_text=True
    )
    id_, label = f"around:{file.id}", f"Around {name}"
    end = f"{_AFTER_PATH}…{_REMINDER_END}"
    return [wrapper(id_, label, _BEFORE_PATH), file, wrapper(id_, label, end)]


def scoped_file_name(sent: str, paths: ProjectPaths, cwd: str | None) -> str:
    """The client names a file from the root, or from the start directory if that holds it."""
    from_root = paths.relative(sent)
    from_start = paths.relative(str(recorded_path(cwd or "") / sent))
    is_at_start = from_start != from_root and paths.read(from_root) is None
    return from_start if is_at_start and paths.read(from_start) is not None else from_root


def table_row(path: str, text: str) -> Segment:
    """Like a skill's line in a listing, a row offers a file that the agent may fetch."""
    return Segment(
        id=f"listed:{path}",
        kind=Kind.SKILLS,
        label=f"Listed: {one_line(path)}",
        origin=_origin(path),
        text=text,
        path=path,
        has_own_trigger=True,
    )


def listed(type_: ExtensionType, name: str, path: str | None, text: str) -> Segment:
    name = one_line(name)
    return Segment(
        id=f"{type_}:{name}",
        kind=Kind.SKILLS,
        label=f"{type_.capitalize()}: {name}",
        origin=_origin(path),
        text=well_formed(text),
        path=path,
        lists=Extension(type_, name),
    )


def skill_body(name: str, path: str | None, text: str) -> Segment:
    name = one_line(name)
    return Segment(
        id=f"skill-body:{name}",
        kind=Kind.SKILLS,
        label=f"Skill: {name}",
        origin=_origin(path),
        text=text,
        path=path,
        invoked_skill=name,
    )


def escaped(text: str) -> str:
    """Write text as the client does inside its own tags."""
    for character, name in zip("&<>\"'", ("amp", "lt", "gt", "quot", "apos"), strict=True):
        text = text.replace(character, f"&{name};")
    return text


def _origin(path: str | None) -> Origin:
    return Origin.USER if path and not is_inside(path) else Origin.REPO
