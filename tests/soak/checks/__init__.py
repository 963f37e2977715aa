"""Compare what grokview did with the truth, and report the differences."""
