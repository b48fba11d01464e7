"""The one exception that users are meant to see."""


class UserError(ValueError):
    """Something that the user can put right. The message names the cause and, where there is one, the remedy."""
