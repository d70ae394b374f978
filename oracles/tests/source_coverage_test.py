"""Locations, source coverage and --patch, on an instrumented plug-in; and what `instrument` refuses."""
import json

from support import ROOT, Test, main

# It knows two instructions. It misprints one for some values, and the other has an assertion that fails.
PLUGIN = r"""#include <assert.h>
#include <stdio.h>
#include "wavefuzz_plugin.h"
static unsigned count_of(unsigned value) {
  if (value == 3)
    return 2; // WRONG
  return value;
}
static void print_sleep(unsigned value, wf_plugin_reply *reply) {
  assert(value != 5); // FAILS
  snprintf(reply->text, reply->text_room, "s_sleep %u", value); // SLEEP
}
static wf_plugin_status decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size, wf_plugin_reply *reply) {
  if (size < 4 || bytes[3] != 0xbf || bytes[1] || bytes[0] > 64) return WF_PLUGIN_UNSUPPORTED;
  reply->size = 4;
  if (bytes[2] == 0x80)
    snprintf(reply->text, reply->text_room, "s_nop %u", count_of(bytes[0])); // NOP
  else if (bytes[2] == 0x8e)
    print_sleep(bytes[0], reply);
  else
    return WF_PLUGIN_UNSUPPORTED;
  return WF_PLUGIN_OK;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "two", "0", decode, 0};
"""


def line_of(mark):
    return 1 + next(number for number, line in enumerate(PLUGIN.splitlines()) if line.endswith(mark))


def patch_of(*marks, name="two.c"):
    return f"--- a/{name}\n+++ b/{name}\n" + "".join(f"@@ -{line_of(mark)} +{line_of(mark)} @@\n-old\n+new\n" for mark in marks)


class Plugin(Test):
    def setUp(self):
        super().setUp()
        self.run_program("clang", "-g", "-fsanitize=fuzzer-no-link", "-fsanitize-coverage=no-prune", "-shared", "-fPIC", "-I", ROOT / "oracles",
                         self.write("two.c", PLUGIN), "-o", "two.so")

    def replay(self, code, out="out", status=1):
        return self.wavefuzz("replay", "--subject", "plugin:two.so", "--cpu", "gfx900", "--hex", code, "--out", out, status=status).stdout

    def sweep(self, *more, status=None):
        return self.wavefuzz("sweep", "--subject", "plugin:two.so", "--cpu", "gfx900", "--only", "s_nop", "--depth", "opcodes", "--out", "out", *more, status=status)

    def missed(self, out):
        (file,) = self.summary(out)["subject_coverage"].values()
        self.assertEqual(file["lines"] - file["reached"], sum(len(part["lines"]) for part in file["missed"]))
        return {part["function"] for part in file["missed"]}

    def test_a_wrong_answer_is_located_where_its_path_differs(self):
        self.assertRegex(self.replay("030080bf"), rf"look at: +\S*two.c:{line_of('WRONG')} in count_of")
        self.assertEqual(self.findings()[0]["location"][0], {"file": str(self.dir / "two.c"), "line": line_of("WRONG"), "function": "count_of"})

    def test_regions_count_every_line(self):
        self.run_program("clang", "-g", "-O2", "-fsanitize=fuzzer-no-link", "-fprofile-instr-generate", "-fcoverage-mapping", "-shared", "-fPIC",
                         "-I", ROOT / "oracles", "two.c", "-o", "two.so")
        profile = self.write("default.profraw", "mine")
        self.replay("010080bf", status=0)
        self.assertEqual(profile.read_text(), "mine")
        (file,) = self.summary()["subject_coverage"].values()
        missed = {line for part in file["missed"] for line in part["lines"]}
        self.assertEqual([line_of(mark) in missed for mark in ("WRONG", "FAILS", "SLEEP", "NOP")], [True, True, True, False])

    def test_a_crash_is_located_by_its_stack(self):
        self.replay("05008ebf")
        first, second = self.findings()[0]["location"][:2]
        self.assertEqual((first["line"], first["function"], second["function"]), (line_of("FAILS"), "print_sleep", "decode"))

    def test_two_checks_that_fail_in_one_function_are_two_findings(self):
        self.run_program("clang", "-g", "-fsanitize=fuzzer-no-link", "-shared", "-fPIC", "-I", ROOT / "oracles", "-o", "two.so",
                         self.write("two.c", PLUGIN.replace("assert(value != 5);", "assert(value != 5);\n  assert(!(value == 6));")))
        for code, check in ("05008ebf", "value != 5"), ("06008ebf", "value == 6"):
            self.replay(code, code)
            self.assertEqual([(each["input"], check in each["answer"]["text"]) for each in self.findings(code)], [(code, True)])

    def test_a_merge_misses_only_what_each_run_has_missed(self):
        self.replay("010080bf", "nop", status=0)
        self.replay("01008ebf", "sleep", status=0)
        self.assertIn("missed in print_sleep", self.wavefuzz("report", "nop").stdout)
        self.wavefuzz("merge", "--out", "both", "nop", "sleep")
        lines = [{line for file in self.summary(out)["subject_coverage"].values() for part in file["missed"] for line in part["lines"]} for out in ("nop", "sleep", "both")]
        self.assertEqual(lines[2], lines[0] & lines[1])
        self.assertNotEqual(lines[2], lines[0])
        self.assertIn("print_sleep", self.missed("nop"))

    def test_a_sweep_names_the_changed_lines_that_no_job_has_reached(self):
        patch = patch_of("NOP", "FAILS") + patch_of("NOP", name="table.td")
        for content in patch, patch.replace("\n", "\r\n"):
            printed = self.sweep("--patch", self.write("edit.diff", content), "--jobs", 2).stdout
            self.assertRegex(printed, rf"reached 1 of the 2 changed lines.*\n  \S*two.c:{line_of('FAILS')} in print_sleep\nNot measured.*table.td")
            self.assertEqual([each["line"] for each in self.summary()["patch"]["missed"]], [line_of("FAILS")])

    def test_diff_names_them_too(self):
        self.write("edit.diff", patch_of("NOP", "FAILS"))
        words = "diff", "plugin:two.so", "plugin:two.so", "--cpu", "gfx900", "--only", "s_nop", "--depth", "opcodes", "--patch", "edit.diff"
        self.assertIn("in print_sleep", self.wavefuzz(*words).stdout)
        self.assertEqual(json.loads(self.wavefuzz(*words, "--format", "json").stdout)["patch"]["reached"], 1)

    def test_a_patch_that_cannot_be_used_is_refused(self):
        for content, cause in ("hello\n", "changes no line"), (patch_of("NOP")[:-5], "cut short"), (2 * patch_of("NOP"), "twice"):
            self.assertIn(cause, self.sweep("--patch", self.write("edit.diff", content), status=2).stderr)
        self.assertIn("counts its lines", self.wavefuzz("sweep", "--patch", self.write("edit.diff", patch_of("NOP")), status=2).stderr)


class Instrument(Test):
    def checkout(self, version):
        self.write("checkout/llvm/lib/Target/AMDGPU/CMakeLists.txt", "")
        self.write("checkout/cmake/Modules/LLVMVersion.cmake", f"set(LLVM_VERSION_MAJOR {version})\n")
        return "instrument", "checkout", "-o", "inside"

    def test_each_obstacle_gets_its_remedy(self):
        self.assertIn("no checkout of LLVM", self.wavefuzz("instrument", ".", "-o", "inside", status=2).stderr)
        self.assertIn("install llvm-99-dev", self.wavefuzz(*self.checkout(99), status=3).stderr)
        self.write("tree/bin/llvm-config", "#!/bin/sh\necho 98.0.0git\n").chmod(0o755)
        self.assertRegex(self.wavefuzz(*self.checkout(99), "--with", "llvm:tree", status=2).stderr, "of LLVM 99, but .* is LLVM 98")
        self.assertIn("lacks llvm-config, llvm-tblgen", self.wavefuzz(*self.checkout(98), "--with", "llvm:tree", status=3).stderr)
        self.assertFalse((self.dir / "inside").exists())


main()
