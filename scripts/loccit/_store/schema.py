"""Checking JSON against the schemas under `schemas/`."""

import json
from functools import cache
from typing import Any

from loccit._bundle import SCHEMAS
from loccit._store.files import Json

_LONGEST_MESSAGE = 200


@cache
def load_schema(name: str) -> Json:
    """The schema `name`, such as `stored/manifest` or `replies/pack-extract`."""
    schema: Json = json.loads((SCHEMAS / f"{name}.schema.json").read_bytes())
    return schema


def schema_errors(name: str, value: Any) -> list[str]:
    """One line for each place where `value` breaks the schema."""
    from jsonschema import Draft202012Validator

    errors = Draft202012Validator(load_schema(name)).iter_errors(value)
    return [f"{error.json_path}: {_shortened(error.message)}" for error in errors]


def _shortened(message: str) -> str:
    # A message starts with the offending value, which can be long, and ends with the rule.
    half = _LONGEST_MESSAGE // 2
    return message if len(message) <= _LONGEST_MESSAGE else f"{message[:half]} … {message[-half:]}"
