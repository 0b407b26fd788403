import signal
import subprocess

from ddl_ros.runtime.processes import child_process


def test_a_child_that_ignores_the_signal_is_killed(monkeypatch):
    monkeypatch.setattr(child_process, "CHILD_EXIT_TIMEOUT", 0.2)
    stubborn = child_process.start_child(["sh", "-c", "trap '' INT; echo; sleep 60"], stdout=subprocess.PIPE)
    with stubborn:
        stubborn.stdout.readline()
        child_process.end_child(stubborn)
        assert stubborn.stdout.read() == b""  # so `sleep` has gone too
    assert stubborn.returncode == -signal.SIGKILL


def test_a_program_is_found_in_any_sourced_workspace(monkeypatch, tmp_path):
    (program := tmp_path / "b/lib/tools/hammer").parent.mkdir(parents=True)
    program.touch(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", f"{tmp_path}/a:{tmp_path}/b")
    assert child_process.ros_program("tools", "hammer") == str(program)
    assert child_process.ros_program("tools", "saw") is None
