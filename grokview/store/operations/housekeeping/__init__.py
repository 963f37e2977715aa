"""Renaming and deleting sessions, the trash, and purging what is left of those that have gone."""
