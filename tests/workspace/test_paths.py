import pytest

from ctxscope.assembly.references import parse
from ctxscope.workspace.paths import ProjectPaths


@pytest.mark.parametrize(
    ("cwd", "path", "relative"),
    [
        (r"C:\Shop", r"c:\shop\src\a.py", "src/a.py"),
        (r"C:\Shop", "C:/Shop/src/a.py", "src/a.py"),
        (r"C:\Shop", r"src\a.py", "src/a.py"),
        (r"\\?\C:\Shop", r"C:\Shop\src\a.py", "src/a.py"),
        (r"C:\Shop", r"D:\Shop\a.py", r"D:\Shop\a.py"),
        ("/gone/cafe\u0301", "/gone/caf\u00e9/a.py", "a.py"),
        ("/gone/shop", "/gone/shop2/a.py", "/gone/shop2/a.py"),
    ],
)
def test_a_path_is_relative_however_its_system_spells_it(cwd, path, relative):
    assert ProjectPaths(cwd).relative(path) == relative


def test_a_project_is_the_same_through_a_link(tmp_path):
    real, link = tmp_path / "private", tmp_path / "link"
    real.mkdir()
    link.symlink_to(real)
    assert ProjectPaths(str(link)).relative(str(real / "src/a.py")) == "src/a.py"
    assert ProjectPaths(str(real)).relative(str(link / "src/a.py")) == "src/a.py"


def test_a_file_is_read_from_a_folder_with_a_decomposed_accent(tmp_path):
    (folder := tmp_path / "cafe\u0301").mkdir()
    (folder / "rules.md").write_text("Use tabs.")
    assert ProjectPaths(str(folder)).read("rules.md") == "Use tabs."


def test_a_drive_letter_is_part_of_a_reference():
    assert parse(r"C:\x.jsonl@3") == (r"C:\x.jsonl", 3)
