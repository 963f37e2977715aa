"""Looks for a word in every byte of some folders, and in all that is compressed there."""

import base64
import contextlib
import re
import sqlite3
import zlib

import zstandard


def places_with(word, *folders):
    """The word's ending is looked for, since an index stores only what the last word lacks."""
    ending = word[1:].encode()
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return [path for path in files if any(ending in data.lower() for data in _contents(path))]


def _contents(path):
    data = path.read_bytes()
    yield data
    packed = [base64.b64decode(text) for text in re.findall(rb'"data": "([\w+/=]+)"', data)]
    if path.suffix == ".sqlite":
        packed += _blobs(path)
    for blob in packed:
        with contextlib.suppress(zlib.error):
            yield zlib.decompress(blob)
        with contextlib.suppress(zstandard.ZstdError):
            yield zstandard.ZstdDecompressor().decompress(blob)


def _blobs(path):
    with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        tables = database.execute("SELECT name FROM sqlite_master WHERE rootpage AND type='table'")
        rows = [row for (name,) in tables for row in database.execute(f"SELECT * FROM {name}")]
    return [value for row in rows for value in row if isinstance(value, bytes)]
