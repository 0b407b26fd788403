"""Where the package's own files and the user's knowledge files are."""

import os
from pathlib import Path


def share_folder() -> Path:
    """The folder that holds `config`, `launch` and `worlds`, in a checkout or in an install."""
    parents = Path(__file__).resolve().parents
    candidates = [parents[1], *(parent / "share" / "ddl_ros" for parent in parents)]
    return next(folder for folder in candidates if (folder / "package.xml").exists())


def knowledge_path(given: str | Path | None = None, environment: str | None = None) -> Path:
    """The full path of the knowledge file: the one given, or else the default for this environment.

    Each simulator has a default file of its own, so that what is taught there never drives a real robot.
    Commands that are tied to no environment take the file that DDL_KNOWLEDGE names, or else the real robot's.
    """
    if environment is None:
        given, environment = given or os.environ.get("DDL_KNOWLEDGE"), "real"
    if not given:
        ros_home = Path(os.environ.get("ROS_HOME") or "~/.ros")
        given = ros_home / "ddl" / f"{environment}.ddl"
    return Path(given).expanduser().resolve()


def sync_folder(folder: Path) -> None:
    """A new file outlasts a power cut only once its name is on disk too."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
