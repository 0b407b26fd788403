"""Lets several people who disagree teach one mobile robot, by demonstration and critique."""

import os
from pkgutil import extend_path

# Our matrices are small. On a busy machine, NumPy's threads spend most of their time waiting for each other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The generated ddl_ros.msg, .srv and .action live in the install tree, which a checkout would hide.
__path__ = extend_path(__path__, __name__)
