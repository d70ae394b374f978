"""What the tests of the installed product share."""
import os
import re

from support import BUILD, ROOT, Test

NOBODY = 65534
ORDINARY_USER = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}


class ProductTest(Test):
    def setUp(self):
        super().setUp()
        self.dir.chmod(0o777)

    def install(self, name="moved"):
        """Installs the product in one place and moves it to another, which it returns."""
        self.run_program("cmake", "--install", BUILD, "--prefix", self.dir / "first", umask=0o022)
        return (self.dir / "first").rename(self.dir / name)

    def run_apart(self, *command, **options):
        """Runs a command that must not touch the checkout or the build. Returns the calls that it made on files."""
        self.run_program("strace", "--seccomp-bpf", "-f", "-y", "-e", "trace=%file", "-o", "trace", *command,
                         env={"PATH": "/usr/bin:/bin", "ASAN_OPTIONS": "detect_leaks=0"}, **ORDINARY_USER, **options)
        trace = (self.dir / "trace").read_text()
        self.assertEqual(re.findall(f"^.*[\"<](?:{re.escape(str(ROOT))}|{re.escape(str(BUILD))})[/\">].*", trace, re.M), [])
        return trace
