"""A user's own assembler of whole files, or reader of descriptors, behind a pipe."""
import json
import struct

from support import WAVEFUZZ, Test, main

KERNELS = "--cpu", "gfx900", "--only", "kernels", "--jobs", 1
BRIEF = "sweep", *KERNELS, "--depth", "brief"
NOP, END = "000080bf", "000081bf"


def offering(verb, script="", requests=""):
    """The core with this offer. Its requests and its replies are passed through sed."""
    return f"pipe:sed -u -E '{requests}' | {WAVEFUZZ} serve | sed -u -E '1{{s/$/\\t{verb}/;b}}; {script}'"


class Files(Test):
    def replay(self, source, *lines, words=(), cpu="gfx900", status=0):
        """Replays the source on a subject whose object always has these lines."""
        text = "".join("\\t".join(map(str, line)) + "\\n" for line in lines)
        self.write("reply", f"ok\t-\t{text}\n")
        subject = "pipe:printf 'wavefuzz-pipe 1\\town\\t1\\tfile\\n'; while read -r line; do cat reply; done"
        return self.wavefuzz("replay", "--subject", subject, "--cpu", cpu, *words, self.write("case.s", source), status=status).stdout

    def test_a_refusal_is_wrong_whichever_line_it_blames(self):
        self.wavefuzz(*BRIEF, "--subject", offering("file"), "--out", "sound")
        for at, reason in enumerate(("line 1: error", "line 9999: error", "error", "")):
            with self.subTest(reason):
                self.wavefuzz(*BRIEF, "--subject", offering("file", f"s/.*/reject\\t-\\t{reason}/"), "--out", at, status=1)
                self.assertEqual({each["kind"] for each in self.findings(str(at))}, {"rejects"})

    def test_the_sweep_has_a_loop_and_several_sections(self):
        for at, subject in enumerate((offering("file", requests="s/s_branch/s_unknown/"), offering("file", "s/code.t\\.text\\.k.t[^\\]*.n//"))):
            self.wavefuzz("sweep", *KERNELS, "--depth", "broad", "--subject", subject, "--out", at, status=1)

    def test_a_refusal_that_is_allowed_is_a_loss_if_the_accepted_build_took_the_file(self):
        sound, lesser = offering("file"), offering("file", "s/^ok.*R_AMDGPU_GOTPCREL.*/reject\\t-\\tline 2: no/")
        self.wavefuzz(*BRIEF, "--subject", lesser, "--out", "lesser")
        self.wavefuzz(*BRIEF, "--subject", sound, "--out", "sound")
        self.wavefuzz("baseline", "sound.txt", "sound")
        self.wavefuzz("baseline", "lesser.txt", "lesser")
        for gate in ("--baseline", "sound.txt"), ("--previous", sound):
            with self.subTest(gate[0]):
                self.wavefuzz(*BRIEF, "--subject", lesser, *gate, "--out", gate[0][2:], status=1)
                self.assertEqual([each["kind"] for each in self.findings(gate[0][2:])], ["unsupported"])
        for at, subject in enumerate((lesser, sound)):
            self.wavefuzz(*BRIEF, "--subject", subject, "--baseline", "lesser.txt", "--out", at)
        changes = json.loads(self.wavefuzz("diff", sound, lesser, *BRIEF[1:], "--format", "json", status=1).stdout)["changes"]
        self.assertEqual({each["direction"] for each in changes}, {"regressed"})

    def test_the_core_does_not_confirm_the_refusal_of_a_macro(self):
        source = self.write("macro.s", ".macro m a\ns_nop \\a\n.endm\nm 1\n")
        refusing = offering("file", "s/^unsupported/reject/")
        self.wavefuzz("replay", "--subject", refusing, "--previous", "llvm:22", "--cpu", "gfx900", "--out", "out", source, status=1)
        self.assertEqual([each["kind"] for each in self.findings()], ["unsupported"])

    def test_a_refusal_that_the_core_only_shares_is_a_loss_too(self):
        source, refusing = self.write("org.s", "s_nop 0\n.org 16\ns_endpgm\n"), offering("file")
        case = "replay", "--cpu", "gfx900", source, "--subject"
        self.wavefuzz(*case, "llvm:22", "--out", "took", status=3)
        self.wavefuzz("baseline", "took.txt", "took")
        self.wavefuzz(*case, refusing, "--previous", refusing)
        for gate in ("--baseline", "took.txt"), ("--previous", "llvm:22"):
            self.wavefuzz(*case, refusing, *gate, "--out", gate[0][2:], status=1)
            self.assertEqual([each["kind"] for each in self.findings(gate[0][2:])], ["unsupported"])

    def test_a_plain_instruction_is_held_to_the_core(self):
        valid, invalid = self.write("valid.s", "k:\ns_mov_b32 s0, 1\n"), self.write("invalid.s", "k:\ns_mov_b32 v0, 1\n")
        refusing, taking = offering("file", "s/.*/reject\\t-\\tline 2: no/"), offering("file", requests="s/b32 v0/b32 s0/")
        for kind, subject, source in ("rejects", refusing, valid), ("accepts", taking, invalid):
            self.wavefuzz("replay", "--cpu", "gfx900", "--subject", subject, source, "--out", kind, status=1)
            self.assertEqual([each["kind"] for each in self.findings(kind)], [kind])
        self.wavefuzz("replay", "--cpu", "gfx900", "--subject", refusing, "--previous", taking, invalid)

    def test_each_section_of_code_is_compared(self):
        source = '.globl a\ns_nop 0\n.section .text.k,"ax",@progbits\na:\ns_endpgm\n'
        first, second, label = ("code", ".text", NOP), ("code", ".text.k", END), ("symbol", "a", ".text.k", 0, 0, "global")
        self.replay(source, first, second, label)
        self.replay(source, ("code", "*", f"{NOP} {END}"))
        for wrong in ((first, ("code", ".text.k", NOP), label), (first, second, ("symbol", "a", ".text", 0, 0, "global")),
                      (first, second, label, ("code", ".init", NOP)), (("code", "*", f"{END} {NOP}"),)):
            self.replay(source, *wrong, status=1)

    def test_code_after_a_label_like_a_descriptors_is_compared(self):
        for code, status in (END, 0), (NOP, 1):
            self.replay("k.kd:\ns_endpgm\n", ("code", "*", code), status=status)

    def test_a_second_section_of_one_name_needs_its_number(self):
        source = "".join(f'.section .text,"ax",@progbits,unique,{at}\ns_nop 0\n' for at in (1, 2))
        self.replay(source, ("code", ".text", ""), ("code", ".text", NOP), ("code", ".text#2", NOP))
        self.assertIn("NAME#2", self.replay(source, ("code", ".text", NOP), ("code", ".text", NOP), status=1))

    def test_an_outline_may_name_a_section_for_a_label(self):
        for addend, status in (4, 0), (8, 1):
            self.replay("l:\ns_add_u32 s0, s0, l@rel32@lo+4\n", ("outline",), ("code", ".text", "00ff0080 00000000"),
                        ("relocation", ".text", 4, "R_AMDGPU_REL32_LO", ".text", addend), status=status)

    def test_each_relocation_at_a_place_needs_a_partner(self):
        source, code = ".reloc ., R_AMDGPU_ABS32, a\n.long b\n", ("code", ".text", "00000000")
        for names, status in ("ab", 0), ("ba", 0), ("a", 1), ("aa", 1), ("abb", 1), ("cab", 1):
            self.replay(source, code, *(("relocation", ".text", 0, "R_AMDGPU_ABS32", name, 0) for name in names), status=status)

    def test_a_bare_label_may_stand_for_its_own_address_only(self):
        source, code = ".globl k\n.hidden k\ns_mov_b32 s0, k+8\nk: s_nop 0\n", (("code", ".text", f"ff0080be 00000000 {NOP}"), ("symbol", "k", ".text", 8, 0, "global hidden"))
        for target, status in (("k", 8), 0), ((".text", 16), 0), (("k", 4), 1), ((".text", 12), 1), ((".data", 16), 1):
            self.replay(source, *code, ("data", ".data", "-"), ("relocation", ".text", 4, "R_AMDGPU_ABS32", *target), status=status)
        self.replay("s_nop 0\n", ("code", ".text", END), ("relocation", ".text", 0, "R_AMDGPU_ABS32", ".text", 0), status=1)

    def test_only_a_bare_operand_has_a_choice_of_relocation(self):
        for operand, kinds in ("far", "REL32 ABS32"), ("far-.-4", "REL32"), ("far@rel32@lo", "REL32_LO"):
            for kind in "REL32", "ABS32", "REL32_LO":
                self.replay(f".globl far\ns_mov_b32 s0, {operand}\n", ("code", "*", "ff0080be 00000000"),
                            ("relocation", "*", 4, f"R_AMDGPU_{kind}", "far", 0), status=int(kind not in kinds.split()))
        for data, right in ("far", "ABS32"), ("far-.", "REL32"):
            for kind in "REL32", "ABS32":
                self.replay(f".long {data}\n", ("code", ".text", "00000000"), ("relocation", ".text", 0, f"R_AMDGPU_{kind}", "far", 0), status=int(kind != right))
        for line, status in ("s_mov_b32 s0, .La", 0), ("s_mov_b32 s0, .La@rel32@lo", 1), (".long 0xbe8000ff, .La-.", 1):
            self.replay(f"{line}\n.La:\n", ("code", ".text", "ff0080be 00000000"), ("relocation", ".text", 4, "R_AMDGPU_ABS32", ".text", 8), status=status)

    def test_a_file_that_the_core_cannot_assemble_is_not_checked(self):
        for directive in ".subsection 1", ".pushsection .text, 1":
            self.replay(f"s_nop 0\n{directive}\ns_endpgm\n", ("code", ".text", END), status=3)

    def test_a_wrong_answer_is_not_a_lost_one_too(self):
        self.wavefuzz(*BRIEF, "--subject", offering("file"), "--out", "sound")
        self.wavefuzz("baseline", "sound.txt", "sound")
        self.wavefuzz(*BRIEF, "--subject", offering("file", "s/REL32_LO/REL32_HI/"), "--baseline", "sound.txt", "--out", "out", status=1)
        self.assertEqual({each["kind"] for each in self.findings()}, {"meaning"})

    def test_sections_of_one_name_are_told_apart_by_their_groups(self):
        source = "".join(f'.section .text.k,"axG",@progbits,{name},comdat\n{name}:\ns_nop {at}\n' for at, name in enumerate(("a", "b")))
        self.assertIn("agree 1", self.wavefuzz("replay", "--cpu", "gfx900", "--subject", "llvm:22", self.write("groups.s", source)).stdout)

    def test_a_relocation_to_a_label_of_the_assembler_is_checked(self):
        start = "s_add_u32 s0, s0, .La@rel32@lo\n"
        for literal, status in ("04000000", 0), ("08000000", 1):
            for definition in ".La:", ".La = .":
                self.replay(f"{start}{definition}\ns_endpgm\n", ("code", ".text", f"00ff0080 {literal} {END}"), status=status)
        for section in ".text", "*":
            for addend, status in (0, 0), (4, 1):
                self.replay("s_nop 0\n.La:\n.long .La\n", ("code", section, f"{NOP} 00000000"), ("relocation", section, 4, "R_AMDGPU_ABS32", ".La", addend), status=status)
        source, code = start + ".rodata\n.La:\n.long 1\n", ("code", ".text", "00ff0080 00000000")
        for section, status in (".rodata", 0), (".data", 1):
            self.replay(source, code, ("data", section, "-"), ("relocation", ".text", 4, "R_AMDGPU_REL32_LO", section, 0), status=status)
        self.replay(source, code, status=1)

    def test_a_label_that_a_reply_does_not_list_is_where_the_core_puts_it(self):
        for definition in ".La:", ".La = .":
            for addend, status in (0, 0), (4, 1):
                with self.subTest(definition=definition, addend=addend):
                    self.replay(f"s_add_u32 s0, s0, .La@rel32@lo\n{definition}\ns_endpgm\n", ("code", "*", f"00ff0080 00000000 {END}"),
                                ("relocation", "*", 4, "R_AMDGPU_REL32_LO", ".La", addend), words=("--against", "llvm:22"), status=status)

    def test_a_section_stands_only_for_a_name_that_is_defined_in_it(self):
        start, code = "s_add_u32 s0, s0, x@abs32@lo\n", ("code", ".text", "00ff0080 00000000")
        for definition, right, *wrong in ((".globl x\n", ("x", 0), (".text", 0)), ("x = .\n", (".text", 8), (".text", 4)), ("x = 5\n", ("", 5), ("", 6)),
                                          (".rodata\n.byte 1\nx = . + 1\n", (".rodata", 2), (".rodata", 0), (".data", 2), (".text", 2))):
            for target in right, *wrong:
                with self.subTest(definition=definition, target=target):
                    self.replay(start + definition, code, ("data", ".rodata", "-"), ("data", ".data", "-"),
                                ("relocation", ".text", 4, "R_AMDGPU_ABS32_LO", *target), status=int(target != right))

    def test_a_label_of_data_has_its_offset_or_the_file_is_only_partly_compared(self):
        start, code = ".long x\n.rodata\n", (("code", ".text", "00000000"), ("data", ".rodata", "-"))
        for addend, status in (32, 0), (28, 1):
            source = start + '.asciz "a\\n"\n.quad 1, 2\n.p2align 3\n.zero 8\nx:\n'
            self.replay(source, *code, ("relocation", ".text", 0, "R_AMDGPU_ABS32", ".rodata", addend), status=status)
        for data in ".uleb128 300", ". = 2", "1: .short 0", ".pushsection .rodata, 1":
            self.assertIn("partial 1", self.replay(f"{start}{data}\nx:\n", *code, ("relocation", ".text", 0, "R_AMDGPU_ABS32", ".rodata", 2), status=3))

    def test_data_is_compared_with_its_relocations(self):
        source, code = "k: s_endpgm\n.rodata\nd: .long n, k-d, e-d\ne: .long far\nn = 7\n", (("code", "*", END),)
        headers = ("header", 2, 0x12c), ("section", ".text", 1, 6, 4, 4, 0), ("section", ".rodata", 1, 2, 16, 1, 0)
        right, distance, address = "07000000 00000000 0c000000 00000000", ("relocation", ".rodata", 4, "R_AMDGPU_REL32", "k", 4), ("relocation", ".rodata", 12, "R_AMDGPU_ABS32", "far", 0)
        for data in right, right.replace(" ", ""):
            self.assertIn("agree 1", self.replay(source, *code, *headers, ("data", ".rodata", data), distance, address))
            self.assertIn("partial 1", self.replay(source, *code, ("data", ".rodata", data), distance, address))
            self.replay(source, *code, ("data", ".rodata", data.replace("0c", "0d")), distance, address, status=1)
            self.replay(source, *code, ("data", ".rodata", data + "00"), distance, address, status=1)
            self.assertIn("gives the malformed line 'data .rodata", self.replay(source, *code, ("data", ".rodata", data + "0"), distance, address, status=1))
        for digest in "-", "sha1:" + "5a" * 20:
            self.assertIn("partial 1", self.replay(source, *code, ("data", ".rodata", digest), distance, address))
            for wrong in (distance,), (distance[:-1] + (0,), address):
                self.replay(source, *code, ("data", ".rodata", digest), *wrong, status=1)

    def test_only_an_outline_may_leave_out_data(self):
        source, code = "s_endpgm\n.data\n.long 1\n", ("code", ".text", END)
        self.replay(source, code, status=1)
        self.assertIn("partial 1", self.replay(source, ("outline",), code))
        self.replay("s_endpgm\n", code, ("data", ".data", "01"), status=1)

    def test_a_reply_with_headers_is_whole(self):
        source, place = ".globl far\n.data\nd: .long far\n", ("relocation", ".data", 0, 6, "far", 0)
        rest = ("header", 4, 0x12c), ("data", ".data", "00000000"), ("symbol", "far", "(undefined)", 0, 0, "global"), place
        label = "symbol", "d", ".data", 0, 0, "local"
        self.assertIn("agree 1", self.replay(source, *rest, label, ("section", ".data", 1, 3, 4, 1, 0)))
        self.assertIn("size 999, not 4", self.replay(source, *rest, label, ("section", ".data", 1, 3, 999, 1, 0), status=1))
        self.assertIn("no symbol d", self.replay(source, *rest, ("section", ".data", 1, 3, 4, 1, 0), status=1))

    def test_what_a_reply_leaves_open_of_a_symbol_is_partial(self):
        source, rest = ".comm x, 8, 2\n", [("header", 4, 0x12c)]
        for value, size, traits in (4, 8, "global object common"), (4, 8, "global object"), (4, 8, "global any common"), (4, 8, "-"), (4, -1, "global object common"):
            said = self.replay(source, *rest, ("symbol", "x", "(undefined)", value, size, traits))
            self.assertIn("agree 1" if (size, traits) == (8, "global object common") else "partial 1", said)

    def test_notes_are_compared_by_what_they_say(self):
        def note(content):
            return (struct.pack("<3I", 7, len(content), 32) + b"AMDGPU\0\0" + content + bytes(-len(content) % 4)).hex()

        def replay(data, status=0, reference="builtin"):
            size = 0 if ":" in data else len(data) // 2
            return self.replay(source, ("header", 4, 0x12c), ("section", ".note", 7, 2, size or 99, 4, 0), ("data", ".note", data),
                               words=("--against", reference), status=status)

        source = ".amdgpu_metadata\namdhsa.version: [1, 0]\namdhsa.kernels: []\n.end_amdgpu_metadata\n"
        version, kernels = b"\xaeamdhsa.version\x92\xd0\x01\xcd\0\0", b"\xd9\x0eamdhsa.kernels\xdc\0\0"
        right = note(b"\x82" + version + kernels)
        for reference in "builtin", "llvm:22":
            self.assertIn("agree 1", replay(right, reference=reference))
        self.assertIn("partial 1", replay("sha1:00"))
        self.assertIn("a needless metadata amdhsa.kernels", replay(note(b"\x83" + version + 2 * kernels), 1))
        self.assertIn("1 finding", self.replay(source, ("header", 4, 0x12c), ("section", ".note", 7, 2, 56, 4, 0), status=1))
        self.assertIn("a needless metadata #2", replay(2 * right, 1))
        for wrong in right[:-8], right + "00000000", note(b"\x83" + version + kernels), note(b"\x82" + version + kernels + b"\0"):
            replay(wrong, 1)

    def test_a_subject_has_no_gaps_but_those_of_the_core(self):
        code, data = (("outline",), ("code", ".text", END)), ("data", ".data", "05000000")
        self.replay("s_nop 0\n", *code, ("gap", ".text", 0, 4), status=1)
        for reference in "builtin", "llvm:22":
            self.replay("s_endpgm\n.data\n.long 6\n", *code, data, ("gap", ".data", 0, 4), words=("--against", reference), status=1)
        self.replay("s_endpgm\n.data\n.long 5\n.uleb128 1\n", *code, data, ("gap", ".data", 4, -1), words=("--against", "llvm:22"))

    def test_a_reply_is_held_to_what_it_says_of_a_symbol(self):
        source = ".globl k\n.type k,@function\ns_nop 0\nk: s_endpgm\n"
        for section in ".text", "*":
            for value, traits, status in (4, "global function", 0), (4, "GLOBAL DEFAULT FUNC", 0), (4, "-", 0), (4, "global", 1), (0, "global function", 1):
                self.replay(source, ("code", section, f"{NOP} {END}"), ("symbol", "k", section, value, 0, traits), status=status)

    def test_data_that_the_core_cannot_tell_hides_nothing_else(self):
        source, code = "s_endpgm\n.data\n.long a-b, far, 1\n.uleb128 300\n.long later\n", ("code", ".text", END)
        for word, name, status in ("01", "far", 3), ("02", "far", 1), ("01", "near", 1):
            said = self.replay(source, code, ("data", ".data", f"ffffffff 00000000 {word}000000 ac020000 0000"), ("relocation", ".data", 4, "R_AMDGPU_ABS32", name, 0),
                               ("relocation", ".data", 14, "R_AMDGPU_ABS32", "later", 0), status=status)
            self.assertIn("meaning 1" if status == 1 else "partial 1", said)

    def test_the_entry_of_a_descriptor_is_compared(self):
        self.wavefuzz(*BRIEF, "--subject", offering("file", "s/(REL64.tk[0-9]*.t)16/\\10/"), "--out", "out", status=1)
        (finding,) = self.findings()
        self.assertRegex(finding["title"], r"R_AMDGPU_REL64 k\d*\+0, not R_AMDGPU_REL64 k\d*\+16")

    def test_the_core_does_not_confirm_a_relocation_to_an_undefined_temporary(self):
        for line in ".long .Lnone", ".long .Lnone@abs32@lo", ".long 0\n.data\n.long .Lnone":
            self.replay(line + "\n", ("code", "*", "00000000"), ("relocation", "*", 0, "R_AMDGPU_ABS32", ".Lnone", 0), status=3)

    def test_the_core_places_each_kind_of_name_as_llvm_does(self):
        for source in ("x = .\n.long x\nx = .\n.long x\n", ".weak y\n.long y\n.rodata\n.long 0\ny = . + 4\n", "s_nop 0\n.quad .+4, .\n", ".long 1, .-4, .@rel32@lo\n",
                       ".reloc 0, R_AMDGPU_ABS32, .rodata\n.long 0\n.rodata\n.long 0\n",
                       'a: s_nop 0\nb: s_nop 0\n.section .m,"ao",@progbits,a\n.long 1\n.section .m,"ao",@progbits,b\n.long 2\n',
                       '.section .d,"awG",@progbits,a,comdat\n.long 2\n.section .d,"aw?",@progbits\n.long 1\n', '.section .d,"aw","nobits"\n.zero 4\n',
                       '.amdgcn_target "amdgcn-amd-amdpal--gfx900"\n.data\n.long x+0x80000000\n'):
            self.assertIn("agree 1", self.wavefuzz("replay", "--cpu", "gfx900", "--subject", "llvm:22", self.write("names.s", source)).stdout)

    def test_the_code_around_a_padded_branch_is_compared(self):
        source, stop = "s_branch .La\ns_nop 0\n.La:\ns_endpgm\n", "0000b0bf"
        for code, status in ((f"010082bf {NOP} {END}", 0), (f"020082bf {NOP} {NOP} {END}", 0), (f"010082bf {NOP} {NOP} {END}", 1),
                             (f"020082bf {NOP} {NOP} {stop}", 1), (f"010082bf {NOP}", 1)):
            self.replay(source, ("code", ".text", code), cpu="gfx1010", status=status)
        self.replay(source, ("code", ".text", f"020082bf {NOP} {NOP} {END}"), status=1)

    def test_a_subject_with_no_offer_is_told_so(self):
        self.assertIn("offers neither", self.wavefuzz(*BRIEF, "--subject", f"pipe:{WAVEFUZZ} serve", "--out", "out", status=3).stderr)

    def test_a_label_must_have_its_symbol(self):
        source, code = ".globl a\ns_nop 0\na:\n.L1:\ns_endpgm\n", ("code", ".text", f"{NOP} {END}")
        self.replay(source, code, ("symbol", "a", ".text", 4, 0, "global"))
        self.assertIn("not a label at .text+0x4", self.replay(source, code, ("symbol", "a", ".text", 8, 0, "global"), status=1))
        for section in "", "(absolute)":
            self.assertIn("not a label at .text+0x4", self.replay(source, code, ("symbol", "a", section, 4, 0, "global"), status=1))
        self.assertIn("no symbol a", self.replay(source, code, status=1))
        self.replay(source, ("code", "*", f"{NOP} {END}"))

    def test_llvm_as_the_reference_decides_the_rest_of_a_symbol(self):
        for binding, status in ("global", 0), ("weak", 1):
            self.replay(".globl a\na:\ns_endpgm\n", ("code", ".text", END), ("symbol", "a", ".text", 0, 0, binding),
                        words=("--against", "llvm:22"), status=status)

    def test_a_branch_to_a_global_label_may_be_left_to_the_linker(self):
        source = ".globl next\ns_branch next\ns_nop 0\nnext:\ns_endpgm\n"
        for section in ".text", "*":
            for addend, status in (0, 0), (4, 1):
                with self.subTest(section=section, addend=addend):
                    self.replay(source, ("code", section, f"000082bf {NOP} {END}"), ("symbol", "next", section, 8, 0, "global"),
                                ("relocation", section, 0, "R_AMDGPU_REL16", "next", addend), status=status)

    def test_a_long_object_need_not_count_its_repeats(self):
        self.replay(".zero 131068\n", ("code", "*", " ".join(["00000000"] * 32767)))


class Descriptors(Test):
    def test_each_value_of_a_narrow_field_is_swept(self):
        self.wavefuzz("sweep", *KERNELS, "--subject", offering("kd"), "--out", "sound")
        self.wavefuzz("sweep", *KERNELS, "--subject", offering("kd", "s/user_sgpr_count=6/user_sgpr_count=4/"), "--out", "out", status=1)
        self.assertEqual([each["title"] for each in self.findings()], ["reader of descriptors gives user_sgpr_count 4, not 6"])

    def test_the_search_finds_and_shrinks_a_fault_of_two_fields(self):
        subject = offering("kd", "/priority=1/s/debug_mode=1/debug_mode=0/")
        self.wavefuzz("fuzz", *KERNELS, "--subject", subject, "--cases", 3000, "--seed", 1, "--out", "out", status=1)
        (finding,) = self.findings()
        self.assertEqual(int(finding["input"], 16).bit_count(), 2)

    def test_a_field_of_another_gpu_must_be_what_its_bits_hold(self):
        self.wavefuzz(*BRIEF, "--subject", offering("kd", "s/$/ enable_wavefront_size32=1/"), "--out", "out", status=1)
        self.wavefuzz(*BRIEF, "--subject", offering("kd", "s/enable_ieee_mode=(.)/& disable_perf=\\1 own=7/"), "--out", "alias")

    def test_a_mark_of_illegal_and_a_field_with_two_values_are_wrong(self):
        for kind, script in ("rejects", "s/^ok/illegal/"), ("meaning", "s/$/ kernarg_size=7/"):
            self.wavefuzz(*BRIEF, "--subject", offering("kd", script), "--out", kind, status=1)
            self.assertEqual([each["kind"] for each in self.findings(kind)], [kind])

    def test_a_reply_with_no_field_is_not_compared(self):
        self.wavefuzz(*BRIEF, "--subject", offering("kd", "s/.*/ok\\t-\\thello/"), "--omit", "*", "--out", "out", status=3)

    def test_check_asks_what_is_offered_of_the_gpus_that_are_known(self):
        for verb, row in ("kd", "Descriptors"), ("file", "Whole files"):
            said = self.wavefuzz("check", offering(verb, requests=f"/^{verb}\\tgfx906\\t/!s/\\t/\\tno/")).stdout
            self.assertRegex(said, f"It knows gfx906\n\n.*\n{row} +20 +20 +0 +0\n")


main(needs=["llvm-mc-22"])
