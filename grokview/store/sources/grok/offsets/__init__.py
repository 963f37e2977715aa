"""Keeps what the scans of a long session have found, so that the next start need not scan."""
