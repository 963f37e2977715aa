"""What changes a session or a workspace: each a plan, and then an apply."""
