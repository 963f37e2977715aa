"""What reading Claude Code and Codex have in common. Nothing is ever written in their stores."""
