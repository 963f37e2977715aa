"""The one renderer of diffs: two texts become rows, and rows become lines or HTML."""
