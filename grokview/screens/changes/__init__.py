"""The screens that show diffs: of one session's prompts, and between two sessions."""
