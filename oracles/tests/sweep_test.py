"""The sweep keeps its guarantee. The requests are read as a subject gets them."""
import os
import pty
import re
import subprocess

from support import WAVEFUZZ, Test, edited, main


class Sweep(Test):
    def requests(self, cpu, only, *words):
        """By features, the statements that a sweep sends, and those of the bytes that it sends."""
        self.printed = self.wavefuzz("sweep", "--subject", f"pipe:tee -a asked | {WAVEFUZZ} serve", "--cpu", cpu, "--only", only, "--jobs", 1, *words).stdout
        self.rows = [line.split("\t") for line in (self.dir / "asked").read_text().splitlines()]
        (self.dir / "asked").unlink()
        sent = {}
        for row, reply in zip(self.rows, self.ask("builtin", self.rows)):
            sent.setdefault((row[0], row[2]), set()).add(row[3] if row[0] == "asm" else reply[2])
        return sent

    def words(self, texts, pattern):
        return {found for text in texts for found in re.findall(pattern, text)}

    def test_each_boundary_of_a_wide_field_comes_as_bytes_and_as_text_in_every_mode(self):
        sent = self.requests("gfx1100", "global_load_b64")
        self.assertEqual(len(sent), 8)
        for texts in sent.values():
            offsets = set(map(int, self.words(texts, r"offset:(-?\d+)")))
            self.assertLessEqual({value for bit in range(1, 12) for value in (1 << bit, (1 << bit) - 1, -(1 << bit))} | {-1, 4095, -4096}, offsets)
            self.assertEqual(len(self.words(texts, r"^global_load_b64 v\[(\d+):")), 255)

    def test_each_value_of_a_narrow_field_comes_in_each_form(self):
        for texts in self.requests("gfx1100", "v_cmp_nle_f32", "--mattr", "+wavefrontsize32").values():
            texts = [text for text in texts if text.startswith("v_cmp_nle_f32_e64_dpp")]
            self.assertEqual((len(self.words(texts, r"row_shl:\d+")), len(self.words(texts, r"quad_perm:\[\d,\d,\d,\d\]"))), (15, 256))

    def test_a_value_that_the_plain_example_ignores_comes_where_it_counts(self):
        for texts in self.requests("gfx900", "buffer_load_dword").values():
            self.assertEqual(self.words(texts, r"^buffer_load_dword v4, v(\d+),") - {"256"}, set(map(str, range(256))))

    def test_a_field_of_several_parts_has_every_value(self):
        for texts in self.requests("gfx900", "s_waitcnt").values():
            self.assertIn("s_waitcnt vmcnt(37) expcnt(3) lgkmcnt(9)", texts)

    def test_pairs_of_fields_and_other_spellings(self):
        texts = self.requests("gfx900", "v_add_f32,v_mul_lo_u32")["asm", "-"]
        self.assertLessEqual({"v_add_f32_e64 v4, -v8, v12 div:2", "v_add_f32_e64 v4, neg(v8), v12", "v_add_f32 v4, v8, v12", "V_ADD_F32_E32 v4, v8, v12",
                              "v_add_f32_e32 v4, [v8], v12", "v_add_f32_e32 v4, 0x3f000000, v12", "v_add_f32_e32 v4, vccz, v12", "v_mul_lo_i32 v4, v8, v12"}, texts)

    def test_an_opcode_has_its_invalid_text(self):
        texts = self.requests("gfx1250", "v_sub_f16,global_load_b64", "--mattr", "+real-true16", "--depth", "broad")["asm", "+wavefrontsize32,+real-true16"]
        self.assertLessEqual({"v_sub_f16_e64 v4.l, v8.l, v12.l nv", "v_sub_f16_e64 v4.l, v8.h, v12.l op_sel:[0,0,0]",
                              "v_sub_f16_e64 v4.l, v8.l, v12.l op_sel:[0,0,1]", "v_sub_f16_e32 lit(1), v8.l, v12.l", "v_sub_f16_e32 v4.l, v8.l, lit64(1)",
                              "global_load_b64 v[4:5], v[8:9], off offset:lit(1)"}, texts)

    def test_two_literal_sources_come_at_the_brief_depth(self):
        sent = self.requests("gfx700", "s_xor_b32", "--depth", "brief")
        self.assertIn("s_xor_b32 s8, 0x1234, 0x1234", sent["dis", "-"])
        self.assertIn("s_xor_b32 s8, 0x4321, 0x1234", sent["asm", "-"])

    def test_an_instruction_is_followed_by_others_and_by_each_half_of_a_fused_one(self):
        self.requests("gfx950", "s_nop", "--depth", "broad")
        (_, fused, _), (_, load, _) = self.ask("builtin", [("asm", "gfx950", "-", line) for line in (
            "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[8:15], v[16:23], v[0:3], v32, v33", "s_load_dword s8, s[12:13], 0")])
        inputs = {row[3] for row in self.rows}
        for start in "000080bf" + fused[:2], "000080bf000080bf":
            self.assertTrue(any(each.startswith(start) for each in inputs))
        self.assertLessEqual({fused[4:8], fused[20:24]}, {each[20:24] for each in inputs if each.startswith("000080bf000080bf")})
        self.assertGreater(len({each[14:16] for each in inputs if each.startswith("000080bf")}), 15)

    def test_a_decoder_that_swallows_what_stands_before_an_mfma_is_caught(self):
        subject = f"pipe:sed -u -E 's/^(dis\\t.*\\t).{{16}}(....a[de]d3)/\\1ffffffff\\2/' | {WAVEFUZZ} serve"
        self.wavefuzz("sweep", "--subject", subject, "--cpu", "gfx950", "--only", "s_nop", "--depth", "broad", "--out", "out", status=1)
        self.assertTrue(all(len(each["input"]) > 16 for each in self.findings()))

    def test_each_depth_adds_to_the_last_and_the_last_line_names_it(self):
        earlier = set()
        for depth in "opcodes", "brief", "broad", "full":
            texts = self.requests("gfx600", "s_add_u32", "--depth", depth)["asm", "-"]
            self.assertLess(earlier, texts)
            earlier = texts
            compared = self.wavefuzz("diff", "builtin", "builtin", "--cpu", "gfx600", "--only", "s_add_u32", "--depth", depth).stdout
            for printed in self.printed, compared:
                self.assertRegex(printed.splitlines()[-1], f"on gfx600.* At depth {depth}, .*as far as the filters pass")
        self.assertIn("did you mean broad", self.wavefuzz("sweep", "--depth", "braod", status=2).stderr)

    def test_a_gpu_that_only_an_old_finding_has_is_not_called_swept(self):
        sweep = "sweep", "--subject", edited("s/s_xor_b32/s_and_b32/"), "--only", "s_xor_b32", "--depth", "opcodes", "--out", "out", "--cpu"
        self.wavefuzz(*sweep, "gfx1200", status=1)
        self.assertRegex(self.wavefuzz(*sweep, "gfx900", status=1).stdout, r"Swept \d+ cases on gfx900\. ")

    def test_sweep_and_diff_show_the_time_left(self):
        for words in ["sweep", "--subject", edited("")], ["diff", "builtin", edited("")]:
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            with subprocess.Popen([WAVEFUZZ, *words, "--cpu", "gfx900", "--jobs", "1"], cwd=self.dir, stdout=subprocess.DEVNULL, stderr=terminal) as run:
                os.close(terminal)
                shown = b""
                while b"left" not in shown:
                    shown += os.read(screen, 1000)
                run.terminate()
            self.assertRegex(shown, rb"[\d.]+%, about [\d.]+ (s|min|h) left")

    def test_import_keeps_the_bytes_after_an_instruction(self):
        self.write("code.bin", bytes.fromhex("010080bf000081bf"))
        self.assertEqual(re.findall(r"(?m)^dis.*\t(\w+)$", self.wavefuzz("import", "--cpu", "gfx900", "-o", "-", "code.bin").stdout), ["010080bf000081bf", "000081bf"])


main()
