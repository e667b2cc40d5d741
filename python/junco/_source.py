"""Where a model came from, so that another process can load it again."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from junco import _core
from junco._errors import FileError, Unsupported
from junco._options import FilePath, Settings


@dataclass(frozen=True)
class File:
    path: Path
    stamp: tuple[int, int] | None  # its size and time when it was loaded


Source = bytes | File | _core.Graph


def stamp_of(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_size, status.st_mtime_ns) if path.is_file() else None


def source_of(model: FilePath | bytes | bytearray | memoryview) -> bytes | File:
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    path = Path(os.fsdecode(model)).absolute()
    return File(path, stamp_of(path))


def read_unchanged(file: File) -> bytes:
    if file.stamp is None or stamp_of(file.path) != file.stamp:
        raise FileError(f"{file.path}: the file has changed or gone since the model was loaded")
    return file.path.read_bytes()


def saved_bytes(graph: _core.Graph) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        graph.save(str(path))
        if len(list(Path(folder).iterdir())) > 1:
            raise Unsupported("a model of more than 2 GB cannot be pickled; load it from its path")
        return path.read_bytes()


def whole_bytes(source: Source, settings: Settings) -> bytes:
    """A model's file that needs no other."""
    if isinstance(source, _core.Graph):
        return saved_bytes(source)
    content = source if isinstance(source, bytes) else read_unchanged(source)
    # An ONNX tensor that lies in another file has this key.
    if content[4:8] == b"TFL3" or b"\x0a\x08location" not in content:
        return content
    if isinstance(source, bytes):
        return saved_bytes(_core.Graph.from_bytes(source, settings))
    return saved_bytes(_core.Graph.load(str(source.path), settings))
