"""A terminal browser for grok's sessions. The library is `grokview.store`."""

__version__ = "0.1.0"
