from django import forms

from defreview.accounts.services import MAX_NAME


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=MAX_NAME)
    description = forms.CharField(max_length=2000, required=False, widget=forms.Textarea({"rows": 3}))
    retrain_after = forms.IntegerField(
        min_value=0,
        max_value=1_000_000,
        help_text="New curated sentences, or new gold decisions. With 0, only when you ask.",
    )
