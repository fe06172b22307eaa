# Needs only Python 3.11 or later, pip, git and make. `clients`, `conformance` and `drift` need npm,
# and for pi either Node 22.19 or micromamba; `bench` needs npm and Python 3.12. `.ci/wine` says what
# `test-windows` needs.

# 3.12 and later count Claude's tokens exactly, so they come first.
PYTHON ?= $(shell sh .ci/find-python 3.12 3.13 3.14 3.11 3)
VENV ?= .venv-make
BIN := $(abspath $(VENV))/bin
CLIENTS := tests/conformance/clients
NODE := $(CLIENTS)/.node
WITH_NODE := PATH="$(abspath $(NODE))/bin:$$PATH"
INSTALL := "$(BIN)/python" -m pip install --quiet --disable-pip-version-check
INSTALL_LOCKED := $(INSTALL) --constraint $(VENV)/locked.txt
WINE ?= .venv-wine
WINDOWS_TESTS ?= tests/windows tests/workspace tests/cli/test_tokens.py tests/tokens/test_cache.py \
	tests/agents/test_index_cache.py tests/agents/claude_code/planning \
	tests/agents/opencode/test_database.py tests/agents/request/test_log.py \
	$(foreach agent,opencode pi copilot,tests/agents/$(agent)/test_log.py tests/agents/$(agent)/test_plan.py)

.PHONY: demo run test test-windows conformance clients drift lint schemas screenshots bench
.DELETE_ON_ERROR:

demo: $(VENV)/has-ctxscope
	@"$(BIN)/ctxscope" demo

run: $(VENV)/has-ctxscope
	@"$(BIN)/ctxscope" $(ARGS)

test: $(VENV)/has-test
	"$(BIN)/pytest" -n auto $(ARGS)

test-windows:
	PYTHON="$(PYTHON)" bash .ci/wine $(WINE) python -m pytest -p no:cacheprovider $(WINDOWS_TESTS) $(ARGS)

conformance: $(VENV)/has-test clients
	CTXSCOPE_REQUIRE_CLIENTS=1 "$(BIN)/pytest" -n auto tests/conformance $(ARGS)

clients: $(CLIENTS)/node_modules/.package-lock.json $(CLIENTS)/previous/node_modules/.package-lock.json

drift: $(VENV)/has-test $(NODE)/has-node
	$(WITH_NODE) "$(BIN)/python" -m tests.conformance.drift $(ARGS)

lint: $(VENV)/has-dev
	PATH="$(BIN):$$PATH" sh .ci/lint

schemas: $(VENV)/has-ctxscope
	"$(BIN)/python" -m ctxscope.config.generate_schema > ctxscope.schema.json
	"$(BIN)/python" -m ctxscope.report.json.generate_schema > ctxscope-output.schema.json

screenshots: $(VENV)/has-test
	"$(BIN)/python" screenshots/generate.py

bench:
	@python=$$(sh .ci/find-python 3.12) && "$$python" bench/run.py $(ARGS)

# pip reads dependency groups from 25.1 on.
$(VENV)/has-pip:
	"$(or $(PYTHON),$(error Name an interpreter with PYTHON=...))" -m venv $(VENV)
	$(INSTALL) "pip>=25.1"
	@touch $@

$(VENV)/locked.txt: uv.lock $(VENV)/has-pip
	"$(BIN)/python" .ci/constraints.py < uv.lock > $@

$(VENV)/has-ctxscope: pyproject.toml $(VENV)/locked.txt
	$(INSTALL_LOCKED) --editable .
	@touch $@

$(VENV)/has-test $(VENV)/has-dev: $(VENV)/has-%: $(VENV)/has-ctxscope
	$(INSTALL_LOCKED) --group $*
	@touch $@

# npm leaves out an optional package that its own Node is too old for.
$(NODE)/has-node:
	sh tests/conformance/pi/provide-node "$(abspath $(NODE))"

$(CLIENTS)/node_modules/.package-lock.json: $(NODE)/has-node

%/node_modules/.package-lock.json: %/package-lock.json
	cd $* && $(WITH_NODE) npm ci --no-audit --no-fund
