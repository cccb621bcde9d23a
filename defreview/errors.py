class Refusal(Exception):
    """A request that cannot be met. The message is for the person who asked: the cause, then the remedy."""
