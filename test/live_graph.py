"""Real node processes on an isolated loopback domain, and a client to talk to them. See `graph`."""

import os
import signal
import subprocess
import sys
from pathlib import Path

from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.clock import spin_for
from ddl_ros.runtime.processes.node_command import NodeProcess

PATIENCE = 60  # s; only a failing test waits this long


class Process(subprocess.Popen):
    def __init__(self, command, log, **options):
        self.log = log
        with log.open("wb") as file:
            super().__init__(command, stdout=file, stderr=subprocess.STDOUT, **options)

    @property
    def output(self):
        return self.log.read_text()

    @property
    def megabytes(self):
        """Resident now."""
        return int(Path(f"/proc/{self.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6

    @property
    def seconds_used(self):
        """Of processor time, by all its threads."""
        threads = Path(f"/proc/{self.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9

    def end(self, how=signal.SIGINT):
        """Signal the process and return its exit status."""
        self.send_signal(how)
        return self.wait(PATIENCE)


class LiveGraph(Client):
    def __init__(self, folder, domain):
        super().__init__(patience=PATIENCE, domain=domain)
        self.folder, self.domain, self.processes = folder, domain, []

    def start(self, name, parameters=None, remappings=None, namespace="", script=None):
        """Start the node ddl_ros.nodes.<name>, or a script that runs it, with dotted parameters."""
        node = NodeProcess(name, parameters or {}, remappings or {}, namespace)
        if script:
            return self.spawn([sys.executable, "-c", script, "--ros-args", *node.ros_arguments()])
        return self.spawn(node.command())

    def ddl(self, *words):
        """Start a `ddl` command."""
        return self.spawn([sys.executable, "-m", "ddl_ros.ui", *map(str, words)])

    def spawn(self, command, **options):
        self.processes.append(Process(command, self.folder / f"process{len(self.processes)}.log", **options))
        return self.processes[-1]

    def finish(self, process):
        """Keep spinning until the process has ended, and return it."""
        self.wait_for(lambda: process.poll() is not None, f"{process.args} to end")
        return process

    def pause(self, seconds):
        spin_for(self.node, seconds)

    def wait_for_output(self, process, text):
        self.wait_for(lambda: text in process.output, f"{text!r} from {process.args}")

    def publisher(self, kind, topic, qos=100, subscribers=1):
        """A publisher that has already been matched with that many subscribers."""
        publisher = self.node.create_publisher(kind, topic, qos)
        self.wait_for(lambda: publisher.get_subscription_count() >= subscribers, f"subscribers to {topic}")
        return publisher

    def __exit__(self, *error):
        for process in self.processes:
            process.send_signal(signal.SIGCONT)
            if process.poll() is None and os.getpgid(process.pid) == process.pid:
                os.killpg(process.pid, signal.SIGTERM)  # `ros2 launch` does not pass this on to its nodes
            process.terminate()
        for process in self.processes:
            try:
                process.wait(15)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
            print(f"--- {' '.join(process.args)}\n{process.output}")
        super().__exit__(*error)
