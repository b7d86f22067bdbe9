PYTHON ?= python3
BIN = .venv/bin
# The embedded model has no build for musl, as on Alpine.
HOST = $(shell $(PYTHON) -c "import sysconfig; print(sysconfig.get_config_var('HOST_GNU_TYPE'))")
EXTRAS ?= $(if $(findstring musl,$(HOST)),,local)

.PHONY: rehearse test check platforms benchmark install bluesky

rehearse: .venv/.installed
	$(BIN)/greenroom rehearse

bluesky: .venv/.installed
	$(BIN)/python -m scripts.local_bluesky $(MODEL)

# Four workers for two cores, since many tests wait for a server, a browser or a deadline.
test: .venv/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -n 4 --dist worksteal

check: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

platforms: .venv/.installed-dev
	$(BIN)/python -m scripts.platforms

benchmark: .venv/.installed-dev
	$(BIN)/python -m benchmarks

install: .venv/.installed

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".$(if $(EXTRAS),[$(EXTRAS)])"
	touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@ .venv/.installed
