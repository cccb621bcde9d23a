from typing import Any

from django import forms

from defreview.errors import Refusal
from extraction.reports.papers import PAPERS
from extraction.reports.services import DEFAULT_FOLDS, MAX_FOLDS


def given_in(form: forms.Form) -> dict[str, Any]:
    if not form.is_valid():
        raise Refusal(" ".join(f"{name.capitalize()}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data


class GoldForm(forms.Form):
    gold = forms.CharField(required=False)


class FoldsForm(GoldForm):
    folds = forms.IntegerField(required=False, min_value=2, max_value=MAX_FOLDS)

    def clean_folds(self) -> int:
        folds: int | None = self.cleaned_data["folds"]
        return DEFAULT_FOLDS if folds is None else folds


class EvaluationForm(FoldsForm):
    model = forms.CharField()


class PaperForm(FoldsForm):
    paper = forms.ChoiceField(choices=[(key, key) for key in PAPERS])


class UploadForm(GoldForm):
    file = forms.FileField()
    by_title = forms.BooleanField(required=False)
