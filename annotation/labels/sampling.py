"""Which sentences fall into a project's shares.

The text alone decides, so the choice is the same on every visit, and a larger share holds the smaller one.
"""

import hashlib

from defreview.accounts.models import Project


def _is_drawn(text: str, purpose: bytes, share: int) -> bool:
    digest = hashlib.blake2b(text.encode(), digest_size=8, person=purpose).digest()
    return int.from_bytes(digest) % 100 < share


def answers_wanted(project: Project, text: str) -> int:
    return project.answers_per_sentence if _is_drawn(text, b"overlap", project.overlap_share) else 1


def is_bare(project: Project, text: str) -> bool:
    """Whether the sentence is shown without its suggestion."""
    return _is_drawn(text, b"bare", project.blind_share)
