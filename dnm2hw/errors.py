"""The exceptions that users are meant to see."""


class UserError(ValueError):
    """Something that the user can put right. The message names the cause and, where there is one, the remedy."""


class UsageError(UserError):
    """Options that cannot go together. The command line exits with 2, as for any option that it cannot parse."""


class InterruptedAndSaved(KeyboardInterrupt):
    """Ctrl-C stopped training, and the best model so far is in a file. The command line exits with 130."""
