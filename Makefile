# cocotb has no build for a later Python than that of .python-version. Under any other, `verify` takes its Yosys engine.
PYTHON ?= $(firstword $(shell command -v python$(shell cat .python-version)) python3)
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

# What holds numba, NumPy and OpenBLAS to fewer instructions. NumPy renamed its groups in 2.4, so both names are given.
AVX512 := X86_V4 AVX512F AVX512CD AVX512_KNL AVX512_KNM AVX512_SKX AVX512_CLX AVX512_CNL AVX512_ICL AVX512_SPR
avx2 := NUMBA_CPU_NAME=haswell OPENBLAS_CORETYPE=Haswell NPY_DISABLE_CPU_FEATURES="$(AVX512)"
plain := NUMBA_CPU_NAME=x86-64 OPENBLAS_CORETYPE=Prescott GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2,-FMA \
	NPY_DISABLE_CPU_FEATURES="$(AVX512) X86_V3 AVX2 FMA3 F16C AVX SSE42 POPCNT SSE41 SSSE3"
held_to = env $($(1)) NUMBA_CPU_FEATURES= NUMBA_CACHE_DIR="$(CURDIR)/.numba_cache/$(1)"

.PHONY: demo test test-portable test-avx2 test-plain simulators lint browser

demo: .venv/installed
	$(BIN)/dnm2hw build examples/tictactoe.csv -o build

test: .venv/installed-test simulators
	$(MAKE) lint
	$(BIN)/pytest -n 2 --dist worksteal

# On x86-64: the tests as older processors would round them.
test-portable: test-avx2 test-plain

test-avx2 test-plain: test-%: .venv/installed-test simulators
	$(call held_to,$*) $(BIN)/python tests/held_to.py $*
	$(call held_to,$*) $(BIN)/pytest -n 2 --dist worksteal

simulators:
	@$(call need,iverilog,iverilog libpython3-dev,icarus-verilog)
	@$(call need,verilator,verilator,verilator)
	@$(call need,ghdl,ghdl,ghdl)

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
