"""A seeded differential test of rewind, undo and fork. Run it with `make soak`.

The released grok writes random sessions while a scripted user works on the same files. The tree is
read around every action, so each change has a known author, and each line has a token that names
its author. What grokview's command line then does is compared with that truth.

A new kind of step is a function, and a row in one of these tables: `trial.STEPS` between turns,
`turns.MOVES` within one, `turns.CHANGING_COMMANDS` and `turns.HOOKED_COMMANDS` for the shell, and
`edits.EDITS` for edit tools.
"""
