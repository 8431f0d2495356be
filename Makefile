PYTHON ?= python3
BIN := .venv/bin

.PHONY: docs report test sweep lint

report: .venv/installed
	@$(BIN)/analyze report

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadfile -m "not sweep"

sweep: .venv/installed-dev
	$(BIN)/pytest -n 2 -m sweep

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/analyze rules doc --only relations -o docs/reference/relations.md
	$(BIN)/analyze rules doc --only checks -o docs/reference/checks.md
	$(BIN)/analyze rules doc --only sanitizer -o docs/reference/sanitizer-checks.md

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@$(BIN)/python -m compileall -q analyzer
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@$(BIN)/python -m compileall -q analyzer
	@touch $@ .venv/installed
