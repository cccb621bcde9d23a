"""A short run of schemathesis. benchmarks/api_fuzz.py makes a long one."""

from collections import defaultdict

import httpx
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from benchmarks.api_fuzz import schema_for
from tests.support.api import Caller, furnish

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_generated_requests_get_past_404_and_meet_no_server_error(transactional_db, project, lead):
    furnish(project, lead)
    application, headers = get_wsgi_application(), {"Authorization": f"Bearer {Caller(lead).token}"}
    transport = httpx.WSGITransport(application)
    with httpx.Client(transport=transport, base_url="http://localhost", headers=headers) as client:
        schema = schemathesis.openapi.from_dict(schema_for(client, project.slug))
    schema.app = application
    statuses = defaultdict(set)
    for operation in schema.get_all_operations():

        @given(operation.ok().as_strategy())
        @settings(max_examples=5, phases=[Phase.generate], suppress_health_check=list(HealthCheck))
        def call(case):
            statuses[case.operation.label].add(
                case.call_and_validate(headers=headers, checks=CHECKS).status_code
            )

        call()
    assert len(statuses) == 36
    assert [label for label, seen in statuses.items() if seen <= {401, 403, 404}] == []
