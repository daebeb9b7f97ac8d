# A thin front for the protolabel command. `make help` lists the targets.

PYTHON ?= python3
VENV ?= .venv
PEERS := .venv-peers
EXAMPLE := projects/example
PROJECT ?= $(EXAMPLE)
COUNT ?= 100

BIN := $(VENV)/bin
PROTOLABEL := $(BIN)/protolabel
# A stamp for each set of packages, so that `make` does not wait for the tools that only tests need.
PRODUCT := $(VENV)/.installed
DEV := $(VENV)/.installed-dev
BENCH := $(VENV)/.installed-bench
# Only the example is made on demand. A project of the user's is theirs to `init`.
READY := $(PRODUCT) $(if $(filter $(EXAMPLE),$(PROJECT)),$(EXAMPLE)/protolabel.toml)

.PHONY: run features cluster prototypes label train evaluate report test lint kdd bench help
.NOTPARALLEL:

run: $(READY) ## (the default) every stale stage, through to a scored report
	$(PROTOLABEL) run "$(PROJECT)"

features cluster label train evaluate report: $(READY) ## one stage
	$(PROTOLABEL) $@ "$(PROJECT)"

prototypes: $(READY) ## queue and print the next COUNT prototypes
	$(PROTOLABEL) select "$(PROJECT)" --count $(COUNT) --strategy prototypes

test: $(DEV) ## the tests; ARGS goes to pytest
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(DEV) ## ruff and mypy
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

kdd: $(PRODUCT) ## KDD Cup 2005, from DATA=folder or else from a download
	$(BIN)/python -m benchmarks.kdd $(if $(DATA),--data "$(DATA)") $(ARGS)

bench: $(BENCH) $(PEERS)/.installed ## the benchmarks, beside their peers, on DATA=folder or a download; ARGS names parts
	$(BIN)/python -m benchmarks.run --peer-python $(PEERS)/bin/python $(if $(DATA),--data "$(DATA)") $(ARGS)

help: ## this list
	@awk -F ':.*## ' '/^[a-z].*## / { gsub(/ /, "|", $$1); print "make " $$1 "\n    " $$2 }' Makefile
	@echo 'The stages work on the built-in example, in $(EXAMPLE), unless given PROJECT=folder.'

$(EXAMPLE)/protolabel.toml: | $(PRODUCT)
	$(PROTOLABEL) demo $(EXAMPLE)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(PRODUCT): pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(DEV) $(BENCH): $(VENV)/.installed-%: pyproject.toml | $(BIN)/pip
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	@touch $@ $(PRODUCT)

# sentence-transformers needs PyTorch and an older tokenizers than protolabel's, so it has its own environment.
$(PEERS)/.installed:
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet 'sentence-transformers>=5,<7' 'bertopic>=0.17,<1' starlette uvicorn httptools
	@touch $@
