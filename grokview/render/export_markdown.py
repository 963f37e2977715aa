"""The Markdown export. No session text can become HTML, load an image or break out of its block."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from grokview.render import phrases
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

_RISKY = re.compile(r"<|!\[|\]\(|\]:|&#?\w+;")
_MARKUP = re.compile(r"[\\`*\[\]#|~!&<]")
_ENTITIES = {"&": "&amp;", "<": "&lt;"}  # the rest of those get a backslash
_WEB_LINK = re.compile(r"https?://|mailto:|[^:]*$", re.IGNORECASE)
_LAST_PARAGRAPH = "end of the text"  # a block that is left open swallows it
_LONGEST_COMMAND_IN_LABEL = 200


class _Inspection(NamedTuple):
    code_lines: set[int]
    is_harmless: bool  # it also leaves no block open


def title_page(session: Session, warnings: list[str]) -> str:
    facts = [session.id, session.cwd, session.model, phrases.date_time(session.updated_at)]
    paragraphs = [f"# {_inline(session.title)}"]
    paragraphs.append(" · ".join(_inline(fact) for fact in facts if fact))
    paragraphs += [f"**warning** {_inline(text)}" for text in warnings]
    return "".join(f"{paragraph}\n\n" for paragraph in paragraphs)


def body(entries: Iterable[Entry], session: Session) -> Iterator[str]:
    author = author_of(session.is_subagent)
    for entry in entries:
        label = _inline(label_of(entry, author))
        if entry.abandoned and entry.kind != "branch":
            label += " (abandoned)"
        if entry.tool:
            yield from _tool(label, entry.tool)
            continue
        is_synthetic = entry.kind == "user" and bool(entry.synthetic_reason)
        is_heading = entry.starts_turn or entry.kind in ("branch", "compaction")
        yield f"## {label}" if is_heading else f"**{label}**"
        yield " *(synthetic)*\n\n" if is_synthetic else "\n\n"
        is_prose = entry.is_markdown or entry.kind in ("user", "assistant", "reasoning")
        if entry.kind == "interruption":
            yield f"{_inline(entry.text)}\n\n"
        elif is_prose and not is_synthetic:
            yield _prose(safe(entry.full_text()))
        elif entry.kind != "branch":
            yield _fenced(safe(entry.full_text()))


def _tool(label: str, call: ToolCall) -> Iterator[str]:
    parts = [f"**{tool_mark(call)} {label}** {tool_outcome(call)}".rstrip() + "\n\n"]
    command = call.command
    if "\n" in command or len(command) > _LONGEST_COMMAND_IN_LABEL or command not in call.heading:
        parts.append(_fenced(safe(command), "sh"))
    if arguments := call.arguments_text():
        parts.append(_fenced(safe(arguments)))
    for diff in call.diffs:
        parts.append(_fenced(safe("\n".join(diff.marked_lines())), "diff"))
    yield "".join(parts)
    if not call.is_told_by_diffs:
        for part in call.output_parts():
            yield _fenced(safe_output(part))


def _inline(text: str) -> str:
    """Return the text as one line in which nothing is markup."""
    line = safe_line(text)
    escaped = _MARKUP.sub(lambda match: _ENTITIES.get(match[0]) or f"\\{match[0]}", line)
    is_number = line.startswith("#") and line[1:2].isdecimal()  # a prompt's, such as "#3"
    return escaped[1:] if is_number else escaped


def _fenced(text: str, language: str = "") -> str:
    """Return the text as a code block, with a fence longer than any that is in it."""
    if not text:
        return ""
    fence = "```"
    if "`" in text and fence in text:  # the first test is much the faster
        fence = max(re.findall("```+", text), key=len) + "`"
    code = text.rstrip("\n")
    return f"{fence}{language}\n{code}\n{fence}\n\n"


def _prose(text: str) -> str:
    """Return Markdown as it is if it is harmless; else escaped; failing that, as a code block."""
    if _is_plainly_harmless(text):
        return f"{text}\n\n"
    inspection = _inspect(text)
    if inspection.is_harmless:
        return f"{text}\n\n"
    escaped = "\n".join(
        line if number in inspection.code_lines else _escape_outside_code_spans(line)
        for number, line in enumerate(text.split("\n"))
    )
    if _inspect(escaped).is_harmless:
        return f"{escaped}\n\n"
    return _fenced(escaped)


def _escape_outside_code_spans(line: str) -> str:
    parts = re.split(r"(`[^`]+`)", line)  # text and code spans take turns
    parts[::2] = [
        text.replace("&", "&amp;").replace("<", "&lt;").replace("[", "&#91;") for text in parts[::2]
    ]
    return "".join(parts)


def _is_plainly_harmless(text: str) -> bool:
    """Recognise the usual case without a parser: closed fences at the margin, and nothing risky."""
    parts = f"\n{text}".split("\n```")  # prose and code blocks take turns
    fences = len(parts) - 1
    if "~~~" in text or fences % 2 == 1 or fences != text.count("```"):
        return False
    for code in parts[1::2]:
        language, _, _ = code.partition("\n")
        if "`" in language:
            return False  # then the fence opens no block
    for after_code in parts[2::2]:
        if after_code and not after_code.startswith("\n"):
            return False  # then the fence closes no block
    return not any(map(_is_risky, parts[::2]))


def _is_risky(prose: str) -> bool:
    # Looking for one character is many times faster than the pattern.
    may_match = "<" in prose or "[" in prose or "]" in prose or "&" in prose
    return may_match and bool(_RISKY.search(prose))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # to see them all
    return parser


def _inspect(text: str) -> _Inspection:
    environment: dict[str, object] = {}
    blocks = _parser().parse(f"{text}\n\n{_LAST_PARAGRAPH}", environment)
    code_lines: set[int] = set()
    tokens = list(blocks)
    for block in blocks:
        tokens += block.children or []
        if block.type in ("fence", "code_block") and block.map:
            code_lines.update(range(*block.map))
    is_closed = blocks[-1].type == "paragraph_close"
    defines_links = bool(environment.get("references"))
    is_harmless = is_closed and not defines_links and all(map(_is_harmless_token, tokens))
    return _Inspection(code_lines, is_harmless)


def _is_harmless_token(token: "Token") -> bool:
    if token.type in ("html_block", "html_inline", "image"):
        return False
    if safe(token.content) != token.content:
        return False  # an entity can spell a bidi control
    return bool(_WEB_LINK.match(str(token.attrs.get("href", ""))))
