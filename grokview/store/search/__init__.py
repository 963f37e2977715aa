"""Full-text search. The index is fed through `source.Source`, and knows no file format."""
