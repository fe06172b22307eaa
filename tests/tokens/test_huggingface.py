import huggingface_hub
import pytest

from ctxscope.model.basis import Basis
from ctxscope.model.errors import CtxscopeError
from ctxscope.tokens.tokenizers.select import by_name, for_model
from tests.tokens.support import in_new_process, write_tokenizer


@pytest.fixture(autouse=True)
def hub(tmp_path, monkeypatch):
    """An empty local hub cache, and no network."""

    def refuse(*_):
        raise OSError("no network")

    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    return tmp_path / "hub"


def test_a_file_and_its_folder_are_one_tokenizer(tmp_path):
    tokenizer = by_name(str(write_tokenizer(tmp_path)))
    assert tokenizer is by_name(str(tmp_path)) is by_name(tokenizer.name)
    assert (tokenizer.count("abc ab"), tokenizer.basis) == (4, Basis.COUNTED)
    assert tokenizer.split("abc ab") == ["ab", "c", " ", "ab"]


def test_the_files_truncation_and_padding_are_ignored(tmp_path):
    truncation = {"direction": "Right", "max_length": 3, "strategy": "LongestFirst", "stride": 0}
    padding = {"strategy": {"Fixed": 3}, "direction": "Right", "pad_to_multiple_of": None}
    padding |= {"pad_id": 0, "pad_type_id": 0, "pad_token": "?"}
    tokenizer = by_name(str(write_tokenizer(tmp_path, truncation=truncation, padding=padding)))
    assert [tokenizer.count("c"), tokenizer.count("c" * 9)] == [1, 9]


def test_a_lone_surrogate_is_counted(tmp_path):
    assert by_name(str(write_tokenizer(tmp_path))).count("a\ud83d") == 2


def test_a_byte_order_mark_changes_nothing(tmp_path):
    path = write_tokenizer(tmp_path)
    path.write_text(path.read_text(), encoding="utf-8-sig")
    assert by_name(str(path)).count("ab") == 1


def test_cached_counts_follow_the_files_content_not_its_path(tmp_path):
    def count(path):
        return in_new_process(f"select.by_name({str(path)!r}).count('abab')")

    assert count(write_tokenizer(tmp_path / "one")) == (2, ["tokenizers"])
    assert count(write_tokenizer(tmp_path / "copy")) == (2, [])
    assert count(write_tokenizer(tmp_path / "one", merges=[("b", "a")])) == (3, ["tokenizers"])


@pytest.mark.parametrize("content", [b"", b"{}", b"\xff\xfe"])
def test_another_kind_of_file_is_named(content, tmp_path):
    (tmp_path / "config.json").write_bytes(content)
    with pytest.raises(CtxscopeError, match=r"config\.json is not a tokenizer\.json"):
        by_name(str(tmp_path / "config.json")).count("a")


@pytest.mark.parametrize("name", [".", "models/tokenizer.json"])
def test_a_missing_file_is_not_taken_for_a_hub_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(CtxscopeError, match=r"Cannot read the tokenizer .*tokenizer\.json"):
        by_name(name)


def test_a_hub_name_is_served_from_the_local_copy(hub):
    repository = hub / "models--example--local"
    write_tokenizer(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    tokenizer = by_name("example/local")
    assert (tokenizer.name, tokenizer.count("abc")) == ("example/local", 2)


def test_a_hub_name_is_fetched_as_a_tokenizer_but_not_as_a_model(tmp_path, monkeypatch):
    fetched = []

    def download(*arguments):
        fetched.append(arguments)
        return str(write_tokenizer(tmp_path))

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    assert (for_model("example/remote").basis, fetched) == (Basis.ESTIMATED, [])
    assert by_name("example/remote").count("abc") == 2
    assert fetched == [("example/remote", "tokenizer.json")]


def test_a_failed_fetch_gives_its_cause():
    with pytest.raises(CtxscopeError, match=r"example/absent .* Hugging Face: no network"):
        by_name("example/absent")
