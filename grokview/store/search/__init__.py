"""Full-text search. The index is fed by each source's `Searchable`, and knows no file format."""
