""".clusterfuzzlite/build.sh, given what the container would give it."""
import os
import re
import subprocess
import zipfile

from product import ProductTest
from support import ROOT, main


class Build(ProductTest):
    def test_each_harness_runs_on_what_is_shipped_beside_it(self):
        flags = "-O0 -fsanitize=address -fsanitize=fuzzer-no-link"
        settings = {"CC": "clang", "CXX": "clang++", "CFLAGS": flags, "CXXFLAGS": flags, "LIB_FUZZING_ENGINE": "-fsanitize=fuzzer",
                    "OUT": f"{self.dir}/built", "WORK": str(self.dir)}
        built = subprocess.run([ROOT / ".clusterfuzzlite/build.sh"], cwd=ROOT, env={**os.environ, **settings}, umask=0o022,
                               stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.assertEqual(built.returncode, 0, built.stdout[-4000:])
        (self.dir / "built").rename(self.dir / "out")
        for name in "bytes", "text", "source", "files":
            with self.subTest(name):
                harness = self.dir / f"out/wavefuzz-{name}"
                self.assertNotRegex(self.run_program("readelf", "-d", harness).stdout, "lib(elf|zstd|z|xxhash|jansson|yaml-0)\\.so")
                self.assertIn("__asan_report_load", self.run_program("nm", harness).stdout)
                with zipfile.ZipFile(f"{harness}_seed_corpus.zip") as seeds:
                    seeds.extractall(self.dir / name)
                    count = len(seeds.namelist())
                (self.dir / name).chmod(0o777)
                self.run_apart("sh", "-c", '"$0" -seed=1 -runs=500 -max_len=400 -dict="$0.dict" "$1" 2>"$1.log"', harness, name)
                log = (self.dir / f"{name}.log").read_text()
                self.assertIn(f"seed corpus: files: {count} ", log)
                self.assertRegex(log, r"Dictionary: [1-9]")
                self.assertGreater(int(re.search(r"INITED cov: (\d+)", log)[1]), 100)
                self.assertGreater(len(list((self.dir / name).iterdir())), count)
                for aid in "found LLVMFuzzerCustomMutator", "Extra Counters":
                    self.assertEqual(aid in log, name in ("bytes", "text") or (name, aid) == ("source", "found LLVMFuzzerCustomMutator"), aid)


main()
