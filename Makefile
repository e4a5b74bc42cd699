PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test chromium

run: .venv/.installed-run
	$(BIN)/gougu index gougu/sample --store .gougu
	$(BIN)/gougu serve --store .gougu --local-writes $(SERVE)

test: .venv/.installed-test node_modules/.package-lock.json chromium
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.installed-run: pyproject.toml package-lock.json | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[docx]'
	@test -f gougu/web/static/vendor/stamp || echo "Built without npm: the pages' editors and graph are plain boxes and lists."
	touch $@

.venv/.installed-test: pyproject.toml package-lock.json | $(BIN)/pip
	$(BIN)/pip install --quiet --editable '.[test]'
	touch $@

# axe-core, for the tests of the pages.
node_modules/.package-lock.json: package-lock.json
	npm ci --ignore-scripts --no-audit --no-fund

# The one on the PATH; else Debian's, as root; else Playwright's own.
chromium: .venv/.installed-test
	@command -v chromium || command -v chromium-browser || command -v google-chrome \
	|| { [ "$$(id -u)" = 0 ] && apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium; } \
	|| $(BIN)/playwright install chromium
