"""A stand-in for the Messages API that plays a coordinator, its dispatchers and its workers from scripts."""

import json
import re
import threading
import uuid
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class ToolCall:
    name: str
    input: dict


@dataclass
class ApiError:
    status: int
    message: str = "scripted error"


def text_of(content):
    """All the text in a message's content, tool calls and their results included."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    return text_of(content.get("text") or content.get("content") or json.dumps(content.get("input", "")))


class Chat:
    """A conversation, as the model sees it now."""

    def __init__(self):
        self.messages, self.tools = [], set()

    @property
    def text(self):
        return text_of(self.messages)

    @property
    def launcher(self):
        """The command that the rendered skill says to run."""
        if "PowerShell" in self.tools:
            return re.search(r'& "[^"]+/scripts/run\.ps1"', self.text)[0]
        return re.search(r'sh "[^"]+/scripts/run\.sh"', self.text)[0]

    @property
    def notifications(self):
        return len(set(re.findall(r"<task-id>(\w+)</task-id>", self.text)))

    @property
    def results_by_id(self):
        blocks = [b for m in self.messages if isinstance(m["content"], list) for b in m["content"]]
        return {b["tool_use_id"]: text_of(b["content"]) for b in blocks if b["type"] == "tool_result"}

    @property
    def tool_results(self):
        return list(self.results_by_id.values())


class Actor:
    """A generator that yields tool calls or words, and receives the calls' results."""

    def __init__(self, script):
        self.chat, self.ended = Chat(), threading.Event()
        self._script = script and script(self.chat)
        self._calls, self._single = None, True

    def act(self, request):
        self.chat.messages, self.chat.tools = request["messages"], {t["name"] for t in request["tools"]}
        results = [self.chat.results_by_id[call] for call in self._calls or []]
        try:
            step = self._script.send((results[0] if self._single else results) if results else None)
        except StopIteration as end:
            step = self.closing = end.value or "Finished."
            self.ended.set()
        self._single = not isinstance(step, list)
        blocks = [_block(item) for item in ([step] if self._single else step)]
        self._calls = [block["id"] for block in blocks if "id" in block]
        return blocks


class ScriptedModel:
    def __init__(self):
        self.requests, self.worker_requests, self._errors = [], [], []
        self.begin(None, None)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def begin(self, coordinator, worker, dispatcher=None):
        self.coordinator, self.worker, self._dispatcher = Actor(coordinator), worker, dispatcher
        self.chat, self.dispatchers = self.coordinator.chat, []

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def raise_script_errors(self):
        if self._errors:
            raise self._errors[0]

    def respond(self, request):
        """Content blocks, or an `ApiError`."""
        self.requests.append(request)
        tools = {tool["name"] for tool in request.get("tools", [])}
        try:
            if "You pass the tickets of one run" in text_of(request["system"]):
                if not any(message["role"] == "assistant" for message in request["messages"]):
                    self.dispatchers.append(Actor(self._dispatcher))
                return self.dispatchers[-1].act(request)
            if {"Agent", "Bash"} <= tools:
                return self.coordinator.act(request)
            if "You answer one work order" not in text_of(request["system"]):
                return ApiError(404, "only Loccit's own conversations are scripted")
            reply = self._work(request, tools)
            return reply if isinstance(reply, ApiError) else [_block(reply)]
        except Exception as error:
            self._errors.append(error)
            return ApiError(400, repr(error))

    def _work(self, request, tools):
        self.worker_requests.append(request)
        roles = [message["role"] for message in request["messages"]]
        opening = text_of(request["messages"][: roles.index("assistant") if "assistant" in roles else None])
        if "## TRUST BOUNDARY" not in opening:
            return "no order"
        since_reply = (
            text_of(request["messages"][len(roles) - roles[::-1].index("assistant") :])
            if "assistant" in roles
            else ""
        )
        if "the single word: done" in since_reply or "Structured output provided" in since_reply:
            return "done"
        order = opening[opening.index("## TRUST BOUNDARY") :]
        reply = self.worker(order)
        if isinstance(reply, dict) and "StructuredOutput" in tools:
            return ToolCall("StructuredOutput", reply)
        reply = json.dumps(reply) if isinstance(reply, dict) else reply
        if isinstance(reply, str) and "SubagentHandback" in tools:
            return ToolCall("SubagentHandback", {"message": reply})
        return reply


def _block(step):
    if isinstance(step, ToolCall):
        return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": step.name, "input": step.input}
    return {"type": "text", "text": step}


def _events(model, blocks):
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "model": model}
    usage = {"input_tokens": 1, "output_tokens": 1}
    yield "message_start", {"message": {**message, "content": [], "usage": usage}}
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": {**block, **empty}}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    stop_reason = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    yield "message_delta", {"delta": {"stop_reason": stop_reason}, "usage": usage}
    yield "message_stop", {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        path = self.path.partition("?")[0]
        if path == "/v1/messages/count_tokens":
            return self._send(200, "application/json", json.dumps({"input_tokens": len(body) // 4}))
        request = json.loads(body)
        reply = self.server.model.respond(request) if path == "/v1/messages" else ApiError(404)
        if isinstance(reply, ApiError):
            error = {"type": "error", "error": {"type": "api_error", "message": reply.message}}
            return self._send(reply.status, "application/json", json.dumps(error))
        events = _events(request["model"], reply)
        stream = "".join(
            f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events
        )
        return self._send(200, "text/event-stream", stream)

    def _send(self, status, content_type, text):
        data = text.encode("utf-8")
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
