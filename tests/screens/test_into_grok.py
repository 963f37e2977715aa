import contextlib

from tests.driving import driving
from tests.support import fake_program


async def test_continuing_offers_a_fork_which_says_what_it_left_out(foreign, home, monkeypatch):
    case = foreign("codex-rewound")
    monkeypatch.chdir(case.cwd)
    fake_program(home / "bin", "grok", 'echo "$@" > called; exit 4')
    async with driving() as ui:
        monkeypatch.setattr(ui.app, "suspend", contextlib.nullcontext)
        await ui.sees("codex")
        await ui.press("c")
        await ui.sees(f"codex resume {case.id}", "f fork into grok")
        await ui.press("f")
        await ui.sees("Forked into grok", "What was rewound stays behind")
        await ui.press("c")
        await ui.told("exit code 4")
        await ui.until(lambda: ui.app.screen.subject().parent_id == case.id)
        assert (case.cwd / "called").read_text() == f"--resume {ui.app.screen.subject().id}\n"


async def test_above_the_first_prompt_it_forks_through_that(foreign, monkeypatch):
    case = foreign("codex-forked")
    monkeypatch.chdir(case.cwd)
    async with driving(session=case.session) as ui:
        await ui.sees("Decimals would avoid rounding.")
        await ui.press("g", "f")
        await ui.sees("Forked 1 prompt.")
