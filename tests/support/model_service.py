"""A stand-in on loopback for Anthropic's API and for an OpenAI-compatible server, for their real SDKs.

`worker(order_text)` gives a reply (a dict or text), a `Stop` or a `Fault`.
"""

import json
import threading
from dataclasses import dataclass, field
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

KEY = "dummy-key-of-the-stand-in"
_TYPES = {400: "invalid_request_error", 401: "authentication_error", 404: "not_found_error"}
_TYPES |= {429: "rate_limit_error", 500: "api_error", 529: "overloaded_error"}
_FINISH_REASONS = {"end_turn": "stop", "max_tokens": "length", "refusal": "content_filter"}


@dataclass
class Stop:
    """A reply that ends for this reason. With None the stream breaks off; a batch has `expired` too."""

    reason: str | None
    text: str = '{"answers": []}'


@dataclass
class Fault:
    status: int
    message: str = "scripted error"
    retry_after: float | None = None
    in_stream: bool = False

    @property
    def body(self):
        return {"type": "error", "error": {"type": _TYPES[self.status], "message": self.message}}


@dataclass
class Batch:
    id: str
    requests: list
    created_at: str = field(default_factory=lambda: datetime.now(timezone.utc).isoformat())
    results: list | None = None
    polls: int = 0


def after(*troubles, then):
    """A worker whose first replies are `troubles`."""
    left = iter(troubles)
    return lambda order: next(left, None) or then(order)


def order_in(request):
    """The order's text, put together again from the system prompt and the message."""
    system = request["system"][0]["text"] if "system" in request else request["messages"][0]["content"]
    instructions, _, schema = system.partition("\n\n")[2].rpartition("\n\n## Reply schema")
    boundary, heading, rest = request["messages"][-1]["content"].partition("\n\n## Material")
    return f"{boundary}\n\n{instructions}{heading}{rest}{schema}\n"


class ModelService:
    def __init__(self, worker=None):
        self.worker = worker
        self.requests, self.batches, self.submitted, self.keys_seen = [], {}, [], set()
        self.keeps_requests = True
        # Faults for the next submissions of batches. One of 500 comes after the batch was created.
        self.submission_faults = []
        # Called when a batch has been created, before the client hears of it.
        self.on_submission = lambda: None
        self.polls_to_end = 0
        # As a local server: which kind it is, and the context that it reports and that it really has.
        self.kind, self.context, self.true_context = "llama.cpp", 32_768, None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environment = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def options(self, worker):
        return ["--worker", worker, *(["--base-url", self.url] if worker == "local" else [])]

    def reply(self, request):
        if self.keeps_requests:
            self.requests.append(request)
        reply = self.worker(order_in(request))
        if isinstance(reply, Stop | Fault):
            return reply
        return Stop("end_turn", reply if isinstance(reply, str) else json.dumps(reply))

    def add_batch(self, requests):
        batch = Batch(f"msgbatch_{len(self.submitted)}", requests)
        self.batches[batch.id] = batch
        self.submitted.append([request["custom_id"] for request in requests])
        return batch

    def described(self, batch):
        ended = batch.polls > self.polls_to_end
        counts = dict.fromkeys(("processing", "succeeded", "errored", "canceled", "expired"), 0)
        counts["succeeded" if ended else "processing"] = len(batch.requests)
        return {
            "id": batch.id,
            "type": "message_batch",
            "created_at": batch.created_at,
            "processing_status": "ended" if ended else "in_progress",
            "request_counts": counts,
            "results_url": f"{self.url}/v1/messages/batches/{batch.id}/results" if ended else None,
        }

    def results(self, batch):
        if batch.results is None:
            batch.results = [json.dumps(self._result(request)) for request in reversed(batch.requests)]
        return batch.results

    def _result(self, request):
        reply = self.reply(request["params"])
        if isinstance(reply, Fault):
            result = {"type": "errored", "error": reply.body}
        elif reply.reason in (None, "expired", "canceled"):
            result = {"type": reply.reason or "expired"}
        else:
            content = [{"type": "text", "text": reply.text}]
            message = {**_message(request["params"]), "content": content, "stop_reason": reply.reason}
            result = {"type": "succeeded", "message": message}
        return {"custom_id": request["custom_id"], "result": result}


def _message(request):
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 1000}
    model = f"{request['model']}-served"
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [],
        "usage": usage,
    }


def _events(request, reply):
    yield {"type": "message_start", "message": _message(request)}
    if isinstance(reply, Fault):
        yield reply.body
        return
    yield {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}}
    yield {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": reply.text}}
    if reply.reason:
        yield {"type": "content_block_stop", "index": 0}
        yield {
            "type": "message_delta",
            "delta": {"stop_reason": reply.reason},
            "usage": {"output_tokens": 10},
        }
        yield {"type": "message_stop"}


class _Handler(BaseHTTPRequestHandler):
    def handle_request(self):
        service, url = self.server.service, urlsplit(self.path)
        service.keys_seen.add(self.headers["x-api-key"] or self.headers["Authorization"])
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        if url.path == "/v1/messages":
            self._messages(service, body)
        elif url.path == "/v1/chat/completions":
            self._chat(service, body)
        elif url.path == "/v1/messages/batches":
            self._all_batches(service, body, parse_qs(url.query))
        elif url.path.startswith("/v1/messages/batches/"):
            self._one_batch(service, *url.path.split("/")[4:])
        else:
            self._about_the_server(service, url.path)

    do_GET = do_POST = do_DELETE = handle_request  # noqa: N815

    def _messages(self, service, request):
        reply = service.reply(request)
        if isinstance(reply, Fault) and not reply.in_stream:
            return self._send(reply)
        events = (f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in _events(request, reply))
        return self._send("".join(events))

    def _chat(self, service, request):
        reply = service.reply(request)
        if isinstance(reply, Fault):
            return self._send(reply)
        tokens = len(order_in(request)) // 3
        usage = {"prompt_tokens": min(tokens, service.true_context or tokens), "completion_tokens": 10}
        choice = {"delta": {"content": reply.text}, "finish_reason": _FINISH_REASONS.get(reply.reason)}
        chunks = [{"model": "small-served", "choices": [choice]}, {"choices": [], "usage": usage}]
        return self._send("".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n")

    def _all_batches(self, service, body, query):
        if self.command == "GET":
            newest = list(service.batches.values())[::-1][: int(query["limit"][0])]
            return self._send({"data": list(map(service.described, newest)), "has_more": False})
        fault = service.submission_faults.pop(0) if service.submission_faults else None
        if fault and fault.status != 500:
            return self._send(fault)
        batch = service.add_batch(body["requests"])
        service.on_submission()
        return self._send(fault or service.described(batch))

    def _one_batch(self, service, batch_id, part=None):
        if not (batch := service.batches.get(batch_id)):
            return self._send(Fault(404))
        if self.command == "DELETE":
            del service.batches[batch_id]
            return self._send({"id": batch_id, "type": "message_batch_deleted"})
        if part == "results":
            return self._send("\n".join(service.results(batch)) + "\n")
        batch.polls += 1
        return self._send(service.described(batch))

    def _about_the_server(self, service, path):
        answers = {
            (service.kind, "/v1/models"): {"data": [{"id": "small"}]},
            ("vllm", "/v1/models"): {"data": [{"id": "small", "max_model_len": service.context}]},
            ("llama.cpp", "/props"): {"default_generation_settings": {"n_ctx": service.context}},
            ("ollama", "/api/ps"): {"models": [{"name": "small:latest", "context_length": service.context}]},
        }
        self._send(answers.get((service.kind, path), Fault(404)))

    def _send(self, answer):
        fault = answer if isinstance(answer, Fault) else Fault(200)
        is_stream = isinstance(answer, str)
        data = (answer if is_stream else json.dumps(fault.body if fault is answer else answer)).encode()
        try:
            self.send_response(fault.status)
            self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
            self.send_header("Content-Length", str(len(data)))
            if fault.retry_after:
                self.send_header("Retry-After", str(fault.retry_after))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client was killed, or gave up.

    def log_message(self, *arguments):
        pass
