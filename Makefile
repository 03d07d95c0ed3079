PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet $(PIP_FLAGS) --constraint constraints.txt --editable

.PHONY: run test setup

run: .venv/.installed
	$(BIN)/python -m preblock.train experiment=baseline trainer.max_epochs=3 batch_size=16

test: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest --numprocesses 2 --dist loadgroup

setup: .venv/.installed-with-extras

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	touch $@

.venv/.installed-with-extras: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[dev,opensmile,tflite]"
	touch $@ .venv/.installed
