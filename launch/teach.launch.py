"""Records demonstrations, drives, and learns from critiques. `--show-args` lists the arguments."""

from ddl_ros.bringup.launch_description import launch_description


def generate_launch_description():
    return launch_description("teach")
