"""POS tags and dependency trees from Stanza, and paths through the trees."""
