"""The error that users see."""


class UserError(Exception):
    """Something that the user can put right. The command line prints it without a traceback."""
