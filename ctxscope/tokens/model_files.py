"""The files that lie beside an open model's tokenizer, on disk or on the Hugging Face Hub."""

from pathlib import Path

from ctxscope.model.errors import CtxscopeError
from ctxscope.model.text import one_line
from ctxscope.tokens import huggingface


def beside(tokenizer: str, name: str) -> Path | None:
    """`tokenizer` is a tokenizer's `name`: the full path of its file, or a Hub repository."""
    own = Path(tokenizer)
    if not own.is_absolute():
        return _from_hub(tokenizer, name)
    path = own if name == huggingface.FILE_NAME else own.with_name(name)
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
