"""What the tests that run programs share."""
import glob
import json
import os
import pathlib
import shutil
import struct
import subprocess
import sys
import tempfile
import unittest

ROOT = pathlib.Path(__file__).resolve().parents[2]
BUILD = pathlib.Path(os.environ.get("WF_BUILD", ROOT / "build"))
WAVEFUZZ = BUILD / "wavefuzz"
ISAS = sorted(path.name for path in (ROOT / "seeds/bytes").iterdir())
R600_ISAS = ["r600", "rv710", "cypress", "cayman"]
GCN_ISAS = [isa for isa in ISAS if isa not in R600_ISAS]
PLANTED = f"plugin:{BUILD}/planted.so"
ENGINES = "libfuzzer", "afl"


def with_faults(*names):
    """An environment in which these faults of triage/tests/planted.c are on."""
    return dict(os.environ, WF_PLANTED=",".join(names))


def with_product_on_path(program=WAVEFUZZ, env=os.environ):
    return dict(env, PATH=f"{program.parent}:{os.environ['PATH']}")


def without(requests):
    """The core, which answers `unsupported` to the requests that match."""
    return f"pipe:sed -u -E '/{requests}/s/^(...)\\t[^\\t]*/\\1\\tnone/' | {WAVEFUZZ} serve"


def edited(script):
    """A subject that is the core, with its replies passed through sed."""
    return f"pipe:{WAVEFUZZ} serve | sed -u -E '1!{{{script}}}'"


def code_of(elf):
    """The executable sections of an ELF file, joined."""
    wide = elf[4] == 2
    offset, size, count = struct.unpack_from("<Q10xHH" if wide else "<I10xHH", elf, 40 if wide else 32)
    headers = (struct.unpack_from("<IIQQQQ" if wide else "<6I", elf, offset + i * size) for i in range(count))
    return b"".join(elf[start:start + length] for _, _, flags, _, start, length in headers if flags & 4)


class Test(unittest.TestCase):
    """A test with a folder of its own to work in."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.dir = pathlib.Path(folder.name)

    def run_program(self, *command, status=0, **options):
        options.setdefault("text", True)
        options.setdefault("timeout", 120)
        if options["text"]:
            options["errors"] = "replace"
        done = subprocess.run([str(word) for word in command], cwd=self.dir, capture_output=True, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}")
        return done

    def wavefuzz(self, *words, **options):
        return self.run_program(WAVEFUZZ, *words, **options)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def ask(self, subject, requests):
        """The replies, as [status, hex, text], to requests of four columns."""
        lines = "".join("\t".join(request) + "\n" for request in requests)
        greeting, *replies = self.wavefuzz("serve", "--subject", subject, input=lines).stdout.splitlines()
        self.assertTrue(greeting.startswith("wavefuzz-pipe 1\t"))
        self.assertEqual(len(replies), len(requests))
        return [reply.split("\t") for reply in replies]

    def processes_here(self):
        """Engines and harnesses name their folder in their environment."""
        def mentions(path):
            try:
                return self.dir.name.encode() in path.read_bytes()
            except OSError:
                return False
        return [path for path in pathlib.Path("/proc").glob("[0-9]*/environ") if mentions(path)]

    def summary(self, folder="out"):
        return json.loads((self.dir / folder / "summary.json").read_text())

    def findings(self, folder="out"):
        return [json.loads(path.read_text()) for path in sorted((self.dir / folder).glob("findings/*/finding.json"))]

    def reproduce(self, finding, program=WAVEFUZZ, status=1, env=os.environ):
        self.assertTrue(finding["reproduce"].startswith("wavefuzz "))
        return self.run_program("sh", "-c", finding["reproduce"], status=status, env=with_product_on_path(program, env))


def main(needs=()):
    """Runs the suite, unless one of the programs or files that it needs is missing. With WF_NO_SKIPS that is a failure."""
    missing = [each for each in needs if not (glob.glob(each) if "/" in each else shutil.which(each, path=f"{os.environ['PATH']}:/usr/sbin"))]
    if missing:
        print(f"Left out: {pathlib.Path(sys.argv[0]).stem} needs {', '.join(missing)}")
        sys.exit(1 if os.environ.get("WF_NO_SKIPS") else 77)
    unittest.main()
