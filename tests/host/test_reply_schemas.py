"""The `claude` worker passes each reply's schema on, so Claude Code and the API must be able to use it."""

import json
from types import SimpleNamespace

import pytest

from loccit._work.render import reply_schema
from loccit._work.workers.calls import ROLE
from loccit._work.workers.programs import ClaudeProgram
from support.claude_host import ApiError
from support.paths import ROOT

NAMES = sorted(path.name.removesuffix(".schema.json") for path in ROOT.glob("schemas/replies/*.schema.json"))


@pytest.mark.parametrize("name", NAMES)
def test_claude_code_offers_the_schema_as_its_one_tool(claude_host, name):
    schema = reply_schema(SimpleNamespace(schema=f"replies/{name}"))
    claude_host.model.worker = lambda _: ApiError(402)
    options = (*ClaudeProgram._ISOLATED, "--system-prompt", ROLE)
    result = claude_host.execute("claude", *options, "--json-schema", schema, "## TRUST BOUNDARY")
    assert claude_host.model.worker_requests, result.out + result.err
    [tool] = [tool for tool in claude_host.model.worker_requests[0]["tools"] if not tool.get("defer_loading")]
    assert tool["input_schema"]["properties"].keys() == json.loads(schema)["properties"].keys()
    # The API refuses a tool whose input is not simply an object.
    assert tool["input_schema"]["type"] == "object"
    assert not tool["input_schema"].keys() & {"allOf", "anyOf", "oneOf"}
