"""docs/examples/slurm.sh on a real Slurm of one node, which listens on loopback and runs as an ordinary user."""
import contextlib
import os
import pathlib
import pwd
import re
import socket
import subprocess
import time

from product import ORDINARY_USER, ProductTest
from support import ROOT, main

CONFIGURATION = """
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=node Default=YES
"""


def free_ports():
    with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as other:
        return one.getsockname()[1], other.getsockname()[1]


class Slurm(ProductTest):
    def setUp(self):
        super().setUp()
        # Slurm binds to the address of the host's name, and auth/none lets in whoever reaches it.
        if not socket.gethostbyname(socket.gethostname()).startswith("127."):
            self.skipTest("the host's name is not a loopback address")
        self.prefix, ports = self.install(), free_ports()
        user = pwd.getpwuid(ORDINARY_USER.get("user", os.geteuid())).pw_name
        settings = self.write("slurm.conf", CONFIGURATION.format(ports=ports, user=user, folder=self.dir))
        self.options = dict(ORDINARY_USER, env={"SLURM_CONF": str(settings), "PATH": f"{self.prefix}/bin:/usr/sbin:/usr/bin:/bin"})
        self.slurm("mkdir", "state", "spool")
        self.start("slurmctld", "-D")
        self.wait_for(lambda: len(self.listeners(ports)) == 1)
        self.start("slurmd", "-D", "-N", "node")
        self.wait_for(lambda: len(self.listeners(ports)) == 2 and self.slurm("sinfo", "-ho", "%t") == "idle")
        self.assertEqual([address for address in self.listeners(ports) if not address.endswith("7F")], [])
        self.addCleanup(self.wait_for, lambda: not self.slurm("squeue", "-h"))
        self.addCleanup(self.slurm, "scancel", "--partition=all")

    def listeners(self, ports):
        rows = (line.split() for line in pathlib.Path("/proc/net/tcp").read_text().splitlines()[1:])
        return [row[1][:8] for row in rows if row[3] == "0A" and int(row[1][9:], 16) in ports]

    def start(self, *command):
        def stop():
            daemon.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                daemon.wait(10)
            daemon.kill()
            daemon.wait()
        with open(self.dir / "daemons.log", "a") as log:
            daemon = subprocess.Popen(command, cwd=self.dir, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options)
        self.addCleanup(stop)

    def slurm(self, *command, status=0):
        return self.run_program(*command, status=status, **self.options).stdout.strip()

    def wait_for(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            if time.monotonic() > deadline:
                self.fail((self.dir / "daemons.log").read_text()[-4000:])
            time.sleep(0.2)

    def submit(self, *options):
        """Runs two shards to their end, and returns the exit of the merging job and what it printed."""
        job = self.slurm(self.prefix / "share/doc/wavefuzz/docs/examples/slurm.sh", "the night", 2, "--subject", "plugin:example.so",
                         "--cpu", "gfx900", "--valid-only", "--skip", "s_set_gpr_idx_on", "--time", 2, *options)
        self.wait_for(lambda: not self.slurm("squeue", "-h"))
        status = re.search(r"\bExitCode=(\d+):0", self.slurm("scontrol", "show", "job", job))[1]
        return int(status), (self.dir / "the night/merge.log").read_text()

    def test_shards_run_and_are_merged(self):
        self.run_program("cc", "-shared", "-fPIC", f"-I{ROOT}/oracles", ROOT / "docs/examples/plugin.c", "-o", "example.so")
        status, log = self.submit()
        self.assertEqual(status, 1, log)
        merged, shards = self.summary("the night/merged"), [self.summary(f"the night/shard-{k}") for k in (0, 1)]
        self.assertEqual({(run["shard"], run["shards"]) for run in merged["runs"]}, {(0, 2), (1, 2)})
        self.assertEqual(merged["cases"], sum(shard["cases"] for shard in shards))
        self.assertEqual([each["kind"] for each in self.findings("the night/merged")], ["length"])

        self.slurm("wavefuzz", "baseline", "known.txt", "the night/merged")
        status, log = self.submit("--baseline", "known.txt")
        self.assertEqual(status, 0, log)

        status, log = self.submit("--fail-on", "miscompiles")
        self.assertEqual(status, 0, log)

        (self.dir / "example.so").unlink()
        status, log = self.submit("--baseline", "known.txt")
        self.assertEqual(status, 3, "the results of earlier runs hid shards that failed")
        self.assertIn("shard 1/2 is not of the set", log)


main(needs=["slurmctld", "sbatch"])
