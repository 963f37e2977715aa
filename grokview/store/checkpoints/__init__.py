"""Our own record of a workspace, which a hook of grok's takes around each prompt and command.

grok waits for the hook, and most of the time nothing has changed. Importing `typing`, `json`,
`pathlib` or `dataclasses` would cost as much as that whole checkpoint. So `upkeep` and all that it
imports at the top do without them, and load the rest only when a file has changed.
"""
