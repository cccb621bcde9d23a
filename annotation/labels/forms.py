"""What the screens send, checked. Labels are checked in wire.py."""

import json
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.datastructures import MultiValueDict

from defreview.errors import Refusal

MAX_ID = 2**63 - 1
MAX_COUNTER = 2**31 - 1
MAX_NOTE = 2000
MAX_AHEAD = 20
# Each answer has a digit on the Curate screen.
MAX_ANSWERS = 9
MAX_TICKED = 1000


def _integer(digits: str) -> int:
    if abs(number := int(digits)) > MAX_ID:
        raise ValueError(digits)
    return number


def json_body(request: HttpRequest) -> dict[str, Any]:
    return json_object(request.body)


def json_object(source: str | bytes) -> dict[str, Any]:
    try:
        body = json.loads(source, parse_int=_integer)
        # Neither database stores half a surrogate pair.
        json.dumps(body, ensure_ascii=False).encode()
    except (ValueError, RecursionError) as error:
        raise Refusal("The request is not valid JSON.") from error
    if not isinstance(body, dict):
        raise Refusal("The request is not a JSON object.")
    return body


def cleaned(form_class: type[forms.Form], data: Any) -> dict[str, Any]:
    """Checks each field by itself, since making a form takes longer than the rest of a save."""
    given, values = data if isinstance(data, dict) else {}, {}
    for name, field in form_class.base_fields.items():
        try:
            values[name] = field.clean(field.widget.value_from_datadict(given, MultiValueDict(), name))
        except forms.ValidationError as error:
            raise Refusal(f"The request's “{name}” is wrong: {error.messages[0]}") from error
    return values


class ListField(forms.Field):
    def __init__(self, item: forms.Field, limit: int) -> None:
        super().__init__(required=False)
        self.item, self.limit = item, limit

    def clean(self, value: Any) -> list[Any]:
        if not isinstance(value or [], list) or len(value or []) > self.limit:
            raise forms.ValidationError(f"Give a list of {self.limit} items at most.")
        return [self.clean_item(item) for item in value or []]

    def clean_item(self, item: Any) -> Any:
        return self.item.clean(item)


class IdsField(ListField):
    def __init__(self, limit: int) -> None:
        super().__init__(forms.IntegerField(min_value=1, max_value=MAX_ID), limit)

    def clean_item(self, item: Any) -> Any:
        # The Label screen sends hundreds with every key press.
        return item if type(item) is int and 0 < item <= MAX_ID else super().clean_item(item)


class NextForm(forms.Form):
    """`editions` are those of the cards that the page has, for the sentences of `held` in turn."""

    count = forms.IntegerField(min_value=1, max_value=MAX_AHEAD)
    held = IdsField(MAX_AHEAD)
    editions = ListField(forms.CharField(required=False), MAX_AHEAD)
    done = IdsField(5000)


class CardsForm(forms.Form):
    sentence = IdsField(MAX_AHEAD)


class SaveForm(forms.Form):
    id = forms.UUIDField()
    base = forms.UUIDField(required=False)
    settles = ListField(forms.UUIDField(), 100)
    decides = forms.BooleanField(required=False)
    unless_answered = forms.BooleanField(required=False)
    seconds = forms.FloatField(required=False, min_value=0)
    guidelines_version = forms.IntegerField(min_value=0, max_value=MAX_COUNTER)
    queue_reason = forms.CharField(required=False, max_length=20)


class SuggestionForm(forms.Form):
    model = forms.CharField(max_length=100)
    version = forms.IntegerField(min_value=0, max_value=MAX_COUNTER)
    confidence = forms.FloatField(required=False)


class FlagForm(forms.Form):
    id = forms.UUIDField()
    note = forms.CharField(required=False, max_length=MAX_NOTE)


class RulingForm(forms.Form):
    """Without an action, the revision `take` becomes the decision; `edit` sends its own `labels`."""

    action = forms.ChoiceField(
        required=False, choices=[(name, name) for name in ("none", "edit", "reject", "undo")]
    )
    take = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
    labels = forms.CharField(required=False)
    reason = forms.CharField(required=False, max_length=MAX_NOTE)
    version = forms.CharField()


class WorkForm(forms.Form):
    answers_per_sentence = forms.IntegerField(
        min_value=1, max_value=MAX_ANSWERS, help_text="From different people, who do not see each other's."
    )
    overlap_share = forms.IntegerField(
        label="On this share of the sentences (%)",
        min_value=0,
        max_value=100,
        help_text="The rest get one answer.",
    )
    blind_share = forms.IntegerField(
        label="Shown without a suggestion (%)",
        min_value=0,
        max_value=100,
        help_text="To measure how much suggestions sway people.",
    )


class AssignForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("give", "deal", "open")])
    everything = forms.BooleanField(required=False)
    documents = ListField(forms.IntegerField(), MAX_TICKED)
    people = ListField(forms.IntegerField(), MAX_TICKED)


class ExcludeForm(forms.Form):
    excluded = forms.BooleanField(required=False)


class ReshapeForm(forms.Form):
    """`split` starts a sentence at `token`; `word` cuts that token after `head`; `join` takes in `other`."""

    action = forms.ChoiceField(choices=[(name, name) for name in ("split", "word", "join")])
    token = forms.IntegerField(required=False, min_value=0)
    head = forms.CharField(required=False, strip=False)
    other = forms.IntegerField(required=False, min_value=1, max_value=MAX_ID)
