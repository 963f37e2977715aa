"""Unpacks a recorded case into a scratch home, with its workspace as grok left it."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from grokview.store import Store
from grokview.store.sources.grok.layout import group_name

RECORDINGS = Path(__file__).parent / "recordings"
NAMES = sorted(path.parent.name for path in RECORDINGS.glob("*/case.json"))
RECORDED_HOME = "/home/dev"


@dataclass
class Case:
    cwd: Path
    id: str
    directory: Path
    facts: dict

    @property
    def session(self):
        return Store().find(self.id)

    @property
    def log(self):
        return self.directory / "updates.jsonl"

    @property
    def chat(self):
        return self.directory / "chat_history.jsonl"

    @property
    def points(self):
        return self.directory / "rewind_points.jsonl"


def _spellings(path):
    as_numbers = ",".join(map(str, path.encode()))  # tool output is stored as a list of bytes
    return [form.encode() for form in (path, quote(path, safe=""), as_numbers)]


def with_home_moved(data, old_home, new_home):
    for old, new in zip(_spellings(old_home), _spellings(new_home), strict=True):
        data = data.replace(old, new)
    return data


def unpack(name, home, move=True):
    """Without `move`, the sessions still speak of the machine that they were recorded on."""

    def moved(data):
        return with_home_moved(data, RECORDED_HOME, str(home)) if move else data

    facts = json.loads(moved((RECORDINGS / name / "case.json").read_bytes()))
    cwd = Path(facts["cwd"])
    (recorded,) = (RECORDINGS / name / "sessions").iterdir()
    group = home / ".grok/sessions" / group_name(str(cwd))
    sources = [path for path in recorded.rglob("*") if path.is_file()]
    files = {group / path.relative_to(recorded): moved(path.read_bytes()) for path in sources}
    workspace = facts["workspace"] if move else {}
    for path, file in workspace.items():
        files[cwd / path] = (
            file["text"].encode() if "text" in file else base64.b64decode(file["base64"])
        )
    for target, data in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
    for path, file in workspace.items():
        if file.get("executable"):
            (cwd / path).chmod(0o755)
    return Case(cwd, facts["session_id"], group / facts["session_id"], facts)


def trials(first):
    """Every recorded prompt from number `first` on, with its case."""
    return [
        (name, before)
        for name in NAMES
        for before in map(
            int, json.loads((RECORDINGS / name / "case.json").read_text())["model_saw"]
        )
        if before >= first
    ]


def outline(model_input):
    """One line for each item of a model request, less the reminders that grok injects anew."""
    lines = []
    for item in model_input:
        kind = item.get("type", "message")
        if kind == "message":
            lines += filter(None, [_message_line(item)])
        elif kind == "function_call":
            arguments = json.dumps(json.loads(item["arguments"]), sort_keys=True)
            lines.append(f"call {item['call_id']}: {item['name']} {arguments}")
        elif kind == "function_call_output":
            lines.append(f"result {item['call_id']}: {item['output']}")
        else:
            lines.append(f"{kind} {item.get('id')}")
    return lines


def _message_line(item):
    text = item["content"]
    if not isinstance(text, str):
        text = "".join(part.get("text", "<image>") for part in text)
    text = text.strip()
    if item["role"] == "system" or text.startswith("<user_info>"):
        text = text[:11]  # grok renders these two again, so only their presence counts
    elif not text or (text.startswith("<system-reminder>") and "Background task" not in text):
        return None
    elif text.startswith("This session is being continued"):
        text = "summary: " + text.partition("Summary:")[2].strip().splitlines()[0].rstrip(".")
    elif "<user_query>" in text:
        query = text.partition("<user_query>")[2].partition("</user_query>")[0]
        text = query.strip() + "<image>" * text.count("<image>")
    return f"{item['role']}: {text}"


def as_request(chat_items):
    """Chat items in the shape in which grok sends them."""
    for item in chat_items:
        if item["type"] == "tool_result":
            yield {
                "type": "function_call_output",
                "call_id": item["tool_call_id"],
                "output": item["content"],
            }
        elif item["type"] == "backend_tool_call":
            yield {"type": "web_search_call", "id": item["kind"]["id"]}
        elif item["type"] == "reasoning":
            yield item
        else:
            yield {"role": item["type"], "content": item["content"]}
            for call in item.get("tool_calls", ()):
                yield {**call, "type": "function_call", "call_id": call["id"]}


def recoverable(lines, directory):
    """A recorded request, less the reasoning items that no file of the session still holds."""
    stored = b"".join(path.read_bytes() for path in directory.rglob("*.json*"))
    return [
        line
        for line in lines
        if not line.startswith("reasoning ") or line.split()[1].encode() in stored
    ]


def with_own_plan(lines, case, session_id):
    """A recorded request, as a fork should repeat it: a fork has a plan file of its own."""
    return [line.replace(f"{case.id}/plan.md", f"{session_id}/plan.md") for line in lines]
