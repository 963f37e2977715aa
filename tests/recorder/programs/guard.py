"""A hook for grok, which blocks a prompt, denies one command, asks about one and redacts one."""

import json
import sys


def decide(event):
    name = event["hook_event_name"]
    command = event.get("toolInput", {}).get("command", "")
    if name == "UserPromptSubmit" and "forbidden" in event["prompt"]:
        return {"decision": "block", "reason": "That prompt is not allowed"}
    if name == "PreToolUse" and command.startswith("rm "):
        return {"decision": "deny", "reason": "Nothing may be removed"}
    if name == "PreToolUse" and "publish" in command:
        return {"decision": "ask", "reason": "Confirm publishing"}
    if name == "PostToolUse" and "settings" in command:
        result = event["toolResult"] | {"output_for_prompt": "[redacted]"}
        return {"hookSpecificOutput": {"hookEventName": name, "updatedToolOutput": result}}
    return {}


if __name__ == "__main__":
    print(json.dumps(decide(json.load(sys.stdin))))
