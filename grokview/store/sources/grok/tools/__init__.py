"""What grokview knows of each of grok's tools."""
