"""A conversation as people read it: the log and the chat items, joined."""
