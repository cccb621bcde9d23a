from django import forms

from extraction.reports.services import DEFAULT_FOLDS


class GoldForm(forms.Form):
    gold = forms.CharField(required=False)


class EvaluationForm(GoldForm):
    model = forms.CharField()
    folds = forms.IntegerField(required=False)

    def clean_folds(self) -> int:
        folds: int | None = self.cleaned_data["folds"]
        return DEFAULT_FOLDS if folds is None else folds


class UploadForm(GoldForm):
    file = forms.FileField()
    by_title = forms.BooleanField(required=False)
