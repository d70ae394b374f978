"""The commands, with input as people bring it."""
import filecmp
import subprocess

from support import ROOT, WAVEFUZZ, Test, main

SOURCE = "// café\nstart:\tv_mov_b32\tv0, v1\n\n  s_branch start"
CASES = "# café\nasm\tGFX900\t-\ts_nop 1\tok\t010080bf\ts_nop 1\n\ndis\tgfx900\t-\t000081BF\tok\t000081bf\ts_endpgm"


def savings(text):
    yield from (text.encode(), (text + "\n").encode(), text.replace("\n", "\r\n").encode())
    yield from (text.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"))


class Commands(Test):
    def test_bytes_in_every_spelling(self):
        for words in (("--hex", "05580dd701050200"), ("--hex", "05 58 0D D7 01 05 02 00"), ("--words", "D70D5805 00020501"),
                      ("--hex", "[0x05,0x58,0x0d,0xd7,0x1,0x05,0x02,0x00]"), ("--words=0xd70d5805,0x20501",)):
            self.assertEqual(self.wavefuzz("dis", "--cpu", "GFX1100", *words).stdout, "v_add_nc_i16 v5.h, v1.h, v2.h op_sel:[1,1,1]\n")
        for text in "0558d", "0xd70d5805", "xyz":
            self.wavefuzz("dis", "--cpu", "gfx1100", "--hex", text, status=2)

    def test_dis_carries_on_past_data(self):
        self.assertEqual(self.wavefuzz("dis", "--cpu", "gfx900", "--hex", "ffffffff 000081bf 07").stdout, ".long 0xffffffff\ns_endpgm\n.byte 0x07\n")

    def test_source_however_it_was_saved(self):
        for content in savings(SOURCE):
            self.assertEqual(self.wavefuzz("asm", "--cpu", "gfx900", "-o", "-", input=content, text=False).stdout.hex(), "0103007efeff82bf")

    def test_cases_however_they_were_saved(self):
        for content in savings(CASES):
            self.wavefuzz("replay", "--out", "out", self.write("cases.tsv", content))
            self.assertEqual(self.summary()["verdicts"]["agree"], 2)

    def test_an_assembly_error_shows_its_place_and_writes_nothing(self):
        self.write("a.s", "s_nop 0\n\tv_add_f32 v0, s1, s2\n")
        self.write("a.bin", "before")
        self.assertEqual(self.wavefuzz("asm", "--cpu", "gfx900", "-o", "a.bin", "a.s", status=2).stderr,
                         "a.s:2:20: error: too many scalar values for the constant bus\n\tv_add_f32 v0, s1, s2\n\t" + " " * 18 + "^\n")
        self.assertEqual((self.dir / "a.bin").read_text(), "before")

    def test_what_asm_refuses(self):
        for source, cause in [(".macro 1", "llvm-mc"),
                (".fill 1 << 40, 4, 0", "1 GiB"), ("s_nop " + "(" * 10000, "200 deep"), (";" + "x" * (1 << 20), "1 MiB"),
                ("v_mov_b32 v0, vcc_l", "neither a register nor a known symbol"), ("a:\na:", "already defined"),
                ("/* open", "does not end"), ("s_branch far\n.zero 200000\nfar:", "too far"), ("a = b + 1\nb = a + 1", "b -> a -> b")]:
            self.assertIn(cause, self.wavefuzz("asm", "--cpu", "gfx900", input=source, status=2).stderr)

    def test_mistakes_get_the_nearest_name(self):
        for words, hint in ((["fuz"], "fuzz"), (["fuzz", "--egine", "afl"], "--engine"), (["fuzz", "--cpu", "gfx90"], "gfx900"),
                            (["check", "--subject", "builtin"], "check SUBJECT"),
                            (["dis", "--cpu", "gfx1100", "--mattr", "+true16", "--hex", "00"], "real-true16")):
            self.assertIn(hint, self.wavefuzz(*words, status=2).stderr)

    def test_a_subject_with_nothing_after_its_colon_is_not_the_default_one(self):
        for subject in "llvm:", "recorded:", "pipe:", "plugin:":
            with self.subTest(subject):
                run = self.wavefuzz("replay", "--subject", subject, "--cpu", "gfx900", "--text", "s_nop 0", status=2)
                self.assertIn("nothing after its colon", run.stderr)

    def test_a_bad_row_is_named(self):
        self.write("cases.tsv", "asm\tgfx900\t-\ts_nop 0\ndis\tgfx900\t000080bf\n")
        self.assertIn("cases.tsv:2: expected four columns", self.wavefuzz("replay", "cases.tsv", status=2).stderr)

    def test_a_full_disk_is_an_error(self):
        self.assertIn("No space", self.wavefuzz("asm", "--cpu", "gfx900", "-o", "/dev/full", input="s_nop 0", status=3).stderr)

    def test_serve_answers_each_request_before_the_next(self):
        with subprocess.Popen([WAVEFUZZ, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
            self.assertRegex(server.stdout.readline(), r"^wavefuzz-pipe 1\twavefuzz\t\S+\n$")
            for request, reply in (("asm\tgfx900\t-\ts_nop\\t\\x31", "ok\t010080bf\ts_nop 1\n"), ("nonsense", "unsupported\t-\t"),
                                   ("dis\tgfx900\t-\t050001d101040000ff", "illegal\t050001d101040000\tv_add_f32_e64 v5, s1, s2\n"),
                                   ("dis\tgfx900\t-\tff02007e", "reject\t-\t"), ("asm\tgfx0\t-\ts_nop 0", "unsupported\t-\t")):
                print(request, file=server.stdin, flush=True)
                self.assertTrue(server.stdout.readline().startswith(reply), request)
        self.assertEqual(server.returncode, 0)

    def test_a_wrong_reply_is_a_finding_whose_text_stays_text(self):
        self.write("it's/cases.tsv", "asm\tgfx900\t-\ts_nop 1 ; '$(touch x)'\\x1b[2J\\xff\tok\t020080bf\t\\x1b[2J\n")
        printed = self.wavefuzz("replay", "--out", "it's/out", "it's/cases.tsv", status=1).stdout
        self.assertNotIn("\x1b", printed)
        (finding,) = self.findings("it's/out")
        self.assertEqual((finding["kind"], finding["format"]), ("meaning", 1))
        self.reproduce(finding)
        self.assertFalse((self.dir / "x").exists())

    def test_the_regression_cases_give_exactly_their_replies(self):
        self.wavefuzz("replay", ROOT / "seeds/regressions")
        for path in (ROOT / "seeds/regressions").iterdir():
            rows = [line.split("\t") for line in path.read_text().splitlines() if line and line[0] != "#"]
            for row, reply in zip(rows, self.ask("builtin", [row[:4] for row in rows])):
                self.assertEqual(reply[:2], row[4:6], row)
                if reply[1] != "-":
                    self.assertEqual(reply[2], row[6])

    def test_the_seeds_are_those_of_the_tables(self):
        self.wavefuzz("seeds", "seeds")
        for path in (self.dir / "seeds").rglob("*"):
            shipped = ROOT / path.relative_to(self.dir)
            self.assertTrue(path.is_dir() or filecmp.cmp(path, shipped, shallow=False), f"{shipped} is stale: run `./run seeds seeds`")


main()
