"""What instructions read and write. The core's effects are those of its witnesses, but for the differences that effects/differences.tsv lists. It prints the counts.

Two witnesses are recordings of a pipe subject at the depth `opcodes`. That of LLVM, docs/examples/llvm_effects.cpp, also has the brief cases of the memory formats.
"""
import collections
import csv
import fnmatch
import json
import re
import subprocess

from support import BUILD, ROOT, WAVEFUZZ, Test, edited, main

HERE = ROOT / "oracles/tests/effects"


def rows_of(text):
    return [line.split("\t") for line in text.splitlines() if line and line[0] != "#"]


class Witnesses(Test):
    def hold_to_list(self, witness, differences):
        """Each difference is a GPU, an opcode and a name such as `reads missing m0`."""
        listed = [row[1:4] for row in rows_of((HERE / "differences.tsv").read_text()) if row[0] == witness]
        used, unlisted = set(), collections.defaultdict(set)
        for cpu, opcode, name in differences:
            rows = {at for at, row in enumerate(listed)
                    if all(any(fnmatch.fnmatch(own, each) for each in patterns.split(",")) for own, patterns in zip((cpu, opcode, name), row))}
            used |= rows
            if not rows:
                unlisted[name].add(f"{opcode}@{cpu}")
        self.assertEqual(len(unlisted), 0, "".join(f"\n{name}: {' '.join(sorted(places))}" for name, places in sorted(unlisted.items())))
        self.assertEqual([row for at, row in enumerate(listed) if at not in used], [], "these no longer differ")

    def check_recording(self, witness):
        path, differences = HERE / f"{witness}.tsv.zst", set()
        for cpu in sorted({row[1] for row in rows_of(subprocess.check_output(["zstd", "-dc", path], text=True))}):
            self.wavefuzz("replay", "--subject", f"recorded:{path}", "--against", "builtin", "--omit", "*", "--canonical", "--cpu", cpu, "--out", cpu, path, status=None)
            rows = list(csv.DictReader(self.wavefuzz("report", cpu, "--format", "csv").stdout.splitlines()))
            differences |= {(cpu, each["opcode"], f"{each['field']} {each['what']}".strip()) for each in rows}
            self.assertGreater(self.summary(cpu)["fields_compared"]["reads"], 1000)
            sites = json.loads(self.wavefuzz("coverage", "--cpu", cpu, "--format", "json", path).stdout)["totals"][0]["forms"]["tested"]
            print(f"{witness} on {cpu}: {sites} opcodes and forms, {len({(each['opcode'], each['form']) for each in rows})} with a listed difference")
        self.hold_to_list(witness, differences)

    def test_llvm(self):
        self.check_recording("llvm-22")

    def test_dyninst(self):
        self.check_recording("dyninst")

    def test_pseudocode(self):
        """It bears on implicit registers, on whether the destination is read, and on whether the program counter is written."""
        facts, differences = collections.defaultdict(dict), set()
        for cpu, opcode, reads, writes in rows_of((HERE / "pseudocode.tsv").read_text()):
            facts[cpu][opcode] = {"reads": set(reads.split(",")) - {"-"}, "writes": set(writes.split(",")) - {"-"}}
        for cpu, opcodes in facts.items():
            own = self.effects_of_examples(cpu)
            found = {(cpu, opcode, f"{key} {'extra' if name in opcodes[opcode][key] else 'missing'} {name}")
                     for opcode in opcodes.keys() & own.keys() for key in ("reads", "writes") for name in opcodes[opcode][key] ^ own[opcode][key]
                     if (key, name, opcode[0]) != ("reads", "exec", "v")}
            self.assertGreater(len(opcodes.keys() & own.keys()), 500)
            print(f"pseudocode on {cpu}: {len(opcodes.keys() & own.keys())} opcodes, {len({each[1] for each in found})} with a listed difference")
            differences |= found
        self.hold_to_list("pseudocode", differences)

    def effects_of_examples(self, cpu):
        """By opcode, of its first form, in the words of pseudocode.tsv."""
        self.wavefuzz("record", "--subject", "builtin", "--cpu", cpu, "--mattr", "-", "--depth", "opcodes", "--skip", "kernels", "-o", f"{cpu}.zst")
        code = "".join(row[5] + "000080bf" for row in rows_of(self.run_program("zstd", "-dc", f"{cpu}.zst").stdout) if row[0] == "dis" and row[4] == "ok")
        found = {}
        for line in self.wavefuzz("dis", "--cpu", cpu, "--fields", "--effects", "--raw", self.write("code", bytes.fromhex(code))).stdout.splitlines():
            words = dict(re.findall(r"(\w+)=(\S*)", line))
            if "reads" not in words or {"dpp8", "dpp_ctrl", "src0_sel"} & words.keys() or "src0" in words and words["mnemonic"] in found and "vsrc1" not in words:
                continue
            effects = {key: set(re.findall("scc|vcc|exec|m0", words[key])) for key in ("reads", "writes")}
            destination = re.match(r"([sva])\[?(\d+)", words.get("vdst", words.get("sdst", "")))
            effects["reads"] |= {"dst"} if destination and re.search(r"\b{}\[?{}\b".format(*destination.groups()), words["reads"]) else set()
            effects["writes"] |= {"pc"} if words["flow"] not in ("next", "end") else set()
            found[words["mnemonic"]] = effects
        return found


class Judging(Test):
    SWEEP = "sweep", "--subject", f"plugin:{BUILD}/effect-mutants.so", "--depth", "broad", "--valid-only"

    def test_the_effects_that_the_core_prints_are_read_back_as_right(self):
        self.wavefuzz(*self.SWEEP, "--cpu", "gfx700,gfx90a,gfx1250", "--out", "out")
        self.assertGreater(self.summary()["fields_compared"]["writes"], 100000)

    def test_one_dropped_or_added_effect_of_each_opcode_is_caught(self):
        for cpu in "gfx90a", "gfx1030":
            self.wavefuzz(*self.SWEEP, "--cpu", cpu, "--out", cpu, status=1, env={"WF_EFFECT_SEED": cpu, "WF_HARMED": f"{self.dir}/{cpu}.txt"})
            harmed = set((self.dir / f"{cpu}.txt").read_text().split())
            print(f"{len(harmed)} mutants on {cpu}")
            self.assertGreater(len(harmed), 500)
            self.assertEqual(harmed - {each["opcode"] for each in csv.DictReader(self.wavefuzz("report", cpu, "--format", "csv").stdout.splitlines())}, set())

    def test_a_finding_names_the_effect(self):
        for cpu, code, effects, title in (("gfx90a", "0c100880", "reads=S[12:12],s16,mode writes=s8", "misses the write of scc"),
                                          ("gfx90a", "050008b1", "reads=s8 writes=s8,scc", "invents a write of sdst"),
                                          ("gfx90a", "0c100880", "reads= flow=next", "misses the read of ssrc"),
                                          ("gfx90a", "0c100880", "writes=s8,scc,s1O", "lists an unknown register"),
                                          ("gfx90a", "00003ce100000208", "writes=", None), ("gfx90a", "00403ce100000208", "writes=", "misses the write of vdata"),
                                          ("gfx1030", "0819087c", "writes=vcc", None), ("gfx1030", "0819087c", "writes=vcc_hi", "misses the write of vcc")):
            subject = f"pipe:printf 'wavefuzz-pipe 1\\tf\\t0\\tomit=*\\n'; while read -r v c f i; do [ $i = {code} ] && printf 'ok\\t%s\\t{effects}\\n' $i || printf 'unsupported\\t-\\t\\n'; done"
            with self.subTest(effects):
                printed = self.wavefuzz("replay", "--subject", subject, "--cpu", cpu, "--hex", code, status=1 if title else 0).stdout
                self.assertRegex(printed, f"misreads .* decoder {title}" if title else "partial")

    def test_effects_in_a_comment_are_compared(self):
        for text, status, words in (("s8, s12, s16 ; writes=s8,scc", 0, "agree"), ("s8, s12, s16 ; writes=s8", 1, "misses"), ("s8, s12, s16;writes=s8", 1, "misses"),
                                    ("s9, s12, s16 ; reads=s12,s16 writes=s8,scc", 1, "prints 's9' for 's8'")):
            subject = edited(f"s/s_add_u32 s8, s12, s16$/s_add_u32 {text}/")
            self.assertIn(words, self.wavefuzz("replay", "--subject", subject, "--strict", "--cpu", "gfx90a", "--hex", "0c100880", status=status).stdout)

    def test_effects_that_are_no_longer_given_are_lost_and_not_mended(self):
        serve = f"pipe:{WAVEFUZZ} serve --subject plugin:{BUILD}/effect-mutants.so | sed -u -E "
        wrong, sweep = serve + "s/,scc//", ("sweep", "--cpu", "gfx90a", "--only", "s_add_u32,s_branch", "--canonical", "--depth", "brief")
        self.wavefuzz(*sweep, "--subject", wrong, "--out", "wrong", status=1)
        self.wavefuzz("baseline", "known.txt", "wrong")
        self.wavefuzz(*sweep, "--subject", wrong, "--baseline", "known.txt", "--out", "same")
        for at, key in enumerate(["writes", "to"]):
            mute = serve + f"'s/,scc//; s/ {key}=[^ ]*//'"
            self.wavefuzz(*sweep, "--subject", mute, "--previous", wrong, "--out", f"previous{at}", status=1)
            self.wavefuzz(*sweep, "--subject", mute, "--baseline", "known.txt", "--out", at, status=1)
            self.assertEqual(self.summary(str(at))["stale_entries"], [])
            self.assertIn("now says less", " ".join(each["title"] for each in self.findings(str(at))))
        self.assertIn("regressed)", self.wavefuzz("diff", serve + "''", serve + "'s/ to=[^ ]*//'", *sweep[1:], status=1).stdout.replace("none regressed", ""))

    def test_a_row_that_expects_effects_is_not_met_without_them(self):
        row = self.write("row.tsv", "dis\tgfx900\t-\t0c100880\tok\t0c100880\tmnemonic=s_add_u32 reads=s12,s16 writes=s8,scc\n")
        self.wavefuzz("replay", "--subject", f"plugin:{BUILD}/effect-mutants.so", row)
        self.wavefuzz("replay", "--subject", edited(""), "--out", "out", row, status=3)
        self.assertEqual(self.summary()["verdicts"]["partial"], 1)
        self.wavefuzz("replay", "--subject", edited(""), "--omit", "reads,writes", row)

    def test_an_excused_answer_still_lacks_its_effects(self):
        code = "0c1c88be"  # has ignored bits, which a decoder may refuse
        mutants = f"pipe:{WAVEFUZZ} serve --subject plugin:{BUILD}/effect-mutants.so"
        self.wavefuzz("record", "--subject", mutants, "--cpu", "gfx900", "--only", "s_getpc_b64", "--depth", "opcodes", "-o", "own.zst",
                      self.write("row.tsv", f"dis\tgfx900\t-\t{code}\n"))
        self.wavefuzz("replay", "--subject", mutants, "own.zst")
        self.wavefuzz("replay", "--subject", f"{mutants} | sed -u -E 's/^ok.{code}.*/reject\\t-\\t/'", "own.zst", status=3)

    def test_a_wide_constant_names_no_register(self):
        code = "0400c4d31431e203"  # v_mfma_f32_32x32x2f32 v[4:19], v20, v24, 0.15915494
        self.wavefuzz("replay", "--subject", edited(f"/^ok.{code}/s/$/ ; reads=v4,v20,v24/"), "--cpu", "gfx90a", "--hex", code, "--out", "out", status=1)
        self.assertIn("a read of vdst", self.findings()[0]["title"])

    def test_a_relative_jump_by_a_constant_may_have_only_its_true_target(self):
        for operand, to, status in (("4", "", 0), ("4", "8", 0), ("4", "4", 1), ("4", "999", 1), ("-16", "-12", 0), ("0x100", "264", 0),
                                    ("0x100", "260", 1), ("s[4:5]", "8", 1), ("s[4:5]", "", 0)):
            code = self.ask("builtin", [("asm", "gfx1250", "-", f"s_add_pc_i64 {operand}")])[0][1]
            with self.subTest(f"{operand}: {to}"):
                self.wavefuzz("replay", "--subject", edited(f"/^ok.{code}/s/$/ ; to={to}/"), "--cpu", "gfx1250", "--hex", code, status=status)

    def test_missing_effects_do_not_excuse_a_spelling(self):
        row = self.write("row.tsv", "dis\tgfx900\t-\t0c100880\tok\t0c100880\ts_add_u32 s8, s12, s16 ; writes=s8,scc\n")
        self.wavefuzz("replay", "--subject", edited("s/s12, s16$/s[12:12], s16/"), "--strict", row, status=1)

    def test_an_answer_that_was_wrong_can_lose_its_effects_too(self):
        serve = f"pipe:{WAVEFUZZ} serve --subject plugin:{BUILD}/effect-mutants.so | sed -u -E 's/s_add_u32/my_add/"
        self.wavefuzz("sweep", "--cpu", "gfx90a", "--only", "s_add_u32", "--canonical", "--depth", "brief", "--out", "out",
                      "--subject", serve + "; s/ reads=[^ ]*//'", "--previous", serve + "'", status=1)

    def test_dis_prints_what_depends_on_a_field_or_the_mode(self):
        for cpu, statement, effects in (("gfx900", "buffer_load_dword v[4:5], v8, s[8:11], 0 offen tfe", "reads=s[8:11],exec,v8 writes=v[4:5] flow=next"),
                                        ("gfx900", "buffer_load_dword off, s[8:11], s1 lds", "reads=s1,s[8:11],m0,exec writes= flow=next"),
                                        ("gfx900", "v_mov_b32 v1, v3 row_shl:1 bound_ctrl:0", "reads=exec,v3 writes=v1 flow=next"),
                                        ("gfx900", "v_mov_b32 v1, v3 row_shl:1 row_mask:1 bound_ctrl:0", "reads=exec,v1,v3 writes=v1 flow=next"),
                                        ("gfx1100", "v_dual_fmac_f32 v0, v4, v9 :: v_dual_cndmask_b32 v3, v6, v11", "reads=vcc_lo,exec_lo,v0,v4,v6,v9,v11 writes=v0,v3 flow=next"),
                                        ("gfx900", "s_call_b64 s[2:3], 65534", "reads= writes=s[2:3] flow=call to=-4")):
            self.wavefuzz("asm", "--cpu", cpu, "-o", "code", self.write("code.s", statement + "\n"))
            self.assertIn(f" ; {effects}\n", self.wavefuzz("dis", "--cpu", cpu, "--effects", "--raw", "code").stdout)


main(needs=["zstd"])
