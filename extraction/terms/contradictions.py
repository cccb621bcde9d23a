"""When a prediction gives reason to look at a sentence's labels again."""

from annotation.text.labels import Labels
from extraction.terms.examples import Prediction

CONFIDENT = 0.8


def contradicts(prediction: Prediction, labels: Labels) -> bool:
    """Whether it is confident of another answer altogether. Other edges of the same spans do not count."""
    if prediction.confidence < CONFIDENT:
        return False
    if not prediction.labels.has_pair:
        return labels.has_pair
    # A model sees one sentence, so it can only agree with half a pair by finding a whole one.
    if not (labels.has_pair or labels.far_links):
        return True
    return not any(
        found.label == span.label and found.start < span.end and span.start < found.end
        for found in prediction.labels.spans
        for span in labels.spans
    )
