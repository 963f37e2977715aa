"""Full-text search. The index is fed through `source.Searchable`, and knows no file format."""
