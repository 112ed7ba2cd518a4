"""Finding inputs, and one reader for each format or service."""
