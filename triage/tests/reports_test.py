"""Each report format, read by what it is for: a browser, an XML parser, a shell, FileCheck."""
import csv
import html
import json
import os
import re
import sys
from xml.etree import ElementTree

from support import PLANTED, WAVEFUZZ, Test, main, with_faults

NASTY = "</script><img src=x onerror=document.title='hit'>]]>&```'\"$(touch hit)\\x1b[2J\\x00\\xff"
RUDE = f"""
import sys
print("wavefuzz-pipe 1\\t<b>rude</b>\\t`0`", flush=True)
for line in sys.stdin: print("ok\\t000080bf\\t" + {NASTY!r} if line.startswith("dis") else "reject\\t-\\t" + {NASTY!r}, flush=True)
"""

# Faults of older LLVMs that 22 has fixed: the version, and the case.
FIXED = [(14, "asm\tgfx1030\t-\tv_cmpx_lt_i32_e64 v3, 1"), (14, "asm\tgfx1030\t-\tv_fmaak_f32 v1, 0x1234, v2, -2"),
         (16, "dis\tgfx1100\t-\t0539067f"), (19, "dis\tgfx900\t-\tff02027e02000000"), (19, "asm\tgfx942\t-\tbuffer_wbinvl1")]


class Reports(Test):
    def report(self, name, folder="out"):
        return self.wavefuzz("report", folder, "--format", name).stdout

    def browse(self, script):
        """The value of an expression, once the page has run. `choose` sets a filter."""
        probe = f"""<script>const choose = (id, value) => {{ byId(id).value = value; byId(id).dispatchEvent(new Event("change", {{bubbles: true}})); return byId("shown").textContent; }};
            const texts = selector => [...document.querySelectorAll(selector)].map(node => node.textContent);
            document.body.textContent = JSON.stringify({script});</script></body>"""
        start, _, end = (self.dir / "out/report.html").read_text().rpartition("</body>")
        page = self.run_program("chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
                                f"--user-data-dir={self.dir}/profile", "--dump-dom", self.write("probed.html", start + probe + end)).stdout
        return json.loads(html.unescape(re.search("<body>(.*)</body>", page, re.S)[1]))

    def planted(self):
        self.write("cases.tsv", "dis\tgfx900\t-\t018001d102060200\ndis\tgfx803\t-\t01020088\n")
        return self.wavefuzz("replay", "--subject", PLANTED, "--out", "out", "cases.tsv", status=1, env=with_faults("lossy-everywhere", "meaning-opcode")).stdout

    def test_the_terminal_puts_the_worst_first_and_says_what_to_run(self):
        self.assertRegex(self.planted(), r"(?s)new +misreads +lossy.*new +misreads +meaning.*wavefuzz replay --subject.*wavefuzz baseline")

    def test_the_page_shows_both_answers_and_the_guilty_bits_and_filters(self):
        self.planted()
        sides, guilty, commands, *shown = self.browse("""[texts(".sides pre"), texts(".guilty"), texts(".copy pre"),
            choose("kind", "meaning"), choose("gpu", "gfx900"), choose("kind", ""), choose("gpu", ""), choose("search", "s_xor")]""")
        self.assertEqual(["clamp" in side for side in sides], [False, False, True])
        self.assertEqual(guilty, ["151clamp"])
        self.assertIn(commands[0], [each["reproduce"] for each in self.findings()])
        self.assertEqual([int(each.split()[0]) for each in shown], [1, 0, 1, 2, 1])

    def test_a_thousand_findings_are_listed_but_only_the_open_one_is_drawn(self):
        self.planted()
        for at in range(998):
            self.write(f"many/findings/{at:012x}/finding.json", json.dumps(dict(self.findings()[0], id=f"{at:012x}", input=f"{at:04x}80bf")))
        self.wavefuzz("merge", "--out", "out", "many", status=1)
        self.assertEqual(self.browse('[texts("#findings details").length, texts("#findings .body").length]'), [1000, 1])

    def test_what_a_subject_prints_stays_text(self):
        subject = f"pipe:{sys.executable} '{self.write('it is rude.py', RUDE)}'"
        self.write("cases.tsv", "dis\tgfx900\t-\t000080bf\nasm\tgfx900\t-\ts_nop 0 ; '$(touch hit)`touch hit`\n")
        printed = self.wavefuzz("replay", "--subject", subject, "--out", "out", "cases.tsv", status=1).stdout
        for text in printed, self.report("markdown"), self.report("lit"):
            self.assertNotRegex(text, "[\0\x1b]")
        title, markup, sides = self.browse('[document.title, texts("img, #findings b").length, texts(".sides pre")]')
        self.assertEqual((title[:8], markup), ("wavefuzz", 0))
        self.assertIn("<img src=x", "".join(sides))
        failures = ElementTree.fromstring(self.report("junit")).findall(".//failure")
        self.assertEqual([NASTY[:50] in each.text for each in failures], [True] * len(self.findings()))
        self.assertNotIn("<img", re.sub(r"(?ms)^(`{3,})\w*$.*?^\1$", "", self.report("markdown")))
        self.assertEqual(len(json.loads(self.report("json"))["findings"]), len(failures))
        for finding in self.findings():
            self.reproduce(finding)
        self.assertFalse((self.dir / "hit").exists())

    def test_markdown_shows_a_round_trip_with_commands_that_need_only_llvm(self):
        self.wavefuzz("replay", "--subject", "llvm:/usr/lib/llvm-22", "--cpu", "gfx900", "--hex", "000000ba0000803f", "--out", self.dir / "out", status=1)
        report = self.report("markdown", self.dir / "out")
        self.assertRegex(report, r"(?s)prints '1.0' for '0x3f800000'.*llvm 22\.\d.*contradicts itself")
        self.assertNotRegex(report, f"/usr/lib|{self.dir}")
        commands = re.search("(?s)```sh\n(.*?)```", report)[1]
        self.assertNotIn("wavefuzz", commands)
        done = self.run_program("sh", "-ec", commands, env={"PATH": "/usr/lib/llvm-22/bin:/bin"})
        self.assertRegex(done.stdout, r"(?s), 1.0 .*0x80,0x3f\].*, 0 .*0x00,0x00\]")

    def test_a_title_and_its_backing_claim_no_more_than_the_tool_shows(self):
        self.assertNotIn("shifted", self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx1200", "--hex", "040020cd08194204", status=1).stdout)
        self.assertNotIn("contradicts", self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx1250", "--mattr", "+real-true16",
                                                      "--text", "v_ashr_pk_i8_i32 v4.l, v8, v12, v16", status=1).stdout)

    def test_lit_does_not_demand_a_mark_of_an_invalid_operand(self):
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx950", "--text", "v_cvt_scalef32_sr_pk_fp4_f32 v4, 45, v12, v16", "--out", "out", status=1)
        self.assertRegex(self.report("lit"), r"v4, 45, v12, v16 +; encoding")

    def test_lit_leaves_out_what_could_not_fail(self):
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx950", "--hex", "040043d1ff00000001000000", "--out", "out", status=1)
        self.assertIn("left out: 1", self.report("lit"))

    def test_the_commands_in_markdown_keep_their_tabs(self):
        self.wavefuzz("replay", "--subject", "llvm:22", "--cpu", "gfx900", "--out", "out", self.write("late.s", "\ts_mov_b32 s0, n\nn = 0x1234\n"), status=1)
        native, own = re.findall("(?s)```sh\n(.*?)```", self.report("markdown"))
        path = {"PATH": f"/usr/lib/llvm-22/bin:{os.path.dirname(WAVEFUZZ)}:/bin"}
        self.assertIn("R_AMDGPU_REL32", self.run_program("sh", "-ec", native, env=path).stdout)
        self.run_program("sh", "-ec", own, env=path, status=1)

    def test_the_list_of_fixes_has_a_row_for_each_opcode_and_difference(self):
        self.wavefuzz("sweep", "--subject", PLANTED, "--cpu", "gfx900", "--only", "v_add_f32,v_mul_f32", "--depth", "broad", "--out", "out", status=1,
                      env=with_faults("lossy-everywhere"))
        rows = list(csv.DictReader(self.report("csv").splitlines()))
        self.assertEqual(sorted((each["opcode"], each["form"], each["what"], each["field"]) for each in rows),
                         [(opcode, form, "missing", "clamp") for opcode in ("v_add_f32", "v_mul_f32") for form in ("e64", "sdwa")])
        self.wavefuzz("replay", "--subject", PLANTED, "--cpu", "gfx900", "--hex", rows[0]["input"], status=1, env=with_faults("lossy-everywhere"))

    def test_the_crash_of_a_python_or_go_subject_has_its_message_and_functions(self):
        python = 'def decode(line): return {}["no error here"]\nprint("wavefuzz-pipe 1\\tp\\t0", flush=True)\ndecode(input())\n'
        go = ("echo 'wavefuzz-pipe 1\tg\t0'; read -r line\ncat >&2 <<END\npanic: runtime error: index out of range [5] with length 4\n\ngoroutine 1 [running]:\n"
              "example.org/gpu/insts.(*Decoder).decode(0xc000012345, {0x1, 0x2})\n\t/src/insts/decoder.go:51 +0x1d\nmain.main()\n\t/src/main.go:9 +0x2f\nEND\nexit 2\n")
        for program, script, message in ((sys.executable, python, r"KeyError: 'no error here'.*\[in decode"),
                                         ("sh", go, r"panic: runtime error: index out of range.*\[in insts.\(\*Decoder\).decode < main.main\]")):
            (reply,) = self.ask(f"pipe:{program} {self.write('subject', script)}", [("dis", "gfx900", "-", "000080bf")])
            self.assertRegex(reply[2], message)

    def passes(self, test, version):
        path = self.write("test.s", test)
        environment = dict(os.environ, PATH=f"/usr/lib/llvm-{version}/bin:/usr/lib/llvm-22/bin:{os.environ['PATH']}")
        commands = re.findall("^# RUN: (.*)", test, re.M)
        self.assertTrue(commands)
        return not any(self.run_program("bash", "-o", "pipefail", "-c", each.replace("%s", str(path)), status=None, env=environment).returncode for each in commands)

    def test_lit_fails_on_the_faulty_llvm_and_passes_on_the_fixed_one(self):
        for at, (version, case) in enumerate(FIXED):
            with self.subTest(case):
                self.wavefuzz("replay", "--subject", f"llvm:{version}", "--out", at, self.write("case.tsv", case + "\n"), status=1)
                test = self.report("lit", at)
                self.assertEqual((self.passes(test, version), self.passes(test, 22)), (False, True), test)


main(needs=["llvm-mc-14", "llvm-mc-16", "llvm-mc-19", "llvm-mc-22", "chromium", "/usr/lib/llvm-22/bin/FileCheck"])
