"""This module counts with any `tokenizer.json`, from disk or the Hugging Face Hub."""

import hashlib
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ctxscope.cache.stamps import library_stamp
from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line, well_formed
from ctxscope.tokens.tokenizers import oversize
from ctxscope.tokens.tokenizers.base import TAGS, Edges

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer


FILE_NAME = "tokenizer.json"


class HuggingFaceEncoder:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            self._content = path.read_bytes()
        except OSError as error:
            raise CtxscopeError(f"Cannot read the tokenizer {path}: {error.strerror}.") from error
        content_hash = hashlib.sha256(self._content).hexdigest()
        self.identity = f"tokenizers {library_stamp('tokenizers')} {content_hash}"

    def caveat(self, text: str) -> str | None:
        return oversize.caveat(text)

    def count(self, text: str) -> int:
        return oversize.bounded(lambda sample: len(self._encode(sample)), text)

    def count_embedded(self, text: str, edges: Edges = TAGS) -> int:
        # A chat template's tags are special tokens, and nothing merges with those.
        return self.count(text)

    def split(self, text: str) -> list[str]:
        stream = self._compiled.decode_stream(skip_special_tokens=False)
        return [stream.step(token) or "" for token in self._encode(text)]

    def _encode(self, text: str) -> list[int]:
        compiled = self._compiled
        try:
            return compiled.encode(
                well_formed(text), add_special_tokens=False, padding=None, truncation=None
            ).ids
        except Exception as error:  # The library raises no narrower type.
            raise CtxscopeError(f"{self._path} cannot encode this text: {error}") from error

    @cached_property
    def _compiled(self) -> "CompiledTokenizer":
        from tokenizers import Tokenizer

        try:
            return Tokenizer.from_str(self._content.decode("utf-8-sig")).compile()
        except Exception as error:  # The library raises no narrower type.
            raise CtxscopeError(f"{self._path} is not a {FILE_NAME}: {error}") from error


def local_copy(repository: str) -> Path | None:
    import huggingface_hub

    with suppress(OSError, ValueError):
        if isinstance(found := huggingface_hub.try_to_load_from_cache(repository, FILE_NAME), str):
            return Path(found)
    return None


def fetch(repository: str) -> Path:
    """Return a Hub repository's tokenizer file. Download it only if there is no local copy."""
    import huggingface_hub

    try:
        local = local_copy(repository)
        return local or Path(huggingface_hub.hf_hub_download(repository, FILE_NAME))
    except Exception as error:  # Disk, HTTP and name errors have no common base.
        raise CtxscopeError(
            f"{repository} is not a path here, and its {FILE_NAME} could not be fetched from "
            f"Hugging Face: {one_line(str(error))}"
        ) from error


def model_file(tokenizer: str, name: str) -> Path | None:
    """`tokenizer` is a tokenizer's `name`: the full path of its file, or a Hub repository."""
    own = Path(tokenizer)
    if not own.is_absolute():
        return _from_hub(tokenizer, name)
    path = own if name == FILE_NAME else own.with_name(name)
    return path if path.exists() else None


def _from_hub(repository: str, name: str) -> Path | None:
    """The network is used only if the local cache does not know of the file or of its absence."""
    import huggingface_hub

    try:
        if (local := huggingface_hub.try_to_load_from_cache(repository, name)) is not None:
            return Path(local) if isinstance(local, str) else None
        return Path(huggingface_hub.hf_hub_download(repository, name))
    except Exception as error:  # Disk, HTTP and name errors have no common base.
        # A mirror's plain 404 comes wrapped in another error.
        if any(map(_is_not_found, (error, error.__cause__))):
            return None
        raise CtxscopeError(
            f"{name} of {repository} could not be fetched from Hugging Face: {one_line(str(error))}"
        ) from error


def _is_not_found(error: BaseException | None) -> bool:
    return getattr(getattr(error, "response", None), "status_code", None) == 404
