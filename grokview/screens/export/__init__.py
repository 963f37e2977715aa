"""Exporting: what goes in, the secrets to look over, and where the file goes."""
