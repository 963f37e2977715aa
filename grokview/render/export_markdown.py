"""The Markdown export. No session text can become HTML, load an image or break out of its block."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from grokview.render import phrases
from grokview.render.labels import author_of, label_of, tool_mark, tool_outcome
from grokview.render.safe import safe, safe_line, safe_output
from grokview.store.model.conversation import Conversation
from grokview.store.model.entries import Entry, ToolCall
from grokview.store.model.session import Session

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_RISKY = re.compile(r"<|!\[|\]\(|\]:|&#?\w+;")
_SPECIAL = re.compile(r"[\\`*\[\]#|~!]")
_WEB_LINK = re.compile(r"https?://|mailto:|[^:]*$", re.IGNORECASE)
_END = "end of the text"


def title_page(conversation: Conversation) -> str:
    session = conversation.session
    facts = session.id, session.cwd, session.model, phrases.date_time(session.updated_at)
    warnings = "".join(f"**warning** {_inline(text)}\n\n" for text in conversation.warnings())
    return (
        f"# {_inline(session.title)}\n\n{' · '.join(_inline(f) for f in facts if f)}\n\n{warnings}"
    )


def body(entries: Iterable[Entry], session: Session) -> Iterator[str]:
    author = author_of(session.is_subagent)
    for entry in entries:
        label = _inline(label_of(entry, author))
        label += " (abandoned)" * (entry.abandoned and entry.kind != "branch")
        if entry.tool:
            yield _tool(label, entry.tool)
            continue
        reason = entry.synthetic_reason if entry.kind == "user" else None
        is_heading = entry.starts_turn or entry.kind in ("branch", "compaction")
        yield f"## {label}" if is_heading else f"**{label}**"
        yield " *(synthetic)*\n\n" if reason else "\n\n"
        if entry.kind in ("user", "assistant", "reasoning") and not reason:
            yield _prose(safe(entry.full_text()))
        elif entry.kind != "branch":
            yield _fenced(safe(entry.full_text()))


def _tool(label: str, call: ToolCall) -> str:
    parts = [f"**{tool_mark(call)} {label}** {tool_outcome(call)}".rstrip() + "\n\n"]
    if "\n" in call.command or len(call.command) > 200 or call.command not in call.heading:
        parts.append(_fenced(safe(call.command), "sh"))
    for diff in call.diffs:
        sides = (("-", diff.old), ("+", diff.new))
        rows = [sign + line for sign, text in sides for line in text.splitlines()]
        parts.append(_fenced(safe("\n".join(rows)), "diff"))
    if not (call.diffs and call.status == "completed"):
        parts.append(_fenced(safe_output(call.output)))
    return "".join(parts)


def _inline(text: str) -> str:
    escaped = _SPECIAL.sub(r"\\\g<0>", safe_line(text))
    return re.sub(r"^\\#(?=\d)", "#", escaped.replace("&", "&amp;").replace("<", "&lt;"))


def _fenced(text: str, language: str = "") -> str:
    if not text:
        return ""
    longest = max(map(len, re.findall("```+", text))) if "```" in text else 2
    fence, code = "`" * (longest + 1), text.rstrip("\n")
    return f"{fence}{language}\n{code}\n{fence}\n\n"


def _prose(text: str) -> str:
    """Markdown stays Markdown if it is harmless, or can be made so. Else it is shown as code."""
    if _is_plainly_harmless(text):
        return f"{text}\n\n"
    code_lines, harmless = _inspect(text)
    if not harmless:
        text = "\n".join(
            line if number in code_lines else _defused(line)
            for number, line in enumerate(text.split("\n"))
        )
        harmless = _inspect(text)[1]
    return f"{text}\n\n" if harmless else _fenced(text)


def _defused(line: str) -> str:
    pieces = re.split(r"(`[^`]+`)", line)  # code spans stay; the result is checked again
    pieces[::2] = [
        piece.replace("&", "&amp;").replace("<", "&lt;").replace("[", "&#91;")
        for piece in pieces[::2]
    ]
    return "".join(pieces)


def _is_plainly_harmless(text: str) -> bool:
    """The usual case, told without a parser: closed fences at the margin, and nothing risky."""
    parts = f"\n{text}".split("\n```")
    if "~~~" in text or len(parts) % 2 == 0 or len(parts) - 1 != text.count("```"):
        return False
    openings_are_sound = all("`" not in part.partition("\n")[0] for part in parts[1::2])
    closings_are_bare = all(part[:1] in ("", "\n") for part in parts[2::2])
    return openings_are_sound and closings_are_bare and not any(map(_RISKY.search, parts[::2]))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark").enable("table")
    parser.validateLink = lambda url: True  # type: ignore[method-assign]  # to see them all
    return parser


def _inspect(text: str) -> tuple[set[int], bool]:
    """Which lines are code, and whether the text is harmless and leaves no block open."""
    found: dict[str, object] = {}
    tokens = _parser().parse(f"{text}\n\n{_END}", found)
    code = (token.map for token in tokens if token.type in ("fence", "code_block") and token.map)
    harmless = tokens[-1].type == "paragraph_close" and not found.get("references")
    for token in (inner for outer in tokens for inner in (outer, *(outer.children or ()))):
        harmless &= token.type not in ("html_block", "html_inline", "image")
        harmless &= safe(token.content) == token.content  # an entity can spell a bidi control
        harmless &= bool(_WEB_LINK.match(str(token.attrs.get("href", ""))))
    return {number for start, end in code for number in range(start, end)}, harmless
