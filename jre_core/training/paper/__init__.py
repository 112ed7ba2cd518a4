"""Reproduces Li et al. 2017. Run `python -m jre_core.training.paper --help`."""
