import pytest

from annotation.gold.concepts import concepts_of_links, concepts_refresh, concepts_search
from annotation.gold.models import Concept, WikiPage
from annotation.gold.wikimedia import Article, api, fetch_article
from annotation.gold.wikimedia.articles import items_of_pages
from annotation.gold.wikimedia.items import Item, fetch_items, qid_in, search_items
from annotation.text.meanings import Definiens
from defreview.errors import Refusal
from defreview.jobs.progress import Progress
from tests.support.gold_article import decide
from tests.support.wikimedia import recorded

PASTED = ["Q11423", "https://www.wikidata.org/wiki/Q11423", "http://www.wikidata.org/entity/Q11423"]


def qids(found):
    return [concept.qid for concept in found.concepts]


@pytest.fixture
def waits(monkeypatch):
    """The seconds that a job would sleep."""
    waited = []

    def wait(seconds):
        waited.append(round(seconds))
        api._paused_until.clear()

    monkeypatch.setattr(api, "sleep", wait)
    return waited


def test_recorded_searches(wikimedia):
    for name in ("wdtk/wbsearchentities-abc", "wdtk/wbsearchentities-empty", "openrefine/wbsearchentities-3"):
        wikimedia.reply_once(recorded(f"{name}.json"))
    first = Item(
        "Q169889", "American Broadcasting Company", "American broadcast television network", ("ABC",)
    )
    assert search_items(api.wikidata(), "abc")[0] == first
    assert search_items(api.wikidata(), "nothing") == []
    assert search_items(api.wikidata(), "a property is no item") == []


def test_recorded_items(wikimedia):
    wikimedia.reply_once(recorded("wdtk/wbgetentities-Q6-Q42-P31.json"))
    wikimedia.reply_once(recorded("wptools/wikidata_deleted.json"))
    found = fetch_items(api.wikidata(), ["Q6", "Q42"])
    assert found["Q6"] is None
    assert (found["Q42"].label, found["Q42"].aliases[0]) == ("Douglas Adams", "Douglas Noël Adams")
    assert fetch_items(api.wikidata(), ["Q10908976"]) == {"Q10908976": None}


def test_recorded_pages(wikimedia):
    wikimedia.reply_once(recorded("wptools/redirect.json"))
    wikimedia.reply_once(recorded("wptools/disambiguation.json"))
    assert items_of_pages(api.wiki(), ["Adams, Douglas"]) == {"Adams, Douglas": "Q42"}
    assert list(items_of_pages(api.wiki(), ["Douglas Adams (disambiguation)"]).values()) == [""]


def test_recorded_articles(wikimedia):
    for name in ("redirect", "missing", "invalid-title"):
        wikimedia.reply_once(recorded(f"infoboxer/revisions-{name}.json"))
    article = fetch_article("Einstein")
    assert article.title == "Albert Einstein"
    assert article.wikitext.startswith("{{redirect|Einstein")
    with pytest.raises(Refusal, match="has no article"):
        fetch_article("it is non-existing definitely")
    with pytest.raises(Refusal, match="invalid characters"):
        fetch_article("It%27s not")


@pytest.mark.parametrize(
    "wanted",
    ["kinetic_energy", "https://127.0.0.1/wiki/Kinetic%20energy#History", "//127.0.0.1/w/index.php?title=KE"],
)
def test_an_article_is_fetched_by_title_or_address(wikimedia, settings, wanted):
    settings.CONTACT = "team@example.org"
    wikimedia.add_page("Kinetic energy", "It is <math>E</math>.")
    wikimedia.redirects["KE"] = "Kinetic energy"
    assert fetch_article(wanted) == Article("Kinetic energy", "It is <math>E</math>.", 1001)
    assert wikimedia.user_agents[0].startswith("DefReview (team@example.org)")


@pytest.mark.parametrize(
    "wanted", ["https://wiki.invalid/wiki/Mass", "wiki.invalid/wiki/Mass", "Mass|Energy", " "]
)
def test_another_host_or_no_title_is_refused_without_a_request(wikimedia, wanted):
    with pytest.raises(Refusal, match=r"from 127\.0\.0\.1 only|neither the title"):
        fetch_article(wanted)
    assert wikimedia.requests == []


def test_a_reply_over_the_limit_or_an_http_redirect_is_refused(wikimedia, settings):
    wikimedia.add_page("Long", "x" * api.MAX_REPLY_BYTES)
    with pytest.raises(Refusal, match="more than 8 MB"):
        fetch_article("Long")
    wikimedia.reply_once("", 302, Location=settings.WIKIDATA_URL)
    with pytest.raises(Refusal, match="302"):
        fetch_article("Moved")
    assert len(wikimedia.requests) == 2


def test_without_an_address_the_services_are_switched_off(project):
    with pytest.raises(Refusal, match="switched off"):
        fetch_article("Mass")
    assert "switched off" in concepts_search(project, "mass").notice
    assert concepts_of_links(["Mass"]) == {}


@pytest.mark.parametrize("text", ["Q0", "Q2147483648", "P31", "Q1|Q2", "https://wiki.invalid/wiki/Q5", "Q１"])
def test_what_would_fail_a_batch_is_no_qid(text):
    assert qid_in(text) == ""


def test_a_qid_and_both_its_addresses_are_one_item_fetched_once(project, wikimedia):
    assert [concepts_search(project, pasted).concepts[0].label for pasted in PASTED] == ["mass"] * 3
    assert Concept.objects.count() == len(wikimedia.requests) == 1
    assert "maxlag" not in wikimedia.requests[0]


def test_a_search_has_all_aliases_and_is_cached(project, wikimedia):
    for _ in range(2):
        [concept] = concepts_search(project, "Aver").concepts
        assert (concept.label, concept.aliases) == ("arithmetic mean", ["mean", "average"])
    assert [request["action"] for request in wikimedia.requests] == ["wbsearchentities", "wbgetentities"]


def test_merged_deleted_and_language_neutral_items(project, wikimedia):
    wikimedia.merged["Q99"] = "Q11423"
    wikimedia.add_item("Q167", "π", language="mul")
    merged = concepts_search(project, "Q99")
    assert (qids(merged), merged.notice) == (["Q11423"], "Q99 was merged into Q11423.")
    assert concepts_search(project, "Q98").notice == "Wikidata has no item Q98."
    assert concepts_search(project, "Q167").concepts[0].label == "π"


@pytest.mark.parametrize(
    ("trouble", "notice"),
    [
        (lambda service: service.fail(403), "DEFREVIEW_CONTACT"),
        (lambda service: service.fail(429, Retry_After="120"), "wait 120 seconds"),
        (lambda service: service.fail(200), "cannot be read"),
        (lambda service: service.hang(), "did not answer in time"),
        (lambda service: service.reply_once(recorded("wdtk/error.json")), "Could not find such an entity"),
    ],
)
def test_trouble_gives_a_notice_and_the_cached_items_and_is_not_remembered(
    project, wikimedia, monkeypatch, trouble, notice
):
    concepts_search(project, "Q11423")
    trouble(wikimedia)
    with monkeypatch.context() as impatient:
        if not wikimedia.released.is_set():
            impatient.setattr(api, "SECONDS_FOR_A_PERSON", 0.2)
        found = concepts_search(project, "INERTIAL")
    assert qids(found) == ["Q11423"]
    assert notice in found.notice
    assert "only the cached items" in found.notice

    wikimedia.recover()
    assert concepts_search(project, "INERTIAL").notice == ""


def test_retry_after_is_honoured(project, wikimedia):
    wikimedia.reply_once("<html>", 429, Retry_After="120")
    concepts_search(project, "mass")
    assert qids(concepts_search(project, "Q11379")) == ["Q11379"]
    assert len(wikimedia.requests) == 1


def test_offline_search_covers_the_projects_own_items_and_no_other_projects(project, text, expert, outsider):
    decide(text, expert, 0, "m", Definiens("Énergie (a description)", "Q11379"))
    assert [(each.qid, each.label) for each in concepts_search(project, "éner").concepts] == [
        ("Q11379", "Énergie")
    ]
    assert concepts_search(outsider.memberships.get().project, "éner").concepts == []


def test_refreshing_goes_in_fifties_and_gives_way_to_a_lagging_server(
    project, text, expert, wikimedia, waits
):
    items = [Definiens("a meaning", f"Q{number}") for number in (*range(1, 61), 2**31)]
    decide(text, expert, 0, "m", *items)
    wikimedia.reply_once(recorded("wdtk/error-maxlag.json"), Retry_After="1")
    wikimedia.reply_once("<html>", 429, Retry_After="20")

    assert concepts_refresh(project=project, progress=Progress()) == 60
    assert waits == [5, 20]
    assert [(len(each["ids"].split("|")), each["maxlag"]) for each in wikimedia.requests[2:]] == [
        (50, "5"),
        (10, "5"),
    ]


def test_a_failed_refresh_marks_nothing_as_deleted(project, text, expert, wikimedia, waits):
    decide(text, expert, 0, "m", Definiens("mass", "Q11423"))
    wikimedia.fail(503)
    with pytest.raises(Refusal, match="busy"):
        concepts_refresh(project=project, progress=Progress())
    assert not Concept.objects.exists()


def test_a_links_item_follows_redirects_but_not_into_sections(db, wikimedia):
    wikimedia.add_page("Mass", item="Q11423")
    wikimedia.add_page("Mean", item="Q19033", disambiguation="")
    wikimedia.redirects |= {"Inertial mass": "Mass", "Kilogram mass": "Mass#Units"}
    targets = ["inertial_mass", "Kilogram mass", "Mean", "Nowhere", "a|b"]
    for _ in range(2):
        assert {target: each.label for target, each in concepts_of_links(targets).items()} == {
            "inertial_mass": "mass"
        }
    assert len(wikimedia.requests) == 2
    assert WikiPage.objects.count() == 4
