"""A known hang hides no other fault. Most of this suite's time is spent waiting for timeouts."""
from support import WAVEFUZZ, Test, edited, main


class Hangs(Test):
    def test_a_known_hang_does_not_hide_a_fault_in_another_field(self):
        hang = "/\\ts_xor_b32 s8, -?[0-9]/e sleep 5\n"
        words = "sweep", "--cpu", "gfx900", "--only", "s_xor_b32", "--canonical", "--depth", "brief", "--jobs", 1, "--timeout", 0.2
        self.wavefuzz(*words, "--subject", edited(hang + "s/, s101$/, s1/"), "--previous", edited(hang), "--out", "out", status=1)
        self.assertEqual({each["kind"] for each in self.findings() if each["status"] == "new"}, {"meaning"})

    def test_a_known_hang_does_not_hide_a_fault_in_other_values_of_its_field(self):
        hang = "/\\ts_xor_b32 s8, -?[0-9]+,/e sleep 5\n"
        words = "sweep", "--cpu", "gfx900", "--only", "s_xor_b32", "--canonical", "--depth", "broad", "--jobs", 1, "--timeout", 0.2
        self.wavefuzz(*words, "--subject", edited(hang + "s/s8, src_scc,/s8, s1,/"), "--previous", edited(hang), "--out", "out", status=1)
        self.assertEqual({each["kind"] for each in self.findings() if each["status"] == "new"}, {"meaning"})

    def test_a_hang_on_the_decoders_own_text_is_no_refusal(self):
        subject = f"pipe:sed -u '/^asm.*s_setprio/e sleep 5' | {WAVEFUZZ} serve"
        self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--hex", "00008fbf", "--timeout", 0.2, "--fail-on", "misreads", "--out", "out", status=1)
        self.assertEqual([(each["impact"], each["title"]) for each in self.findings()], [("misreads", "assembler hangs on the disassembler's 's_setprio 0'")])

    def test_a_known_hang_hides_no_fault_among_the_cases_like_it(self):
        only = "--cpu", "gfx900", "--only", "s_getpc_b64", "--canonical", "--depth", "brief", "--jobs", 1, "--timeout", 0.2
        hang = "/\\ts_getpc_b64 [sv]/e sleep 5\n"  # the plain example too
        last = "s/\\ts_getpc_b64 vcc$/\\ts_getpc_b64 exec/\n"
        self.wavefuzz("sweep", *only, "--subject", edited(hang), "--out", "first", status=1)
        self.assertEqual(self.summary("first")["spared"], 0)
        self.wavefuzz("baseline", "known.txt", "first")
        self.wavefuzz("sweep", *only, "--subject", edited(hang), "--baseline", "known.txt", "--out", "same")
        for at, accepted in enumerate([("--baseline", "known.txt"), ("--previous", edited(hang))]):
            self.wavefuzz("sweep", *only, "--subject", edited(last + hang), *accepted, "--out", at, status=1)
            self.assertEqual({each["kind"] for each in self.findings(str(at)) if each["status"] != "known"}, {"meaning"})
        self.wavefuzz("diff", edited(hang), edited(last + hang), *only, status=1)

    def test_a_sweep_that_leaves_cases_out_is_not_complete(self):
        subject = edited("/\\ts_movk_i32 /e sleep 5\n")
        self.wavefuzz("sweep", "--cpu", "gfx900", "--only", "s_movk_i32", "--subject", subject, "--jobs", 1, "--timeout", 0.04, "--out", "out",
                      status=1, timeout=600)
        self.assertGreater(self.summary()["spared"], 0)
        self.assertIn("--skip", " ".join(self.summary()["gaps"]))


main()
