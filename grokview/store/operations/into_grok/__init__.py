"""Forking another tool's session into a native one of grok's."""
