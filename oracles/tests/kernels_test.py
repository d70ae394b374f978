"""Descriptors, relocations and the high VGPRs, with LLVM as the witness."""
import glob
import re

from descriptor_audit import descriptors_in
from support import ROOT, Test, code_of, main

AUDIT = ROOT / "oracles/tests/descriptor_audit.py"
SPECIFIERS = "", "@abs32@lo", "@abs32@hi", "@rel32@lo", "@rel32@hi", "@gotpcrel", "@gotpcrel32@lo", "@gotpcrel32@hi"
CALLER = """
declare void @elsewhere()
define void @helper() noinline { call void asm "", "~{v70},~{s80}"()
  ret void }
define amdgpu_kernel void @k() { call void @helper()
  call void @elsewhere()
  ret void }
"""
COUNTED = """
a: v_mov_b32 v41, s17
s_load_dwordx8 s[24:31], s[0:1], 0
.rodata
.amdhsa_kernel a
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
  .amdhsa_kernarg_size 8 * .amdgcn.gfx_generation_number
.end_amdhsa_kernel
.set .amdgcn.next_free_vgpr, 0
.text
b: v_mov_b32 v5, 0
.rodata
.amdhsa_kernel b
  .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
  .amdhsa_next_free_sgpr 1
.end_amdhsa_kernel
"""


class Kernels(Test):
    def assemble(self, cpu, source, name="k.o"):
        self.run_program("llvm-mc-22", "-triple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-filetype=obj", "-o", name, input=source)
        return (self.dir / name).read_bytes()

    def our_descriptors(self, cpu, source):
        return re.findall(r"^; descriptor of .*: (\w+)$", self.wavefuzz("asm", "--cpu", cpu, input=source).stdout, re.M)

    def relocations(self, name):
        listing = self.run_program("llvm-objdump-22", "-r", "-j", ".text", "-j", ".rela.text", name).stdout
        return sorted((int(at, 16), kind, symbol, int(addend or "0", 16))
                      for at, kind, symbol, addend in re.findall(r"^(\w{16}) (R_\w+) +(.*?)([-+]0x\w+)?$", listing, re.M))

    def test_random_descriptors_for_every_gpu(self):
        self.assertIn("26 GPUs", self.run_program(AUDIT, "--llvm-mc", "llvm-mc-22", "--count", 60).stdout)

    def test_shipped_descriptors(self):
        report = self.run_program(AUDIT, "--llvm-mc", "llvm-mc-22", "--count", 0, *glob.glob("/usr/lib/*/librocrand.so.1")).stdout
        self.assertGreater(int(re.search(r"(\d+) shipped", report)[1]), 300)

    def test_the_compilers_expressions(self):
        for cpu in "gfx700", "gfx802", "gfx90a", "gfx942", "gfx1100", "gfx1250":
            source = self.run_program("llc-22", "-mtriple=amdgcn-amd-amdhsa", f"-mcpu={cpu}", input=CALLER).stdout
            self.assertIn("totalnumvgprs", source)
            self.assertEqual(self.our_descriptors(cpu, source), descriptors_in(memoryview(self.assemble(cpu, source))), cpu)

    def test_the_symbols_that_count_registers(self):
        for source in COUNTED, f".rept 1\n{COUNTED}\n.endr\n":
            self.assertEqual(self.our_descriptors("gfx900", source), descriptors_in(memoryview(self.assemble("gfx900", source))))

    def test_a_descriptor_among_the_code(self):
        source = "k: s_endpgm\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 9\n.amdhsa_next_free_sgpr 9\n.end_amdhsa_kernel\ns_nop 3\n"
        code = code_of(self.assemble("gfx900", source))
        listing = self.wavefuzz("dis", "--exact", "k.o").stdout
        self.assertRegex(listing, r"\.amdhsa_next_free_vgpr 12\n(.|\n)*\.end_amdhsa_kernel\n\ts_nop 3")
        for text in source, listing:
            self.wavefuzz("asm", "--cpu", "gfx900", "-o", "k.bin", input=text)
            self.assertEqual(((self.dir / "k.bin").read_bytes(), code_of(self.assemble("gfx900", text))), (code, code))

    def test_a_descriptor_that_is_listed_as_data_still_leads_to_its_kernel(self):
        source = ".globl k\n.protected k\n.p2align 8\nk: s_endpgm\n.rodata\n.globl k.kd\nk.kd: .quad 0, 0, k@rel64+16, 1, 0, 0, 0, 0\n"
        self.assemble("gfx900", source)
        listing = self.wavefuzz("dis", "--exact", "k.o").stdout
        self.assertIn("no directive gives reserved_192=1", listing)
        self.assemble("gfx900", listing)
        self.run_program("ld.lld-22", "-shared", "k.o", "-o", "k.so")
        addresses = {name: int(at, 16) for at, name in re.findall(r"^(\w+) \w (\S+)$", self.run_program("llvm-nm-22", "k.so").stdout, re.M)}
        entry = (self.dir / "k.so").read_bytes()[addresses["k.kd"] + 16:][:8]
        self.assertEqual(addresses["k.kd"] + int.from_bytes(entry, "little", signed=True), addresses["k"])

    def test_a_relocation_among_zeros_keeps_its_place(self):
        self.assemble("gfx1030", ".globl far\ns_endpgm\n.zero 16\n.quad far\n.quad far+8\n.zero 16\ns_endpgm\n")
        self.assemble("gfx1030", self.wavefuzz("dis", "--exact", "k.o").stdout, "again.o")
        self.assertEqual(self.relocations("again.o"), [(20, "R_AMDGPU_ABS64", "far", 0), (28, "R_AMDGPU_ABS64", "far", 8)])

    def test_each_specifier_in_each_kind_of_operand(self):
        forms = "s_mov_b32 s0, {}", "s_add_u32 s0, {}+4, s1", "v_mov_b32 v0, 8+{}", "v_add3_u32 v4, v6, 3, ({}+12)", ".long {}+2"
        source = ".globl far\ntop:\n" + "".join(form.format("far" + each) + "\n" for form in forms for each in SPECIFIERS)
        source += "s_mov_b32 s0, far-top\ns_mov_b32 s0, SCRATCH_RSRC_DWORD1\n.long far-.\n.quad far, far@abs64, far@rel64+8\n.reloc 4, BFD_RELOC_32, far+1\n"
        code = code_of(self.assemble("gfx1030", source))
        expected = self.relocations("k.o")
        ours = re.findall(r"^; relocation at (\d+): (\w+) (.*)([-+]\d+)$", self.wavefuzz("asm", "--cpu", "gfx1030", input=source).stdout, re.M)
        self.assertEqual(sorted((int(at), kind, symbol, int(addend)) for at, kind, symbol, addend in ours), expected)
        self.assertIn("\t// .reloc .-4, R_AMDGPU_REL32_LO, far+12\n", self.wavefuzz("dis", "k.o").stdout)
        self.assertEqual(code_of(self.assemble("gfx1030", self.wavefuzz("dis", "--exact", "k.o").stdout, "again.o")), code)
        self.assertEqual(self.relocations("again.o"), expected)

    def test_every_instruction_shows_the_vgprs_that_llvm_shows(self):
        rows = (line.split("\t") for line in self.run_program("zstd", "-dc", ROOT / "oracles/recorded/gfx1250.tsv.zst").stdout.splitlines())
        by_shape = {re.sub(r" .*", "", row[6]) + re.sub(r"[^v,]", "", row[6]): row[5] for row in rows if len(row) == 7 and row[0] == "dis" and row[4] == "ok"}
        for msbs in "1b", "e4":
            self.assemble("gfx1250", "".join(f"s_set_vgpr_msb 0x{msbs}\n.byte {','.join(map(str, bytes.fromhex(each)))}\n" for each in by_shape.values()))
            ours, theirs = ({int(at, 16): re.findall(r"\bv[\d\[][^ ,|)]*(?: /\*.*?\*/)?", text) for text, at in re.findall(r"^\t(\w.*)// (\w+):", listing, re.M)}
                            for listing in (self.wavefuzz("dis", "k.o").stdout, self.run_program("llvm-objdump-22", "-d", "k.o").stdout))
            alike = [at for at in ours if [each.split()[0] for each in ours[at]] == [each.split()[0] for each in theirs.get(at, ["none"])]]
            self.assertGreater(sum("/*" in "".join(ours[at]) for at in alike), 2000)
            past_the_last = r":10(2[4-9]|[3-9])"  # LLVM says nothing of such a tuple
            self.assertEqual([(ours[at], theirs[at]) for at in alike if ours[at] != theirs[at] and not re.search(past_the_last, "".join(ours[at]))], [])


main(needs=["llvm-mc-22", "llc-22", "ld.lld-22", "zstd", "/usr/lib/*/librocrand.so.1"])
