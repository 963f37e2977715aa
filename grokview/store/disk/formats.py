"""grokview's own small JSON formats: each a dataclass with a `version`, checked by pydantic."""

import dataclasses
import json
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from grokview.store.disk.errors import StoreError
from grokview.store.disk.values import Json, as_int, decode_text

if TYPE_CHECKING:
    from _typeshed import DataclassInstance
    from pydantic import TypeAdapter

_T = TypeVar("_T")


class DamagedFormatError(StoreError):
    """The file is of a version that we know, but is not as that version has it."""


def encode_format(value: "DataclassInstance") -> bytes:
    """It is ASCII, so that a file name that is not UTF-8 comes back as it was."""
    return json.dumps(dataclasses.asdict(value)).encode() + b"\n"


def read_fields(path: Path, newest: int, advice: str) -> Json:
    """Return a file's fields, unchecked but for its version. `advice` is for a damaged file."""
    try:
        data = path.read_bytes()
    except FileNotFoundError:
        data = b""
    return parse_fields(data, path, newest, advice)


def parse_fields(data: bytes, path: Path, newest: int, advice: str) -> Json:
    try:
        fields = json.loads(decode_text(data))
    except (ValueError, RecursionError):
        fields = None
    if not isinstance(fields, dict):
        raise DamagedFormatError(f"{path} is damaged (it holds no JSON object). {advice}")
    if (as_int(fields.get("version")) or 0) > newest:
        raise StoreError(f"{path} is from a newer grokview. Upgrade to use it.")
    return fields


def validated(shape: type[_T], fields: object, path: Path, advice: str) -> _T:
    from pydantic import ValidationError

    try:
        value: _T = _adapter(shape).validate_python(fields)  # type: ignore[arg-type]
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        raise DamagedFormatError(f"{path} is damaged ({field}: {first['msg']}). {advice}") from None
    return value


def read_format(shape: type[_T], path: Path, newest: int, advice: str) -> _T:
    return validated(shape, read_fields(path, newest, advice), path, advice)


@cache
def _adapter(shape: type) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # late, since it takes longer to load than a search does

    return TypeAdapter(shape)
