"""Finds a model's folder on the disk, or fetches what is needed of it from Hugging Face."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from junco import _core
from junco._errors import FileError, InvalidModel
from junco._options import FilePath

# owner/name, and perhaps a folder within that repository.
REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)((?:/\w[\w.-]*)*)/?")
SMALL_FILES = (
    "chat_template.jinja",
    "chat_template.json",
    "config.json",
    "genai_config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
)


def fetch_with(source: FilePath, select: Callable[[list[str]], list[str]]) -> Path:
    """`select` gives the paths within the folder to fetch, besides its small files."""
    name = os.fsdecode(source)
    if Path(name).exists():
        return Path(name)
    if not isinstance(source, str) or not (parts := REPOSITORY.fullmatch(name)):
        raise FileError(f"{name}: there is no such folder, and it is no repository's name")
    import huggingface_hub  # only now, since that is slow

    repository, folder = parts[1], parts[2].lstrip("/")
    prefix = folder + "/" if folder else ""
    try:
        listed = huggingface_hub.list_repo_files(repository)
        paths = [path.removeprefix(prefix) for path in listed if path.startswith(prefix)]
        wanted = [*select(paths), *(path for path in paths if path in SMALL_FILES)]
        patterns = [re.sub(r"[*?[]", r"[\g<0>]", prefix + path) for path in wanted]
        return Path(huggingface_hub.snapshot_download(repository, allow_patterns=patterns), folder)
    except InvalidModel as error:
        raise InvalidModel(f"{name}: {error}") from None
    except Exception as error:  # their types depend on the hub's HTTP library
        if fetched := fetched_earlier(repository, prefix):
            return fetched
        raise FileError(
            f"{name}: there is no such folder, and Hugging Face does not give it: {error}"
        ) from error


def fetched_earlier(repository: str, prefix: str) -> Path | None:
    import huggingface_hub

    for name in SMALL_FILES:
        path = huggingface_hub.try_to_load_from_cache(repository, prefix + name)
        if isinstance(path, str):
            return Path(path).parent
    return None


def fetch(source: FilePath, variant: str = "") -> Path:
    """Gives a path that exists as it is, and else downloads the repository of that name.

    The name is `owner/name`, or `owner/name/folder` for a folder within one. Of the model files,
    only the variant's are downloaded. They stay in Hugging Face's cache, which serves offline too.
    """
    return fetch_with(source, lambda paths: _core.Decoder.select_files(paths, variant))
