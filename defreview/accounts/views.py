from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST

from defreview.accounts.access import Access, project_view, refused, signed_in
from defreview.accounts.forms import AccountForm, RolesForm
from defreview.accounts.models import Role
from defreview.accounts.passwords import password_reset, reset_create, reset_open
from defreview.accounts.selectors import invitation_open, invitations_open, projects_of
from defreview.accounts.services import (
    invitation_accept,
    invitation_create,
    invitation_withdraw,
    membership_set,
)
from defreview.accounts.throttling import WINDOW, attempt_admit, attempts_clear
from defreview.errors import Refusal


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"

    def post(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        name, address = request.POST.get("username", ""), request.META["REMOTE_ADDR"]
        if not attempt_admit(name=name, address=address):
            seconds = int(WINDOW.total_seconds())
            context = {"form": self.get_form_class()(request), "minutes_to_wait": seconds // 60}
            response = self.render_to_response(self.get_context_data(**context), status=429)
            response["Retry-After"] = seconds
            return response
        response = super().post(request, *args, **kwargs)
        if response.status_code == 302:
            attempts_clear(name=name, address=address)
        return response


@login_not_required
@require_http_methods(["GET", "POST"])
def reset(request: HttpRequest, token: str) -> HttpResponse:
    link = reset_open(token)
    if link is None:
        return render(request, "accounts/link_used.html", status=410)
    form = SetPasswordForm(link.user, request.POST if request.method == "POST" else None)
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form})
    try:
        password_reset(link=link, password=form.cleaned_data["new_password1"])
    except Refusal as refusal:
        return refused(request, refusal, "/")
    login(request, link.user)
    return redirect("/")


@login_not_required
@require_http_methods(["GET", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    invitation = invitation_open(token)
    if invitation is None:
        return render(request, "accounts/link_used.html", status=410)
    is_new = not request.user.is_authenticated
    form = AccountForm(request.POST if request.method == "POST" else None)
    if request.method == "POST" and (not is_new or form.is_valid()):
        user = form.save(commit=False) if is_new else signed_in(request)
        try:
            invitation_accept(invitation=invitation, user=user)
        except Refusal as refusal:
            return refused(request, refusal, "/")
        login(request, user)
        project = invitation.project or projects_of(user).first()
        return redirect("console:project", project.slug) if project else redirect("/")
    return render(request, "accounts/join.html", {"invitation": invitation, "form": form})


def _roles(request: HttpRequest) -> list[str]:
    form = RolesForm(request.POST)
    if not form.is_valid():
        raise Refusal("The roles are annotator, expert and lead.")
    return list(form.cleaned_data["roles"])


@require_http_methods(["GET", "POST"])
@project_view(Role.LEAD)
def people(request: HttpRequest, access: Access) -> HttpResponse:
    link = ""
    if request.method == "POST":
        if not (roles := _roles(request)):
            raise Refusal("Choose at least one role for the invitation.")
        token = invitation_create(project=access.project, roles=roles, invited_by=access.user)
        link = request.build_absolute_uri(reverse("accounts:join", args=[token]))
    return _people_page(request, access, link=link)


def _people_page(request: HttpRequest, access: Access, **links: Any) -> HttpResponse:
    context = {
        "members": access.project.memberships.select_related("user").order_by("user__username"),
        "invitations": invitations_open().filter(project=access.project).select_related("invited_by"),
        "roles": Role.choices,
    }
    return render(request, "accounts/people.html", context | links)


@require_POST
@project_view(Role.LEAD, when_archived=True)
def reset_link(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    user = get_object_or_404(access.project.memberships, pk=pk).user
    path = reverse("accounts:reset", args=[reset_create(user=user, issued_by=access.user)])
    return _people_page(request, access, reset_for=user, reset_link=request.build_absolute_uri(path))


@require_POST
@project_view(Role.LEAD, when_archived=True)
def withdraw(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    invitation_withdraw(invitation=get_object_or_404(access.project.invitations, pk=pk))
    messages.success(request, "That link no longer works.")
    return redirect("accounts:people", access.project.slug)


@require_POST
@project_view(Role.LEAD, when_archived=True)
def member(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    user = get_object_or_404(access.project.memberships, pk=pk).user
    roles = [] if "remove" in request.POST else _roles(request)
    membership_set(project=access.project, user=user, roles=roles)
    messages.success(
        request, f"Saved the roles of {user}." if roles else f"Removed {user}. Their work stays."
    )
    if user == access.user and Role.LEAD not in roles:
        return redirect("/")
    return redirect("accounts:people", access.project.slug)
