PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint bench-tools

run: .venv/.app
	$(BIN)/l1core $(ARGS)

test: .venv/.test
	$(BIN)/pytest $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench-tools: .venv/.test
	$(BIN)/pip install --quiet --editable ".[bench]"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.app: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --editable .
	touch $@

# The browser tests use the Chromium on PATH. Without one, root installs Debian's and others get Playwright's.
.venv/.test: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[test]"
	command -v chromium || command -v chromium-browser || command -v google-chrome \
	  || { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq chromium; } \
	  || $(BIN)/playwright install chromium
	touch $@ .venv/.app
