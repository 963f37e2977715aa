"""A session with the worst that a web page could print, in every place that holds text."""

import re

from tests.support import Handmade

PAYLOAD = (
    "payload \x1b]52;c;ZXZpbA==\x07\x1b]0;title\x07\x1b[2J\x1b[8m\x9b1A\r\u202egpj.exe\u2066"
    " [bold]x[/] [@click=app.quit]y[/nothing] &#27;[1A &#x202e; <script>alert(1)</script>"
    " <img src=x onerror=y> [link](javascript:alert(1)) ![image](http://example.invalid/x.png)"
)
LIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def hostile_session(home):
    cwd, name = home / "\x1b]0;cwd\x07[bold]", "-\x1b[2J[red]\u202e.txt"
    cwd.mkdir()
    (cwd / name).write_text(PAYLOAD)
    made = Handmade(cwd, PAYLOAD, current_model_id=PAYLOAD, head_branch=PAYLOAD)
    made.prompt(PAYLOAD)
    made.user(PAYLOAD, synthetic_reason=PAYLOAD)
    made.update("agent_thought_chunk", content={"text": PAYLOAD})
    made.call(PAYLOAD, {"command": PAYLOAD}, PAYLOAD)
    made.call(
        "edit", {}, content=[{"type": "diff", "path": name, "oldText": "old", "newText": PAYLOAD}]
    )
    made.update("plan", entries=[{"content": PAYLOAD}])
    made.update("subagent_spawned", child_session_id="../..", description=PAYLOAD)
    made.update(PAYLOAD, field=PAYLOAD)
    made.reply(f"{PAYLOAD}\n\n```{PAYLOAD}\n{PAYLOAD}\n```\n\n|{PAYLOAD}|\n|-|\n|{PAYLOAD}|")
    made.end(PAYLOAD)
    made.point(**{name: ("old", PAYLOAD)})
    return made
