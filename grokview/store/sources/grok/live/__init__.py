"""What the running groks are doing."""
