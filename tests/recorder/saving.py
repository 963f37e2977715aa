"""Writes a finished take as a case, in the form that `tests.cases.unpack` reads."""

import json
import shutil

from grokview.store.sources.grok.layout import group_name
from tests.cases import RECORDED_HOME, RECORDINGS, outline, with_home_moved
from tests.recorder.stand_ins import without_prose
from tests.support import read_jsonl

# The other files of a session are grok's prompts and tool descriptions, or are never read.
_KEPT = (
    "updates.jsonl",
    "chat_history.jsonl",
    "rewind_points.jsonl",
    "summary.json",
    "usage.json",
    "signals.json",
    "resources_state.json",
    "plan*",
    "goal/*",
    "subagents/*/meta.json",
    "terminal/*",
)


def save_case(name, take):
    """Copy the session's files, and then ask grok about it: opening a session changes it."""
    group = RECORDINGS / name / "sessions" / group_name(f"{RECORDED_HOME}/{name}")
    recorded = take.directory.parent
    files = {}
    for pattern in _KEPT:
        for path in recorded.glob(f"*/{pattern}"):
            files[group / path.relative_to(recorded)] = _cleaned(path)
    files[RECORDINGS / name / "case.json"] = json.dumps(_facts(take), indent=1) + "\n"
    shutil.rmtree(RECORDINGS / name, ignore_errors=True)
    for path, text in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(with_home_moved(text.encode(), str(take.rig.home), RECORDED_HOME))


def _cleaned(path):
    if path.suffix == ".jsonl":
        records = without_prose(read_jsonl(path))
        return "".join(_as_line(record) for record in records)
    if path.suffix == ".json":
        document = without_prose(json.loads(path.read_text()))
        return json.dumps(document, indent=2, ensure_ascii=False)
    return path.read_text()


def _as_line(record):
    return json.dumps(record, separators=(",", ":"), ensure_ascii=False) + "\n"


def _facts(take):
    paths = sorted(path for path in take.workspace.rglob("*") if path.is_file())
    workspace = {
        str(path.relative_to(take.workspace)): {"text": path.read_text()} for path in paths
    }
    return {
        "grok_version": take.rig.run("--version", cwd=take.workspace).stdout.split()[1],
        "session_id": take.session_id,
        "cwd": str(take.workspace),
        "grok_says": _dry_runs(take),
        "model_saw": {number: _history(sent) for number, sent in take.first_requests.items()},
        "workspace": workspace,
    }


def _dry_runs(take):
    """Return grok's list of prompts, each with what its rewind would do to the files."""
    said = []
    with take.running():
        for point in take.agent.rewind_points(take.session_id):
            dry_run = take.agent.rewind(take.session_id, point["prompt_index"])
            said.append(
                {
                    "prompt_index": point["prompt_index"],
                    "prompt_preview": without_prose(point.get("prompt_preview")),
                    "clean_files": sorted(dry_run["clean_files"]),
                    "conflicts": dry_run["conflicts"],
                }
            )
    return said


def _history(request):
    """Return the outline of a turn's first request, less the turn's own prompt."""
    lines = outline(without_prose(request))
    if lines[-1].startswith("user: "):  # a wake-up that is only a reminder has no line
        lines.pop()
    return lines
