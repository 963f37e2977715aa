"""What the layers above the store may know: neutral records, errors, and the source protocol."""
