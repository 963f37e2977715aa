"""Finding sessions, whichever source has them."""
