PYTHON ?= python3
BIN := .venv/bin
SHOPIFY_SCHEMA := admin_2026-10.json.gz
MERMAID := mermaid@11.6.0
FETCH_MODEL := $(BIN)/python -c 'import frontdesk; frontdesk.support_desk(model="local")'
# Many tests start a process, and each would compile the whole package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bench demo docs model shopify-schema stripe-mock test test-live test-long test-lowest lint

demo: .venv/.demo  ## Talk to the desk in this terminal, with the local reader if it can be fetched
	@$(BIN)/frontdesk demo

test: lint $(if $(shell command -v npm),shopify-schema)  ## Lint, check types and run the offline suite
	$(BIN)/pytest -q -n 2 --dist loadgroup

docs: .venv/.docs .mermaid/mermaid.min.js  ## Build the manual in site/, strictly; MKDOCS=serve serves it
	NO_MKDOCS_2_WARNING=1 $(BIN)/mkdocs $(or $(MKDOCS),build)

.mermaid/mermaid.min.js:
	mkdir -p .mermaid
	cd .mermaid && tar -xzOf "$$(npm pack --silent $(MERMAID))" package/dist/mermaid.min.js >part
	rm .mermaid/*.tgz
	mv .mermaid/part $@

model: .venv/.dev  ## Fetch the local model again, if its cache has been emptied; the tests run it
	$(FETCH_MODEL)

test-live: .venv/.dev  ## Run the live tests against FRONTDESK_LIVE_MODEL, or else a tiny local model
	$(BIN)/python scripts/local_model/serve.py $(BIN)/pytest -q -m live

stripe-mock:  ## Install the outside stand-in for Stripe, which needs Node.js
	npm install --prefix tests/stripe_mock --no-package-lock --no-audit --no-fund --ignore-scripts

shopify-schema: .shopify/$(SHOPIFY_SCHEMA)  ## Fetch Shopify's published schema, once; it is not ours to commit

.shopify/$(SHOPIFY_SCHEMA):
	mkdir -p .shopify
	cd .shopify && tar -xzOf "$$(npm pack --silent @shopify/dev-mcp@1.16.0)" package/dist/data/$(SHOPIFY_SCHEMA) >part
	rm .shopify/*.tgz
	mv .shopify/part $@

test-long: .venv/.dev  ## Try the domain's properties on new random examples; EXAMPLES=2000 for each
	FRONTDESK_EXAMPLES=$(EXAMPLES) $(BIN)/pytest -q tests/domain -m hypothesis --hypothesis-profile long

test-lowest: .venv-lowest/.ready  ## Run the suite on the oldest versions that pyproject.toml allows; TESTS picks files
	.venv-lowest/bin/pytest -q $(or $(TESTS),-n 2 --dist loadgroup)

.venv-lowest/.ready: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	grep -oE '"[a-z0-9-]+(\[[a-z,]+\])?>=[0-9.]+' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install -q --disable-pip-version-check --no-compile -e '.[dev]' -c .venv-lowest/pins.txt
	@touch $@

bench: .venv-bench/.ready  ## Measure against LangGraph; ROWS="memory sqlite" picks rows
	@.venv-bench/bin/python -m benchmarks.compare $(ROWS)

.venv-bench/.ready: pyproject.toml benchmarks/requirements.txt
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/python -m pip install -q --disable-pip-version-check -e '.[litellm,server]' -r benchmarks/requirements.txt
	@touch $@

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e .
	@touch $@

# Where the local reader's libraries cannot be installed, the demo says so and reads by its rules.
.venv/.demo: .venv/.base
	-$(BIN)/python -m pip install -q --disable-pip-version-check -e '.[local]' && touch $@

.venv/.docs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e '.[docs]'
	@touch $@ .venv/.base

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q --disable-pip-version-check -e '.[dev]'
	$(FETCH_MODEL)
	@touch $@ .venv/.base .venv/.demo
