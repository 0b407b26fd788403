"""The one kind of error that is meant for users."""


class Refusal(ValueError):
    """Input that cannot be accepted. The message names the cause and is shown without a traceback."""
