from django.contrib.auth import views as auth
from django.urls import path

from defreview.accounts import token_views, views

app_name = "accounts"
urlpatterns = [
    path("sign-in/", views.SignIn.as_view(), name="sign_in"),
    path("sign-out/", auth.LogoutView.as_view(), name="sign_out"),
    path(
        "password/",
        auth.PasswordChangeView.as_view(template_name="accounts/password.html", success_url="/"),
        name="password",
    ),
    path("tokens/", token_views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", token_views.revoke, name="revoke_token"),
    path("join/<str:token>/", views.join, name="join"),
    path("reset/<str:token>/", views.reset, name="reset"),
    path("p/<slug:slug>/people/", views.people, name="people"),
    path("p/<slug:slug>/people/<int:pk>/", views.member, name="member"),
    path("p/<slug:slug>/people/<int:pk>/reset/", views.reset_link, name="reset_link"),
    path("p/<slug:slug>/people/invitations/<int:pk>/withdraw/", views.withdraw, name="withdraw"),
]
