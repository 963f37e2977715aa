"""A box over another screen."""
