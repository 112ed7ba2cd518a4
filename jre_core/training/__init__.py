"""Corpus readers, trainers, scoring and the recipes of the shipped assets."""
