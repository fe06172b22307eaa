from pathlib import Path

import pytest

from ctxscope.config import load
from ctxscope.config.generate_schema import schema_text
from ctxscope.config.limits import Limit
from ctxscope.config.line_numbers import line_of
from ctxscope.model.errors import CtxscopeError
from tests.support.repositories import committed, write

STARTUP = '[[budget]]\nmeasure = "startup"\n'
IN_PYPROJECT = '[project]\nname = "x"\n\n[[tool.ctxscope.budget]]\nmeasure = "startup"\nmax = 7\n'


def read(folder, text):
    return load.read_config(write(folder, {"ctxscope.toml": text}) / "ctxscope.toml")


@pytest.mark.parametrize(
    ("measure", "typed", "limit"),
    [
        *(("startup", each, Limit(6000)) for each in ("6000", '"6k"', '"6K"', '"6,000"', "6e3")),
        ("startup", '"1.5M"', Limit(1_500_000)),
        ("startup", "0", Limit(0)),
        ("peak", '"60%"', Limit(60, is_percent=True)),
        *(("cost", each, Limit(2.5)) for each in ("2.5", '"2.50"', '"$2.50"')),
    ],
)
def test_a_limit_is_read_as_people_type_it(tmp_path, measure, typed, limit):
    file = read(tmp_path, f'[[budget]]\nmeasure = "{measure}"\nmax = {typed}\n')
    assert file.config.budget[0].max == limit


def test_a_percentage_is_not_lost_to_floating_point():
    assert Limit(57, is_percent=True).of(100) == 57


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (STARTUP + "maxx = 5", 3, "did you mean `max`?"),
        (STARTUP + "max = 5\nmax-growth = 5", 4, "did you mean `max_growth`?"),
        ('[[budget]]\nMeasure = "startup"\nmax = 5', 2, "did you mean `measure`?"),
        ('\n[[budgets]]\nmeasure = "startup"', 2, "did you mean `budget`?"),
        ("max = 5", 1, "belongs in a budget"),
        ("[tool.ctxscope]\nmodel = 'x'", 1, "top level"),
        ('[budget]\nmeasure = "startup"', 1, "[[budget]]"),
        ('[[budget]]\nmeasure = "worst_path"\nmax = 5', 2, "did you mean `worst-path`?"),
        (STARTUP + "max = 5\n[[budget]]\nmax = 5", 4, "needs a `measure`"),
        (STARTUP, 1, "no limit"),
        (STARTUP + "max = 6k", 3, "needs its quotes"),
        (STARTUP + 'max = "lots"', 3, "not a number of tokens"),
        (STARTUP + "max = 0.6", 3, "not a number of tokens"),
        (STARTUP + "max = true", 3, "must be a number"),
        *((STARTUP + f"max = {each}", 3, "0 or more") for each in ("-1", "inf", "nan")),
        (STARTUP + 'max = "60%"', 3, "only `peak`"),
        ('[[budget]]\nmeasure = "peak"\nmax = "600%"', 3, "100% at most"),
        ('[[budget]]\nmeasure = "cost"\nmax = "5k"', 3, "dollars"),
        (STARTUP + "max = 5\nwarn = 6", 1, "`warn` is above `max`"),
        (STARTUP + 'max = 5\npaths = ["a"]', 4, "does not apply"),
        (STARTUP + "max = 5\nfrom = []", 4, "is empty"),
        (STARTUP + 'max = 5\nkinds = ["history"]', 4, "always be 0"),
        (STARTUP + 'max = 5\nkinds = [\n  "skill",\n]', 4, "did you mean `skills`?"),
        ('[[budget]]\nmeasure = "present"\ntext = "**"', 1, "needs the `text`"),
        ('agent = "clod"', 1, "unknown agent"),
    ],
)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_mistake_is_named_with_its_line(tmp_path, text, line, cause, saved):
    with pytest.raises(CtxscopeError) as raised:
        read(tmp_path, saved(text))
    assert f"ctxscope.toml:{line}: " in str(raised.value)
    assert cause in str(raised.value)


def test_a_file_in_another_encoding_is_refused(tmp_path):
    (tmp_path / "ctxscope.toml").write_text(STARTUP, "utf-16")
    with pytest.raises(CtxscopeError, match="not UTF-8"):
        load.find_config(tmp_path)


def test_a_line_is_found_past_a_string_that_looks_like_a_table():
    text = 'a = """\n[[budget]]\nmax = 1\n"""\n[[budget]]\nmax = 0\n[[budget]]\n\nmax = 2'
    assert [line_of(text, ("budget", at, "max")) for at in (0, 1)] == [6, 9]


def test_the_nearest_config_wins_and_a_pyproject_without_the_table_is_passed(tmp_path):
    files = {"pyproject.toml": IN_PYPROJECT, "a/pyproject.toml": "", "b/ctxscope.toml": ""}
    root = committed(tmp_path, files)
    assert str(load.find_config(root / "a").place("budget", 0, "max")) == "pyproject.toml:6"
    assert load.find_config(root / "b").name == "b/ctxscope.toml"


def test_a_config_above_the_repository_is_not_used(tmp_path):
    write(tmp_path, {"pyproject.toml": IN_PYPROJECT})
    assert load.find_config(committed(tmp_path / "repo", {})) is None


@pytest.mark.locked_versions
def test_the_schema_file_is_current():
    saved = Path(__file__).parents[2] / "ctxscope.schema.json"
    assert saved.read_text("utf-8") == schema_text(), "see ctxscope/budgets/schema.py"


def test_a_huge_config_is_refused(tmp_path):
    with pytest.raises(CtxscopeError, match="larger than 4 MiB"):
        read(tmp_path, "#" * (5 << 20))


def test_a_config_of_the_first_release_reads_whole(tmp_path):
    top = 'agent = "claude-code"\nmodel = "claude-opus-5-5"\ntokenizer = "estimate"\n'
    measures = ("startup", "worst-path", "file")
    budgets = "".join(f'[[budget]]\nname = "{m}"\nmeasure = "{m}"\nmax = 60\n' for m in measures)
    found = read(tmp_path, top + budgets).config.budget
    assert [(b.measure, b.max) for b in found] == [(m, Limit(60)) for m in measures]
