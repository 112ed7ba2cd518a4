"""The joint model: word features, screen, encoder, entity head and relation head."""
