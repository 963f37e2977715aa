"""Cost and tokens, by day, project, model or session."""
