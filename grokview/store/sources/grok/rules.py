"""The files of rules that grok gives a new session, and whether it trusts a folder's."""

import os
from pathlib import Path

from grokview.store.disk.paths import find_checkout, is_within
from grokview.store.disk.values import as_dict, as_list, as_str
from grokview.store.sources.grok.config import read_config

_NAMES = ("Agents.md", "Claude.md", "CLAUDE.md", "CLAUDE.local.md", "AGENT.md", "AGENTS.md")
_IN_A_FOLDER = "rules/*.md"
_OTHER_TOOLS = ("claude", "cursor")


def users_rule_files(home: Path) -> list[Path]:
    """Return those that hold in every project, in grok's order."""
    files = _matching(home, [*_NAMES, _IN_A_FOLDER])
    for tool in _OTHER_TOOLS:
        patterns = list(_NAMES) if _reads(home, tool, "agents") else []
        if _reads(home, tool, "rules"):
            patterns.append(_IN_A_FOLDER)
        files += _matching(Path.home() / f".{tool}", patterns)
    paths, _ = read_config(home, "paths")
    for listed in as_list(paths.get("extra_rule_dirs")):
        folder = Path(os.path.expanduser(as_str(listed)))
        if folder.is_absolute():
            files += _matching(folder, ["*.md"])
    return files


def project_rule_files(home: Path, cwd: str) -> list[Path]:
    """Return those from the top of the repository down to `cwd`, in grok's order."""
    patterns = list(_NAMES)
    if _reads(home, "claude", "agents"):
        patterns += [".claude/CLAUDE.md", ".claude/CLAUDE.local.md"]
    patterns.append(f".grok/{_IN_A_FOLDER}")
    patterns += [f".{tool}/{_IN_A_FOLDER}" for tool in _OTHER_TOOLS if _reads(home, tool, "rules")]
    top = os.path.realpath(find_checkout(cwd) or cwd)
    files = [path for folder in _down_to(cwd) for path in _matching(folder, patterns)]
    # A link in somebody's repository must not send a private file to the model.
    return [path for path in files if is_within(os.path.realpath(path), top)]


def folder_trust(home: Path, cwd: str) -> bool | None:
    """Return whether grok would read the project's rules; None if the user has yet to say."""
    settings, _ = read_config(home, "folder_trust")
    if os.environ.get("GROK_FOLDER_TRUST") == "0" or settings.get("enabled") is False:
        return True
    folders, _ = read_config(home, "folders", file="trusted_folders.toml")
    for folder in reversed(_down_to(os.path.realpath(cwd))):
        if str(folder) in folders:
            return as_dict(folders[str(folder)]).get("trusted") is True
    return None


def _reads(home: Path, tool: str, what: str) -> bool:
    switches, _ = read_config(home, "compat", tool)
    return switches.get(what) is not False


def _down_to(cwd: str) -> list[Path]:
    top = find_checkout(cwd) or cwd
    folders = [*reversed(Path(cwd).parents), Path(cwd)]
    return [folder for folder in folders if is_within(str(folder), top)]


def _matching(folder: Path, patterns: list[str]) -> list[Path]:
    if not os.access(folder, os.X_OK):
        return []
    found = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    return list(filter(os.path.isfile, found))
