"""The records that every source gives, whichever tool wrote the session."""
