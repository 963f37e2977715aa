"""Where a fork of another tool's session came from. grok would drop this from its summary."""

from typing import NamedTuple

from grokview.store.disk.values import as_str, encode_document, read_object

ORIGIN = "grokview_origin.json"
_VERSION = 1


class Origin(NamedTuple):
    source: str
    id: str
    path: str  # of its transcript
    prompts: int  # that were copied
    left_out: list[str]

    def encode(self) -> bytes:
        return encode_document({"version": _VERSION, **self._asdict()})


def origin_id(directory: str) -> str | None:
    """Every version has the id under this name. Without it, the fork only stands alone."""
    return as_str((read_object(f"{directory}/{ORIGIN}") or {}).get("id")) or None
