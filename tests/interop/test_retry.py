"""The command line that a retry starts, in grok's own screen."""

import os
import select
import subprocess
import termios
import time

from tests.interop.world import OK

PROMPT = '--again "é"\nin two lines'


def run_in_a_terminal_until(rig, argv, cwd, is_done):
    ours, theirs = os.openpty()
    termios.tcsetwinsize(theirs, (24, 80))
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    grok = subprocess.Popen(
        argv, executable=rig.binary, cwd=cwd, env=rig.env, start_new_session=True, **streams
    )
    try:
        deadline = time.monotonic() + 120
        while not is_done() and grok.poll() is None and time.monotonic() < deadline:
            if select.select([ours], [], [], 0.1)[0]:
                os.read(ours, 1 << 16)  # grok would stall on a full terminal
    finally:
        grok.kill()
        grok.wait()
        os.close(ours)
        os.close(theirs)


def test_grok_sends_the_prompt_in_place_of_the_one_that_was_rewound(world, store):
    with world.new_session() as (agent, session):
        agent.prompt(session, "First", OK)
        agent.prompt(session, "Second", OK)
    world.rewind(session, 1)
    launch = world.cli("resume", session, f"--prompt={PROMPT}", "--print", "--json").json
    model = world.rig.model

    def is_sent():
        return len(model.requests) > 2 and store.was_sent(store.find(session), 1, PROMPT)

    run_in_a_terminal_until(world.rig, launch["argv"], launch["cwd"], is_sent)
    assert is_sent()
    texts = [str(item.get("content")) for item in model.last_input()]
    queries = [text for text in texts if text.startswith("<user_query>")]
    assert queries == [f"<user_query>\n{text}\n</user_query>" for text in ("First", PROMPT)]
