"""Who pays for a worker's orders, and where they go."""

import json
import os
from pathlib import Path
from urllib.parse import urlsplit

from loccit._errors import InputError
from loccit._work.workers.choice import DEFAULT_MODEL, WorkerChoice

KEY_VARIABLE = "ANTHROPIC_API_KEY"
TOKEN_VARIABLE = "ANTHROPIC_AUTH_TOKEN"
_CLOUDS = {
    "CLAUDE_CODE_USE_BEDROCK": "Amazon Bedrock",
    "CLAUDE_CODE_USE_VERTEX": "Google Cloud",
    "CLAUDE_CODE_USE_FOUNDRY": "Microsoft Foundry",
}
# Claude Code remembers a key by this many of its last characters.
_KEY_ENDING = 20


def who_pays(worker: WorkerChoice) -> str | None:
    """One line for the user, before anything is spent. None where Loccit starts no model of its own."""
    if worker.name == "claude":
        return f"Who pays: {_payer_of_claude()}."
    if worker.name == "local":
        return f"Who pays: no model service. Orders go only to {host_of(worker.base_url or '')}."
    if worker.name not in ("api", "batch"):
        return None
    price = "batch prices" if worker.name == "batch" else "API prices"
    line = (
        f"Who pays: the account of {credential_variable()}, at {price}, for {worker.model or DEFAULT_MODEL}."
    )
    if gateway := os.environ.get("ANTHROPIC_BASE_URL"):
        line += f" Orders go to {host_of(gateway)} (ANTHROPIC_BASE_URL)."
    return line


def credential_variable() -> str:
    """The environment variable that holds the key of `api` and `batch`."""
    for name in (KEY_VARIABLE, TOKEN_VARIABLE):
        if os.environ.get(name, "").strip():
            return name
    raise InputError(
        f"This worker needs an API key, and {KEY_VARIABLE} is not set. "
        "Set it, or use --worker claude with your Claude Code sign-in."
    )


def key_was_declined() -> bool:
    """Whether Claude Code asked about the key in the environment, and the user said no."""
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not key:
        return False
    state = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
    try:
        answers = json.loads(state.read_bytes())["customApiKeyResponses"]
        ending = key[-_KEY_ENDING:]
        return ending in answers["rejected"] and ending not in answers.get("approved", [])
    except (OSError, ValueError, KeyError, TypeError):
        return False


def host_of(url: str) -> str:
    """Without the user name and password that a URL may hold."""
    return urlsplit(url).netloc.rpartition("@")[2]


def _payer_of_claude() -> str:
    for switch, cloud in _CLOUDS.items():
        if os.environ.get(switch, "").lower() not in ("", "0", "false"):
            return f"your {cloud} account ({switch} is set)"
    if os.environ.get(TOKEN_VARIABLE):
        return f"the account of {TOKEN_VARIABLE}"
    signed_in = "the account that `claude` is signed in to"
    if key_was_declined():
        return f"{signed_in}. You declined {KEY_VARIABLE} in Claude Code, so it is not used"
    if os.environ.get(KEY_VARIABLE):
        return f"the account of {KEY_VARIABLE}, at API prices. To use your subscription, unset it"
    return signed_in
