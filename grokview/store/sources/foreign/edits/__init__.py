"""The clues about files that another tool's transcript gives."""
