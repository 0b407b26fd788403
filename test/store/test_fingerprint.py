import shutil
import subprocess
import sys
from pathlib import Path

import ddl_ros

ASK = "from ddl_ros.store.fingerprint import CORE, fingerprint; print(fingerprint(b'', *CORE))"


def test_the_fingerprint_changes_with_code_in_a_sub_package(tmp_path):
    package = shutil.copytree(
        Path(ddl_ros.__file__).parent, tmp_path / "ddl_ros", ignore_dangling_symlinks=True
    )
    before = subprocess.check_output([sys.executable, "-c", ASK], cwd=tmp_path)

    with (package / "learning/credit/assignment.py").open("a") as file:
        file.write("MILD = 0.1\n")

    assert subprocess.check_output([sys.executable, "-c", ASK], cwd=tmp_path) != before
