"""The first screen: every session, with a preview, and search."""
