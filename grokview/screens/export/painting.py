"""How the export screen shows a secret."""

from rich.segment import Segment

from grokview.export.secrets.redactor import Secret
from grokview.render.lines import Line, fit, spread, wrap
from grokview.render.palette import Palette
from grokview.render.safe import safe, safe_line

_MOST_SHOWN = 8  # characters of a secret, and never over a third: the screen may be shared too
_KIND_WIDTH = 32
_AROUND = 100  # characters


def _glimpse(secret: Secret) -> str:
    if secret.is_home:
        return safe_line(secret.value)
    return safe_line(secret.value[: min(_MOST_SHOWN, len(secret.value) // 3)]) + "…"


def secret_line(secret: Secret, is_masked: bool, palette: Palette, width: int) -> Line:
    state = Segment("✓ masked ", palette.good) if is_masked else Segment("! VISIBLE", palette.bad)
    kind = fit([Segment(safe_line(secret.kind))], _KIND_WIDTH)
    left = [state, Segment("  "), *kind, Segment(f" {_glimpse(secret)}", palette.bold)]
    prompt = "" if secret.prompt_index is None else f" #{secret.prompt_index} "
    return spread(left, [Segment(prompt, palette.muted)], width)


def context_lines(secret: Secret, masked_line: str, palette: Palette, width: int) -> list[Line]:
    """Return the line in which a secret was first seen, as the export will have it."""
    if secret.is_home:
        text = "Its path becomes ~, and its name [USER], wherever they stand."
        return wrap([Segment(text, palette.muted)], width)
    shown = secret.mask if secret.mask in masked_line else secret.value
    before, found, after = masked_line.partition(shown)
    line = [
        Segment(safe(before[-_AROUND:]).lstrip()),
        Segment(safe(found), palette.match),
        Segment(safe(after[:_AROUND])),
    ]
    return wrap(line, width)
