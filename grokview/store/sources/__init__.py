"""One package for each tool whose sessions can be read."""
