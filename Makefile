# Each target sets up what it needs in .venv. The README gives the same steps without make.
PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
VENV ?= .venv
PY := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)/python
INSTALL = "$(PY)" -m pip install --quiet --constraint requirements.txt
PYTEST = "$(PY)" -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder
STAMP = "$(PY)" -c "open('$@', 'w').close()"

# A student gets a copy of the package, which is installed again when its sources change. An
# editable install would put this folder's path in a .pth file, and Python before 3.12.4 misreads
# that on a Chinese Windows. Any other target makes the environment a developer's: from then on
# the install is editable, and every target runs the checkout itself.
STUDENT_TARGETS = lab lab-zh report pdf
DEVELOPING := $(wildcard $(VENV)/has-test)$(filter-out $(STUDENT_TARGETS),$(MAKECMDGOALS))
LAB := $(VENV)/$(if $(DEVELOPING),has-test,has-copy)
files_under = $(wildcard $(1)/*.*) $(foreach entry,$(wildcard $(1)/*),$(call files_under,$(entry)))
SOURCES := $(filter-out %.pyc,$(call files_under,labkit))

.PHONY: lab lab-zh report pdf test test-all lint wheels notebooks catalogue bench animation lock

lab: $(LAB)
	"$(PY)" -m labkit lab $(ARGS)

lab-zh: $(LAB) | my-lab-zh
	cd my-lab-zh && "$(abspath $(PY))" -m labkit lab --lang zh $(ARGS)

my-lab-zh:
	mkdir my-lab-zh

report: $(LAB)
	"$(PY)" -m labkit report $(ARGS)

pdf: $(LAB)
	"$(PY)" -m labkit report --html --pdf $(ARGS)

# One thread for each worker: more would fight over the cores.
test test-all: export OMP_NUM_THREADS = 1

test: $(VENV)/has-test
	$(PYTEST) -m "not slow" $(ARGS)

test-all: $(VENV)/has-test
	$(PYTEST) -m slow $(ARGS)
	"$(PY)" scripts/check_lowest.py

lint: $(VENV)/has-test
	"$(PY)" -m ruff check
	"$(PY)" -m ruff format --check
	"$(PY)" -m mypy
	"$(dir $(PY))lint-imports" --no-cache

wheels: $(VENV)/has-test
	"$(PY)" scripts/check_wheels.py

notebooks: $(VENV)/has-test
	"$(PY)" -m scripts.refresh_notebooks $(ARGS)

catalogue: $(VENV)/has-test
	"$(PY)" -m scripts.catalogue $(ARGS)

bench: $(VENV)/has-test $(VENV)/has-bench
	"$(PY)" -m benchmarks

animation: $(VENV)/has-test
	"$(PY)" -m scripts.animate

lock: $(VENV)/pyvenv.cfg
	"$(PY)" -m pip install --quiet uv
	"$(PY)" -m uv pip compile pyproject.toml --quiet --all-extras --universal --python-version 3.10 --no-header --no-annotate --output-file requirements.txt

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv "$(VENV)"

$(VENV)/has-copy: pyproject.toml requirements.txt $(SOURCES) | $(VENV)/pyvenv.cfg
	$(INSTALL) ".[pdf]"
	@$(STAMP)

$(VENV)/has-%: pyproject.toml requirements.txt | $(VENV)/pyvenv.cfg
	$(INSTALL) --editable ".[$*]"
	@$(STAMP)
