PYTHON ?= python3
SERVER ?= elasticsearch-8
DATA ?= ../shared/data
PARSER ?= .cache/parser/en_core_web_md/en_core_web_md-3.8.0
BIN := .venv/bin
SLIM := .venv-slim/bin
# uv otherwise ignores the system's certificates, which a company's mirror may need.
INSTALL = UV_SYSTEM_CERTS=1 $(@D)/bin/uv pip install --quiet --python $(@D)/bin/python --compile-bytecode --constraint constraints.txt

.PHONY: install demo test-fast test test-full test-versions lint server bench model model-multi

install: .venv/.extra-serve

demo: .venv-slim/.extra-demo
	$(SLIM)/ucphrase-index demo

test-fast: .venv-slim/.extra-serve .venv-slim/.pytest
	$(SLIM)/pytest -n 2 --fast $(ARGS)

test: .venv/.extra-dev .venv/.extra-ray .venv/.extra-demo
	$(BIN)/python -m tests.servers.prepare
	$(BIN)/pytest -n 2 --dist loadgroup $(ARGS)

test-full:
	$(MAKE) test ARGS="--full $(ARGS)"
	$(MAKE) test-versions

test-versions: .venv/.extra-dev .venv/.extra-serve
	$(BIN)/python -m tests.servers.prepare
	$(BIN)/python -m tests.versions

lint: .venv/.extra-dev .venv/.extra-ray .venv/.extra-serve
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

server: .venv/.extra-dev .venv/.extra-serve
	$(BIN)/python -m tests.servers $(SERVER)

bench: $(if $(filter gpu,$(ARGS)),.venv/.psutil,.venv/.extra-dev .venv/.extra-bench .venv/.extra-serve)
	$(BIN)/python -m benchmarks --data $(DATA) $(ARGS)

model: .venv/.extra-model $(PARSER)
	$(BIN)/python -m scripts.build_model $(DATA) --parser $(PARSER)

model-multi: .venv/.extra-model
	$(BIN)/python -m scripts.build_multilingual $(DATA)

# spaCy's pipelines are not on PyPI. Without micromamba, give PARSER the folder of your own copy.
.cache/parser/%:
	micromamba create --yes --quiet --no-deps --prefix $(CURDIR)/.cache/parser \
		--channel conda-forge spacy-model-en_core_web_md=3.8.0

.venv/.extra-%: .venv/.base
	$(INSTALL) --editable '.[$*]'
	@touch $@

.venv/.psutil: .venv/.base
	$(INSTALL) psutil
	@touch $@

.venv/.base: pyproject.toml .venv/.uv
	@# Without a GPU, PyTorch's CPU build saves a download of several gigabytes.
	@command -v nvidia-smi >/dev/null || UV_HTTP_RETRIES=0 $(INSTALL) --torch-backend cpu torch 2>/dev/null \
		|| echo "PyTorch's CPU build is out of reach, so the larger default build is used."
	$(INSTALL) --editable .
	@touch $@

.venv-slim/.extra-%: slim/pyproject.toml .venv-slim/.uv
	$(INSTALL) --editable './slim[$*]'
	@touch $@

.venv-slim/.pytest: .venv-slim/.uv
	$(INSTALL) hypothesis pytest pytest-xdist
	@touch $@

.venv/.uv .venv-slim/.uv: constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11.4 or later is needed: make PYTHON=python3.12" if sys.version_info < (3, 11, 4) else 0)'
	test -x $(@D)/bin/pip || $(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --constraint constraints.txt uv
	@touch $@
