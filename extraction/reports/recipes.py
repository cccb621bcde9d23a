"""What a row of a paper's table asks for, and which stored run answers it."""

from dataclasses import dataclass

from extraction.identifiers.features import ALL
from extraction.reports.models import Run


@dataclass(frozen=True)
class Recipe:
    """A model and its settings. `features` are the only ones that an SVM of the feature ranking has."""

    name: str
    tuned: bool = True
    without: tuple[str, ...] = ()
    including: tuple[str, ...] = ()
    features: tuple[int, ...] = ()

    @property
    def model(self) -> str:
        """As its run is called."""
        if not self.features:
            return self.name if self.tuned else f"{self.name}, paper's settings"
        if set(self.features) == ALL:
            return f"{self.name}, all features"
        return f"{self.name}, feature {' and '.join(map(str, self.features))} alone"

    def describes(self, run: Run) -> bool:
        ours = self.model, set(self.without), set(self.including)
        return ours == (run.model, set(run.without), set(run.including))
