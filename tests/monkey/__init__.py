"""Random keys, clicks and sizes, on every screen."""
