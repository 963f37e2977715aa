"""What a file held at a turn, and who changed it. Nothing here writes."""
