PREFIX ?= /usr/local
DATA ?= ../shared/data
LIBTORCH ?= $(CURDIR)/.libtorch
export LIBTORCH

TARGET := $(or $(CARGO_TARGET_DIR),target)
BIN := $(TARGET)/release
WORKSPACE := --locked --workspace --features intentd/torch,intentd/otel
STARTER := models/search/data

.PHONY: build install release fuzz test test-data test-deploy test-clients lint libtorch starter-set model \
	bench bench-gpu bench-binaries

## target/release/intent, and intentd with the torch feature
build: libtorch
	cargo build --locked --release -p intent -p intentd --features intentd/torch

## Both binaries in PREFIX/bin, and libtorch where they look for it
install: build
	install -D -t "$(DESTDIR)$(PREFIX)/bin" $(BIN)/intent $(BIN)/intentd
	install -D -m 644 -t "$(DESTDIR)$(PREFIX)/lib/intentd" "$(LIBTORCH)"/lib/*.so*

## One archive in target/dist, with both binaries, libtorch and the licences
release: build
	scripts/release $(BIN) "$(LIBTORCH)" $(TARGET)/dist

## Every test that needs no outside data and no GPU
test: libtorch
	cargo test $(WORKSPACE)

## All that `make test` shows as ignored: they read ../shared/data, download models or run servers
test-data: libtorch
	scripts/fetch-tools
	cargo test $(WORKSPACE) -- --ignored --test-threads 1

## Of those, the ones that need only SeaweedFS, nginx, Prometheus, Helm and Compose
test-deploy: libtorch
	scripts/fetch-tools
	cargo test $(WORKSPACE) --test deployment -- --ignored

## Triton's and KServe's clients, grpcurl, Schemathesis and Chromium, against the real binaries
test-clients: libtorch
	cargo test $(WORKSPACE) --no-run
	scripts/test-clients $(TARGET)/debug

## Each reader under libFuzzer. For example: make fuzz FUZZ="600 table"
fuzz:
	scripts/fuzz $(FUZZ)

lint: libtorch .venv/lint
	cargo fmt --all --check
	cargo fmt --manifest-path fuzz/Cargo.toml --check
	cargo clippy $(WORKSPACE) --features intentd/fuzzing --all-targets -- -D warnings
	cargo clippy --locked -p intentd --all-targets -- -D warnings
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy

## Fetches libtorch, unless LIBTORCH names a folder that is there
libtorch:
	@test -d "$(LIBTORCH)/lib" || scripts/fetch-libtorch "$(LIBTORCH)"

## The bundled model's training data, expanded from its patterns
starter-set:
	cargo run --locked --release -p intent-starter -- models/search $(STARTER)

## Rebuilds the model that intentd embeds
model: libtorch starter-set
	cargo run --locked --release -p intent -- train $(STARTER)/train.tsv --valid $(STARTER)/valid.tsv \
		--out-of-scope other --out models/search.safetensors

## Measures intentd beside its peers. For example: make bench BENCH="--sections http"
bench: bench-binaries .venv/bench
	.venv/bin/python -m benches --data $(DATA) --binaries $(BIN) \
		--light-intentd $(BIN)/intentd-light $(BENCH)

## Every check that needs a GPU. BENCH="--device cpu" tries the script out without one
bench-gpu: bench-binaries .venv/gpu
	.venv/bin/python -m benches.gpu --binaries $(BIN) $(BENCH)

bench-binaries: libtorch
	cargo build --locked --release -p intentd
	cp $(BIN)/intentd $(BIN)/intentd-light
	cargo build --locked --release -p intent -p intentd -p intent-bench --features intentd/torch

.venv/%: benches/requirements-%.txt
	python3 -m venv .venv
	.venv/bin/pip install --quiet --requirement $<
	@touch $@
