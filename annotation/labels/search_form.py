"""A search as an address gives it."""

from collections.abc import Mapping
from typing import Any

from django import forms

from annotation.labels.forms import MAX_ID
from annotation.labels.search import FLAGS, LABELS, STATES, WITHIN, Search

MAX_WORDS = 200


def _choice(label: str, choices: Mapping[str, str], otherwise: str = "Any") -> forms.ChoiceField:
    return forms.ChoiceField(label=label, required=False, choices=[("", otherwise), *choices.items()])


def _confidence(label: str) -> forms.FloatField:
    widget = forms.NumberInput({"step": "any"})
    return forms.FloatField(label=label, required=False, min_value=0, max_value=1, widget=widget)


def _id(label: str) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=1, max_value=MAX_ID, widget=forms.Select)


class SearchForm(forms.Form):
    q = forms.CharField(label="Words", required=False, max_length=MAX_WORDS)
    within = _choice("Where", WITHIN, "Anywhere")
    label = _choice("Labels", LABELS)
    state = _choice("State", STATES)
    person = _id("Answered by")
    flag = _choice("Threads", FLAGS)
    document = _id("Document")
    min_confidence = _confidence("Confidence from")
    max_confidence = _confidence("Confidence to")
    after = forms.IntegerField(required=False, min_value=0, max_value=MAX_ID, widget=forms.HiddenInput)

    def clean(self) -> dict[str, Any]:
        low, high = (self.cleaned_data.get(name) for name in ("min_confidence", "max_confidence"))
        if low is not None and high is not None and low > high:
            self.add_error("max_confidence", "This must not be below the lower bound.")
        return self.cleaned_data

    def search(self) -> Search:
        """Of a valid form."""
        filters = {name: value for name, value in self.cleaned_data.items() if name not in ("q", "after")}
        return Search(words=self.cleaned_data["q"], **filters)
