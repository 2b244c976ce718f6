"""The errors that users can act on. Commands print them as one line, without a traceback."""


class DTCError(Exception):
    """A failure whose message names its cause."""


class InputError(DTCError, ValueError):
    """A file, array or setting that cannot be used as it is."""
