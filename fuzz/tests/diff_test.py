"""Two subjects, and exactly what differs between them."""
import json
import sys

from support import BUILD, ROOT, WAVEFUZZ, Test, edited, main

# The core behind a pipe, but for one statement, on which it dies or gives the reply in its argument.
CHANGED = f"""
import os, subprocess, sys
core = subprocess.Popen(["{WAVEFUZZ}", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1)
print(core.stdout.readline(), end="", flush=True)
for line in sys.stdin:
    core.stdin.write(line)
    reply = core.stdout.readline()
    if line.endswith("\\ts_bitcmp1_b32 s8, s12\\n"): reply = reply.replace(*sys.argv[1:]) if sys.argv[1:] else os.abort()
    print(reply, end="", flush=True)
"""
SOPC = "--cpu", "gfx600", "--only", "s_bitcmp?_b32"


class Diffs(Test):
    def diff(self, old, new, *words, status=1):
        return json.loads(self.wavefuzz("diff", old, new, "--format", "json", *words, status=status).stdout)

    def changes(self, old, new, *words):
        return {(each["kind"], each["mnemonic"]) for each in self.diff(old, new, *SOPC, *words)["changes"]}

    def test_one_change_is_named_and_nothing_else(self):
        refusing = edited("s/.*\\ts_bitcmp1_b32 .*/reject\\t-\\tno/")
        dying = f"pipe:{sys.executable} {self.write('changed.py', CHANGED)}"
        for kind, old, new in (("bytes changed", "builtin", f"{dying} 080c 090c"),
                               ("text changed", "builtin", edited("s/\\ts_bitcmp1_b32 /\\ts_bitcmp1_b32  /")),
                               ("newly refused", "builtin", refusing), ("newly accepted", refusing, "builtin"),
                               ("diagnostic changed", refusing, edited("s/.*\\ts_bitcmp1_b32 .*/reject\\t-\\tnever/")),
                               ("crash gained", "builtin", dying), ("crash lost", dying, "builtin")):
            with self.subTest(kind):
                self.assertEqual(self.changes(old, new), {(kind, "s_bitcmp1_b32")})
        self.assertEqual(self.diff(refusing, refusing, *SOPC, status=0)["changes"], [])

    def test_each_change_has_a_direction_and_regressions_come_first(self):
        swapped, other = (edited(f"s/(s_bitcmp1_b32 )s8,/\\1{register},/") for register in ("s9", "s10"))
        spaced, mixed = edited("s/(s_bitcmp1_b32) /\\1  /"), edited("s/(s_bitcmp0_b32) /\\1  /; s/(s_bitcmp1_b32 )s8,/\\1s9,/")
        for old, new, direction in ("builtin", swapped, "regressed"), (swapped, "builtin", "fixed"), (swapped, other, "still-wrong"), ("builtin", spaced, "neutral"):
            with self.subTest(direction):
                self.assertEqual({each["direction"] for each in self.diff(old, new, *SOPC, "--canonical")["changes"] if each["verb"] == "dis"}, {direction})
        first, *_, last = self.diff("builtin", mixed, *SOPC)["changes"]
        self.assertEqual([first["direction"], first["impact"], first["mnemonic"], last["direction"]], ["regressed", "misreads", "s_bitcmp1_b32", "neutral"])
        shown, folded = self.wavefuzz("diff", "builtin", mixed, *SOPC, "--format", "markdown", status=1).stdout.split("\n", 1)[1].split("<details>", 1)
        self.assertEqual(["s_bitcmp1_b32" in shown, "s_bitcmp0_b32" in shown, "s_bitcmp0_b32" in folded], [True, False, True])

    def test_showing_illegal_bytes_that_were_refused_is_a_regression(self):
        refusing, case = edited("s/^illegal.*/reject\\t-\\tno/"), self.write("case.tsv", "dis\tgfx900\t-\t040001d108180000\n")
        for old, new, direction in (refusing, "builtin", "regressed"), ("builtin", refusing, "fixed"):
            changes = self.diff(old, new, "--cpu", "gfx900", "--only", "v_add_f32", "--depth", "opcodes", case)["changes"]
            self.assertEqual([each["direction"] for each in changes], [direction])

    def test_a_pipe_beside_a_plugin_sees_the_end_of_its_requests(self):
        self.diff(f"pipe:{WAVEFUZZ} serve; touch ended", f"plugin:{BUILD}/mutants.so", *SOPC, "--depth", "opcodes", "--jobs", 1, status=None)
        self.assertTrue((self.dir / "ended").exists())

    def test_a_lost_assembler_is_a_regression(self):
        lacking = f"pipe:sed -u 's/^asm\\tgfx600/asm\\tnone/' | {WAVEFUZZ} serve"
        self.assertEqual([(each["direction"], each["verb"]) for each in self.diff("builtin", lacking, *SOPC)["changes"]], [("regressed", "asm")])

    def test_llvm_has_not_changed_from_itself_or_its_recording(self):
        same = self.diff("llvm:22", "llvm:22", "--cpu", "gfx900,cypress", "--only", "SOPC,s_endpgm,CF_END", status=0)
        self.assertGreater(same["cases"], 1000)
        self.assertGreater(same["programs"], 3)
        self.assertGreater(self.diff(f"recorded:{ROOT}/oracles/recorded/gfx900.tsv.zst", "llvm:22", "--cpu", "gfx900", status=0)["cases"], 20000)

    def test_two_llvms_differ_in_bytes_in_each_format(self):
        words = "llvm:19", "llvm:22", "--cpu", "gfx1100", "--mattr", "+wavefrontsize32,-real-true16", "--only", "v_pk_fmac_f16"
        changes = self.diff(*words)["changes"]
        self.assertIn(("bytes changed", "v_pk_fmac_f16 v4, 0.5, v12"), {(each["kind"], each["input"]) for each in changes})
        self.assertRegex(self.wavefuzz("diff", *words, "--format", "markdown", status=1).stdout, "(?s)<summary>Fixed: .*assembler gives other bytes.*v_pk_fmac_f16")
        lines = [line for line in self.wavefuzz("diff", *words, "--format", "lit", status=1).stdout.splitlines() if line and line[0] != "#"]
        self.assertEqual(sorted(lines), sorted(set(lines)))

    def test_the_filters_hold_for_what_two_compilers_make(self):
        words = "llvm:19", "llvm:22", "--cpu", "gfx900", "--depth", "opcodes", "--only"
        self.assertTrue(any(each["program"] for each in self.diff(*words, "s_add_i32")["changes"]))
        self.assertEqual(self.diff(*words, "s_add_i32", "--skip", "kernels", status=0)["programs"], 0)
        self.assertEqual(self.diff(*words, "s_sethalt", status=0)["programs"], 0)
        self.assertGreater(self.diff(*words, "s_endpgm", status=0)["programs"], 0)

    def test_a_program_that_the_filters_leave_out_is_not_taken_for_unchanged(self):
        same = "diff", "llvm:22", "llvm:22", "--depth", "opcodes"
        self.assertIn("nothing was compared for cypress", self.wavefuzz(*same, "--cpu", "gfx900,cypress", "--only", "SOPC", status=3).stderr)
        program = self.write("own.ll", "define amdgpu_kernel void @k() {\n  ret void\n}\n")
        self.assertIn("own.ll", self.wavefuzz(*same, "--cpu", "gfx900", "--skip", "kernels", program, status=2).stderr)

    def test_a_gpu_ahead_of_the_tables_is_explored(self):
        self.wavefuzz("fuzz", "--subject", "llvm:22", "--cpu", "gfx950", "--like", "gfx942", "--cases", 150000, "--seed", 1, "--jobs", 1, "--out", "out", status=None, timeout=480)
        self.assertLessEqual({"v_prng_b32", "v_bitop3_b32", "ds_read_b64_tr_b4"}, set(self.summary()["unknown"]))

    def test_a_finding_on_such_a_gpu_takes_nothing_from_the_borrowed_tables(self):
        subject = "pipe:printf 'wavefuzz-pipe 1\\town\\t1\\n'; sed -u 's/^dis.*/ok\\t010080bf\\ts_new 1/; t; s/.*/reject\\t-\\tno/'"
        said = self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx999", "--like", "gfx900", "--hex", "010080bf", "--out", "out", status=1).stdout
        self.assertNotIn("expected: ok", said)
        self.assertIn("1 same fault", self.wavefuzz("compare", "out", subject).stdout)


main(needs=["llvm-mc-19", "llvm-mc-22"])
