"""The errors that a user can act on. Their messages stand alone, without a traceback."""


class JreError(Exception):
    """Something that the user supplied can't be used."""


class ModelError(JreError):
    """A model, a parser or a device can't be loaded."""


class CorpusError(JreError):
    """An annotated corpus is malformed."""
