from typing import Any

from django import forms

from annotation.corpora.services import MAX_TITLE

FORMAT_CHOICES = [
    ("", "Detect it"),
    ("text", "Plain text with $…$ formulae"),
    ("wikitext", "Wikitext"),
    ("mediawiki", "MediaWiki XML export"),
    ("jsonl", "JSON Lines"),
]


class ImportForm(forms.Form):
    """The files come beside it, in `request.FILES`."""

    title = forms.CharField(max_length=MAX_TITLE, required=False)
    # The pasted text is checked as a file is, with its line numbers intact.
    text = forms.Field(required=False, widget=forms.Textarea({"rows": 9}))
    article = forms.CharField(max_length=MAX_TITLE, required=False)
    format = forms.ChoiceField(choices=FORMAT_CHOICES, required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        data["text"] = data.get("text") or ""
        if not (self.files or data["text"].strip() or data.get("article") or self.errors):
            raise forms.ValidationError("Choose a file, paste some text or name an article.")
        return data
