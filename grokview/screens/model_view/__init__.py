"""What the model would be sent next."""
