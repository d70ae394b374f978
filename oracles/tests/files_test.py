"""Real files from clang and from Debian, through dis, asm and import."""
import glob
import random
import re

from support import BUILD, GCN_ISAS, ROOT, Test, code_of, main

ISAS_OF_22 = [isa for isa in GCN_ISAS if (ROOT / f"oracles/recorded/{isa}.tsv.zst").exists()]
HIP = """
#define GLOBAL __attribute__((global))
struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
extern "C" int __hipPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = 0);
template <int N> GLOBAL void scale(float *a) { for (int i = 0; a[i] > 0; i++) a[i] *= N; }
template GLOBAL void scale<3>(float *);
template GLOBAL void scale<77>(float *);
"""


class Files(Test):
    def by_llvm(self, source, cpu, features="", triple="amdgcn-amd-amdhsa"):
        self.run_program("llvm-mc-22", f"-triple={triple}", f"-mcpu={cpu}", f"-mattr={features}", "-filetype=obj", source, "-o", "llvm.o")
        return code_of((self.dir / "llvm.o").read_bytes())

    def by_us(self, source, cpu, features=""):
        self.wavefuzz("asm", "--cpu", cpu, "--mattr", features, "-o", "ours.bin", source)
        return (self.dir / "ours.bin").read_bytes()

    def check_exact(self, path, cpu, code, *words, features=""):
        listing = self.wavefuzz("dis", "--exact", "--llvm", 22, *words, path).stdout
        self.write("exact.s", listing)
        self.assertEqual(self.by_us("exact.s", cpu, features), code)
        self.assertEqual(self.by_llvm("exact.s", cpu, features), code)
        return listing

    def opencl(self, cpu, *words):
        self.run_program("clang-22", "-target", "amdgcn-amd-amdhsa", f"-mcpu={cpu}", "-nogpulib", *words, ROOT / "oracles/tests/kernels.cl")

    def hip(self, *words):
        self.write("k.hip", HIP)
        self.run_program("clang-22", "-x", "hip", "-nogpuinc", "-nogpulib", "-O2", *words, "k.hip")

    def test_compiler_output_for_every_isa(self):
        for cpu in ISAS_OF_22:
            with self.subTest(cpu):
                self.opencl(cpu, "-O2", "-g", "-S", "-o", "k.s")
                code = self.by_llvm("k.s", cpu)
                self.assertEqual(self.by_us("k.s", cpu), code)
                listing = self.check_exact("llvm.o", cpu, code)
                self.assertNotIn(".long", listing)
                self.assertRegex(listing, r"\nmixed:\n(.|\n)*\ts_cbranch_\w+ \.L")

    def test_compiler_output_for_other_systems(self):
        for triple in "amdgcn", "amdgcn-amd-amdpal":
            self.opencl("gfx1010", "-target", triple, "-O2", "-S", "-o", "k.s")
            code = bytearray(self.by_llvm("k.s", "gfx1010", triple=triple))
            relocations = self.run_program("llvm-objdump-22", "-r", "llvm.o").stdout.split("[.text]:")[1].split("\n\n")[0]
            for offset in re.findall(r"^(\w{16}) R_", relocations, re.M):  # here llvm-mc keeps the addend in the code
                code[int(offset, 16):int(offset, 16) + 4] = bytes(4)
            self.assertEqual(self.by_us("k.s", "gfx1010"), code)

    def test_the_wave_size_comes_from_the_descriptor(self):
        self.opencl("gfx1100", "-O1", "-mwavefrontsize64", "-c", "-o", "k.o")
        self.assertNotRegex(self.wavefuzz("dis", "k.o").stdout, r"v_cmp\w+_e32 vcc_lo")
        self.check_exact("k.o", "gfx1100", code_of((self.dir / "k.o").read_bytes()), features="+wavefrontsize64")

    def test_templates_have_sections_of_their_own(self):
        self.hip("--offload-arch=gfx942", "--cuda-device-only", "-S", "-o", "k.s")
        code = self.by_llvm("k.s", "gfx942")
        self.assertEqual(self.by_us("k.s", "gfx942"), code)
        self.assertEqual(self.check_exact("llvm.o", "gfx942", code).count(".section .text._Z5scale"), 2)

    def test_bundles_and_host_objects(self):
        both = "--offload-arch=gfx90a:xnack+", "--offload-arch=gfx1100"
        self.hip(both[1], "--cuda-device-only", "--no-gpu-bundle-output", "-o", "alone")
        code = code_of((self.dir / "alone").read_bytes())
        for name, words in (("plain", ["--cuda-device-only"]), ("compressed", ["--cuda-device-only", "--offload-compress"]),
                            ("host", ["-c"]), ("host-compressed", ["-c", "--offload-compress"])):
            with self.subTest(name):
                self.hip(*both, *words, "-o", name)
                message = self.wavefuzz("dis", name, status=2).stderr
                self.assertRegex(message, "several GPUs.*gfx1100")
                self.assertIn("gfx90a:xnack+", message)
                self.wavefuzz("dis", "--cpu", "gfx90a:xnack-", name, status=2)
                self.check_exact(name, "gfx1100", code, "--cpu", "gfx1100")

    def test_a_shipped_library(self):
        (library,) = glob.glob("/usr/lib/*/librocrand.so.1")
        for cpu in "gfx803", "gfx90a:xnack+", "gfx1030":
            listing = self.wavefuzz("dis", "--exact", "--cpu", cpu, library).stdout
            self.write("exact.s", listing)
            self.assertGreater(listing.count("\n"), 40000)
            self.assertLess(listing.count("\t.long"), 0.005 * listing.count("\n"))
            code = self.by_us("exact.s", cpu)
            self.assertEqual(self.by_llvm("exact.s", cpu.split(":")[0]), code)
            with open(library, "rb") as file:
                self.assertIn(code[:20000], file.read())

    def test_an_exact_listing_is_for_the_release_that_takes_its_text(self):
        for cpu, words, text in ("gfx1200", "ca100100 03040100", "v_dual_mov_b32 v3, v0"), ("gfx1250", "7e003883", "v_mov_b16_e32 v0.l, 3"):
            self.assertRegex(self.wavefuzz("dis", "--exact", "--cpu", cpu, "--words", words).stdout, f"--llvm 24\n\\s*{text}")

    def test_any_bytes_come_back_exactly(self):
        for cpu in GCN_ISAS:
            with self.subTest(cpu):
                code = random.Random(cpu).randbytes(60003)
                if cpu in ISAS_OF_22:
                    self.check_exact(self.write("raw", code), cpu, code, "--cpu", cpu)
                listing = self.wavefuzz("dis", "--exact", "--cpu", cpu, self.write("raw", code)).stdout
                self.wavefuzz("asm", *re.search("--cpu.*", listing)[0].split(), "-o", "again", self.write("exact.s", listing))
                self.assertEqual((self.dir / "again").read_bytes(), code)

    def test_directives_and_expressions(self):
        self.write("a.s", r"""
            /* a comment
               of two lines */ n = 3 ; and another
            .set mask, (1 << n) - 1 | 0x40   // bitwise operators bind tighter than minus
            top: s_mov_b32 s0, mask
            s_mov_b32 s1, later
            s_mov_b32 s3, end
            s_add_u32 s2, s2, end - top
            s_add_u32 s4, s4, outside@rel32@lo+4
            v_mov_b32 v[n+1], 'a'
            s_cbranch_scc0 end
            .byte 1, -1, 0b11, 4
            .p2align 4
            .short 0x1234, 017
            .asciz "a\n\x41\101;"
            .balign 8, 0xee
            .fill 3, 2, 0x5678
            .zero 2
            .pushsection .rodata
            .long 9
            .popsection
            .quad -2
            .float 1.5, 1.00000005960464477539062500001
            glc = 2
            s_load_dword s0, s[0:1], glc
            .long . - top
            .p2alignl 6, 0xbf9f0000
            s_branch top
            end: s_endpgm
            .set later, 5
        """)
        code = self.by_llvm("a.s", "gfx900")
        self.assertEqual(self.by_us("a.s", "gfx900"), code[:12] + b"\5" + code[13:])  # llvm-mc leaves `later` to the linker

    def test_what_llvm_would_read_otherwise_is_refused(self):
        for source, why in ((".equiv x, 1\n.equiv x, 2\n", "already defined"), (".ifdef .amdgcn.next_free_vgpr\ns_nop 1\n.endif\n", "count registers")):
            self.assertIn(why, self.wavefuzz("asm", "--cpu", "gfx900", self.write("a.s", source), status=2).stderr)

    def test_a_chain_of_later_symbols_has_its_stated_length(self):
        self.write("a.s", ".long a0\n" + "".join(f"a{at} = a{at + 1}\n" for at in range(15)) + "a15 = 1\n")
        self.assertEqual(self.by_us("a.s", "gfx900"), b"\1\0\0\0")

    def test_a_cut_container_is_an_error(self):
        self.hip("--offload-arch=gfx900", "--cuda-device-only", "-o", "plain")
        self.hip("--offload-arch=gfx900", "--cuda-device-only", "--offload-compress", "-o", "compressed")
        self.opencl("gfx900", "-c", "-o", "object")
        for name in "plain", "compressed", "object":
            whole = (self.dir / name).read_bytes()
            for size in 30, len(whole) // 2, len(whole) - 9:
                self.write("cut", whole[:size])
                self.assertRegex(self.wavefuzz("dis", "--cpu", "gfx900", "cut", status=2).stderr, "cut: .*cut short")
        for name in "plain", "compressed", "object":
            self.write(f"corpus/{name}", (self.dir / name).read_bytes())
        self.write("corpus/rows", (ROOT / "seeds/regressions/core.tsv").read_bytes())
        self.run_program(BUILD / "wavefuzz-files-libfuzzer", "-seed=1", "-runs=5000", "corpus")

    def imported(self, *words):
        self.wavefuzz("import", "-o", "cases.tsv", *words)
        return [line.split("\t") for line in (self.dir / "cases.tsv").read_text().splitlines() if line[0] != "#"]

    def test_import_of_lit_tests(self):
        self.write("lit/a.s", "// RUN: llvm-mc -triple=amdgcn -mcpu=gfx900 -show-encoding %s | FileCheck %s\n"
                   "// RUN: not llvm-mc -triple=amdgcn -mcpu gfx1010 \\\n// RUN:   -mattr=+wavefrontsize64 %s 2>&1 | FileCheck %s\n"
                   ".text\nhere: s_nop 0 // CHECK: s_nop 0\ns_nop 0\nv_new_thing v0\ns_branch here\n")
        self.write("lit/b.txt", "# RUN: llvm-mc -triple=amdgcn -mcpu=tonga -disassemble < %s\n# CHECK: s_endpgm\n0x00,0x00,0x81,0xbf\n")
        self.write("lit/lit.local.cfg", "config.unsupported = False\n")
        self.assertCountEqual(self.imported("lit"), [["dis", "tonga", "-", "000081bf"]] + [
            ["asm", *machine, line] for machine in (("gfx900", "-"), ("gfx1010", "+wavefrontsize64")) for line in ("s_nop 0", "v_new_thing v0")])

    def test_import_of_kernels(self):
        self.opencl("gfx1030", "-O2", "-S", "-o", "k.s")
        self.opencl("gfx1030", "-O2", "-c", "-o", "k.o")
        rows = self.imported("k.s", "k.o", "k.o")
        self.assertEqual(len(rows), len(set(map(tuple, rows))))
        for verb in "dis", "asm":
            self.assertGreater(sum(row[:2] == [verb, "gfx1030"] for row in rows), 100)
        self.assertTrue(all(re.match(r"[0-9a-f]+$|[a-z]+_", row[3]) for row in rows))
        self.wavefuzz("replay", "--against", "llvm:22", "--out", "out", "cases.tsv")
        self.assertEqual(self.summary()["verdicts"]["agree"], len(rows))


main(needs=["llvm-mc-22", "clang-22", "ld.lld-22", "/usr/lib/*/librocrand.so.1"])
