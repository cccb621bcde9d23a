from django.urls import reverse

from defreview.accounts.models import Project, Role
from tests.support.cast import make_user
from tests.support.labelling import FIELD, RING, add_sentences, save, suggest


def test_a_lead_who_may_still_be_asked_exports_no_withheld_suggestion(client, project, lead):
    Project.objects.update(blind_share=100)
    ring, field = add_sentences(project, RING, FIELD)
    for row in (ring, field):
        suggest(row, "ring")
    save(field, lead)

    def exported(user):
        client.force_login(user)
        reply = client.get(reverse("exchange:export", args=[project.slug, "jsonl"]), {"suggestions": 1})
        return b"".join(reply.streaming_content).count(b'"spans"')

    assert (exported(make_user("chief", project, Role.LEAD)), exported(lead)) == (2, 1)
    assert "1 more suggestion is held back" in client.get("/p/algebra/export/?suggestions=1").text
