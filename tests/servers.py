"""Stand-ins for a FEVER 2.0 server and an OpenAI-compatible endpoint, on loopback."""

import json
import threading
from collections import namedtuple
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

Request = namedtuple("Request", "path authorization body")
Reply = namedtuple("Reply", "status body headers", defaults=("", {}))
TRICKLE = Reply(200, None)  # a space at a time, for ever


def predictions(rows):
    return Reply(200, {"result": "success", "data": {"predictions": rows}})


def completion(content):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
    return Reply(200, {"choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 2}})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append(Request(self.path, self.headers["Authorization"], body))
        reply = server.replies.pop(0) if server.replies else server.answer(body)
        self.send_response(reply.status)
        for name, value in ({"Content-Type": "application/json"} | reply.headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            while reply is TRICKLE and not server.closing.wait(0.02):
                self.wfile.write(b" ")
            self.wfile.write((reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving(answer):
    """A server that gives its `replies` in turn, and then `answer(body)`. It lists what it has `seen`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.seen, server.replies, server.answer, server.closing = [], [], answer, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
