"""How each shipped asset is built. Run `python -m jre_core.training.recipes --help`."""
