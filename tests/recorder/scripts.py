"""The sessions that can be recorded. Each combines features that leave a trace in grok's files."""

import json
import re
import sys
import time
from pathlib import Path

from tests.interop.steps import bang, image, text
from tests.interop.world import edit, read, shell, write
from tests.recorder.take import Refusal
from tests.rig.model import call, say, think

PROGRAMS = Path(__file__).parent / "programs"
SKILL = "---\nname: tidy\ndescription: Tidy a file\n---\nTidy $ARGUMENTS.\n"
GOAL_PLAN = """# Plan: a discount

## Goal kind
code-change

## Acceptance criteria
1. The cart has a discount.

## Verification plan
1. Read the file.
"""
WORKFLOW = (
    'let meta = #{ name: "review", description: "Review the cart" };\nagent("Review it");\n"Fine"'
)


def _edit_total():
    return edit("cart.py", "sum(items)", "round(sum(items), 2)")


def _ticket(name):
    return call("use_tool", tool_name="tickets__get", tool_input={"id": name})


def _todos(*statuses):
    tasks = zip(("Round the total", "Test it"), statuses, strict=True)
    todos = [{"id": task, "content": task, "status": status} for task, status in tasks]
    return call("todo_write", merge=False, todos=todos)


def attached(take):
    """A skill, an @file, images that grok shrinks and drops, and an MCP server."""
    take.put(take.rig.grok_home / "skills/tidy/SKILL.md", SKILL)
    server = f'command = "{sys.executable}"\nargs = ["{PROGRAMS / "tickets.py"}"]\n'
    take.put(take.rig.grok_home / "config.toml", f"[mcp_servers.tickets]\n{server}")
    with take.running():
        time.sleep(3)  # grok connects to the server in the background
        take.prompt("/tidy @cart.py", [read("cart.py")], [_edit_total()], [say("Tidied.")])
        take.prompt([text("The banner is too wide"), image(2100, 9)], [say("So it is.")])
        take.prompt([text("And this icon?"), image(2, 2)], [say("I see no icon.")])
        take.prompt(
            "Read the tickets",
            [call("search_tool", query="ticket")],
            [_ticket("T-1"), _ticket("T-2")],
            [say("One of them exists.")],
        )
    with take.running():
        take.prompt("Thank you", [say("You are welcome.")])


def guarded(take):
    """Hooks that block, deny, ask and redact; a refused permission; API errors."""
    hook = {"type": "command", "command": f"{sys.executable} {PROGRAMS / 'guard.py'}"}
    events = ("UserPromptSubmit", "PreToolUse", "PostToolUse")
    hooks = {event: [{"hooks": [hook]}] for event in events}
    take.put(take.rig.grok_home / "hooks/guard.json", json.dumps({"hooks": hooks}))
    take.put(take.workspace / "settings.txt", "PASSWORD=made-up-example\n")
    with take.running():
        take.prompt(
            "Look around",
            [shell("cat settings.txt")],
            [shell("rm cart.py")],
            [say("I may neither read nor remove.")],
        )
        take.prompt("A forbidden prompt")
        refusal = {"outcome": {"outcome": "selected", "optionId": "reject-once"}}
        take.prompt("Publish it", [shell("echo publish")], answer=refusal)
        take.prompt("Round it", Refusal(500, "Overloaded"), [_edit_total()], [say("Rounded.")])
        take.failing_prompt("Explain it", Refusal(400, "The request is not valid"))
        take.prompt("Try again", [think("It is a sum."), say("It adds the items.")])


def planned(take):
    """Plan mode, a question, todos, a scheduled job and a goal."""
    options = [{"label": label, "description": f"Round to {label}"} for label in ("cents", "euros")]
    question = call("ask_user_question", questions=[{"question": "How?", "options": options}])
    with take.running():
        take.request("session/set_mode", modeId="plan")
        take.prompt(
            "Plan the rounding",
            [question],
            [write(take.directory / "plan.md", "# Rounding\n\n1. Round to **cents**.\n")],
            [say("The plan is written.")],
            answer={"outcome": "accepted", "answers": {"How?": ["cents"]}},
        )
        take.prompt(
            "Go ahead",
            [call("exit_plan_mode")],
            [_todos("in_progress", "pending"), _edit_total()],
            [say("Rounded.")],
            answer={"outcome": "approved"},
        )
        take.prompt(
            "Test it daily",
            [call("scheduler_create", interval="1d", prompt="Run the tests")],
            [_todos("completed", "completed")],
            [say("Scheduled.")],
        )
        take.subagent_replies.append(_write_goal_plan)
        take.prompt("/goal Add a discount", [write("discount.py", "RATE = 0.1\n")], [say("Added.")])
        take.prompt("/goal clear")
        take.prompt("Thank you", [say("You are welcome.")])


def _write_goal_plan(request):
    path = re.search(r"/[^` ]*goal/plan-[-\w]+\.md", request)[0]
    return [write(path, GOAL_PLAN)]


def woken(take):
    """Work that ends after its turn: a command, a subagent, a workflow. Also an interjection."""

    def interject():
        take.request("_x.ai/interject", text="Use cents")
        return [_edit_total()]

    build = call(
        "run_terminal_command", command="sleep 2; echo built", description="Build", background=True
    )
    check = call("spawn_subagent", prompt="Check the types", description="Types", background=True)
    review = call("workflow", source={"type": "script", "script": WORKFLOW})
    with take.running():
        take.prompt("Build and round", [build], interject, [say("Building.")])
        take.wake_up([say("It is built.")])
        take.prompt(bang("echo mine"))
        take.prompt("Check it", [check], [say("Checking.")])
        take.wake_up([say("The types are right.")])
        take.prompt("Review it", [review], [say("Reviewing.")])
        take.wake_up([say("The review is fine.")])


SCRIPTS = {script.__name__: script for script in (attached, guarded, planned, woken)}
