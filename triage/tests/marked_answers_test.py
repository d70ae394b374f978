"""Baselines of release 0.2 that hold, with the status `ok`, an answer that LLVM marks as invalid."""
from support import Test, main

# As release 0.2 wrote it.
MARKED = """\
# wavefuzz-baseline 2

finding: 0dd87f43826e disassembler prints 'aN/*Invalid' in ds_add_u32, which the assembler refuses, when certain unused bits are set
signature: dis unassemblable; prints 'a$/*Invalid' for a word; valid; when other=some; in ds_add_u32
kind: unassemblable
case: dis gfx900 - 000000da04080000
answer: ok 000000da04080000 ds_add_u32 v4, a8/*Invalid register, operand has 'VGPR_32' register class*/
fields: other
gpus: gfx900
modes: wave64
opcodes: ds_add_u32
forms: plain
reason: mine
"""


class OldBaselines(Test):
    def test_an_entry_for_what_llvm_marks_as_invalid_keeps_its_case_and_reason(self):
        self.write("marked.txt", MARKED)
        sweep = "sweep", "--subject", "llvm:22", "--cpu", "gfx900", "--only", "ds_add_u32", "--depth", "broad", "--jobs", 1
        self.wavefuzz(*sweep, "--out", "out", status=1)
        self.wavefuzz("baseline", "marked.txt", "out")
        self.wavefuzz(*sweep, "--baseline", "marked.txt", "--out", "again")
        self.wavefuzz("replay", "--subject", "llvm:22", "--baseline", "marked.txt", "--out", "own")
        self.assertIn("mine", [each["reason"] for each in self.findings("own")])

    def test_an_entry_whose_case_has_gone_to_another_can_be_pruned(self):
        self.write("marked.txt", MARKED.replace("ds_add_u32 v4, a8", "ds_add_u32 v5, a8"))
        replay = "replay", "--subject", "llvm:22", "--baseline", "marked.txt", "--out"
        self.wavefuzz(*replay, "changed", status=1)
        self.wavefuzz("baseline", "marked.txt", "changed")
        self.assertIn("no longer", self.wavefuzz(*replay, "stale", status=1).stdout)
        self.wavefuzz("baseline", "--prune", "marked.txt", "stale")
        self.wavefuzz(*replay, "pruned")


main(needs=["llvm-mc-22"])
