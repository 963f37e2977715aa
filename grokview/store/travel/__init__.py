"""Time travel: rewind, undo and fork."""
