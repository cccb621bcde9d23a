from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from defreview.accounts.access import Access, project_view


def projects(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html")


@project_view()
def project(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "base.html")
