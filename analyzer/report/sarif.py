"""The results of `analyzer.check.check_file` as SARIF 2.1.0, within what GitHub code scanning takes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

from analyzer.check.identity import steady_text
from analyzer.errors import printable
from analyzer.report.findings import location_of
from analyzer.report.triage import risk
from analyzer.support.cache import digest

Data = Mapping[str, Any]

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

# GitHub refuses a run with more results, and shows no more steps of a path.
MAX_RESULTS = 25_000
MAX_STEPS = 1000


def as_sarif(results: Sequence[Data], pages: Mapping[str, str]) -> dict[str, Any]:
    """`pages` are the checks' help pages, by id."""
    findings = [finding for result in results for finding in result["findings"]]
    summaries = {rule: text for result in results for rule, text in result["rules"].items()}
    rules = sorted({finding["rule"] for finding in findings})
    driver: dict[str, Any] = {
        "name": "isa-analyzer",
        "rules": [_rule(rule, summaries.get(rule) or rule, pages.get(rule)) for rule in rules],
    }
    if installed := next(iter(metadata.distributions(name="isa-analyzer")), None):
        driver["version"] = installed.version
    entries = [
        (finding, result["file"], identity)
        for result in results
        for finding, identity in zip(result["findings"], _identities(result["findings"]), strict=True)
    ]
    warnings = [warning for result in results for warning in result["warnings"]]
    if len(entries) > MAX_RESULTS:
        warnings.append(f"only the riskiest {MAX_RESULTS:,} of {len(entries):,} findings are given")
        entries.sort(key=lambda entry: (entry[0].get("baseline") == "unchanged", risk(entry[0])))
    notifications = [
        {
            "level": "error",
            "message": _message(error["message"]),
            "locations": [_location(error, result["file"])],
        }
        for result in results
        for error in result["errors"]
    ]
    invocation = {
        "executionSuccessful": not notifications,
        "toolExecutionNotifications": [
            *notifications,
            *({"level": "warning", "message": _message(warning)} for warning in warnings),
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [
            _result(finding, file, rules.index(finding["rule"])) | identity
            for finding, file, identity in entries[:MAX_RESULTS]
        ],
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(id: str, summary: str, page: str | None) -> dict[str, Any]:
    rule: dict[str, Any] = {"id": id, "shortDescription": _message(summary)}
    if page:
        escaped = _message(page)["text"]
        rule["help"] = {"text": escaped, "markdown": page.replace("{", "{{").replace("}", "}}")}
    return rule


def _result(finding: Data, file: str, rule_index: int) -> dict[str, Any]:
    """Machine code has no lines, so the message says where in it the finding is."""
    where = f"{printable(location_of(finding))}: " if "symbol" in finding else ""
    result = {
        "ruleId": finding["rule"],
        "ruleIndex": rule_index,
        "level": finding["severity"],
        "message": _message(
            where + finding["message"] + (f". Fix: {finding['fix']}" if finding["fix"] else "")
        ),
        "locations": [_location(finding, file)],
        "relatedLocations": [
            {"id": number, **_remark(each, file)} for number, each in enumerate(finding["related"])
        ],
    }
    if finding["path"]:
        steps = [*finding["related"][:1], *finding["path"][: MAX_STEPS - 2], finding]
        result["codeFlows"] = [
            {"threadFlows": [{"locations": [{"location": _remark(step, file)} for step in steps]}]}
        ]
    if finding["repair"]:
        result["properties"] = {"repair": finding["repair"]}
    return result


def _identities(findings: Sequence[Data]) -> Iterator[dict[str, Any]]:
    """Findings of one file that are alike are numbered, so that a viewer does not merge them."""
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[fingerprint := finding["fingerprint"]] += 1
        # GitHub follows an alert by this one, so it leaves out the severity, which may change.
        rule = finding["identity"]["rules"][0] if "identity" in finding else finding["rule"]
        seen[line := digest(rule, finding["kernel"], steady_text(finding["instruction"]))[:16]] += 1
        fingerprints = {
            "primaryLocationLineHash": f"{line}:{seen[line]}",
            "isaAnalyzer/v1": f"{fingerprint}:{seen[fingerprint]}",
        }
        state = {"baselineState": finding["baseline"]} if "baseline" in finding else {}
        yield {"partialFingerprints": fingerprints, **state}


def _remark(step: Data, file: str) -> dict[str, Any]:
    return {**_location(step, file), "message": _message(step["message"])}


def _location(place: Data, file: str) -> dict[str, Any]:
    """`file` is the one that was checked: a bundled object's own name is no path. GitHub needs a line."""
    physical: dict[str, Any] = {
        "artifactLocation": {"uri": _uri(place["file"] if place["line"] else file)},
        "region": {"startLine": place["line"] or 1},
    }
    if "symbol" not in place:
        return {"physicalLocation": physical}
    physical["address"] = {
        "name": place["symbol"],
        "offsetFromParent": place["offset"],
        "kind": "instruction",
    }
    return {"physicalLocation": physical, "logicalLocations": [{"name": place["symbol"], "kind": "function"}]}


def _message(text: str) -> dict[str, str]:
    """Braces would be read as placeholders, and brackets before a parenthesis as a link."""
    text = text.replace("{", "{{").replace("}", "}}")
    return {"text": text.replace("[", r"\[").replace("]", r"\]") if "](" in text else text}


def _uri(file: str) -> str:
    """Relative where it can be, since the reader's checkout is elsewhere."""
    path = Path(file)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
