"""Drives the released grok against a scripted model, where nothing but loopback exists."""
