"""Releases of LLVM, contested encodings, and the evidence for each exception and each listed fault.

LLVM 24 answers from its recordings. WF_MORE_LLVMS can name live ones besides, as in `23=llvm:/opt/23 24=llvm:24`.
"""
import os
import re
import struct

import evidence
from support import BUILD, ROOT, WAVEFUZZ, Test, edited, main

LLVMS = [(22, "llvm:22"), (24, "recorded:24")] + [(int(each[:2]), each[3:]) for each in os.environ.get("WF_MORE_LLVMS", "").split()]


class Replays(Test):
    def replay(self, subject, case, *options, status=0):
        """The verdict and the findings."""
        self.runs = getattr(self, "runs", 0) + 1
        out, (verb, cpu, features, given) = f"run{self.runs}", case
        self.wavefuzz("replay", "--subject", subject, "--cpu", cpu, "--mattr", features, "--hex" if verb == "dis" else "--text", given,
                      "--out", out, *options, status=status)
        return next(name for name, count in self.summary(out)["verdicts"].items() if count), self.findings(out)


def replying(reply):
    """A subject whose first reply is this one, and which has no opinion on what it is asked next."""
    return edited(f"2!s/.*/unsupported\\t-\\t/;2s/.*/{reply}/")


def what_llvm_mc_prints(case, status, code, text):
    """The output of an llvm-mc that gives this reply."""
    if status == "reject":
        return "warning: invalid instruction encoding" if case[0] == "dis" else f"error: {text}\n{case[3]}"
    return f"{text}\n; encoding: [{','.join('0x' + byte for byte in re.findall('..', code))}]"


class Evidence(Replays):
    def test_each_departure_is_the_answer_of_its_releases_and_of_no_other(self):
        rows = evidence.departures()
        cases = [row.case for row in rows]
        self.assertGreater(len(rows), 60)
        for release, subject in LLVMS:
            lines = "".join("\t".join(case) + "\n" for case in cases)
            ours = [line.split("\t") for line in self.wavefuzz("serve", "--llvm", release, input=lines).stdout.splitlines()[1:]]
            for row, own, theirs in zip(rows, ours, self.ask(subject, cases)):
                with self.subTest(release=release, row=row.name, statement=row.case[3]):
                    if theirs[0] == "unsupported":  # the GPU is newer than the release
                        self.assertLess(release, row.releases[0])
                    elif row.side == "contested":
                        self.assertEqual(theirs[0], "reject" if (row.answer == "refuses") == (release in row.releases) else "ok")
                        is_misassembled = own[0] == theirs[0] == "ok" and own[2] != theirs[2] and "/*Invalid" in theirs[2]
                        self.replay(subject, row.case, status=int(is_misassembled))
                    elif row.side == "release":
                        self.replay(subject, row.case)
                    elif release in row.releases:
                        self.assertNotEqual(own[:2], theirs[:2])
                        self.assertIn(self.replay("builtin", row.case, "--against", subject)[0], ("reference-fault", "spelling"))
                        if row.side != "harmless" and release == 22:  # no earlier row takes its cases
                            self.assertIn(row.name, [each["departure"] for each in self.replay(subject, row.case, status=1)[1]])
                    elif own[:2] != theirs[:2]:  # only a harmless difference between releases may be left
                        self.assertEqual(self.replay(subject, row.case)[0], "agree" if own[0] == theirs[0] else "contested")

    def test_each_listed_fault_shows_in_llvm_and_not_in_the_right_answer(self):
        rows = evidence.faults()
        self.assertGreater(len(rows), 40)
        for row, right in zip(rows, self.ask("builtin", [row.case for row in rows])):
            with self.subTest(row.command):
                if row.command.startswith("llvm-mc-22"):
                    printed = self.run_program("bash", "-c", "exec 2>&1; LLVM_DISABLE_SYMBOLIZATION=1 " + row.command, status=None).stdout
                else:
                    reply = self.ask("recorded:24", [row.case])[0]
                    printed = what_llvm_mc_prints(row.case, *reply)
                self.assertIn(row.shown, printed)
                self.assertNotIn(row.shown, what_llvm_mc_prints(row.case, *right))

    def test_each_listed_fault_is_a_finding_in_the_releases_that_have_it(self):
        for row in evidence.faults():
            for release, subject in LLVMS:
                if release == 24 or row.command.startswith(f"llvm-mc-{release}"):
                    with self.subTest(release=release, command=row.command):
                        self.replay(subject, row.case, status=int(release == 22 or row.is_in_24))


class Releases(Replays):
    ADD = "asm", "gfx1100", "-", "v_add_f32_e64 v0, v1, v2"

    def test_the_core_writes_as_the_release_that_is_asked_for(self):
        source = "v_add_f32_e64 v0, v1, v2\nexp mrt0 v4, v3, v2, v1\n"
        for options, fill, export in ([], "0x02,0x00]", "mrt0 v4"), (["--llvm", 24], "0x02,0x02]", "mrt0, v4"):
            listing = self.wavefuzz("asm", "--cpu", "gfx1100", *options, input=source).stdout
            self.assertIn(f"0x01,0x05,{fill}", listing)
            self.assertIn(export, listing)
        self.assertIn("0x01,0x05,0x02,0x02]", self.wavefuzz("asm", "--cpu", "gfx1170", input=source).stdout)
        self.wavefuzz("asm", "--cpu", "gfx1100", "--llvm", 21, input=source, status=2)

    def test_either_fill_is_right_and_hides_no_other_difference(self):
        self.assertEqual(self.replay(replying("ok\\t000003d501050202\\t"), self.ADD)[0], "agree")
        self.assertEqual(self.replay(replying("ok\\t000003d501070202\\t"), self.ADD, status=1)[0], "meaning")
        self.assertEqual(self.replay(replying("ok\\t000003d501050a02\\t"), self.ADD, status=1)[0], "meaning")

    def test_true16_takes_whole_registers_only_where_the_release_does(self):
        lines = "".join(f"asm\tgfx1250\t+real-true16\t{line}\n" for line in ("v_add_f16_e32 v3, v5, v7", "v_tanh_bf16 v3, v5", "v_fma_f16 v3, v5, v7, v9"))
        for release, statuses in (22, ["ok", "ok", "ok"]), (24, ["reject", "reject", "ok"]):
            replies = self.wavefuzz("serve", "--llvm", release, input=lines).stdout.splitlines()[1:]
            self.assertEqual([reply.split("\t")[0] for reply in replies], statuses)

    def test_two_releases_do_not_disagree_on_a_fill(self):
        self.write("24.tsv", "\t".join(self.ADD) + "\tok\t000003d501050202\tv_add_f32_e64 v0, v1, v2\n")
        self.wavefuzz("replay", "--subject", "llvm:22", "24.tsv")

    def test_an_exact_listing_is_for_the_release_whose_text_carries_the_most(self):
        old, new = bytes.fromhex("000003d501050200"), bytes.fromhex("000003d501050202")
        for release, code in (22, old + old + new), (24, old + new + new):
            listing = self.wavefuzz("dis", "--exact", "--cpu", "gfx1100", self.write("code", code)).stdout
            self.assertTrue(listing.splitlines()[0].endswith(f"--llvm {release}"), listing)
            self.assertEqual(listing.count(".long"), 1)
            self.wavefuzz("asm", "--cpu", "gfx1100", "-o", "again", self.write("code.s", listing))
            self.assertEqual((self.dir / "again").read_bytes(), code)

    def test_a_finding_names_the_release_that_changed(self):
        _, findings = self.replay("llvm:22", ("asm", "gfx1250", "-", "s_mov_b32 s4, src_private_base"), status=1)
        self.assertIn("LLVM 23 gives the same answer, and LLVM 24 changed it", findings[0]["backing"])

    def test_a_finding_says_who_backs_the_core(self):
        (self.dir / "24").mkdir()  # it does not hide the shipped recordings of that release
        _, findings = self.replay(f"pipe:sed -u s/v202/v201/ | {WAVEFUZZ} serve | sed -u s/v201/v202/", ("dis", "gfx900", "-", "c903667e"), status=1)
        self.assertIn("only wavefuzz's own", findings[0]["backing"])
        _, findings = self.replay(f"pipe:sed -u s/s_barrier/s_endpgm/ | {WAVEFUZZ} serve | sed -u s/s_endpgm/s_barrier/", ("dis", "gfx900", "-", "000081bf"), status=1)
        self.assertIn("LLVM 22 and 24 give the expected answer to this very case", findings[0]["backing"])


class Contested(Replays):
    LOAD = "dis", "gfx1150", "-", "0000c6dc08007c00"
    MULTIPLY = "dis", "gfx1250", "-", "040028cc08290018"

    def test_a_subject_may_take_it_or_refuse_it(self):
        self.replay(replying("ok\\t0000c6dc08007c00\\tmnemonic=global_load_lds_b32 vaddr=v[8:9]"), self.LOAD)
        self.assertEqual(self.replay(replying("reject\\t-\\t"), self.LOAD)[0], "contested")

    def test_a_subject_that_follows_amd_may_lack_what_only_llvm_has(self):
        for cpu, code in ("gfx950", "000033d904000000"), ("gfx1030", "0000a2bf"), ("gfx1200", "00000000"):
            case = "dis", cpu, "-", code
            self.assertEqual(self.ask("llvm:22", [case])[0][0], "ok")
            self.assertEqual(self.replay(replying("reject\\t-\\t"), case)[0], "contested")
        self.replay(replying("reject\\t-\\t"), ("dis", "gfx1030", "-", "000066d804000000"), status=1)  # AMD lists ds_gws_init here

    def test_strict_makes_a_finding_of_it(self):
        self.assertEqual(self.replay("llvm:22", self.LOAD, "--strict", status=1)[0], "contested")

    def test_its_meaning_is_judged(self):
        subject = edited("s/v_pk_mul_f32 v.4:5./v_pk_mul_f32 v[6:7]/")
        self.assertEqual(self.replay(subject, self.MULTIPLY, status=1)[0], "meaning")

    def test_the_core_assembles_it_only_if_a_release_does(self):
        lines = [("asm", "gfx950", "-", "v_cubeid_f32 v4, v8, v12, v16"), ("asm", "gfx1030", "-", "v_readfirstlane_b32_e64 s4, v8")]
        self.assertEqual([reply[0] for reply in self.ask("builtin", lines)], ["ok", "reject"])

    def test_a_departure_excuses_no_other_answer(self):
        for code, status in ("452380bf", 0), ("000081bf", 1):
            llvm = f"pipe:printf 'wavefuzz-pipe 1\\tllvm\\t22\\n'; while read -r verb rest; do [ $verb = asm ] && printf 'ok\\t{code}\\t\\n' || printf 'unsupported\\t-\\t\\n'; done"
            self.replay("builtin", ("asm", "gfx900", "-", "s_nop 0x12345"), "--against", llvm, status=status)


class Gpus(Test):
    def object_for(self, number):
        """An object of two instructions, with this number in its header."""
        self.run_program("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", "-mcpu=gfx942", "-filetype=obj", "-o", "k.o", input="s_mov_b32 s4, 7\ns_endpgm\n")
        elf = bytearray((self.dir / "k.o").read_bytes())
        struct.pack_into("B", elf, 48, number)
        return self.write("k.o", bytes(elf))

    def test_the_header_names_new_and_retired_gpus(self):
        for cpu, number in ("gfx940", 0x40), ("gfx941", 0x4B), ("gfx1170", 0x5D), ("gfx1310", 0x50):
            self.assertIn(f"--cpu {cpu}", self.wavefuzz("dis", self.object_for(number)).stdout.splitlines()[0])

    def test_cpu_overrides_a_header_only_if_that_names_an_unknown_gpu(self):
        self.assertIn("--cpu", self.wavefuzz("dis", self.object_for(0xF7), status=2).stderr)
        self.assertIn("s_mov_b32 s4, 7", self.wavefuzz("dis", "--cpu", "gfx942", "k.o").stdout)
        self.wavefuzz("import", "--cpu", "gfx942", "-o", "cases.tsv", "k.o")
        self.assertIn("dis\tgfx942\t-\t870084be", (self.dir / "cases.tsv").read_text())
        self.wavefuzz("dis", "--cpu", "gfx900", self.object_for(0x4C), status=2)

    def test_gfx1250_is_in_wave64_only_if_asked(self):
        for options, is_there in ([], False), (["--mattr", "+wavefrontsize64"], True):
            self.wavefuzz("record", "--subject", "builtin", "--cpu", "gfx1250", "--depth", "opcodes", *options, "-o", "r.zst")
            self.assertEqual("wavefrontsize64" in self.run_program("zstd", "-dc", "r.zst").stdout, is_there)


class AmdAudit(Test):
    def audit(self, operands, status):
        self.write("facts.tsv", f"amd-xml\tgfx1200\tSOP1\t0\ts_mov_b32\t{operands}\n")
        return self.run_program(BUILD / "amd_audit", "facts.tsv", ROOT / "oracles/judge/amd-operands.tsv", status=status).stdout

    def test_it_reports_another_count_width_or_kind(self):
        self.assertEqual(self.audit("sdst:b32:32:sdst ssrc0:b32:32:ssrc", 0), "")
        self.assertIn("count", self.audit("sdst:b32:32:sdst", 1))
        self.assertIn("ssrc0\twidth", self.audit("sdst:b32:32:sdst ssrc0:b64:64:ssrc", 1))
        self.assertIn("core-literal", self.audit("sdst:b32:32:sdst ssrc0:b32:32:ssrc_nolit", 1))


main(needs=["llvm-mc-22"])
