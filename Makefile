# With ROS sourced, everything is built by colcon. Without, ROS comes as wheels into $(VENV).
PYTHON ?= python3
VENV ?= .venv
CONDA_CREATE := micromamba create --quiet --yes --channel conda-forge --prefix
export DDL_ROS_WHEELS ?= kilted
EXTRAS ?= test,lint
PIP := $(VENV)/bin/pip install --quiet --disable-pip-version-check
BENCHMARKS ?= lookup scan_to_command live_session importing commands panel_speed

.PHONY: setup gazebo demo test test-oldest bench lint parameters

ifdef ROS_DISTRO
RUN := . install/local_setup.sh &&

setup:
	colcon build --symlink-install --paths .
else
RUN := export PATH="$(abspath $(VENV))/bin:$$PATH" &&

setup:
	@flock $(VENV).lock $(MAKE) --silent --no-print-directory $(VENV)/installed
endif

demo: setup
	@$(RUN) ddl tour

# TESTS takes pytest's arguments, as in: make test TESTS="test/store -x"
test: setup
	$(RUN) python3 -m pytest $(TESTS)

# The tables of docs/evaluation/speed.md. Run it on a machine that is doing nothing else.
bench: setup $(if $(ROS_DISTRO),,$(VENV)/peers)
	$(RUN) for each in $(BENCHMARKS); do printf '\n## %s\n\n' $$each; python3 benchmarks/$$each.py || exit; done

lint: setup
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) mypy
	$(RUN) lint-imports

# The oldest of everything that there are builds of: Jazzy's wheels, Python 3.10 and Ubuntu 22.04's libraries.
test-oldest: export PIP_CONSTRAINT := wheels/oldest.txt
test-oldest:
	@flock .venv-oldest.lock sh -c \
		'test -d .venv-oldest || $(CONDA_CREATE) $(abspath .venv-oldest) python=3.10 pyyaml=5.4.1 pip'
	@$(MAKE) --no-print-directory test VENV=.venv-oldest DDL_ROS_WHEELS=jazzy EXTRAS=test

# Gazebo Harmonic for the tests, and the Python bindings for the relay that they use where there is no bridge.
gazebo: .gazebo/installed

.gazebo/installed:
	$(CONDA_CREATE) $(abspath .gazebo/sim) gz-sim8
	$(CONDA_CREATE) $(abspath .gazebo/relay) gz-transport14-python gz-msgs11-python \
		python=$$($(PYTHON) -c 'import sysconfig; print(sysconfig.get_python_version())')
	touch $@

# Rewrites the parameter file and its reference page from the declared settings.
parameters: setup
	$(RUN) python3 -m ddl_ros.ui.parameter_reference

$(VENV)/tools: wheels/$(DDL_ROS_WHEELS).txt wheels/$(DDL_ROS_WHEELS)-build.txt
	echo "Installing ROS 2 ($(DDL_ROS_WHEELS)) from wheels into $(VENV) ..."
	test -x $(VENV)/bin/pip || $(PYTHON) -m venv $(VENV)
	$(PIP) $(addprefix -r ,$^)
	touch $@

# Python files are used from the checkout, so only these call for a new build.
$(VENV)/installed: $(VENV)/tools CMakeLists.txt package.xml pyproject.toml setup.py \
		$(wildcard msg srv action msg/* srv/* action/*)
	echo "Installing the libraries and generating the messages (a few minutes the first time) ..."
	touch $@.started
	$(PIP) --no-build-isolation --editable '.[$(EXTRAS)]'
	mv $@.started $@

$(VENV)/peers: pyproject.toml | setup
	$(PIP) --no-build-isolation --editable '.[bench]'
	touch $@
