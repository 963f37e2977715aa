"""The HTML export: one page with no script, which loads nothing."""

from collections.abc import Iterable, Iterator
from functools import cache
from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt

from grokview.render import phrases
from grokview.render.code import coloured_tokens
from grokview.render.diffs.html import edit_html
from grokview.render.entries import is_open_at_first
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.palette import FAMILY_HUES, HUES
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.reasons import family_of, without_outer_tags
from grokview.store.model.session import Session

PAGE_END = "</body></html>\n"

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_LONGEST_MARKDOWN = 200_000  # in characters; a longer reply is shown as plain text
_GLIMPSE_SIZE = 200
_MARK_CLASSES = {"·": "muted", "✓": "green", "✗": "red"}


def page_top(session: Session, warnings: list[str]) -> str:
    told = [f'<p class="yellow">! {_line(warning)}</p>\n' for warning in warnings]
    return _heading(session) + "".join(told)


def body(entries: Iterable[Entry], session: Session) -> Iterator[str]:
    author = author_of(session.is_subagent)
    in_branch = False
    for entry in entries:
        if in_branch and (entry.kind == "branch" or not entry.abandoned):
            yield "</details>\n"
        in_branch = entry.abandoned
        if entry.kind == "branch":
            yield f'<details class="branch"><summary>{_line(label_of(entry))}</summary>\n'
        else:
            yield from _entry(entry, author)
    if in_branch:
        yield "</details>\n"


def _heading(session: Session) -> str:
    facts = [session.cwd, session.model, phrases.date_time(session.updated_at), session.id]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{_line(session.title)}</title>\n<style>{_styles()}</style></head><body>\n"
        f"<h1>{_line(session.title)}</h1>\n"
        f'<p class="muted">{" · ".join(_line(fact) for fact in facts if fact)}</p>\n'
    )


def _styles() -> str:
    dark = ";".join(f"--{name}:{shades.on_dark}" for name, shades in HUES.items())
    light = ";".join(f"--{name}:{shades.on_light}" for name, shades in HUES.items())
    classes = "".join(f".{name}{{color:var(--{name})}}" for name in HUES)
    sheet = files(__package__).joinpath("export.css").read_text("utf-8")
    return f":root{{{light}}}@media(prefers-color-scheme:dark){{:root{{{dark}}}}}{classes}{sheet}"


def _line(text: str) -> str:
    return escape(safe_line(text))


def _pre(text: str, css_class: str = "") -> str:
    if not text.strip():
        return ""
    return f'<pre class="{css_class}">\n{escape(text.rstrip())}</pre>'


def _entry(entry: Entry, author: str) -> Iterator[str]:
    if entry.kind == "assistant":
        yield f'<div class="reply">{_reply(entry.text)}</div>\n'
        return
    label = _line(label_of(entry, author))
    if entry.kind in ("interruption", "warning"):
        yield f'<p class="red">{label}: {_line(entry.text)}</p>\n'
        return
    if entry.kind == "event" and not entry.text:  # there is nothing to unfold
        yield f'<p class="label">{label}</p>\n'
        return
    if entry.tool:
        summary = _tool_summary(label, entry.tool)
        inside = _tool_body(entry.tool)
    elif entry.is_markdown:
        summary = _text_summary(label, entry)
        inside = iter([f'<div class="reply">{_reply(entry.text)}</div>'])
    else:
        summary = _text_summary(label, entry)
        inside = iter([_pre(safe(entry.full_text()), "prose")])
    open_attribute = " open" if is_open_at_first(entry) else ""
    opening = f'<details class="{_entry_class(entry)}"{open_attribute}>'
    yield f"{opening}<summary>{summary}</summary>"
    yield from inside
    yield "</details>\n"


def _entry_class(entry: Entry) -> str:
    if entry.kind == "user" and not entry.synthetic_reason:
        return "typed"
    if entry.starts_turn or entry.kind == "compaction":
        return "turn"
    return ""


def _reply(text: str) -> str:
    if len(text) > _LONGEST_MARKDOWN:
        return _pre(safe(text), "prose")
    html = _markdown().render(safe(text))
    return safe(html)  # an entity can spell a control character


def _text_summary(label: str, entry: Entry) -> str:
    reason = entry.synthetic_reason
    if not reason and entry.kind == "system":
        reason = "session_prefix"
    css_class = f"tag {FAMILY_HUES[family_of(reason)]}" if reason else "label"
    glimpse = _line(without_outer_tags(entry.text)[:_GLIMPSE_SIZE])
    return f'<span class="{css_class}">{label}</span> <span class="glimpse">{glimpse}</span>'


def _tool_summary(label: str, call: ToolCall) -> str:
    mark = tool_mark(call)
    return (
        f'<span class="{_MARK_CLASSES.get(mark, "yellow")}">{mark}</span> <code>{label}</code> '
        f'<span class="muted">{tool_outcome(call)}</span>'
    )


def _tool_body(call: ToolCall) -> Iterator[str]:
    if call.command:
        yield _pre(safe(f"$ {call.command}"), "muted")
    yield _pre(safe(call.arguments_text()), "muted")
    yield from edit_html(call.diffs)
    if not call.is_told_by_diffs:
        for part in call.output_parts():
            yield _pre(safe_output(part))


@cache
def _markdown() -> MarkdownIt:
    """Return a parser that leaves links, images and raw HTML as text."""
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True, "highlight": _code})
    parser.enable(["table", "strikethrough"])
    parser.disable(["image", "link", "autolink", "reference"])
    return parser


def _code(code: str, language: str, _attributes: str) -> str:
    return "".join(
        f'<span class="{hue}">{escape(text)}</span>' if hue else escape(text)
        for text, hue in coloured_tokens(code, language)
    )
