"""Loopback stand-ins for NLM's servers and Flink's REST interface, with faults on demand."""

import json
import threading
import time
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from tests.support.medline import article_set


class Site:
    """`faults[name]` lists what the next requests for that name get in place of the right reply."""

    def __init__(self):
        self.faults = defaultdict(list)
        self.requests = []
        self.url = None

    def answer(self, method, path, parameters):
        raise NotImplementedError

    def names(self):
        return [name for _, name, _ in self.requests]


@contextmanager
def serving(site):
    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
            parameters, name = dict(parse_qsl(url.query or form)), url.path.rstrip("/").rpartition("/")[2]
            site.requests.append((time.monotonic(), name, parameters))
            fault = site.faults[name].pop(0) if site.faults[name] and self.command != "HEAD" else None
            body = fault if isinstance(fault, bytes) else site.answer(self.command, url.path, parameters)
            status = fault if isinstance(fault, int) else 404 if body is None else 200
            body = body if status == 200 else b"error"
            self.send_response(status)
            self.send_header("Content-Type", "text/xml")
            self.send_header("ETag", f'"{hash(body)}"')
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body[: len(body) // 2] if fault == "cut" else body)

        do_GET = do_HEAD = do_POST = do_PATCH = respond  # noqa: N815

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield site
        server.shutdown()


class Mirror(Site):
    def __init__(self, root, *, dated=True):
        super().__init__()
        self.root, self.dated = root, dated

    def answer(self, method, path, parameters):
        target = self.root / path.lstrip("/")
        if not target.is_dir():
            return target.read_bytes() if target.exists() else None
        lines = []
        for file in sorted(target.iterdir()):
            details = (
                time.strftime("%Y-%m-%d %H:%M", time.gmtime(file.stat().st_mtime))
                + f"  {file.stat().st_size}"
            )
            lines.append(f'<a href="{file.name}">{file.name}</a>   {details * self.dated}')
        return ("<html><body><pre>\n" + "\n".join(lines) + "\n</pre></body></html>").encode()


class Eutils(Site):
    """`records` maps a PMID to its XML, and `dates` to its entry and publication dates."""

    def __init__(self):
        super().__init__()
        self.records, self.dates, self.unmatched = {}, {}, set()

    def answer(self, method, path, parameters):
        if path.endswith("efetch.fcgi"):
            return article_set(*(self.records.get(int(pmid), "") for pmid in parameters["id"].split(",")))
        hits = sorted(self.records.keys() - self.unmatched, reverse=True)
        if "mindate" in parameters:
            field = ["edat", "pdat"].index(parameters["datetype"])
            hits = [p for p in hits if parameters["mindate"] <= self.dates[p][field] <= parameters["maxdate"]]
        if parameters["term"].endswith("[edat]"):
            hits = [pmid for pmid in hits if self.dates[pmid][0] in parameters["term"]]
        listed = hits[: min(9999, int(parameters.get("retmax", 20)))]
        return (
            f"<eSearchResult><Count>{len(hits)}</Count><RetMax>{len(listed)}</RetMax><RetStart>0</RetStart>"
            f"<IdList>{''.join(f'<Id>{pmid}</Id>' for pmid in listed)}</IdList></eSearchResult>"
        ).encode()


class JobManager(Site):
    def __init__(self, slots=(1, 1), version="2.2.1"):
        super().__init__()
        self.slots, self.version, self.jobs = slots, version, []

    def answer(self, method, path, parameters):
        if method == "PATCH":
            for job in self.jobs:
                if path == f"/jobs/{job['jid']}" and parameters == {"mode": "cancel"}:
                    job["state"] = "CANCELED"
        managers = [{"slotsNumber": n} for n in self.slots]
        return json.dumps(
            {"flink-version": self.version, "taskmanagers": managers, "jobs": self.jobs}
        ).encode()
