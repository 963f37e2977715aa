"""The chat history that the model had at a given moment."""
