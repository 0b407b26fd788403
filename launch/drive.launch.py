"""Drives with a knowledge file, and learns nothing. `--show-args` lists the arguments."""

from ddl_ros.bringup.launch_description import launch_description


def generate_launch_description():
    return launch_description("drive")
