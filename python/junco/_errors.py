"""The exceptions, which mirror those of the C++ library."""


class Error(Exception):
    """The base of Junco's exceptions. Messages say where and why."""

    __module__ = "junco"


class FileError(Error, OSError):
    """A file could not be read or written."""

    __module__ = "junco"


class InvalidModel(Error, ValueError):
    """A model is damaged, or a graph breaks the rules of one of its operators."""

    __module__ = "junco"


class Unsupported(Error, NotImplementedError):
    """The request is valid, but Junco or this machine cannot do it, or it is past a limit."""

    __module__ = "junco"


class BadInput(Error, ValueError):
    """An array, argument or option does not suit the call."""

    __module__ = "junco"


class Cancelled(Error):
    """A run was cancelled, or a run or a load took longer than its timeout."""

    __module__ = "junco"
