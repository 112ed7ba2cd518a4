"""The failures that the command reports in one line."""

from jre_core.errors import JreError


class UsageError(JreError):
    """The command can't be carried out as given. Exit status 2."""


class InputError(JreError):
    """One input can't be read. The message gives the cause; whoever catches it names the input."""


class RunError(JreError):
    """The run as a whole failed. Exit status 1."""
