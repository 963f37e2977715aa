"""Finding sessions: listing them, naming them, and knowing which are running."""
