"""What runs on a Dask worker. It hands each task to a process of its own, which a time limit can end."""

from __future__ import annotations

import tempfile
import threading
from pathlib import Path
from typing import Any

from analyzer.batch import wire
from analyzer.batch.pool import Pool
from analyzer.batch.settings import disassembler_identity, tool_digest
from analyzer.batch.task import Reply, Task

# A run whose client has vanished gives up its processes and files after this long.
IDLE_SECONDS = 120

_lock = threading.Lock()
_guests: dict[str, _Guest] = {}


def describe() -> list[str]:
    """Clients of every version call this, so its name and first value must stay."""
    return [tool_digest(), disassembler_identity()]


def other_version(worker: str) -> str:
    return f"{worker} has another version of isa-analyzer; install the same one on every machine"


def run(run_id: str, tool: str, contents: bytes, task: bytes) -> bytes:
    if tool != tool_digest():
        return wire.pack({"refusal": other_version("a worker that joined the cluster")})
    with _lock:
        if run_id not in _guests:
            _guests[run_id] = _Guest(run_id, wire.unpack(contents))
        guest = _guests[run_id]
        guest.enter()
    try:
        return wire.pack(guest.run(Task(*wire.unpack(task))))
    finally:
        with _lock:
            guest.leave()


def stop(run_id: str, only_if_idle: bool = False) -> None:
    with _lock:
        if run_id in _guests and not (only_if_idle and _guests[run_id].tasks):
            _guests.pop(run_id).close()


class _Guest:
    """One client's run: its rules and overlays in a temporary folder, and the processes that work there."""

    def __init__(self, run_id: str, contents: dict[str, dict[str, bytes]]) -> None:
        self.tasks = 0
        self._run_id = run_id
        self._timer: threading.Timer | None = None
        self._folder = tempfile.TemporaryDirectory(prefix="isa-analyzer-", ignore_cleanup_errors=True)
        root = Path(self._folder.name)
        # So that no settings are taken from the folders above.
        (root / "pyproject.toml").write_text("[tool.isa-analyzer]\n")
        # Relative names are the same in each run, so the worker's own cache keeps serving.
        self._copies = {path: f"sent-{number}-copy" for number, path in enumerate(contents)}
        for path, files in contents.items():
            if "" not in files:
                (root / self._copies[path] / "rules").mkdir(parents=True)
            for name, data in files.items():
                (copy := root / self._copies[path] / name).parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
        self._pool = Pool(2**16, str(root))  # Dask's threads bound it.

    def run(self, task: Task) -> Reply:
        options: dict[str, Any] = task.options | {
            "rules": [self._copies[path] for path in dict.fromkeys(task.options["rules"])],
            "overlays": [self._copies[path] for path in task.options["overlays"]],
            "semantics": self._copies.get(task.options["semantics"]),
        }
        reply = self._pool.run(task._replace(options=options))
        if "refusal" in reply:
            reply["refusal"] = self._with_users_names(reply["refusal"])
        for error in reply.get("result", {}).get("errors", ()):
            error["message"] = self._with_users_names(error["message"])
        return reply

    def enter(self) -> None:
        self.tasks += 1
        if self._timer:
            self._timer.cancel()

    def leave(self) -> None:
        self.tasks -= 1
        if not self.tasks and _guests.get(self._run_id) is self:
            self._timer = threading.Timer(IDLE_SECONDS, stop, (self._run_id, True))
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._pool.close()
        self._folder.cleanup()

    def _with_users_names(self, text: str) -> str:
        for path, copy in self._copies.items():
            text = text.replace(copy, path)
        return text
