from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from defreview.accounts.access import refused, signed_in
from defreview.accounts.tokens import MAX_NAME, token_create, token_revoke, tokens_of
from defreview.errors import Refusal


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user, made = signed_in(request), ""
    if request.method == "POST":
        try:
            made = token_create(user=user, name=request.POST.get("name", ""))
        except Refusal as refusal:
            return refused(request, refusal, request.path)
    context = {"tokens": tokens_of(user), "made": made, "max_name": MAX_NAME}
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, pk: int) -> HttpResponse:
    token = get_object_or_404(tokens_of(signed_in(request)), pk=pk)
    token_revoke(token=token)
    messages.success(request, f"“{token}” no longer works.")
    return redirect("accounts:tokens")
