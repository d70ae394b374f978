"""A mistake in the tables fails the build, and says where it is."""
import re
import shutil

from support import BUILD, ROOT, Test, main


class Generator(Test):
    def refusal(self, table, pattern, replacement):
        shutil.copytree(ROOT / "isa/gcn/tables", self.dir / "tables")
        path = self.dir / "tables" / table
        changed, count = re.subn(pattern, replacement, path.read_text(), count=1, flags=re.M)
        self.assertEqual(count, 1)
        path.write_text(changed)
        message = self.run_program(BUILD / "wavefuzz-gen-gcn", "tables", "out.c", status=1).stderr
        self.assertFalse((self.dir / "out.c").exists())
        self.assertRegex(message, r"^tables/\w+\.tbl:\d+: error: ")
        return message

    def test_two_rows_with_one_opcode(self):
        message = self.refusal("scalar.tbl", r"^s_mov_b32( .*)$", r"\g<0>\ns_mov_b99\1")
        self.assertRegex(message, "s_mov_b(32|99) overlaps one of s_mov_b(32|99)")

    def test_a_bit_that_is_not_accounted_for(self):
        self.assertIn("bit 8 of SOP2 is neither", self.refusal("layouts.tbl", r"ssrc1 +15:8", "ssrc1 15:9"))

    def test_a_bit_in_two_fields(self):
        self.assertIn("bit 7 is taken twice", self.refusal("layouts.tbl", r"ssrc1 +15:8", "ssrc1 15:7"))

    def test_a_mistyped_flag(self):
        self.assertIn("'clmap' is not declared", self.refusal("vector.tbl", r" clamp\b", " clmap"))

    def test_a_flag_without_a_meaning(self):
        self.assertIn("'clamp' needs a line on its meaning", self.refusal("flags.tbl", r"^clamp .*$", "clamp"))

    def test_a_flag_that_no_row_has(self):
        self.assertIn("no row has the flag 'spare'", self.refusal("flags.tbl", r"^clamp .*$", r"\g<0>\nspare it is not used"))

    def test_a_scalar_opcode_whose_effects_are_not_given(self):
        self.assertIn("does not say what s_blend_b32 does to scc", self.refusal("scalar.tbl", r"^s_mov_b32( .*)$", r"\g<0>\ns_blend_b32 SOP1 b32,b32 0xf0 - - - - - -"))

    def test_a_memory_opcode_whose_data_has_no_direction(self):
        self.assertIn("whether buffer_fetch reads or writes its data", self.refusal("memory.tbl", r"^buffer_load_dword .*$", r"\g<0>\nbuffer_fetch MUBUF b32 0x7f - - - - - -"))

    def test_an_opcode_too_large_for_its_field(self):
        self.assertIn("does not fit", self.refusal("scalar.tbl", r"^(s_mov_b32 +\S+ +\S+ +)\S+", r"\g<1>0x100"))


main()
