PYTHON ?= python3
BIN := .venv/bin
TORCH_CPU_INDEX ?= https://download.pytorch.org/whl/cpu

.PHONY: run test lint test-install

run: .venv/app-installed
	$(BIN)/picsift serve

test: .venv/dev-installed
	$(BIN)/pytest

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the last commit into new environments, which takes minutes and gigabytes.
test-install: .venv/dev-installed
	$(BIN)/pytest tests/install

$(BIN)/python:
	@$(PYTHON) -I picsift/system.py
	$(PYTHON) -m venv .venv

.venv/app-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m scripts.cpu_torch $(TORCH_CPU_INDEX)
	$(BIN)/python -m pip install --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m scripts.cpu_torch $(TORCH_CPU_INDEX)
	$(BIN)/python -m pip install --editable ".[dev,ray]"
	command -v chromium || command -v google-chrome || $(BIN)/playwright install chromium \
		|| echo "The browser tests need Chromium: install it, or name it in PICSIFT_CHROMIUM."
	touch $@ .venv/app-installed
