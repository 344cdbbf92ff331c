"""Finding an encoder's two files: in a folder, in the model hub's cache, or on the hub."""

from pathlib import Path

from frontdesk.ports.errors import SetupError

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_MEASURED_AT = {DEFAULT: "751bff37182d3f1213fa05d7196b954e230abad9"}  # the thresholds hold for these weights
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_NEEDS = f"It needs a {_TOKENIZER} and one of: {', '.join(_WEIGHTS)}."


def files_of(name: str) -> tuple[Path, Path]:
    """The tokeniser and the weights. Once they are fetched, the hub is never asked again."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        found = _in_folder(folder)
    elif folder.is_absolute() or name.startswith("."):
        raise SetupError("model_not_found", f"There is no folder {name}, for the local model.")
    else:
        model, _, revision = name.partition("@")
        where = (model, revision or _MEASURED_AT.get(model))
        found = _in_cache(*where) or _fetched(*where)
    if found is None:
        raise SetupError("model_not_found", f"{name} holds no sentence encoder. {_NEEDS}")
    return found


def _in_folder(folder: Path) -> tuple[Path, Path] | None:
    weights = next((folder / name for name in _WEIGHTS if (folder / name).is_file()), None)
    return (folder / _TOKENIZER, weights) if weights and (folder / _TOKENIZER).is_file() else None


def _in_cache(name: str, revision: str | None) -> tuple[Path, Path] | None:
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(name, _TOKENIZER, revision=revision)
    except ValueError:
        message = f"{name!r} is neither a folder nor a model's name, such as {DEFAULT}."
        raise SetupError("model_not_found", message) from None
    return _in_folder(Path(tokenizer).parent) if isinstance(tokenizer, str) else None


def _fetched(name: str, revision: str | None) -> tuple[Path, Path] | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    def fetch(file: str) -> Path | None:
        try:
            return Path(hf_hub_download(name, file, revision=revision))
        except RemoteEntryNotFoundError:
            return None
        except Exception as error:  # the hub's, its HTTP client's or the disk's
            raise SetupError(
                "model_not_fetched",
                f"The local model {name} could not be fetched from the Hugging Face Hub "
                f"({type(error).__name__}). Check its name and the network, or copy its files to this "
                f"machine and give local:FOLDER. {_NEEDS}",
            ) from error

    tokenizer = fetch(_TOKENIZER)
    weights = tokenizer and next(filter(None, map(fetch, _WEIGHTS)), None)
    return (tokenizer, weights) if tokenizer and weights else None
