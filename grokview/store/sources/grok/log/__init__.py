"""`updates.jsonl`: the append-only log of what the user saw."""
