PYTHON ?= python3
BIN := .venv/bin
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
export PATH := $(CURDIR)/$(BIN):$(PATH)

# $(call need,PROGRAM,DEBIAN PACKAGES,HOMEBREW FORMULA) installs a program that is missing.
need = command -v $(1) >/dev/null || { \
	echo "$(1) is missing, so it will now be installed with the system's package manager."; \
	if command -v apt-get >/dev/null; then $(SUDO) apt-get update -q && $(SUDO) apt-get install -qy $(2); \
	else brew install $(3); fi; }

# $(call install,REQUIREMENT) prints a dot every few seconds, since pip is silent while it unpacks and compiles.
install = (while sleep 3 && kill -0 $$$$ 2>/dev/null; do printf .; done) & dots=$$!; \
	$(BIN)/python -m pip install -e "$(1)"; status=$$?; kill $$dots; exit $$status

.PHONY: demo test lint browser

demo: .venv/installed
	$(BIN)/dnm2hw build examples/tictactoe.csv -o build

test: .venv/installed-test
	@$(call need,iverilog,iverilog libpython3-dev,icarus-verilog)
	@$(call need,verilator,verilator,verilator)
	$(MAKE) lint
	$(BIN)/pytest -n 2 --dist worksteal

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Optional: with this, `make test` also opens the report in Chromium.
browser: .venv/installed-test
	@$(call need,chromedriver,chromium chromium-driver,chromium chromedriver)
	@$(call install,.[browser])

# Debian's Python may lack the means to put pip into an environment; the system's pip can do it.
$(BIN)/pip:
	$(PYTHON) -m venv .venv || { $(PYTHON) -m venv --without-pip .venv && $(PYTHON) -m pip --python .venv install pip; }

.venv/installed: pyproject.toml | $(BIN)/pip
	@$(call install,.)
	touch $@

.venv/installed-test: pyproject.toml | $(BIN)/pip
	@$(call install,.[test])
	touch $@ .venv/installed
