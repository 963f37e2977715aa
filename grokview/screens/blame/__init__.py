"""The blame screen."""
