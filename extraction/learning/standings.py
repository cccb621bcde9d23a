"""Where a project's models stand, for its pages."""

from dataclasses import dataclass

from defreview.accounts.models import Project
from extraction.learning.methods import METHODS, Method
from extraction.learning.models import ModelVersion
from extraction.learning.selectors import labels_since_training, live_version, versions_of

VERSIONS_SHOWN = 12
TREND_WIDTH, TREND_HEIGHT = 120, 28


@dataclass(frozen=True)
class Standing:
    method: Method
    live: ModelVersion | None
    versions: list[ModelVersion]
    new_labels: int

    @property
    def trend(self) -> str:
        """The versions' scores, oldest first, as the points of an SVG line from F1 0 to 1."""
        step = TREND_WIDTH / max(len(self.versions) - 1, 1)
        scores = [version.score for version in reversed(self.versions)]
        return " ".join(f"{n * step:.1f},{(1 - score) * TREND_HEIGHT:.1f}" for n, score in enumerate(scores))


def standings(project: Project) -> list[Standing]:
    return [
        Standing(
            method,
            live_version(project, task),
            list(versions_of(project, task)[:VERSIONS_SHOWN]),
            labels_since_training(project, task, at_most=project.retrain_after),
        )
        for task, method in METHODS.items()
    ]
