import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class MockEndpoint:
    """A chat endpoint on a real socket. `behaviours` are used up one a request, and then `usual` serves.

    A behaviour takes the request, and returns the reply's content, or None once it has written the response itself.
    """

    def __init__(self, answers):
        self.answers, self.requests, self.behaviours, self.usual = answers, [], [], self.truthful
        self.closing = threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Request)
        self.server.endpoint = self
        self.url = f"http://127.0.0.1:{self.server.server_port}/v1"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def truthful(self, request):
        return {
            at: {"categories": self.answers.get(text, []), "confidence": 0.8} for at, text in request.queries.items()
        }

    @property
    def asked(self):
        return [text for request in self.requests for text in request.queries.values()]

    def close(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()


class Request(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server.endpoint
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.data = json.loads(self.body["messages"][1]["content"])
        self.queries = self.data.get("queries", {})
        endpoint.requests.append(self)
        content = (endpoint.behaviours.pop(0) if endpoint.behaviours else endpoint.usual)(self)
        if content is not None:
            self.complete({"content": content if isinstance(content, str) else json.dumps(content)})

    def complete(self, message, finish_reason="stop"):
        self.respond(200, {"choices": [{"message": message, "finish_reason": finish_reason}]})

    def fail(self, status, message="No.", **headers):
        self.respond(status, {"error": {"message": message}}, **{"Retry-After": "0.01"} | headers)

    def respond(self, status, body, **headers):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": "application/json", "Content-Length": len(data)} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def hang(self):
        self.server.endpoint.closing.wait()

    def log_message(self, *_):
        pass
