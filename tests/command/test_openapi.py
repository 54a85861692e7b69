"""Holds the server to its /openapi.json, with requests that schemathesis makes from that file."""

import copy
import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, given, settings
from schemathesis.specs.openapi import checks

from serving import Server
from support import ROOT, TINY

# Not among them: that each valid request is served, since the file cannot list the voices.
CHECKS = [
    schemathesis.checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
    checks.negative_data_rejection,
]


@pytest.fixture(scope="module")
def server():
    with Server("--model", TINY, "--max-text", 200, key="secret") as running:
        yield running


@pytest.fixture(scope="module")
def operations(server):
    schema = schemathesis.openapi.from_dict(json.load(server.call("/openapi.json")))
    schema.validate()
    return [result.ok() for result in schema.get_all_operations()]


def check(server, case):
    """Returns the status. A stream of objects is checked line by line."""
    response = case.call(base_url=server.url, headers=server.headers)
    is_json = response.headers["content-type"] == ["application/json"]
    is_stream = is_json and re.search("/stream/|captioned", case.path)
    for content in response.content.splitlines() if is_stream else [response.content]:
        part = copy.copy(response)
        part.content = content
        case.validate_response(part, checks=CHECKS)
    return response.status_code


def test_each_route_is_described(operations):
    source = (ROOT / "gst/server/routes.c").read_text()
    prefixes = dict(re.findall(r'#define (\w+) "(/.*)"', source))
    routes = re.findall(r'\{ ([A-Z]*) ?(?:"(.*?)")?,\s+\w+,\s+(OPEN|READS|SPEAKS)', source)
    served = {
        ("post" if kind == "SPEAKS" else "get", prefixes.get(prefix, "") + path)
        for prefix, path, kind in routes
        if not path.startswith("/page.")
    }
    assert {(one.method, one.path) for one in operations} == served


def test_each_example_is_served_and_needs_the_key_as_described(server, operations):
    document = json.load(server.call("/openapi.json"))
    for operation in operations:
        described = document["paths"][operation.path][operation.method]
        members = {"path_parameters": {"voice": "default"}} if "{" in operation.path else {}
        if "requestBody" in described:
            body = document["components"]["requestBodies"][
                described["requestBody"]["$ref"].split("/")[-1]
            ]
            members["body"] = body["content"]["application/json"]["example"]
        case = operation.Case(**members)
        assert check(server, case) == 200, operation.label
        assert case.call(base_url=server.url).status_code == (
            200 if "security" in described else 401
        )


@pytest.mark.long
@pytest.mark.parametrize("mode", schemathesis.GenerationMode)
def test_generated_requests(server, operations, mode):
    for operation in operations:
        if operation.method == "get" and "voices" not in operation.path:
            continue

        @given(operation.as_strategy(generation_mode=mode))
        @settings(
            max_examples=50,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        )
        def run(case):
            check(server, case)

        if operation.body or mode == schemathesis.GenerationMode.POSITIVE:
            run()
