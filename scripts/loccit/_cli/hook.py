"""The package's side of the plugin's hooks: an event on stdin, a decision on stdout."""

import json
import sys
from contextlib import redirect_stdout

from loccit._cli.runs import open_workflow
from loccit._work.host.hooks import decide


def answer_event() -> None:
    event = json.loads(sys.stdin.buffer.read())
    with redirect_stdout(sys.stderr):
        decision = decide(event, open_workflow)
    if decision:
        print(json.dumps(decision))
