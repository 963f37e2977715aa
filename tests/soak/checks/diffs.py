"""Checks each prompt's diff against what its turn really did, and that it never changes."""

from grokview.store import Changes, FileDiff, Store
from tests.soak.findings import Kind
from tests.soak.sessions import Session
from tests.soak.truth import Change, listed_tokens, tokens
from tests.soak.world import World

_BACKGROUND = "background subagent"

Tokens = set[tuple[str, str, str]]  # each with its path, and a + or a -


def check_diffs(world: World) -> None:
    """Call it after every step, so that each turn is seen before any rewind."""
    home = world.rig.home
    store = Store(
        home / ".grok", cache_dir=home / "cache", state_dir=home / ".local/state/grokview"
    )
    for session in world.sessions:
        changes = store.changes(store.find(session.id))
        for index, turn in enumerate(session.turns):
            diff = changes.of_prompts(index, index)
            action = f"diff of #{index} in {session.name}"
            if changes.stat(index) != diff.stat:
                world.report.find(Kind.DIFF_WRONG, action=action, stat=changes.stat(index))
            if turn.diff is None:
                world.report.count("diffs")
                _check_first(world, _edits_of(session, index), diff, action)
            else:
                _check_again(world, session, turn.diff, diff, action)
            turn.diff = diff


def _edits_of(session: Session, index: int) -> list[Change]:
    """The truth has a background subagent's edits in the turn after the one that started it."""
    own = [edit for edit in session.turns[index].edits if _BACKGROUND not in edit.how]
    later = (edit for turn in session.turns[index + 1 : index + 2] for edit in turn.edits)
    return own + [edit for edit in later if _BACKGROUND in edit.how]


def _check_first(world: World, edits: list[Change], diff: Changes, action: str) -> None:
    really: Tokens = set()
    for edit in edits:
        for token in edit.added:
            _toggle(really, edit.path, token, "+", "-")
        for token in edit.removed:
            _toggle(really, edit.path, token, "-", "+")
        if edit.after is None:  # a line that the user had taken out is in no deleted file
            really = {each for each in really if (each[0], each[2]) != (edit.path, "+")}
    from_root = world.project.from_root
    shown: Tokens = set()
    doubtful = set()
    for file in diff.files:
        paths = (from_root(file.old_path or file.path), from_root(file.path))
        old = {(paths[0], token) for token in tokens(file.before.data)}
        new = {(paths[1], token) for token in tokens(file.after.data)}
        shown |= {(*pair, "-") for pair in old - new} | {(*pair, "+") for pair in new - old}
        if file.mixed or any(file.path in warning for warning in diff.warnings):
            doubtful.update(paths)
    if wrong := {each for each in really ^ shown if each[0] not in doubtful}:
        missing, extra = (listed_tokens(set(map(str, wrong & side))) for side in (really, shown))
        world.report.find(Kind.DIFF_WRONG, action=action, missing=missing, extra=extra)


def _toggle(found: Tokens, path: str, token: str, sign: str, opposite: str) -> None:
    if (path, token, opposite) in found:
        found.remove((path, token, opposite))
    else:
        found.add((path, token, sign))


def _check_again(world: World, session: Session, old: Changes, new: Changes, action: str) -> None:
    """A mixed file may become clear: the last records of a cancelled turn come late."""
    now = [_told(file) for file in new.files]
    was = [_told(file) for file in old.files if file.is_known and not file.mixed]
    if gone := [told for told in was if told not in now]:
        has_lost_text = session.was_rewound_by_grok or not all(f.is_known for f in new.files)
        kind = Kind.DIFF_LOST_TEXT if has_lost_text else Kind.DIFF_CHANGED
        world.report.find(kind, action=action, was=gone, now=now)


def _told(file: FileDiff) -> str:
    before = tokens(file.before.data)
    after = tokens(file.after.data)
    return f"{file.path} +[{listed_tokens(after - before)}] -[{listed_tokens(before - after)}]"
