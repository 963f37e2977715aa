"""Blame: follows each line of a file through the changes of many sessions."""
