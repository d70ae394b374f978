"""A known fault that stops the comparison, as another length or format does, hides no further one."""
import shutil

from support import ROOT, Test, edited, main

TEXT, CODE = "s_add_u32 s8, s12, s16", "0c100880"
DIS, ASM = f"dis\tgfx900\t-\t{CODE}\n", f"asm\tgfx900\t-\t{TEXT}\n"


def replying(reply):
    return edited(f"s/^ok\\t{CODE}\\t.*/" + reply.replace("|", "\\t") + "/")


class MaskedFaults(Test):
    def assert_gated(self, case, known, worse, better=None):
        """Each is a reply to the case, with `|` for a tab."""
        def replay(reply, *words, status):
            self.wavefuzz("replay", self.write("case.tsv", case), "--subject", replying(reply), *words, status=status)

        def accept(reply, *words):
            shutil.rmtree(self.dir / "out", ignore_errors=True)
            replay(reply, "--out", "out", status=1)
            self.wavefuzz("baseline", *words, "known.txt", "out")

        with self.subTest(known=known, worse=worse):
            for path in self.dir.glob("known.txt*"):
                path.unlink()
            accept(known)
            for reply, status in (known, 0), (worse, 1), (better or known, 0):
                replay(reply, "--baseline", "known.txt", status=status)
                replay(reply, "--previous", replying(known), status=status)
            accept(worse, "--prune")
            replay(worse, "--baseline", "known.txt", status=0)
            if better:
                accept(better, "--prune")
                replay(better, "--baseline", "known.txt", status=0)
                replay(known, "--baseline", "known.txt", status=1)

    def test_an_assembler_with_another_length_or_format(self):
        self.assert_gated(ASM, "ok|0c100980000080bf|", "ok|0d100980000080bf|", "ok|0c100880000080bf|")
        self.assert_gated(ASM, "ok|0c100880000080bf|", "ok|0c100880000081bf|")
        self.assert_gated(ASM, "ok|0c0088be|", "ok|0d0088be|")

    def test_a_decoder_with_another_opcode(self):
        self.assert_gated(DIS, f"ok|{CODE}|s_mov_b32 s9, s12", f"ok|{CODE}|s_mov_b32 s9, s13", f"ok|{CODE}|s_mov_b32 s8, s12")
        self.assert_gated(DIS, f"ok|{CODE}|s_sub_u32 s8, s12, s16", f"ok|{CODE}|s_sub_u32")

    def test_valid_bytes_that_are_marked_as_illegal(self):
        self.assert_gated(DIS, f"illegal|{CODE}|{TEXT}", f"illegal|{CODE}|s_endpgm")
        self.assert_gated(DIS, f"illegal|{CODE}|{TEXT}", "reject|-|")

    def test_a_wrong_answer_that_loses_a_key_of_effects(self):
        self.assert_gated(DIS, f"ok|{CODE}|{TEXT} ; reads=s12 flow=next", f"ok|{CODE}|{TEXT} ; reads=s12")

    def test_one_baseline_accepts_the_answers_of_two_builds(self):
        replay = "replay", self.write("case.tsv", ASM), "--subject"
        for code in "0c0088be", "0d0088be":
            self.wavefuzz(*replay, replying(f"ok|{code}|"), "--out", code, status=1)
            self.wavefuzz("baseline", "known.txt", code)
        for code, status in ("0c0088be", "known"), ("0d0088be", "known"), ("0e0088be", "changed"):
            self.wavefuzz(*replay, replying(f"ok|{code}|"), "--baseline", "known.txt", "--out", status + code, status=None)
            self.assertEqual([each["status"] for each in self.findings(status + code)], [status])

    def test_rows_of_version_2_do_the_same(self):
        shutil.copytree(ROOT / "triage/tests/answers-2", self.dir, dirs_exist_ok=True)
        for code, status in ("0c100880000080bf", 0), ("0d100880000080bf", 1):
            self.wavefuzz("replay", "--subject", replying(f"ok|{code}|"), "--baseline", "known.txt", status=status)


main()
