"""The HTML export: one page with no script, which loads nothing."""

from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt

from grokview.render import phrases
from grokview.render.code import coloured_tokens
from grokview.render.diff import edit_rows
from grokview.render.entries import is_open_at_first
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.palette import FAMILY_HUES, HUES
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.reasons import family_of, without_outer_tags

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_LONGEST_MARKDOWN = 200_000
_TONES = {"✓": "green", "✗": "red", "+": "added", "-": "removed"}


def document(conversation: Conversation, entries: Iterable[Entry]) -> Iterator[str]:
    session = conversation.session
    facts = session.cwd, session.model, phrases.date_time(session.updated_at), session.id
    yield (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_line(session.title)}</title>\n<style>{_styles()}</style></head><body>\n"
        f"<h1>{_line(session.title)}</h1>\n"
        f'<p class="muted">{" · ".join(_line(fact) for fact in facts if fact)}</p>\n'
    )
    yield from (f'<p class="yellow">! {_line(text)}</p>\n' for text in conversation.warnings())
    in_branch, author = False, author_of(session.is_subagent)
    for entry in entries:
        if in_branch and (entry.kind == "branch" or not entry.abandoned):
            yield "</details>\n"
        in_branch = entry.abandoned
        if entry.kind == "branch":
            yield f'<details class="branch"><summary>{_line(label_of(entry))}</summary>\n'
        else:
            yield _entry(entry, author)
    yield "</details>\n" * in_branch + "</body></html>\n"


def _styles() -> str:
    dark, light = (";".join(f"--{n}:{pair[i]}" for n, pair in HUES.items()) for i in (0, 1))
    classes = "".join(f".{name}{{color:var(--{name})}}" for name in HUES)
    sheet = files(__package__).joinpath("export.css").read_text("utf-8")
    return f":root{{{light}}}@media(prefers-color-scheme:dark){{:root{{{dark}}}}}{classes}{sheet}"


def _line(text: str) -> str:
    return escape(safe_line(text))


def _pre(text: str, kind: str = "") -> str:
    return f'<pre class="{kind}">\n{escape(text.rstrip())}</pre>' if text.strip() else ""


def _entry(entry: Entry, author: str) -> str:
    label, is_open = _line(label_of(entry, author)), is_open_at_first(entry)
    if entry.kind == "assistant":
        short = len(entry.text) <= _LONGEST_MARKDOWN
        text = safe(entry.text)
        body = safe(_markdown().render(text)) if short else _pre(text, "prose")
        return f'<div class="reply">{body}</div>\n'
    if entry.kind in ("interruption", "warning"):
        return f'<p class="red">{label}: {_line(entry.text)}</p>\n'
    if entry.tool:
        summary, body = _tool(label, entry.tool)
    else:
        reason = entry.synthetic_reason or ("session_prefix" if entry.kind == "system" else "")
        look = f"tag {FAMILY_HUES[family_of(reason)]}" if reason else "label"
        glimpse = _line(without_outer_tags(entry.text)[:200])
        summary = f'<span class="{look}">{label}</span> <span class="glimpse">{glimpse}</span>'
        body = _pre(safe(entry.full_text()), "prose")
    typed = entry.kind == "user" and not entry.synthetic_reason
    kind = "typed" if typed else "turn" if entry.starts_turn or entry.kind == "compaction" else ""
    opening = f'<details class="{kind}"{" open" * is_open}>'
    return f"{opening}<summary>{summary}</summary>{body}</details>\n"


def _tool(label: str, call: ToolCall) -> tuple[str, str]:
    mark = tool_mark(call)
    summary = f'<span class="{_TONES.get(mark, "yellow")}">{mark}</span> <code>{label}</code>'
    parts = [_pre(safe(f"$ {call.command}"), "muted")] if call.command else []
    for diff in call.diffs:
        rows = (
            f'<span class="row {_TONES.get(row.sign, "muted")}">'
            f"{row.number or '':>4} {row.sign} {escape(safe(row.text))}</span>"
            for row in edit_rows(diff)
        )
        parts.append(f"<pre>{''.join(rows)}</pre>")
    if not (call.diffs and call.status == "completed"):
        parts.append(_pre(safe_output(call.output)))
    return f'{summary} <span class="muted">{tool_outcome(call)}</span>', "".join(parts)


@cache
def _markdown() -> MarkdownIt:
    """Links and images stay text, like raw HTML."""
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _code})
    return parser.enable(["table", "strikethrough"]).disable(
        ["image", "link", "autolink", "reference"]
    )


def _code(code: str, language: str, _attributes: str) -> str:
    return "".join(
        f'<span class="{hue}">{escape(text)}</span>' if hue else escape(text)
        for text, hue in coloured_tokens(code, language)
    )
