"""Plug-ins and pipes: the examples, subjects that misbehave, and subjects that do only part of the job."""
import pathlib
import sys

from support import ROOT, WAVEFUZZ, Test, edited, main

# It flushes only when it has no request left, so it loses earlier replies when it dies.
UNRULY = r"""
import os, sys, time
print("wavefuzz-pipe 1\tunruly\t0", flush=True)
pending = b""
while chunk := os.read(0, 65536):
    *lines, pending = (pending + chunk).split(b"\n")
    replies = ""
    for code in (line.decode().split("\t")[3] for line in lines):
        if code == "01": print("assertion failed", file=sys.stderr, flush=True); os.abort()
        if code == "02": os._exit(0)
        if code == "03": time.sleep(100)
        while code == "04": os.write(1, b"x" * 4096)
        if code == "05": replies += "\x1b[2Jgarbage\n"; continue
        if code == "06": replies += "reject\t-\t\n"
        if code == "07": hoard = [b"x" * (1 << 26) for _ in range(40)]; time.sleep(100)
        if code == "08": os.write(2, b"noise" * 100000)
        replies += f"ok\t{code}\tfine\n"
    os.write(1, replies.encode())
"""

# It hangs on a whole format, and gets the length of a later one wrong.
STALLING = r"""
#include "wavefuzz_plugin.h"
static wf_plugin_status decode(const char *c, const char *f, const uint8_t *b, size_t n, wf_plugin_reply *r) {
  if (n < 4) return WF_PLUGIN_UNSUPPORTED;
  for (volatile int spin = b[3] >> 4 == 0x8; spin;) continue;
  r->size = 4;
  return b[3] >> 2 == 0x36 ? WF_PLUGIN_OK : WF_PLUGIN_UNSUPPORTED;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "stalling", "0", decode, 0};
"""

CRASHING = r"""
#include <stdlib.h>
#include "wavefuzz_plugin.h"
static wf_plugin_status decode(const char *c, const char *f, const uint8_t *b, size_t n, wf_plugin_reply *r) {
  if (*b == 1) abort();
  if (*b == 2) exit(0);
  for (volatile int spin = *b == 3; spin;) continue;
  r->size = *b == 4 ? 1000 : 1;
  return WF_PLUGIN_OK;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "crashing", "0", decode, 0};
"""


class Subjects(Test):
    def plugin(self, source):
        self.run_program("cc", "-shared", "-fPIC", "-I", ROOT / "oracles", source, "-o", "subject.so")
        return "plugin:subject.so"

    def statuses(self, subject, codes, timeout):
        lines = "".join(f"dis\tgfx900\t-\t{code}\n" for code in codes)
        printed = self.wavefuzz("serve", "--subject", subject, "--timeout", timeout, input=lines).stdout
        return [line.split("\t") for line in printed.splitlines()[1:]]

    def test_the_plugin_example_has_its_one_bug_found(self):
        subject = self.plugin(ROOT / "docs/examples/plugin.c")
        printed = self.wavefuzz("fuzz", "--subject", subject, "--valid-only", "--skip", "s_set_gpr_idx_on", "--time", 8, "--out", "out", status=1).stdout
        self.assertIn("Targets: gfx900\n", printed)
        (finding,) = self.findings()
        self.assertRegex(finding["title"] + finding["detail"], "as 4 bytes, not 8.*when ssrc0 is not literal and ssrc1 is literal")
        self.reproduce(finding)

    def test_the_pipe_example_has_its_one_bug_found(self):
        self.wavefuzz("fuzz", "--subject", f"pipe:{sys.executable} {ROOT}/docs/examples/pipe.py", "--cpu", "gfx900", "--time", 6, "--out", "out", status=1)
        (finding,) = self.findings()
        self.assertIn("simm16", finding["detail"])
        self.reproduce(finding)

    def test_a_pipe_is_blamed_for_the_exact_case(self):
        script = self.write("unruly.py", UNRULY)
        for code, status, cause in (("01", "crash", "assertion failed"), ("02", "crash", "status 0"), ("03", "hang", ""), ("04", "crash", "floods"),
                                    ("05", "crash", "malformed"), ("06", "crash", "more than one"), ("07", "crash", "2 GiB"), ("08", "ok", "fine")):
            with self.subTest(code):
                replies = self.statuses(f"pipe:{sys.executable} {script}", ["aa", "bb", code, "cc"], 0.5 if code == "03" else 30)
                self.assertEqual([reply[:2] for reply in replies], [["ok", "aa"], ["ok", "bb"], [status, code if status == "ok" else "-"], ["ok", "cc"]])
                self.assertIn(cause, replies[2][2])
        for path in pathlib.Path("/proc").glob("[0-9]*/cmdline"):
            try:
                self.assertNotIn(str(script).encode(), path.read_bytes())
            except OSError:
                pass

    def test_a_plugin_is_blamed_for_the_exact_case(self):
        replies = self.statuses(self.plugin(self.write("crashing.c", CRASHING)), ["aa", "01", "02", "bb", "03", "04", "cc"], 0.5)
        self.assertEqual([reply[0] for reply in replies], ["ok", "crash", "crash", "ok", "hang", "crash", "ok"])

    def test_a_known_hang_does_not_eat_the_run(self):
        subject = self.plugin(self.write("stalling.c", STALLING))
        printed = self.wavefuzz("fuzz", "--subject", subject, "--cpu", "gfx900", "--valid-only", "--timeout", 0.3, "--time", 10, "--out", "out", status=1).stdout
        self.assertIn("since others like them crash or hang", printed)
        self.assertEqual(sorted(finding["kind"] for finding in self.findings()), ["hang", "length"])

    def test_lacking_opcodes_form_one_list(self):
        self.replay(edited(r"s/^ok\t\w+\ts_(min|max)_.32 .*/reject\t-\t/"), "--only", "sop2", "--valid-only", status=1)
        found = {finding["title"]: finding["opcodes"] for finding in self.findings() if finding["verb"] == "dis"}
        self.assertEqual(found["disassembler refuses SOP2 instructions"], ["s_max_i32", "s_max_u32", "s_min_i32", "s_min_u32"])

    def test_cases_of_one_fault_shrink_to_one(self):
        subject, ids = edited(r"s/^ok\t\w+\ts_add_u32 vcc_hi,.*/reject\t-\t/"), set()
        for code in ("01026b80", "ff7c6b807856341200000000"):
            printed = self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", code, status=1).stdout
            self.assertIn("It shows when sdst is vcc_hi.\n", printed)
            ids.add((printed.splitlines()[3].split()[0], printed.split("--hex ")[1].split()[0]))
        self.assertEqual(len(ids), 1)

    def test_a_subject_that_cannot_start_says_why(self):
        for subject, cause in (("pipe:no-such-program", "not found"), ("pipe:echo hello", "hello"), ("plugin:missing.so", "No such file"),
                               (self.plugin(self.write("empty.c", "int x;")), "wavefuzz_plugin")):
            self.assertIn(cause, self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", "000080bf", status=3).stderr)

    def replay(self, subject, *words, status=0):
        return self.wavefuzz("replay", "--subject", subject, "--against", "builtin", "--out", "out", *words,
                             ROOT / "oracles/recorded/gfx900.tsv.zst", status=status).stdout

    def test_spelling_is_no_finding(self):
        self.replay(edited(r"s/\t([a-z_0-9]+) /\t\U\1\E  /; s/, /,/g; s/\bv([0-9]+)/v[\1]/g"))
        self.assertGreater(self.summary()["verdicts"]["spelling"], 1000)

    def test_a_dialect_is_compared_by_mnemonic_and_the_summary_says_so(self):
        subject = edited(r"s/\b([vs])([0-9[])/%\1\2/g; s/^(ok\t\w+\t)v_mul_f32/\1V_SUB_F32/")
        subject = subject.replace("pipe:", r"pipe:sed -u 's/^asm\tgfx900/asm\tnone/' | ")  # it has no assembler
        self.assertIn("compared by length and mnemonic alone", self.replay(subject, "--dialect", status=1))
        (finding,) = self.findings()
        self.assertRegex(finding["title"], "reads v_mul_f32 as V_SUB_F32")

    def test_fields_are_compared_one_by_one(self):
        rows = (("01050a02", "mnemonic=V_ADD_F32_E32 vdst=V[5] src0=257 vsrc1=v[2:2] unknown=7", None), ("c1040a02", "src0=-1", None),
                ("08190802", "src0=v12 vsrc1=v8", "swaps src0 and vsrc1"),
                ("0c0188be", "sdst=s8", "gives 'sdst=s8' for 's[8:9]'"), ("000085d201050200", "mnemonic=v_mul_lo_i32", None))
        for code, fields, sentence in rows:
            subject = f"pipe:printf 'wavefuzz-pipe 1\\tf\\t0\\n'; while read -r v c f i; do printf 'ok\\t%s\\t{fields}\\n' $i; done"
            printed = self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", code, "--omit", "*", status=1 if sentence else 0).stdout
            self.assertIn(sentence or "agree 1", printed)

    def test_filters_choose_what_is_asked(self):
        self.replay(f"pipe:tee asked | {WAVEFUZZ} serve", "--valid-only", "--only", "sop2,v_add_*", "--skip", "*_b64")
        requests = [line.split("\t") for line in (self.dir / "asked").read_text().splitlines()]
        replies = self.ask("builtin", requests)
        self.assertEqual({reply[0] for reply in replies}, {"ok"})
        names = {reply[2].split()[0] for reply in replies}
        self.assertLessEqual({"s_add_u32", "v_add_f32_e32"}, names)
        self.assertEqual([name for name in names if name.endswith("_b64") or not name.startswith(("s_", "v_add_"))], [])
        self.assertIn("'v_ad_*'", self.wavefuzz("fuzz", "--only", "v_ad_*", status=2).stderr)


main()
