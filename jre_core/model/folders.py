"""Finding and identifying models, without importing torch."""

import hashlib
import re
from pathlib import Path

from pydantic import ValidationError

from jre_core.errors import ModelError
from jre_core.lexicon import ASSETS
from jre_core.model.config import ModelConfig

CONFIG_FILE = "model.json"
WEIGHTS_FILE = "weights.safetensors"
SHIPPED_MODELS = ("ade", "bb")


def find_model(name: str | Path) -> Path:
    """The folder of a shipped name, of a path, or of a Hugging Face repository `hf://owner/name`."""
    if name in SHIPPED_MODELS:
        return ASSETS / name
    if Path(name).is_dir():
        return Path(name).resolve()
    repository = re.fullmatch(r"(hf://)?(\w[\w.-]*/[\w.-]+)", str(name))
    if repository and (repository[1] or not Path(name).parent.exists()):  # not a mistyped folder
        return _download(repository[2])
    shipped = ", ".join(SHIPPED_MODELS)
    raise ModelError(f"{name} is not a shipped model ({shipped}), a folder or a Hugging Face repository")


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(repository, allow_patterns=[CONFIG_FILE, "*.safetensors"]))
    except Exception as error:  # the hub's client raises its own, httpx's and the system's errors
        cause = str(error).partition("\n")[0]
        raise ModelError(f"{repository} is no folder, and Hugging Face didn't serve it: {cause}") from error


def read_config(folder: Path) -> ModelConfig:
    path = folder / CONFIG_FILE
    try:
        return ModelConfig.model_validate_json(path.read_bytes())
    except OSError as error:
        raise ModelError(f"{folder} is not a model: can't read {CONFIG_FILE}: {error.strerror}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["loc"] == ("format_version",):
            raise ModelError(f"{path} is from a newer release: upgrade jre") from error
        raise ModelError(f"{path}: {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from error


def model_id(folder: Path) -> str:
    """The model's name and content hash, as in `ade@3f2a9c1b7d04`."""
    name = read_config(folder).name
    try:
        content = (folder / CONFIG_FILE).read_bytes() + (folder / WEIGHTS_FILE).read_bytes()
    except OSError as error:
        raise ModelError(f"{error.filename}: {error.strerror}") from error
    return f"{name}@{hashlib.sha256(content).hexdigest()[:12]}"


def shipped_parser_id() -> str:
    content = b"".join(path.read_bytes() for path in sorted((ASSETS / "syntax").glob("*.pt")))
    return f"shipped@{hashlib.sha256(content).hexdigest()[:12]}"
