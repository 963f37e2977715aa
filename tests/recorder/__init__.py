"""Makes the cases of tests/recordings with the released grok."""
