"""What grok's log and rewind points say about the files of a workspace."""
