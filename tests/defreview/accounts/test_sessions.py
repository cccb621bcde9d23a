from django.contrib.sessions.models import Session
from django.utils import timezone


def test_a_session_from_an_earlier_release_stays_good(client, lead):
    client.force_login(lead, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get("/").status_code == 200


def test_a_session_ends_with_its_time_or_its_account(client, lead):
    client.force_login(lead)
    Session.objects.update(expire_date=timezone.now())
    assert client.get("/").status_code == 302
    client.force_login(lead)
    assert client.get("/").status_code == 200
    lead.is_active = False
    lead.save()
    assert client.get("/").status_code == 302
