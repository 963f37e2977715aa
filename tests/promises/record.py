"""Writes the fixtures, with the release on PYTHONPATH. README.md has the command."""

import asyncio
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from operator import attrgetter
from pathlib import Path

import released
from grokview.store.settings import remember_theme
from grokview.store.writer.subagents import link_subagent
from released import FORK, KILLED, RECORDED_HOME, RELEASE, SHOP, STATE, SUBAGENT

import grokview.store
from grokview.cli.parser import build_parser
from grokview.store import Call, Store

# What the release's docs/library.md names.
MEMBERS = {
    "Store": "sessions find read search plan_rewind rewind plan_undo undo fork examine record "
    "continue_recording",
    "Session": "id title cwd directory updated_at source parent_id is_subagent",
    "Transcript": "prompt_count warnings entries",
    "Entry": "kind text full_text prompt_index synthetic_reason abandoned",
    "Hit": "session snippet prompt_index abandoned",
    "RewindPlan": "before mode prompt commands warnings refusal choices files",
    "FileChange": "path status reason outcomes",
    "UndoPlan": "files branch obstacle refusal",
    "Fork": "session prompt_count files_are_newer warnings",
    "Finding": "problem repaired note",
    "Call": "of",
    "Recording": "prompt inject stream respond editing tool_result end_turn compact log flush "
    "close chat",
    "ChatState": "push halt items build_request report_tokens snapshot restore truncate",
    "Snapshot": "conversation",
}
NEW_ID = "01900000-0000-7000-8000-00000000000a"
# Each runs in ~/shop, of a home that has just been unpacked.
COMMAND_LINES = [
    "--version",
    "--demo --home demo",
    "--home ../.grok --foreign-days 7 --foreign-limit 5 list --json",
    f"open {SHOP} --foreign-days 7 --foreign-limit 5",
    "list --all --subagents --foreign-days 7 --foreign-limit 5 --home ../.grok --json",
    f"show {SHOP} --json",
    f"show {SHOP} --model-view --json",
    f"rewind {SHOP} --before 0 --json",
    f"rewind {SHOP} --before 0 --yes --json",
    f"rewind {SHOP} --before 0 --mode all --on-conflict overwrite --yes --json",
    f"rewind {SHOP} --before 0 --mode files --on-conflict keep --yes --json",
    f"rewind {SHOP} --before 0 --mode conversation --on-conflict merge --yes --json",
    f"rewind {SHOP} --before 99",
    f"undo {SHOP} --json",
    f"undo {SHOP} --keep-changed --yes --json",
    f"fork {SHOP} --before 1 --session-id {NEW_ID} --worktree --json",
    f"fork {SHOP} --branch 1 -s {NEW_ID} --here --json",
    "search coupon -n 1 --json",
    "search coupon --limit 5 --remote --json",
    f"resume {SHOP} --fork-session -s {NEW_ID} --print --json",
    "resume -c --worktree --print --json",
    "resume --continue --print --json",
    f"resume --session-id {NEW_ID} --sandbox strict --print --json",
    f"export {SHOP} --format md -o shop.md",
    f"export {SHOP} --format html --output shop.html",
    "doctor --json",
    "doctor Killed --repair --json",
    "show nothing",
    "completion bash",
    "completion zsh",
    "completion fish",
]
CART = "".join(f"line {number}\n" for number in range(12))


def grokview_command(*arguments, cwd):
    command = [sys.executable, "-m", "grokview", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True)


def replace_in(path, old, new):
    text = path.read_text() if path.exists() else ""
    path.parent.mkdir(exist_ok=True)
    path.write_text(text.replace(old, new, 1))


def editing_turn(recording, prompt, *edits):
    recording.prompt(prompt)
    for name, old, new in edits:
        call = Call.of("search_replace", file_path=name, old_string=old, new_string=new)
        recording.respond(thought="An edit will do.", calls=[call])
        with recording.editing(call, name):
            replace_in(Path(recording.session.cwd, name), old, new)
        recording.tool_result(call, f"Wrote {name}.")
    recording.respond("Done.")
    recording.end_turn(input_tokens=900, output_tokens=40, cost=0.002)


async def record_shop(store, shop):
    shop.mkdir()
    (shop / "cart.txt").write_text(CART)
    async with store.record(shop, title="Shop", session_id=SHOP) as recording:
        recording.prompt("Have a subagent review the coupon code")
        async with store.record(shop, title="Review", session_id=SUBAGENT) as child:
            editing_turn(child, "Review cart.txt")
        link_subagent(recording, child.session, "Review", "Nothing is wrong.")
        recording.respond("The review found nothing.")
        recording.end_turn()
        editing_turn(recording, "Change line 1", ("cart.txt", "line 1\n", "one\n"))
        replace_in(shop / "cart.txt", "line 5\n", "the user's five\n")
        editing_turn(recording, "Change line 9", ("cart.txt", "line 9\n", "nine\n"))
        recording.compact("Lines 1 and 9 have changed.")
        editing_turn(recording, "Add notes", ("docs/notes.md", "", "Notes: 优惠券\n"))
        editing_turn(recording, "Change line 11", ("cart.txt", "line 11\n", "eleven\n"))


def rewind_shop(store, home):
    """Return the digests from before each rewind that stands."""
    session = store.find(SHOP)
    states = []
    for before, mode in ((4, "all"), (3, "files"), (2, "conversation")):
        states.append({"mode": mode, "digests": released.digests(home, "shop", SHOP)})
        store.rewind(store.plan_rewind(session, before, mode))
    plan = store.plan_rewind(session, 1)
    store.rewind(plan, plan.choices("overwrite"))
    store.undo(store.plan_undo(session))
    return states


async def record_killed(store, project):
    project.mkdir()
    (project / "a.txt").write_text("a\n")
    (project / "b.txt").write_text("b\n")
    async with store.record(project, title="Killed", session_id=KILLED) as recording:
        editing_turn(recording, "Say hello")
        editing_turn(recording, "Shout", ("a.txt", "a", "A"), ("b.txt", "b", "B"))


def kill_a_rewind(store):
    """The kill comes after a.txt has been replaced, and before b.txt has."""
    real_replace = os.replace

    def replace_or_die(source, target):
        if Path(target).name == "b.txt":
            os.kill(os.getpid(), signal.SIGKILL)
        real_replace(source, target)

    if os.fork() == 0:
        os.replace = replace_or_die
        store.rewind(store.plan_rewind(store.find(KILLED), 1))
        os._exit(1)
    os.wait()


def record_home(home):
    store = Store()
    asyncio.run(record_shop(store, home / "shop"))
    store.fork(store.find(SHOP), before=2, session_id=FORK)
    facts = {"before_rewinds": rewind_shop(store, home)}
    asyncio.run(record_killed(store, home / "killed"))
    facts["before_kill"] = released.digests(home, "killed", KILLED)
    kill_a_rewind(store)
    remember_theme(home / STATE, "nord")
    shown = {}
    for session_id in (SHOP, SUBAGENT, FORK):
        for flags in ([], ["--model-view"]):
            done = grokview_command("show", session_id, *flags, "--json", cwd=home)
            items = json.loads(released.moved(done.stdout, home, RECORDED_HOME))["items"]
            for item in items:
                item.pop("tokens", None)  # they depend on the length of the home's path
            shown[" ".join([session_id, *flags])] = items
    shutil.rmtree(home / ".cache", ignore_errors=True)
    files = released.move_files(released.read_files(home), home, RECORDED_HOME)
    released.write_files(RELEASE / "home", files)
    return {**facts, "shown": shown}


def record_interface(home):
    signatures = {}
    for name in ("Store", "ChatState"):
        signatures[name] = released.parameters(getattr(grokview.store, name))
    for name, members in MEMBERS.items():
        for member in members.split():
            if callable(getattr(getattr(grokview.store, name), member, None)):
                method = attrgetter(f"{name}.{member}")(grokview.store)
                signatures[f"{name}.{member}"] = released.parameters(method)
    runs = {}
    for line in COMMAND_LINES:
        shutil.rmtree(home)
        released.unpack(home)
        released.make_repository(home / "shop")
        done = grokview_command(*shlex.split(line), cwd=home / "shop")
        keys = []
        if "--json" in line:
            assert done.stdout, (line, done.stderr)
            keys = released.json_keys(json.loads(done.stdout))
        runs[line] = {"exit_code": done.returncode, "keys": sorted(keys)}
    return {
        "names": grokview.store.__all__,
        "members": {name: members.split() for name, members in MEMBERS.items()},
        "signatures": signatures,
        "flags": released.flags(build_parser()),
        "runs": runs,
    }


def main():
    shutil.rmtree(RELEASE, ignore_errors=True)
    with tempfile.TemporaryDirectory() as scratch:
        home = Path(scratch).resolve() / "home"
        home.mkdir()
        release_path = os.environ["PYTHONPATH"]
        os.environ.clear()  # no home of the user's, and no grok on the PATH
        os.environ.update(HOME=str(home), PATH="/usr/bin:/bin", PYTHONPATH=release_path)
        for name, record in (("stored", record_home), ("interface", record_interface)):
            text = json.dumps(record(home), indent=1, ensure_ascii=False)
            (RELEASE / f"{name}.json").write_text(text + "\n")


if __name__ == "__main__":
    main()
