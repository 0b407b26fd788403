"""Lets several people who disagree teach one mobile robot, by demonstration and critique."""

from pkgutil import extend_path

# The generated ddl_ros.msg, .srv and .action live in the install tree, which a checkout would hide.
__path__ = extend_path(__path__, __name__)
