"""The site's routes with the API's, for requests to the API: its answers link to pages."""

from django.urls import path

from defreview import urls
from defreview.console.api import api

urlpatterns = [*urls.urlpatterns, path("api/v1/", api.urls)]
