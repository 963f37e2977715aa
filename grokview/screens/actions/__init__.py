"""What several screens can do: one module an action, as functions that take the screen."""
