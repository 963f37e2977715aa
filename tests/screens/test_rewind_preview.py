"""Choices in a rewind's preview, and what guards the start of grok."""

import itertools
import threading

import pytest

from grokview.store import Store
from tests.driving import driving
from tests.store.transaction.test_all_or_nothing import killed_at
from tests.support import edit, fake_program, held_open, shell, tree


async def half_a_rename(store, workspace, project):
    project({"util.py": "def old(): ...\n", "main.py": "import old\n", "gone.txt": "x\n"})
    async with store.record(workspace) as recording:
        recording.prompt("Rename it")
        edit(recording, "util.py", "def new(): ...\n")
        shell(recording, "sed -i s/old/new/ main.py")
        shell(recording, "rm gone.txt")
    return recording.session


async def test_a_file_that_also_changed_is_taken_by_name(store, workspace, project):
    async with driving(await half_a_rename(store, workspace, project), size=(80, 30)) as ui:
        await ui.sees("Rename it")
        await ui.press("r")
        await ui.sees("Also changed since (2)", "$ rm gone.txt", "$ sed -i", "? gone.txt")
        await ui.press("O", "j", "j")
        await ui.sees("(probably", "git's commit", "+ import old")
        await ui.press("o", "y")
        await ui.told("Left as they are: gone.txt.")
    texts = {path.name: path.read_text() for path in workspace.glob("*.*") if path.is_file()}
    assert texts == {"util.py": "def old(): ...\n", "main.py": "import old\n"}


@pytest.mark.parametrize(
    ("keys", "text"), [("O", "old\nsed\n"), ("o", "old\n"), ("om", "old\nsed\n")]
)
async def test_a_commands_change_ahead_of_groks_edit_goes_only_by_name(
    keys, text, store, workspace, project
):
    project({"a": "old\n"})
    async with store.record(workspace) as recording:
        recording.prompt("Rename it")
        shell(recording, "echo sed >> a")
        edit(recording, "a", "new\n")
    async with driving(recording.session) as ui:
        await ui.sees("#0 you", "echo sed")
        await ui.press("r")
        await ui.sees("o puts it back as git's commit")
        await ui.press(*keys)
        assert ("These go back past" in ui.text) == (keys == "o")
        assert ("! A command ran before" in ui.text) == (keys != "o")
        await ui.press("y")
        await ui.told("Rewound")
    assert (workspace / "a").read_text() == text


@pytest.mark.parametrize(
    ("keys", "edited", "is_removed"),
    [("O", "overwrite", False), ("OM", "merge", False), ("M", "merge", True)],
)
async def test_one_key_chooses_for_every_conflict(keys, edited, is_removed, case, store):
    recorded = case("conflicts")
    files = {file.path: file for file in store.plan_rewind(recorded.session, 1).files}
    async with driving(recorded.session) as ui:
        await ui.sees("Second round")
        await ui.press("r")
        await ui.sees("Rewind to before #2")
        await ui.press("left_square_bracket")
        await ui.sees("Rewind to before #1")
        await ui.press(*keys, "y")
        await ui.told("Rewound")
    for name in ("edited.py", "between.py"):
        assert (recorded.cwd / name).read_bytes() == files[name].outcomes[edited]
    assert (recorded.cwd / "removed.py").exists() is not is_removed
    assert (recorded.cwd / "latin1.txt").read_bytes() == files["latin1.txt"].current


@pytest.mark.parametrize(
    ("method", "label"), [("plan_rewind", "Planning"), ("rewind", "Rewinding")]
)
async def test_escape_cancels_slow_work(method, label, case, monkeypatch):
    recorded = case("compacted")
    before = tree(recorded.cwd, recorded.directory)
    real = getattr(Store, method)
    was_pressed = threading.Event()

    def slow(*arguments, progress, **options):
        def report(share):
            was_pressed.wait(20)
            progress(share)

        return real(*arguments, progress=report, **options)

    monkeypatch.setattr(Store, method, slow)
    async with driving(recorded.session) as ui:
        await ui.sees("#7")
        await ui.press("r")
        if method == "rewind":
            await ui.sees("Rewind to before #7")
            await ui.press("y")
        await ui.sees(f"{label}…", "esc cancels")
        await ui.press("escape")
        was_pressed.set()
        await ui.told("Cancelled. Nothing was changed.")
    assert tree(recorded.cwd, recorded.directory) == before


async def test_continuing_a_held_session_offers_a_fork(case, store, home):
    recorded = case("compacted")
    fake_program(home / "bin", "grok", "")
    with held_open(recorded.directory):
        async with driving(recorded.session, resuming=True) as ui:
            await ui.sees("#7")
            await ui.press("c")
            await ui.sees("The session is in use", "fork instead")
            await ui.press("f")
            await ui.told("Forked 8 prompts")
            assert ui.app.return_value is None
    assert store.sessions()[0].parent_id == recorded.id


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
async def test_continuing_rolls_back_an_interrupted_rewind(case, store, home):
    recorded = case("compacted")
    fake_program(home / "bin", "grok", "")
    before = tree(recorded.cwd, recorded.directory)
    text = (recorded.cwd / "log.txt").read_text()
    for at in itertools.count():
        store.examine(recorded.session, repair=True)
        assert killed_at(at, lambda: store.rewind(store.plan_rewind(recorded.session, 6)))
        if (recorded.cwd / "log.txt").read_text() != text:
            break
    async with driving(recorded.session, resuming=True) as ui:
        await ui.sees("#5")
        await ui.press("c")
        await ui.sees("An interrupted rewind was rolled back.")
        await ui.press("c")
        await ui.until(lambda: ui.app.return_value)
    assert tree(recorded.cwd, recorded.directory) == before
