PYTHON ?= python3
OLDEST_PYTHON ?= python3.11
RECIPE ?= cartpole-memory
SEED ?= 0
RECIPES ?= *
STUBS ?= clients/python

BIN := $(CURDIR)/.venv/bin
CONDA := $(firstword $(foreach client,micromamba mamba conda,$(shell command -v $(client))))
# The example's policy is as `trainer compile` wrote it.
GDSCRIPT = $(shell git ls-files '*.gd' ':!clients/godot/example/koi_policy.gd')
export ORT_DISABLE_TELEMETRY := 1
export PIP_DISABLE_PIP_VERSION_CHECK := 1
# Packages are installed uncompiled. Without cached bytecode, each of the tests' many processes would compile them again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install tools demo arena test test-learning lint bench scores stubs blocking

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[server,trainer,dev]'
	$(BIN)/pip install --quiet --no-compile --no-deps pysc2-evolved==1.1.1
	touch $@

# Without a conda client, the tests that need these programs skip and say why.
tools: $(if $(CONDA),.tools/installed)
	@# conda-forge has no Godot, so it comes from Debian where that is possible.
	-command -v apt-get >/dev/null && tests/languages/godot/fetch-godot .tools

.tools/installed: tests/tools.txt
	rm -rf .tools
	$(CONDA) create --yes --quiet --prefix $(CURDIR)/.tools --override-channels --channel conda-forge --file $<
	@# conda-forge has no promtool, so it comes from Debian where that is possible.
	-command -v apt-get >/dev/null && tests/deploy/fetch-promtool .tools/bin
	touch $@

demo: install
	$(BIN)/python examples/demo.py $(RECIPE) --seed $(SEED)

examples/arena/vendor/playcall.js: examples/arena/vendor.js clients/node/package-lock.json $(wildcard clients/node/src/*.ts clients/node/src/*/*.ts protos/playcall/v1/*)
	cd clients/node && npm ci

arena: install examples/arena/vendor/playcall.js
	$(BIN)/python examples/arena/serve.py

test: install tools
	$(BIN)/pytest --numprocesses 3 --dist loadgroup --no-loadscope-reorder

test-learning: install tools
	$(BIN)/pytest -m learning --timeout 600

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/gdlint $(GDSCRIPT)
	$(BIN)/gdformat --check --line-length 120 $(GDSCRIPT)
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.support.circles

.peers/installed: benchmarks/peers.txt constraints.txt
	$(PYTHON) -m venv .peers
	.peers/bin/pip install --quiet --no-compile --constraint constraints.txt --requirement $<
	touch $@

.peers/trainers/installed: benchmarks/training/peers.txt constraints.txt
	$(PYTHON) -m venv .peers/trainers
	.peers/trainers/bin/pip install --quiet --no-compile --constraint constraints.txt --requirement $<
	touch $@

bench: install tools .peers/installed .peers/trainers/installed
	$(BIN)/python -m benchmarks.serving --keep
	$(BIN)/python -m benchmarks.groups --seconds 0.5 --keep
	$(BIN)/python -m benchmarks.serving.capacity idle growth --keep
	$(BIN)/python -m benchmarks.training --keep
	$(BIN)/python -m benchmarks.npcs --keep
	$(BIN)/python -m benchmarks.decisions --keep
	$(BIN)/python -m benchmarks.drift.cost
	$(BIN)/python -m benchmarks.drift.explaining
	$(BIN)/python -m benchmarks.scaling
	$(BIN)/python -m benchmarks.report

scores: install
	$(BIN)/python -m benchmarks.scores $(foreach name,$(RECIPES),'$(name)')
	$(if $(filter *,$(RECIPES)),$(BIN)/python -m benchmarks.scores.comparisons)

blocking:
	$(BIN)/python clients/python/generate.py

# The client's dependencies at their floors, and the compiler of that grpcio, which needs an old setuptools.
.floors/installed: pyproject.toml
	$(OLDEST_PYTHON) -m venv --clear --without-pip .floors
	$(BIN)/pip --python .floors/bin/python install --quiet --no-compile grpcio-tools==1.49.1 'setuptools<80' \
		$$(sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\(.*\)",/\1==\2/p' $<)
	touch $@

# Stubs need a grpcio and a protobuf at least as new as their compiler, so the oldest one writes them.
stubs: .floors/installed
	.floors/bin/python -W ignore -m grpc_tools.protoc --proto_path=protos \
		--python_out=$(STUBS) --grpc_python_out=$(STUBS) protos/playcall/v1/*.proto
	PATH="$(BIN):$$PATH" $(BIN)/python -m grpc_tools.protoc --proto_path=protos \
		--mypy_out=quiet:$(STUBS) --mypy_grpc_out=quiet:$(STUBS) protos/playcall/v1/*.proto
