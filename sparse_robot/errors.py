"""The errors that users see."""


class UserError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""


class BadMessage(Exception):
    """Why a message cannot be used. It is dropped with a warning, and the run goes on."""
