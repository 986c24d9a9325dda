"""A web server on a loopback port, which records what it is asked for."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class FileServer(ThreadingHTTPServer):
    def __init__(self, files):
        """`files` maps a path to its bytes, or to the address that it redirects to."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files = files
        self.paths = []
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.paths.append(self.path)
        file = self.server.files.get(self.path)
        self.send_response(404 if file is None else 302 if isinstance(file, str) else 200)
        if isinstance(file, str):
            self.send_header("Location", file)
        self.end_headers()
        if isinstance(file, bytes):
            self.wfile.write(file)
