"""Tools that are not LLVM: replies in fields, dialects, encoders and batches."""
import os
import re
import shutil
import sys

from support import BUILD, ROOT, WAVEFUZZ, Test, edited, main

# A decoder of SOP2, SOPP and GLOBAL on gfx900, by fields. Its arguments are Python statements that plant faults.
DECODER = """
import sys
NAMES = {0: "s_add_u32", 1: "s_sub_u32", 2: "s_add_i32", 3: "s_sub_i32", 4: "s_addc_u32", 5: "s_subb_u32", 6: "s_min_i32", 7: "s_min_u32"}
print("wavefuzz-pipe 1\\tmine\\t1" + sys.argv[1], flush=True)
for line in sys.stdin:
    verb, cpu, _, given = line.rstrip("\\n").split("\\t")
    code = bytes.fromhex(given) if verb == "dis" and cpu == "gfx900" and given != "-" else b""
    word, second = int.from_bytes(code[:4], "little"), int.from_bytes(code[4:8], "little")
    op, fields, size = word >> 23 & 0x7F, {}, 4
    if word >> 30 == 2 and op in NAMES:
        fields = dict(mnemonic=NAMES[op], sdst=word >> 16 & 0x7F, ssrc0=word & 0xFF, ssrc1=word >> 8 & 0xFF)
        if 255 in (fields["ssrc0"], fields["ssrc1"]): fields["literal"], size = second, 8
    elif word & 0xFDFCC000 == 0xDC508000:
        fields, size = dict(mnemonic="global_load_dword", offset=(word & 0xFFF) - (word & 0x1000)), 8
    if fields: exec("\\n".join(sys.argv[2:]))
    reply = f"ok\\t{code[:size].hex()}\\t" + " ".join(f"{name}={value}" for name, value in fields.items())
    print("unsupported\\t-\\t" if not fields else "reject\\t-\\t" if size > len(code) else reply, flush=True)
"""
SWEEP = "sweep", "--cpu", "gfx900", "--depth", "broad", "--jobs", 1, "--out", "out"


def with_mutant(description):
    return dict(os.environ, WF_MUTANTS=description)


class Fields(Test):
    def decoder(self, *faults, offers=""):
        return f"pipe:{sys.executable} {self.write('mine.py', DECODER)} '{offers}' " + " ".join(f"'{each}'" for each in faults)

    def sweep(self, subject, *options, status=0, omit="global.*"):
        shutil.rmtree(self.dir / "out", ignore_errors=True)
        return self.wavefuzz(*SWEEP, "--subject", subject, "--valid-only", "--only", "SOP2,global_load_dword", "--omit", omit, *options, status=status).stdout

    def test_a_young_decoder_is_tested_on_what_it_has_and_told_what_is_not_compared(self):
        printed = self.sweep(self.decoder('fields["sdsst"] = 1'))
        summary = self.summary()
        self.assertLessEqual({"sdst", "ssrc0", "ssrc1", "literal", "offset"}, set(summary["fields_compared"]))
        self.assertIn("saddr", summary["fields_never_compared"])
        self.assertEqual(summary["fields_unknown"], ["sdsst"])
        self.assertIn("sdsst (did you mean sdst?)", printed)
        self.assertRegex(printed, r"Fields compared: mnemonic, offset in GLOBAL\nFields compared: literal, mnemonic, sdst, ssrc0, ssrc1 in SOP2\n")
        self.assertRegex(printed, r"no reply gave them: glc, .*vdst in GLOBAL\n")

    def test_a_lost_operand_is_a_finding_unless_it_is_declared(self):
        omitting = self.decoder(offers="\tomit=v*,omit=?lc,omit=saddr,omit=lds")
        self.sweep(omitting, omit="tfe")
        for subject, options in (self.decoder(), []), (omitting, ["--require-fields"]):
            self.sweep(subject, *options, omit="tfe", status=1)
            self.assertIn("drops 'v4'", " ".join(each["title"] for each in self.findings()))

    def test_an_operand_that_the_instruction_lacks_is_0_or_its_bits_or_a_register_in_use(self):
        load, add, compare = "global_load_dword v4, v[8:9], off", "v_add_f32_e32 v4, v8, v12", "v_cmp_lt_f32_e32 vcc, v8, v12"
        atomic = "flat_atomic_add v[8:9], v12"
        for text, more, status in ((load, "saddr=s[0:1]", 1), (load, "saddr=s[127:]", 0), (load, "saddr=off vdata=v0", 0), (load, "vdata=v7", 1),
                                   (add, "src2=v7", 1), (add, "src2=v4", 1), (atomic, "vdst=v12", 1), (atomic, "vdst=v0", 0),
                                   (add, "src2=v0 src1=v12", 0), (compare, "sdst=vcc vdst=v65", 0), (compare, "vdst=v33", 1),
                                   ("v_add_f32_e64 v4, |v8|, |v12|", "sdst=s[3:] src2=s0", 0), ("v_add_f32_e64 v4, v8, v12", "sdst=s[4:5]", 1),
                                   ("buffer_load_dword v4, off, s[8:11], 0", "vaddr=v0", 0), ("buffer_load_dword v4, off, s[8:11], 0", "vaddr=v9", 1)):
            code = self.ask("builtin", [("asm", "gfx900", "-", text)])[0][1]
            fields = self.wavefuzz("dis", "--cpu", "gfx900", "--fields", "--hex", code).stdout.strip().replace(" vaddr=0", "")
            with self.subTest(f"{text}: {more}"):
                printed = self.wavefuzz("replay", "--subject", edited(f"/^ok.{code}/s/[^\\t]*$/{fields} {more}/"), "--cpu", "gfx900", "--hex", code, status=status).stdout
                self.assertIn(f"gives '{more}'" if status else "agree", printed)

    def test_ignored_bits_excuse_only_the_register_that_they_name(self):
        code = "040001d108191e00"  # v_add_f32_e64 v4, v8, v12, with 7 in the bits of src2
        fields = self.wavefuzz("dis", "--cpu", "gfx900", "--fields", "--hex", code).stdout.strip()
        for more, status in ("src2=s7", 0), ("src2=s9", 1):
            self.wavefuzz("replay", "--subject", edited(f"/^ok.{code}/s/[^\\t]*$/{fields} {more}/"), "--cpu", "gfx900", "--hex", code, status=status)

    def test_a_field_that_no_like_instruction_has_passes_only_as_ignored_bits(self):
        code = "0c1c88be"  # s_getpc_b64 s[8:9], with 12 in the bits of a source
        for more, status in ("vdata=v12", 0), ("vdata=v7", 1), ("dmask=3", 0), ("dmask=15", 1):
            subject = edited(f"/^ok.{code}/s/[^\\t]*$/mnemonic=s_getpc_b64 sdst=s[8:9] {more}/")
            printed = self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", code, status=status).stdout
            self.assertIn(f"gives '{more}'" if status else "ignored-bits", printed)

    def test_the_code_of_the_literal_passes_only_from_a_tool_that_gives_literals_apart(self):
        code, madmk = "ff18082e34120000", "mnemonic=v_madmk_f32 vdst=v4 src0=255 vsrc1=v12 literal=0x1234"
        for other, status in ("ssrc0=255 literal=256", 0), ("ssrc0=256", 1):
            subject = edited(f"s/v_madmk_f32 v4, 0x1234,.*/{madmk}/; s/s_mov_b32 s8, 0x100$/mnemonic=s_mov_b32 sdst=s8 {other}/") + " | sed -u '1s/$/\\t*=meaning/'"
            self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", code, status=status)

    def test_a_recording_is_held_to_the_style_of_its_own_rows(self):
        sources = {"8502087e": "src0=5", "8602087e": "src0=6", "8702087e": "src0=135", "ff02087e00010000": "src0=256"}
        replies = {code: f"mnemonic=v_mov_b32 vdst=v4 {source}" for code, source in sources.items()}
        replies["ff18082e34120000"] = "mnemonic=v_madmk_f32 vdst=v4 src0=255 vsrc1=v12 literal=0x1234"
        subject = edited(";".join(f"/^ok.{code}/s/[^\\t]*$/{reply}/" for code, reply in replies.items()))
        rows = self.write("rows.tsv", "".join(f"dis\tgfx900\t-\t{code}\n" for code in replies))
        self.wavefuzz("record", "--subject", subject, "--cpu", "gfx900", "--only", "v_mov_b32,v_madmk_f32", "--depth", "opcodes", "-o", "own.zst", rows)
        for code, status in zip(replies, (0, 0, 1, 0, 1)):
            self.wavefuzz("replay", "--subject", "recorded:own.zst", "--cpu", "gfx900", "--hex", code, status=status)

    def test_where_no_constant_shows_a_style_the_registers_do(self):
        for s5, s6, s7, statuses in (("s5", "s6", "7", (0, 0, 1)), ("5", "6", "7", (0, 0, 0))):
            replies = {"0502087e": s5, "0602087e": s6, "0702087e": s7}
            script = ";".join(f"/^ok.{code}/s/[^\\t]*$/mnemonic=v_mov_b32 vdst=v4 src0={given}/" for code, given in replies.items())
            rows = self.write("rows.tsv", "".join(f"dis\tgfx900\t-\t{code}\n" for code in replies))
            self.wavefuzz("record", "--subject", edited(script), "--cpu", "gfx900", "--only", "v_mov_b32", "--depth", "opcodes", "-o", f"{s5}.zst", rows)
            for code, status in zip(replies, statuses):
                self.wavefuzz("replay", "--subject", f"recorded:{s5}.zst", "--cpu", "gfx900", "--hex", code, status=status)
        # Of a tool that is asked: it names its registers, gives every constant wrongly, and reads s7 as the constant 7.
        faults = 'fields["ssrc0"] = 7 if fields.get("ssrc0") == 7 else "s%d" % (word & 0x3F)'
        for code, status in ("06100880", 0), ("07100880", 1):
            self.wavefuzz("replay", "--subject", self.decoder(faults), "--cpu", "gfx900", "--hex", code, status=status)

    def test_a_report_says_what_is_special_about_the_bytes(self):
        for code, script, words in (("040007d208190200", "s/^(ok.040007d2.*)v_add_f32.*/\\1mnemonic=v_mul_f32/", "but for bits that it does not use"),
                                    ("010096bf", "s/^reject.*/ok\\t010096bf\\ts_ttracedata/", "s_ttracedata has no encoding with these bits"),
                                    ("0000ffbf", "s/^reject.*/ok\\t0000ffbf\\ts_ttracedata/", "the opcode is unassigned")):
            self.assertIn(words, self.wavefuzz("replay", "--subject", edited(script), "--cpu", "gfx700", "--hex", code, status=1).stdout)

    def test_a_field_is_held_to_one_style(self):
        unsigned = 'if "offset" in fields: fields["offset"] &= 0x1FFF'
        self.assertIn("offset=signed", self.sweep(self.decoder()))
        self.assertIn("offset=unsigned", self.sweep(self.decoder(unsigned)))
        self.sweep(self.decoder(unsigned, offers="\toffset=signed"), status=1)
        self.assertIn("gives 'offset=4096' for 'offset:-4096'", self.findings()[0]["title"])

    def test_a_shifted_table_is_reported_as_that(self):
        self.sweep(self.decoder('if "sdst" in fields: fields["mnemonic"] = NAMES.get(op + 1, "s_max_i32")'), status=1)
        self.assertEqual(["table of SOP2 opcodes shifted" in each["title"] for each in self.findings()], [True])

    def test_aliases_give_a_tool_its_own_names(self):
        subject = self.decoder('fields["mnemonic"] = fields["mnemonic"].replace("s_add_u32", "ScalarAdd")')
        self.sweep(subject, status=1)
        self.sweep(subject, "--aliases", self.write("names.txt", "# ours\r\nScalarAdd  s_add_u32\r\n"))
        self.assertIn("s_ad_u32", self.wavefuzz(*SWEEP, "--subject", subject, "--aliases", self.write("bad.txt", "x s_ad_u32\n"), status=2).stderr)

    def test_a_renaming_is_one_mild_finding_whose_aliases_are_written(self):
        subject = self.decoder('fields["mnemonic"] = fields["mnemonic"].replace("_min_", "_least_").replace("_sub_", "_minus_")')
        self.assertIn("out/aliases.txt", self.sweep(subject, status=1))
        self.assertEqual([(each["kind"], each["impact"], len(each["opcodes"])) for each in self.findings()], [("renamed", "lenient", 4)])
        self.sweep(subject, "--aliases", shutil.copy(self.dir / "out/aliases.txt", self.dir))

    def test_a_name_of_amd_is_a_renaming_though_another_gpu_has_it_for_another_instruction(self):
        for name, kind in ("v_mad_mix_f32", "renamed"), ("v_mad_mixlo_f16", "meaning"):
            self.wavefuzz("replay", "--subject", edited(f"s/v_fma_mix_f32.*/mnemonic={name}/"), "--omit", "*", "--cpu", "gfx90a",
                          "--hex", "0400a0d308194204", "--out", name, status=1)
            self.assertEqual([each["kind"] for each in self.findings(name)], [kind])

    def test_canonical_sends_no_ignored_bits(self):
        self.wavefuzz(*SWEEP, "--subject", f"pipe:tee asked | {WAVEFUZZ} serve", "--canonical", "--only", "v_mov_b32")
        asked = [line.split("\t") for line in (self.dir / "asked").read_text().splitlines() if line.startswith("dis")]
        decoded = self.ask("builtin", asked)
        moves = [reply for reply in decoded if reply[2].startswith("v_mov_b32")]  # the others are probes
        self.assertGreater(len(moves), 50)
        self.assertEqual([reply[1] for reply in self.ask("builtin", [("asm", "gfx900", "-", reply[2]) for reply in moves])], [reply[1] for reply in moves])

    def judged(self, cpu, code, fields):
        subject = f"pipe:printf 'wavefuzz-pipe 1\\tf\\t0\\n'; while read -r v c f i; do [ $i = {code} ] && printf 'ok\\t%s\\t{fields}\\n' $i || printf 'unsupported\\t-\\t\\n'; done"
        return self.wavefuzz("replay", "--subject", subject, "--cpu", cpu, "--hex", code, "--omit", "*", status=None).returncode

    def test_the_names_of_amds_manuals_are_read_too(self):
        mfma, interp = "0080c4d30103020c", "010d04d4"
        for cpu, code, right, wrong in ("gfx90a", mfma, "acc_cd=1 acc=1", "acc_cd=1 acc=3"), ("gfx90a", mfma, "acc=5", "acc_cd=0"), ("gfx900", interp, "attr=3 attrchan=1", "attr=3 attrchan=2"):
            self.assertEqual([self.judged(cpu, code, right), self.judged(cpu, code, wrong)], [0, 1], right)

    def test_fields_are_listed_printed_and_read_back(self):
        self.assertRegex(self.wavefuzz("fields", "--cpu", "gfx900", "SOP2").stdout, r"sdst +22:16 .*the scalar destination")
        fields = self.wavefuzz("dis", "--cpu", "gfx900", "--fields", "--hex", "058001d1010502200c100888").stdout
        self.wavefuzz("asm", "--cpu", "gfx900", "-o", "code", input=fields)
        self.assertEqual((self.dir / "code").read_bytes().hex(), "058001d1010502200c100888")

    def test_fields_serve_as_the_expected_reply(self):
        for register, status in ("s8", 0), ("s9", 1):
            self.wavefuzz("replay", "--subject", self.decoder(), self.write("cases.tsv", f"dis\tgfx900\t-\t0c100880\tok\t0c100880\tsdst={register}\n"), status=status)

    def test_check_says_what_is_compared_and_what_to_run(self):
        printed = self.wavefuzz("check", self.decoder(), "--cpu", "gfx900").stdout
        self.assertRegex(printed, r"(?s)read as fields.*Fields compared: .*sdst.*wavefuzz fuzz --subject")
        self.assertLess(printed.count("\n"), 30)


class Dialects(Test):
    SUBJECT = "--subject", f"plugin:{BUILD}/mutants-dialect.so"

    def test_a_right_dialect_is_clean_and_swapped_sources_are_not(self):
        self.wavefuzz(*SWEEP, *self.SUBJECT, "--only", "v_sub_f32")
        self.assertGreater(self.summary()["in_dialect"], 100)
        self.wavefuzz("replay", *self.SUBJECT, "--cpu", "gfx900", "--hex", "08190804", "--out", "swapped", status=1, env=with_mutant("dis 08190804 opcode - any swap src0 vsrc1 none"))
        self.assertEqual([each["kind"] for each in self.findings("swapped")], ["roundtrip"])

    def test_what_starts_a_comment_in_llvm_can_be_an_operand(self):
        for at, (printed, status) in enumerate((("#1234", 0), ("#34", 1))):
            subject = f"pipe:sed -u 's/#/0x/' | {WAVEFUZZ} serve | sed -u 's/0x1234/{printed}/'"
            self.wavefuzz("replay", "--subject", subject, "--dialect", "--cpu", "gfx900", "--hex", "ff10088034120000", "--out", at, status=status)

    def test_a_broken_printer_is_not_taken_for_a_dialect(self):
        self.wavefuzz("replay", "--subject", edited(r"s/\b([vs])([0-9]+)/\130\2/g"), "--cpu", "gfx900", "--hex", "08190804", status=1)

    def test_its_assembler_is_tried_on_changes_of_its_own_text(self):
        for edit, title in (r"s/\|(v[0-9]+)\|/\1/", "ignores a modifier in 'v_mad_f32"), (r"s/\b100\b/0x1234/", "changes a number in 'v_mad"):
            shutil.rmtree(self.dir / "out", ignore_errors=True)
            self.wavefuzz(*SWEEP, "--subject", f"pipe:sed -u -E '{edit}' | {WAVEFUZZ} serve", "--dialect", "--only", "v_mad_f32,v_madmk_f32", status=1)
            self.assertIn(title, " ".join(each["title"] for each in self.findings()))


class Encoders(Test):
    SUBJECT, FAULT = f"plugin:{BUILD}/mutants-enc.so", with_mutant("asm 08190804 opcode - any swap src0 vsrc1 none")

    def test_a_fault_is_found_accepted_and_named_by_diff(self):
        words = *SWEEP, "--subject", self.SUBJECT, "--only", "v_sub_f32,v_add_f32"
        self.wavefuzz(*words)
        self.wavefuzz(*words, status=1, env=self.FAULT)
        self.assertEqual({(each["verb"], each["impact"], *each["opcodes"]) for each in self.findings()}, {("enc", "miscompiles", "v_sub_f32")})
        self.wavefuzz("baseline", "known.txt", "out")
        self.wavefuzz(*words, "--baseline", "known.txt", env=self.FAULT)
        sound = f"pipe:WF_MUTANTS= {WAVEFUZZ} serve --subject {self.SUBJECT}"
        printed = self.wavefuzz("diff", sound, self.SUBJECT, "--cpu", "gfx900", "--only", "v_sub_f32,v_add_f32", "--depth", "broad", status=1, env=self.FAULT).stdout
        self.assertEqual(set(re.findall("on gfx900: (v_.*)", printed)), {"v_sub_f32"})

    def test_the_example_is_sent_raw_fields_with_their_form_and_has_one_bug(self):
        example = f"{sys.executable} {ROOT}/docs/examples/encoder.py"
        self.wavefuzz(*SWEEP, "--subject", f"pipe:{example}", "--only", "v_add_f32,v_mul_f32", status=1)
        self.assertEqual([each["fields"] for each in self.findings()], [["omod"]])
        requests = [("enc", "gfx900", "-", fields) for fields in ("mnemonic=v_add_f32 vdst=v4 src0=s8 vsrc1=v12", "mnemonic=v_add_f32 vdst=v4 src0=s8 vsrc1=v12 dlc=1")]
        self.assertEqual([reply[0] for reply in self.ask(f"pipe:tee asked | {example}", requests)], ["ok", "unsupported"])
        self.assertEqual((self.dir / "asked").read_text(), "enc\tgfx900\t-\tmnemonic=v_add_f32 form=e32 vdst=4 src0=8 vsrc1=12\n")


class Sanitizers(Test):
    def test_a_cpp_plugin_with_virtual_calls_loads_under_ubsan(self):
        source = (ROOT / "docs/examples/decoder.cpp").read_text() + "struct Base { virtual int f(); }; int Base::f() { return 1; } int call(Base *b) { return b->f(); }"
        self.run_program("clang++", "-shared", "-fPIC", "-fsanitize=undefined", "-I", ROOT / "oracles", self.write("decoder.cpp", source), "-o", "decoder.so")
        self.assertIn("agree", self.wavefuzz("replay", "--subject", "plugin:decoder.so", "--cpu", "gfx700", "--hex", "0c100880").stdout)


class Batches(Test):
    def test_the_example_wraps_llvm_objdump(self):
        subject = f"pipe:{sys.executable} {ROOT}/docs/examples/batch.py llvm-objdump gfx900"
        requests = [("dis", "gfx900", "-", code) for code in ("ff0080be", "000081bf", "ffffffff", "ff0080be78563412", "0c100888")]
        self.assertEqual(*([reply[:2] for reply in self.ask(each, requests[1:])] for each in (subject, "builtin")))
        self.assertEqual([reply[0] for reply in self.ask(subject, requests[:2])], ["reject", "ok"])
        self.wavefuzz(*SWEEP, "--subject", subject, "--canonical", "--only", "s_and_b32,s_or_b32,s_nop", "--fail-on", "misreads")
        self.assertGreater(self.summary()["compared"], 50)


main(needs=["llvm-objdump"])
