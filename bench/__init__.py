"""`make bench`: grokview against its peers, on generated stores."""
