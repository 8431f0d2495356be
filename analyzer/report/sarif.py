"""The results of `analyzer.check.check_file` as SARIF 2.1.0."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import quote

Data = Mapping[str, Any]

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def as_sarif(results: Sequence[Data], pages: Mapping[str, str]) -> dict[str, Any]:
    """`pages` are the checks' help pages, by id."""
    findings = [finding for result in results for finding in result["findings"]]
    summaries = {rule: text for result in results for rule, text in result["rules"].items()}
    rules = sorted({finding["rule"] for finding in findings})
    errors = [error for result in results for error in result["errors"]]
    driver: dict[str, Any] = {
        "name": "isa-analyzer",
        "rules": [_rule(rule, summaries.get(rule) or rule, pages.get(rule)) for rule in rules],
    }
    if installed := next(iter(metadata.distributions(name="isa-analyzer")), None):
        driver["version"] = installed.version
    invocation = {
        "executionSuccessful": not errors,
        "toolExecutionNotifications": [
            {"level": "error", "message": _message(error["message"]), "locations": [_location(error)]}
            for error in errors
        ],
    }
    run = {
        "tool": {"driver": driver},
        "invocations": [invocation],
        "results": [
            _result(finding, rules.index(finding["rule"])) | identity
            for result in results
            for finding, identity in zip(result["findings"], _identities(result["findings"]), strict=True)
        ],
    }
    return {"$schema": SCHEMA, "version": "2.1.0", "runs": [run]}


def _rule(id: str, summary: str, page: str | None) -> dict[str, Any]:
    rule: dict[str, Any] = {"id": id, "shortDescription": _message(summary)}
    if page:
        escaped = _message(page)["text"]
        rule["help"] = {"text": escaped, "markdown": page.replace("{", "{{").replace("}", "}}")}
    return rule


def _result(finding: Data, rule_index: int) -> dict[str, Any]:
    result = {
        "ruleId": finding["rule"],
        "ruleIndex": rule_index,
        "level": finding["severity"],
        "message": _message(finding["message"] + (f". Fix: {finding['fix']}" if finding["fix"] else "")),
        "locations": [_location(finding)],
        "relatedLocations": [
            {"id": number, **_remark(each)} for number, each in enumerate(finding["related"])
        ],
    }
    if finding["path"]:
        steps = [*finding["related"][:1], *finding["path"], finding]
        result["codeFlows"] = [
            {"threadFlows": [{"locations": [{"location": _remark(step)} for step in steps]}]}
        ]
    if finding["repair"]:
        result["properties"] = {"repair": finding["repair"]}
    return result


def _identities(findings: Sequence[Data]) -> Iterator[dict[str, Any]]:
    """Findings of one file that are alike are numbered, so that a viewer does not merge them."""
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[fingerprint := finding["fingerprint"]] += 1
        state = {"baselineState": finding["baseline"]} if "baseline" in finding else {}
        yield {"partialFingerprints": {"isaAnalyzer/v1": f"{fingerprint}:{seen[fingerprint]}"}, **state}


def _remark(step: Data) -> dict[str, Any]:
    return {**_location(step), "message": _message(step["message"])}


def _location(place: Data) -> dict[str, Any]:
    physical: dict[str, Any] = {"artifactLocation": {"uri": _uri(place["file"])}}
    if place["line"]:
        physical["region"] = {"startLine": place["line"]}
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
    path = Path(file)
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
