"""A seeded slice of each benchmark on mutants."""
import baselines_benchmark
import families_benchmark
import mutants
import sweep_benchmark
from support import BUILD, Test, main


class Mutants(Test):
    def test_a_baseline_accepts_its_own_fault_and_no_other(self):
        said = []
        counts = baselines_benchmark.measure(12, 1, ["gfx900"], said.append)
        self.assertEqual([counts[name] for name in ["pairs", *baselines_benchmark.FAILURES]], [12, 0, 0, 0], "\n".join(said))
        self.assertGreaterEqual(counts["one family"], 8)

    def test_mutants_are_caught_through_fields_a_dialect_and_enc(self):
        for interface in "fields", "dialect", "enc":
            with self.subTest(interface):
                said = []
                counts = baselines_benchmark.measure(4, 1, ["gfx900"], said.append, interface)
                self.assertEqual([counts[name] for name in ["pairs", *baselines_benchmark.FAILURES]], [4, 0, 0, 0], "\n".join(said))

    def test_omissions_and_acceptance_of_the_invalid_are_caught(self):
        faults = [(interface, "dis 0c100888 opcode - any " + harm) for interface in ("", "-fields", "-dialect")
                  for harm in ("omit ssrc1 - none", "silence - - none", "accept - - none")]
        for at, (interface, mutant) in enumerate([*faults, ("", "asm 0c100888 opcode - any accept - gds none")]):
            with self.subTest(mutant + interface):
                self.wavefuzz("sweep", "--subject", f"plugin:{BUILD}/mutants{interface}.so", "--cpu", "gfx900", "--only", "s_xor_b32", "--depth", "broad",
                              "--jobs", 1, "--out", at, status=1, env={"WF_MUTANTS": mutant})

    def test_refusing_an_opcode_is_not_excused_by_the_fill_of_another_release(self):
        for code in "04000ad708190200", "04000ad708190202":
            self.wavefuzz("replay", "--subject", mutants.SUBJECT, "--cpu", "gfx1030", "--hex", code, status=1,
                          env={"WF_MUTANTS": "dis 04000ad708190200 opcode vdst any refuse - - none"})

    def test_a_dialect_may_print_the_other_number_of_bound_ctrl(self):
        self.wavefuzz("replay", "--subject", f"plugin:{BUILD}/mutants-dialect.so", "--dialect", "--cpu", "gfx900",
                      "--text", "v_mov_b32_dpp %v4, %v8 %row_shl:1 %row_mask:0x8 %bank_mask:0x8 %bound_ctrl:0")

    def test_a_right_tool_has_no_finding_through_any_interface(self):
        for interface in "fields", "dialect", "enc":
            with self.subTest(interface):
                subject = mutants.Generator("gfx900", 1, interface=interface).subject
                self.wavefuzz("sweep", "--subject", subject, "--cpu", "gfx900", "--depth", "broad", "--out", interface)

    def test_a_family_holds_one_mutant(self):
        said = []
        counts = families_benchmark.measure(4, 1, self.dir, said.append)
        self.assertEqual(counts["families mixed"], 0, "\n".join(said))
        self.assertGreaterEqual(counts["mutants"] - counts["mutants mixed"], 28, "\n".join(said))

    def test_sweep_and_diff_catch_each_mutant(self):
        said = []
        counts = sweep_benchmark.measure(20, 1, "gfx700", say=said.append)
        self.assertEqual([counts[name] for name in sweep_benchmark.COLUMNS], [20] * len(sweep_benchmark.COLUMNS), "\n".join(said))


main()
