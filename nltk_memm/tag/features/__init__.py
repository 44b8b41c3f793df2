"""What a tagger knows about a token."""
