from django import forms
from django.contrib.auth.forms import UserCreationForm

from defreview.accounts.models import Role, User


class AccountForm(UserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": "Letters, digits and @ . + - _"}


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=Role, required=False)
