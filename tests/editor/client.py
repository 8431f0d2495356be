"""A client of the language server, over its standard input and output. It shares no code with the server."""

import json
import os
import queue
import subprocess
import sys
import threading
from itertools import count
from pathlib import Path

ROOT = Path(__file__).parents[2]
SECONDS = 200


class Refused(Exception):
    pass


class Client:
    def __init__(self, folder, options=None, arguments=(), encoding=None):
        self.folder = Path(folder)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "analyzer", "lsp", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            cwd=folder,
        )
        self.texts, self.versions, self.seen = {}, {}, []
        self._ids, self._inbox = count(1), queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        capabilities = {"general": {"positionEncodings": [encoding]}} if encoding else {}
        self.capabilities = self.request(
            "initialize",
            rootUri=self.folder.as_uri(),
            capabilities=capabilities,
            initializationOptions=options,
        )["capabilities"]
        self.notify("initialized")

    def _listen(self):
        stream = self.process.stdout
        while line := stream.readline():
            length = int(line.removeprefix(b"Content-Length:"))
            while stream.readline().strip():
                pass
            self._inbox.put(json.loads(stream.read(length)))

    def write(self, body):
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def notify(self, method, id=None, **params):
        message = {"jsonrpc": "2.0", "method": method, "params": params} | ({"id": id} if id else {})
        self.write(json.dumps(message).encode())

    def wait(self, is_wanted):
        while not is_wanted(message := self._inbox.get(timeout=SECONDS)):
            self.seen.append(message)
        return message

    def request(self, method, **params):
        self.notify(method, id := next(self._ids), **params)
        answer = self.wait(lambda message: message.get("id") == id and "method" not in message)
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return answer["result"]

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def send(self, name, text, language=""):
        """Open a file, or replace its text."""
        uri, self.versions[name] = self.uri(name), self.versions.get(name, 0) + 1
        document = {"uri": uri, "version": self.versions[name]}
        if name in self.texts:
            self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])
        else:
            self.notify(
                "textDocument/didOpen", textDocument=document | {"languageId": language, "text": text}
            )
        self.texts[name] = text

    def diagnostics(self, name):
        """The next that are for the latest text."""
        wanted = {"uri": self.uri(name), "version": self.versions[name]}.items()
        return self.wait(lambda message: wanted <= message.get("params", {}).items())["params"]["diagnostics"]

    def check(self, name, text, language=""):
        self.send(name, text, language)
        return self.diagnostics(name)

    def close(self, name):
        self.notify("textDocument/didClose", textDocument={"uri": self.uri(name)})
        del self.texts[name]

    def position(self, name, marked):
        """Of the § in a piece of the file."""
        text = self.texts[name]
        lines = text[: text.index(marked.replace("§", "")) + marked.index("§")].split("\n")
        return {"line": len(lines) - 1, "character": len(lines[-1].encode("utf-16-le")) // 2}

    def at(self, method, name, marked, **more):
        place = {"textDocument": {"uri": self.uri(name)}, "position": self.position(name, marked)}
        return self.request(f"textDocument/{method}", **place, **more)

    def stop(self):
        try:
            self.request("shutdown")
            self.notify("exit")
            return self.process.wait(SECONDS)
        finally:
            self.process.kill()


def offset(text, position):
    lines = text.split("\n")
    column = len(lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le"))
    return sum(len(line) + 1 for line in lines[: position["line"]]) + column


def covered(text, range):
    return text[offset(text, range["start"]) : offset(text, range["end"])]


def edited(text, edits):
    for edit in sorted(edits, key=lambda edit: offset(text, edit["range"]["start"]))[::-1]:
        start, end = (offset(text, edit["range"][side]) for side in ("start", "end"))
        text = text[:start] + edit["newText"] + text[end:]
    return text
