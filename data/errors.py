"""The one error type for a user's mistake."""


class UserError(Exception):
    """Something that the user can put right. The message names the place, the cause and the cure."""
