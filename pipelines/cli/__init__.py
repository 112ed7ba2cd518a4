"""The `jre` command."""
