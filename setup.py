"""For pip only: drives CMakeLists.txt against the ROS wheels. colcon does not read this file."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

DISTRO = os.environ.get("DDL_ROS_WHEELS", "kilted")
LIBRARIES = [
    "Jinja2",
    "joblib",
    "lz4",
    "matplotlib",
    "numba",
    "numpy",
    "Pillow",
    "PyQt5==5.15.11",  # 5.15.13 often crashes at start
    "PyYAML",
    "rosbags>=0.11.9,<0.12",
    "scikit-learn",
    "scipy",
    "segno",
    "tornado",
    "tqdm",
]


def requirements(name):
    return [line for line in Path("wheels", name).read_text().splitlines() if not line.startswith("#")]


def cmake_install(source, build, stage):
    import ament_package  # Under build isolation the ROS prefix is not sys.prefix.

    ros = str(Path(ament_package.__file__).parents[4])
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    environment = dict(os.environ, AMENT_PREFIX_PATH=ros, CMAKE_PREFIX_PATH=ros, PATH=path)
    options = [
        "-GNinja",
        "-Wno-dev",
        "-DBUILD_TESTING=OFF",
        "-DPYTHON_INSTALL_DIR=py",
        f"-DCMAKE_INSTALL_PREFIX={stage}",
        f"-DPython3_EXECUTABLE={sys.executable}",
    ]
    for arguments in (["-S", source, "-B", build, *options], ["--build", build], ["--install", build]):
        subprocess.run(["cmake", *arguments], env=environment, check=True)


def copy_beside_readers(source, target):
    """Copy without writing into a library that a running node may have loaded."""
    os.replace(shutil.copy2(source, f"{target}.new"), target)


class BuildInterfaces(build_ext):
    """Generates the messages, and stages the package as CMake installs it."""

    def run(self):
        # An editable install keeps its build, so that a changed message compiles alone.
        work = Path(sys.prefix, "build") if self.editable_mode else Path(self.build_temp).resolve()
        stage = work / "stage"
        shutil.rmtree(stage if self.editable_mode else work, ignore_errors=True)
        cmake_install("wheels/tf2_msgs", work / "tf2_msgs", stage)
        cmake_install(".", work / "ddl_ros", stage)
        for metadata in stage.glob("py/*.egg-info"):
            shutil.rmtree(metadata)
        if self.editable_mode:
            self.install_generated(stage)
        else:
            self.add_to_wheel(stage)

    def install_generated(self, stage):
        """Put what was generated into the environment. The sources stay in the checkout."""
        for source in Path("ddl_ros").iterdir():
            staged = stage / "py" / source
            shutil.rmtree(staged, ignore_errors=True)
            staged.unlink(missing_ok=True)
        targets = {"py": sysconfig.get_path("platlib"), "lib": Path(sys.prefix, "lib")}
        for folder, target in targets.items():
            shutil.copytree(stage / folder, target, copy_function=copy_beside_readers, dirs_exist_ok=True)

    def add_to_wheel(self, stage):
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(stage / "py", self.build_lib, ignore=ignored, dirs_exist_ok=True)
        files = [
            file for folder in ("lib", "share") for file in (stage / folder).rglob("*") if file.is_file()
        ]
        self.distribution.data_files += [(str(file.parent.relative_to(stage)), [str(file)]) for file in files]

    def get_output_mapping(self):
        return {}


setup(
    packages=[],
    package_dir={"": "."},
    data_files=[("share/ddl_ros", ["package.xml"])],
    ext_modules=[Extension("ddl_ros._interfaces", [])],
    cmdclass={"build_ext": BuildInterfaces},
    setup_requires=requirements(f"{DISTRO}.txt") + requirements(f"{DISTRO}-build.txt"),
    install_requires=requirements(f"{DISTRO}.txt") + LIBRARIES,
)
