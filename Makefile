# `make demo` and `make test` set everything up in .venv.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
ROS_PYTHON ?= /usr/bin/python3
LINK_FOLDER := $(or $(XDG_CONFIG_HOME),$(HOME)/.config)/sparse_robot
# PyPI's ROS is for x86-64 alone, and must not meet a system one.
EXTRAS := all,dev
ifeq ($(shell uname -sm)$(ROS_DISTRO)$(wildcard /opt/ros/*),Linux x86_64)
EXTRAS := all,dev,ros
endif

.PHONY: demo test lint setup ros-venv

demo: setup
	$(BIN)/sparse-robot train relocate --minutes 8 --out runs/demo $(ARGS)

test: setup
	$(BIN)/pytest -n 2 $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: $(VENV)/installed

# NumPy goes first: where PyBullet has no wheel, it must find NumPy when it compiles.
$(VENV)/installed: setup.py constraints.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	$(BIN)/pip install --quiet -c constraints.txt numpy setuptools wheel
	$(BIN)/pip install --quiet -c constraints.txt --no-build-isolation pybullet
	$(BIN)/pip install --quiet -c constraints.txt -e '.[$(EXTRAS)]'
	touch $@

# For a system ROS. Launched nodes find this venv through the link, whichever colcon built them.
ros-venv:
	@$(ROS_PYTHON) -c 'import rclpy' 2>/dev/null || \
	    { echo "$(ROS_PYTHON) cannot import rclpy. First run: source /opt/ros/jazzy/setup.bash" >&2; exit 2; }
	$(MAKE) setup VENV=.venv-ros PYTHON=$(ROS_PYTHON) VENV_OPTIONS=--system-site-packages EXTRAS=all
	mkdir -p "$(LINK_FOLDER)"
	ln -sfn "$(CURDIR)/.venv-ros" "$(LINK_FOLDER)/venv"
