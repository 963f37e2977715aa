from tests.driving import driving


def change(made, prompt, old, new):
    before = (made.cwd / "a.txt").read_text()
    made.prompt(prompt)
    made.replace("a.txt", old, new)
    made.end()
    made.point(**{"a.txt": (before, (made.cwd / "a.txt").read_text())})


async def test_the_outline_has_diffstats_failures_and_forks_and_follows_the_session(made, store):
    (made.cwd / "a.txt").write_text("one\n")
    change(made, "Grow it", "one\n", "two\nthree\n")
    made.prompt("Test")
    made.call("run_terminal_command", {}, rawOutput={"type": "Bash", "exit_code": 1})
    made.end()
    fork = store.fork(made.session, before=1).session
    async with driving(made.session) as ui:
        await ui.sees("#0 Grow it       +2 -1", "└ fork at #1: ", "#1 Test              ✗")
        change(made, "Shrink it", "three\n", "")
        await ui.sees("#2 Shrink it     +0 -1")
        ui.app.screen.select(fork)
        await ui.sees("─ forked at #1 ─")
