"""The error that users are meant to read."""


class UserError(Exception):
    """A mistake of the user's. The message is one line that names the cause and the next step."""
