"""The shell steps of docs/examples/workflow.yml, in the repository of a decoder with one bug."""
import os
import shutil
import xml.etree.ElementTree

import yaml
from product import ProductTest
from support import BUILD, ROOT, main

WORKFLOW = yaml.safe_load((ROOT / "docs/examples/workflow.yml").read_text())
BUGGY = (ROOT / "docs/examples/plugin.c").read_text()
FIXED = BUGGY.replace("ssrc0 == 255 ?", "ssrc0 == 255 || ssrc1 == 255 ?")


class Workflow(ProductTest):
    def setUp(self):
        super().setUp()
        self.run_program("cmake", "--install", BUILD, "--prefix", "temp/wavefuzz")
        self.write("known.txt", "")

    def job(self, event, decoder, base=BUGGY, **settings):
        """The name of the step that fails, or None. As in the cache, only the corpus is left of an earlier job."""
        self.write("decoder.c", decoder)
        self.write("previous/decoder.c", base)
        shutil.rmtree(self.dir / "temp/runs", ignore_errors=True)
        for path in self.dir.glob("wavefuzz-out/*"):
            if path.name != "corpus":
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        environment = {**os.environ, **WORKFLOW["env"], "FUZZ_SECONDS": "2", "OPTIONS": "--valid-only --skip s_set_gpr_idx_on",
                       "RUNNER_TEMP": f"{self.dir}/temp", "GITHUB_STEP_SUMMARY": "summary.md",
                       "PATH": f"{self.dir}/temp/wavefuzz/bin:{os.environ['PATH']}", **settings}
        holds = {None: True, "github.event_name == 'pull_request'": event == "pull_request",
                 "github.event_name != 'pull_request'": event != "pull_request"}
        for step in WORKFLOW["jobs"]["wavefuzz"]["steps"]:
            if "run" in step and step["name"] != "Build wavefuzz" and holds[step.get("if")]:
                if self.run_program("bash", "-ec", step["run"], env=environment, status=None).returncode:
                    return step["name"]
        return None

    def failures(self):
        return [each.get("type") for each in xml.etree.ElementTree.parse(self.dir / "wavefuzz-out/junit.xml").iter("failure")]

    def test_only_a_new_finding_fails_the_job(self):
        self.assertIsNone(self.job("pull_request", BUGGY))
        self.assertEqual(self.job("pull_request", BUGGY, base=FIXED), "Report")
        self.wavefuzz("baseline", "swept.txt", "wavefuzz-out")
        self.assertEqual(self.job("schedule", BUGGY), "Report")
        self.assertEqual(self.failures(), ["length"])
        self.assertIn("ssrc1 is literal", (self.dir / "summary.md").read_text())
        for ending in "", ".rows.zst":
            (self.dir / f"swept.txt{ending}").replace(self.dir / f"known.txt{ending}")
        self.assertIsNone(self.job("schedule", BUGGY))
        self.assertIsNone(self.job("pull_request", BUGGY))
        self.assertEqual(self.failures(), [])
        self.assertIsNone(self.job("pull_request", FIXED))
        self.assertEqual(self.failures(), ["stale"])
        self.assertEqual(self.job("pull_request", BUGGY.replace("ssrc0 == 255 ?", "(ssrc1 == 255 && (__builtin_trap(), 0)) || ssrc0 == 255 ?")), "Report")
        self.assertIn("crash", self.failures())
        self.assertEqual(self.job("pull_request", BUGGY.replace("<= size", "< 8")), "Report")
        self.assertIn("rejects", self.failures())

    def test_a_subject_that_cannot_run_fails_the_job(self):
        self.assertEqual(self.job("schedule", FIXED, SUBJECT="plugin:missing.so"), "Fuzz")
        self.assertRegex(self.job("pull_request", FIXED, SUBJECT="plugin:missing.so"), "^Sweep")


main()
