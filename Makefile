# Every target sets up what it needs. Python 3.11 or newer, make and, for the web app's checks, Node 20
# or newer are enough.

PYTHON ?= python3
SHARED ?= ../shared
ARGS ?=

BIN := .venv/bin
DEV := .venv/.installed
DBT := .envs/dbt/.installed
PROGRAMS := $(patsubst %,.envs/%/.installed,dbt dbt-ol dlt fakesnow prefect)
PEERS := .envs/colibri/.installed .envs/datahub/.installed

export HEADWATER_TEST_DBT ?= $(CURDIR)/.envs/dbt/bin/dbt

# The programs that tests and benchmarks run must not report home or probe for a cloud.
export DO_NOT_TRACK := 1
export DBT_SEND_ANONYMOUS_USAGE_STATS := false
export DATAHUB_TELEMETRY_ENABLED := false
export PREFECT_SERVER_ANALYTICS_ENABLED := false
export RUNTIME__DLTHUB_TELEMETRY := false
export SNOWFLAKE_DISABLE_PLATFORM_DETECTION := true
export AWS_EC2_METADATA_DISABLED := true
export NO_GCE_CHECK := true

.PHONY: system bytecode test lint demo example corpus bench soak soak-faults soak-sql surface install-check lock

test: system
	$(MAKE) --jobs 3 lint bytecode $(PROGRAMS)
	$(BIN)/pytest -n auto --dist loadfile -rsfE $(ARGS)

lint: $(DEV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(MAKE) -C web lint

# An installed package has its bytecode. Where Python may not write it, each command would compile anew.
bytecode: $(DEV)
	$(BIN)/python -m compileall -q -j 0 src

system:
	scripts/system_packages.sh

demo: .envs/demo/.installed
	.envs/demo/bin/headwater demo $(ARGS)

example: $(DEV) $(DBT)
	$(BIN)/python -m scripts.build_example "$(HEADWATER_TEST_DBT)"
	$(BIN)/python -m scripts.example_events

corpus: bytecode
	$(BIN)/python -m benchmarks.corpus "$(SHARED)" $(ARGS)

# One at a time, since each needs a quiet machine. A missed goal doesn't stop the next.
BENCHMARKS := speed logs events web anomalies faults scale

bench:
	$(MAKE) --keep-going --jobs 1 $(BENCHMARKS:%=bench-%)

bench-speed: $(if $(findstring --no-peers,$(ARGS)),,$(PEERS))
bench-web bench-faults: system

$(BENCHMARKS:%=bench-%): bench-%: bytecode
	$(BIN)/python -m benchmarks.$* "$(SHARED)" $(ARGS)

soak: soak-faults soak-sql

soak-faults: system bytecode
	$(BIN)/python -m tests.soak $(ARGS)

soak-sql: $(DEV)
	$(BIN)/python -m tests.sql.oracle.soak $(ARGS)

surface: $(DEV)
	$(BIN)/python -m tests.compatibility.surface

# Installs as a user does, with the newest dependencies and nothing of the checkout: from a wheel of the
# working tree, and from the git URL of the last commit. ARGS names something more to scan.
install-check: $(DEV)
	set -e; away=$$(mktemp -d); trap 'rm -rf "$$away"' EXIT; \
	$(BIN)/python -m build --outdir "$$away/dist" >/dev/null; \
	for source in "$$away"/dist/*.whl "git+file://$(CURDIR)"; do \
		cd "$$(mktemp -d "$$away/XXXXXX")"; \
		"$(CURDIR)/$(BIN)/python" -m venv env; \
		env/bin/python -m pip install --quiet "$$source"; \
		env/bin/headwater demo --no-serve; \
		$(if $(ARGS),env/bin/headwater scan "$(abspath $(ARGS))";) \
	done

# Keeps the versions already locked; ARGS=--upgrade moves them on. The header would name an index.
COMPILE := $(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate $(ARGS)

lock: $(DEV)
	$(COMPILE) pyproject.toml --all-extras --group dev -o requirements/dev.txt
	for wanted in requirements/*.in; do $(MAKE) "$${wanted%.in}.txt"; done

# Only when asked for by name, since a checkout's file times are no reason to lock again.
ifneq ($(filter requirements/%.txt,$(MAKECMDGOALS)),)
requirements/%.txt: requirements/%.in FORCE
	$(COMPILE) $< $(if $(filter dbt%,$*),--only-binary :all:) -o $@
FORCE:
endif

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "$(PYTHON) is missing or older than 3.11; name another, as in: make PYTHON=python3.12" >&2; exit 2; }
	$(PYTHON) -m venv .venv

$(DEV): requirements/dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements/dev.txt
	$(BIN)/python -m pip install --quiet --no-build-isolation -e ".[all]"
	@touch $@

# Without the extras and the tools, it is there in a fraction of the time.
.envs/demo/.installed: requirements/dev.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m venv --without-pip .envs/demo
	$(BIN)/python -m pip --python .envs/demo/bin/python install --quiet --no-compile -c requirements/dev.txt -e .
	@touch $@

# Other programs pin libraries that headwater also uses, so each has an environment of its own.
.envs/%/.installed: requirements/%.txt | $(BIN)/python
	$(BIN)/python -m venv .envs/$*
	.envs/$*/bin/python -m pip install --quiet $(if $(filter dbt%,$*),--only-binary :all:) -r $<
	@touch $@
