"""Unpacks the home that the release left, and describes an interface. It imports no grokview."""

import hashlib
import inspect
import json
import subprocess
from pathlib import Path
from urllib.parse import quote

RELEASE = Path(__file__).parent / "5b093be"
RECORDED_HOME = "/home/dev"
STATE = ".local/state/grokview"

SHOP = "01900000-0000-7000-8000-000000000001"
SUBAGENT = "01900000-0000-7000-8000-000000000002"
FORK = "01900000-0000-7000-8000-000000000003"
KILLED = "01900000-0000-7000-8000-000000000004"


def expected(name):
    return json.loads((RELEASE / f"{name}.json").read_bytes())


def moved(text, old_home, new_home):
    text = text.replace(str(old_home), str(new_home))
    return text.replace(quote(str(old_home), safe=""), quote(str(new_home), safe=""))


def session_folder(home, session_id):
    (folder,) = home.glob(f".grok/sessions/*/{session_id}")
    return folder


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()


def digests(home, project, session_id):
    """Return a digest of each file of a workspace and a session, the same in any home."""
    found = {}
    for root in (home / project, session_folder(home, session_id)):
        for path in sorted(root.rglob("*")):
            if path.is_file() and path.suffix != ".lock":
                name = str(path.relative_to(root.parent))
                found[name] = digest(moved(path.read_bytes().decode(), home, RECORDED_HOME))
    return found


def move_files(files, old_home, new_home):
    """Return the files, by path from the home, as the release would have left them elsewhere.

    The journal needs more than new paths, because it holds digests and offsets of text that
    has paths in it. This spells out how version 1 works them out.
    """

    def move(text):
        return moved(text, old_home, new_home)

    renames = {digest(text): digest(move(text)) for text in files.values()}
    sizes = {digest(text): len(move(text).encode()) for text in files.values()}
    texts = {name: move(text) for name, text in files.items()}
    for name in files:
        if not name.endswith("/manifest.json"):
            continue
        manifest = json.loads(files[name])
        session = manifest["session"]
        renames[digest(session)[:16]] = digest(move(session))[:16]  # the journal's folder
        for file in manifest["files"]:
            staged = manifest["created_at"] + file["path"]
            renames[f".grokview-{digest(staged)[:12]}"] = f".grokview-{digest(move(staged))[:12]}"
            file["new_size"] = sizes.get(file["new"], file["new_size"])
            file["old"] = renames.get(file["old"], file["old"])
            file["new"] = renames.get(file["new"], file["new"])
        if marker := manifest["marker"]:
            log = files[f"{Path(session).relative_to(old_home)}/updates.jsonl"]
            ahead = log.encode()[: marker["offset"]].decode()
            marker["offset"] = len(move(ahead).encode())
        texts[name] = move(json.dumps(manifest, separators=(",", ":"), ensure_ascii=False))

    def rename(name):
        for old, new in renames.items():
            name = name.replace(old, new)
        return move(name)

    return {rename(name): text for name, text in texts.items()}


def read_files(root):
    paths = [path for path in root.rglob("*") if path.is_file() and path.suffix != ".lock"]
    return {str(path.relative_to(root)): path.read_bytes().decode() for path in paths}


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())


def unpack(home):
    write_files(home, move_files(read_files(RELEASE / "home"), RECORDED_HOME, home))


def make_repository(directory):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *command], cwd=directory, capture_output=True, check=True)


def parameters(function):
    """Return a signature as words like those of a `def`, with `*` ahead of the keyword-only."""
    positional = []
    keywords = []
    for name, parameter in inspect.signature(function).parameters.items():
        default = parameter.default
        if default is parameter.empty:
            word = name
        elif callable(default):
            word = f"{name}=..."
        else:
            word = f"{name}={default!r}"
        if parameter.kind is parameter.KEYWORD_ONLY:
            keywords.append(word)
        elif parameter.kind is parameter.VAR_KEYWORD:
            keywords.append("**")
        else:
            positional.append(word)
    return [*positional, "*", *keywords]


def flags(parser):
    """Return every spelling of each command's flags, with each value that is a fixed choice."""
    commands = parser._subparsers._group_actions[0].choices
    found = {}
    for name, each in {"": parser, **commands}.items():
        found[name] = []
        for action in each._actions:
            found[name] += action.option_strings
            if isinstance(action.choices, tuple):
                found[name] += action.choices
    return found


def json_keys(value, path=""):
    """Return the path of every key, such as `[].id` or `.files[].path`."""
    found = set()
    if isinstance(value, list):
        for member in value:
            found |= json_keys(member, f"{path}[]")
    elif isinstance(value, dict):
        for key, member in value.items():
            found |= {f"{path}.{key}", *json_keys(member, f"{path}.{key}")}
    return found
