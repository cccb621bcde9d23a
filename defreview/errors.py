from annotation.formats.problems import InputError


class Refusal(Exception):
    """A request that cannot be met. The message is for the person who asked: the cause, then the remedy."""


# The errors whose messages are shown to people as they are.
REFUSALS = (Refusal, InputError)
