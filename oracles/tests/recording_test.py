"""Recordings: making them, reading them with no LLVM, and refusing damaged ones."""
import struct

from support import GCN_ISAS, R600_ISAS, ROOT, Test, main

SHIPPED = ROOT / "oracles/recorded"


class Recordings(Test):
    def rows(self, path):
        return [line.split("\t") for line in self.run_program("zstd", "-dc", path).stdout.splitlines() if line[0] != "#"]

    def test_each_isa_is_recorded_by_each_release_that_has_it(self):
        def isas_in(folder):
            return {path.name.removesuffix(".tsv.zst") for path in folder.glob("*.zst")}

        replies = self.ask("llvm:22", [("asm", isa, "-", "s_nop 0") for isa in GCN_ISAS])
        self.assertEqual(isas_in(SHIPPED), {isa for isa, reply in zip(GCN_ISAS, replies) if reply[0] == "ok"} | set(R600_ISAS))
        self.assertEqual(isas_in(SHIPPED / "llvm24"), set(GCN_ISAS))
        for folder in SHIPPED, SHIPPED / "llvm24":
            self.assertEqual(isas_in(folder / "kernels"), isas_in(folder) - set(R600_ISAS))
        self.assertLess(sum(path.stat().st_size for path in SHIPPED.rglob("*.zst")), 15_000_000)

    def test_the_shipped_recordings_replay_clean(self):
        for release, folder in ("22", SHIPPED), ("24", SHIPPED / "llvm24"):
            self.wavefuzz("replay", "--against", f"recorded:{release}", "--out", f"out{release}", *folder.glob("*.zst"), folder / "kernels", env={"PATH": ""})
            self.assertGreater(self.summary(f"out{release}")["verdicts"]["agree"], 0.9 * self.summary(f"out{release}")["cases"])

    def test_the_oldest_release_that_has_the_gpu_answers_unless_one_is_named(self):
        requests = [("asm", cpu, "-", "v_add_f32_e64 v4, v8, v12") for cpu in ("gfx1100", "gfx1310")]
        for subject, fills in ("recorded", ["00", "02"]), ("recorded:22", ["00", "-"]), ("recorded:24", ["02", "02"]):
            self.assertEqual([reply[1][-2:] for reply in self.ask(subject, requests)], fills, subject)

    def test_a_gpu_that_only_the_newest_release_has_is_held_to_that(self):
        requests = [("asm", cpu, "+wavefrontsize32,+real-true16", "v_add_f32_e64 v4, v8, v12") for cpu in ("gfx1154", "gfx1150")]
        self.assertEqual([reply[1][-2:] for reply in self.ask("recorded", requests)], ["02", "00"])
        self.wavefuzz("sweep", "--cpu", "gfx1154,gfx1150", "--depth", "opcodes", "--out", "out")

    def test_a_renewed_recording_keeps_a_mode_that_the_sweep_lacks(self):
        cases = self.write("old.tsv", "dis\tgfx1250\t+wavefrontsize64\t000080bf\ndis\tgfx900\t-\t000080bf\n")
        self.wavefuzz("record", "--subject", "llvm:22", "--cpu", "gfx1250", "--skip", "kernels", "--depth", "opcodes", "-o", "new.zst", cases)
        machines = {(row[1], row[2]) for row in self.rows("new.zst")}
        self.assertTrue(("gfx1250", "+wavefrontsize64") in machines and ("gfx900", "-") not in machines)

    def test_a_corpus_is_recorded_tonight_and_checked_tomorrow(self):
        header = b"B1" + struct.pack("<H", 0x2C1)
        self.write("night/corpus/bytes/a", header + bytes.fromhex("d3a65303" "ff02007e"))
        self.write("night/summary.json", "{}")
        self.wavefuzz("record", "--subject", "llvm:22", "--cpu", "gfx900", "-o", "new.zst", "night")
        rows = self.rows("new.zst")
        self.assertEqual(rows, sorted(rows, key="\t".join))
        self.assertIn("crash", [row[4] for row in rows if row[3] == "ff02007e"])
        texts = {row[3] for row in rows if row[0] == "asm"}
        self.assertEqual([row for row in rows if row[0] == "dis" and row[4] == "ok" and row[6] not in texts], [])
        self.wavefuzz("replay", "--against", "recorded:new.zst", "--out", "out", "night", env={"PATH": ""})
        self.assertEqual((self.summary()["compared"], self.summary()["verdicts"]["unrecorded"]), (2, 0))

    def test_a_damaged_recording_is_refused_by_name(self):
        whole = (SHIPPED / "gfx900.tsv.zst").read_bytes()
        text = self.run_program("zstd", "-dc", SHIPPED / "gfx900.tsv.zst", text=False).stdout

        def pack(changed):
            return self.run_program("zstd", "-c", input=changed, text=False).stdout

        for name, content in (("cut", whole[:-100]), ("empty", b""), ("flipped", whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]),
                              ("edited", pack(text.replace(b"v_add_f32", b"v_sub_f32", 1))), ("shortened", pack(text[:text.index(b"\ndis") + 1])),
                              ("newer", pack(text.replace(b"recording 1", b"recording 9", 1)))):
            self.write(f"{name}.zst", content)
            for words in ("replay", f"{name}.zst"), ("fuzz", "--cpu", "gfx900", "--against", f"recorded:{name}.zst"):
                self.assertIn(f"recording {name}.zst", self.wavefuzz(*words, status=2).stderr)

    def test_a_reference_that_answers_nothing_is_no_pass(self):
        self.wavefuzz("replay", "--against", f"recorded:{SHIPPED}/gfx900.tsv.zst", "--cpu", "gfx1100", "--hex", "000080bf", status=3)


main(needs=["llvm-mc-22"])
