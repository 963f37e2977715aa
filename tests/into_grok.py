"""What a fork into grok must hold, and a transcript of Claude Code's to order."""

import json
import re
import uuid

from grokview.store.model.clock import rfc3339

_THOUGHTS = ("I should read both modules first.", "encrypted_content")
# grok injects reminders of its own, and the rules and the summary are meant to come along.
_WELCOME = ("<system-reminder>", "PROJECT-RULE", "This session is being", "SUMMARY-", "SECOND-")


def must_be_sent(case):
    facts = case.facts
    preamble = [f"Workspace Path: {case.cwd}"]
    if any("SECOND-SUMMARY" in path.read_text() for path in case.files):
        return [*preamble, "SECOND-SUMMARY", facts["prompts"][-1], facts["replies"][-1]]
    if any("SUMMARY-OF-EARLIER-WORK" in path.read_text() for path in case.files):
        return [*preamble, "SUMMARY-OF-EARLIER-WORK", facts["prompts"][-1]]
    said = ("prompts", "replies", "outputs", "interjections", "shell_commands")
    report = [facts["subagent"]["reply"]] if "subagent" in facts else []
    return preamble + report + [text for name in said for text in facts.get(name, [])]


def must_not_be_sent(case):
    injected = [text for text in case.facts["injected"] if not text.startswith(_WELCOME)]
    return [*_THOUGHTS, *case.facts["abandoned"], *injected]


def assert_well_formed(items):
    """Each call has an id of its own and one result straight after, and nothing is empty."""
    ids = []
    waiting = []
    for item in items:
        assert item["type"] != "reasoning"
        assert item.get("content") or item.get("tool_calls")
        if item["type"] == "tool_result":
            waiting.remove(item["tool_call_id"])
            continue
        assert not waiting
        for call in item.get("tool_calls", []):
            assert isinstance(json.loads(call["arguments"]), dict)
            waiting.append(call["id"])
            ids.append(call["id"])
    assert not waiting
    assert len(set(ids)) == len(ids)


class Transcript:
    def __init__(self, home, cwd):
        self.id = str(uuid.uuid4())
        slug = re.sub("[^A-Za-z0-9]", "-", str(cwd))
        self.path = home / ".claude" / "projects" / slug / f"{self.id}.jsonl"
        self._cwd = cwd
        self._records = []

    def add(self, role, content, **fields):
        number = len(self._records)
        self._records.append(
            {
                "type": role,
                "uuid": f"node-{number}",
                "parentUuid": f"node-{number - 1}" if number else None,
                "sessionId": self.id,
                "cwd": str(self._cwd),
                "timestamp": rfc3339(1_700_000_000 + number),
                "message": {"role": role, "id": f"message-{number}", "content": content},
                **fields,
            }
        )

    def call(self, name, arguments, result, call_id=None, **fields):
        call_id = call_id or f"call-{len(self._records)}"
        use = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
        self.add("assistant", [use])
        if result is not None:
            block = {"type": "tool_result", "tool_use_id": call_id, "content": result}
            self.add("user", [block], **fields)

    def turn(self, prompt, reply="Done.", output=None):
        self.add("user", prompt)
        if output is not None:
            self.call("Bash", {"command": "make"}, output)
        self.add("assistant", [{"type": "text", "text": reply}])

    def save(self):
        """Return its id."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text("".join(f"{json.dumps(record)}\n" for record in self._records))
        return self.id
