"""Records of arrays and plain values as one `.npz` file: the arrays, and JSON for the rest. No pickles."""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from heatbench.base.errors import InputError
from heatbench.base.files import replacing
from heatbench.base.formats import Format


def write_record(path: Path, file_format: Format, record: Any) -> None:
    arrays: dict[str, Any] = {}
    outline = json.dumps(file_format.stamp({"record": _outline(record, arrays)}))
    with replacing(path) as scratch:
        np.savez_compressed(scratch, outline=np.frombuffer(outline.encode(), np.uint8), **arrays)


def read_record(path: Path, file_format: Format, kinds: Iterable[type]) -> Any:
    """The stored record. Only classes among `kinds` are ever built."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            content = file_format.check(json.loads(arrays["outline"].tobytes()), path)
            return _rebuild(content["record"], arrays, {kind.__name__: kind for kind in kinds})
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        cause = getattr(error, "strerror", None) or "the file is damaged"
        raise InputError(f"{path}: cannot read the {file_format.kind}: {cause}. Fit it again.") from None


def _outline(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.ndarray):
        arrays[key := f"array_{len(arrays)}"] = value
        return {"array": key}
    if isinstance(value, BaseModel):
        return {"kind": type(value).__name__, "fields": _outline(value.model_dump(), arrays)}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return {"kind": type(value).__name__, "fields": _outline(fields, arrays)}
    if isinstance(value, Mapping):
        return {"items": {key: _outline(item, arrays) for key, item in value.items()}}
    if isinstance(value, list | tuple):
        return [_outline(item, arrays) for item in value]
    return value.item() if isinstance(value, np.generic) else value


def _rebuild(outline: Any, arrays: Mapping[str, np.ndarray], kinds: Mapping[str, type]) -> Any:
    if isinstance(outline, list):
        return [_rebuild(item, arrays, kinds) for item in outline]
    if not isinstance(outline, dict):
        return outline
    if "array" in outline:
        return arrays[outline["array"]]
    if "kind" in outline:
        return kinds[outline["kind"]](**_rebuild(outline["fields"], arrays, kinds))
    return {key: _rebuild(item, arrays, kinds) for key, item in outline["items"].items()}
