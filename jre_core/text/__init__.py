"""Sentences, tokens and their character offsets."""
