"""Retrying a prompt, with a stand-in for grok that notes its arguments."""

import contextlib

import pytest

from grokview.screens.keymap import Action, Where, actions_in
from tests.driving import driving
from tests.support import fake_program, held_open

PICTURE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


@pytest.fixture
def made(made):
    made.turn("First")
    made.turn("Second", PICTURE)
    return made


def install_grok(home, then="exit 0"):
    """Return the file that gets grok's arguments, each ended by a bar."""
    fake_program(home / "bin", "grok", f'printf "%s|" "$@" > {home}/called; {then}')
    return home / "called"


def drafts(home):
    return [path.read_text() for path in home.rglob("drafts-1/*")]


async def test_an_edit_outlives_a_cancel_a_missing_grok_and_a_failed_one(
    made, home, store, monkeypatch
):
    monkeypatch.setenv("PATH", str(home / "bin"))
    async with driving() as ui:
        monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
        ui.burst("R", *" try", "ctrl+j", *"-qy")  # none of these may reach the picker
        await ui.sees("Retry #1", "Second try", "1 image cannot be sent again: #1 image/png")
        assert set(ui.app.handlers()) >= {*actions_in(Where.PROMPT), Action.EXIT}
        await ui.press("escape")
        await ui.told("Your edit is kept")

        ui.burst("R", "enter")
        await ui.sees(
            "Sends: Second try", "       -qy", "grok is not on your PATH", "No file goes back"
        )
        await ui.press("y", "escape")
        assert store.read(made.session).prompt_count == 2

        called = install_grok(home, "exit 4")
        await ui.press("enter")
        await ui.sees("y rewind and send")
        await ui.press("y")
        await ui.told("exit code 4. The prompt was not sent.")
        assert called.read_text() == f"--resume|{made.id}|--|Second try\n-qy|"
        assert store.read(made.session).prompt_count == 1

        content = {"type": "text", "text": "Second try\n-qy"}
        logged = made.line("user_message_chunk", content=content, _meta={"promptIndex": 1})
        (home / "sent").write_bytes(logged)
        install_grok(home, f"/bin/cat {home}/sent >> '{made.log}'")
        await ui.press("R")
        await ui.sees("grok never got this prompt", "Second try")
        await ui.press("enter")
        await ui.until(lambda: not drafts(home))
        assert store.read(made.session).prompt_count == 2


async def test_a_held_session_is_retried_in_a_fork_with_the_editors_text(
    made, home, store, monkeypatch
):
    called = install_grok(home)
    fake_program(home / "bin", "ed", r"printf '\357\273\277New\r\nwords\r\n' > $1")
    monkeypatch.setenv("VISUAL", "ed")
    with held_open(made.directory):
        async with driving(made.session) as ui:
            monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
            await ui.sees("Second")
            await ui.press("R")
            await ui.sees("Retry #1")
            await ui.press("ctrl+e")
            await ui.sees("words")
            await ui.press("enter")
            await ui.sees("A running grok holds", "f tries it in a fork")
            await ui.press("f")
            await ui.told("The prompt was not sent.")
    (fork,) = [session for session in store.sessions() if session.parent_id == made.id]
    assert called.read_text() == f"--resume|{fork.id}|--|New\nwords|"
    assert store.read(fork).prompt_count == 1
    assert store.read(made.session).prompt_count == 2
    assert drafts(home) == ["New\nwords\n"]
    assert store.begin_retry(fork, None).draft.read() == "New\nwords"
