"""Each aid to the search works in each engine: ISA coverage, the mutators, and a plug-in's own coverage."""
from support import ENGINES, ROOT, Test, main

# It has a branch for each of 16 values of its first byte, which means nothing to the tables, and dies in one.
MAZE = r"""
#include <stdlib.h>
#include "wavefuzz_plugin.h"
static volatile int way;
#define WAY(n) case n: way = n; break;
static wf_plugin_status decode(const char *c, const char *f, const uint8_t *b, size_t n, wf_plugin_reply *r) {
  switch (way = 0, n ? *b & 15 : 0) {
    WAY(1) WAY(2) WAY(3) WAY(4) WAY(5) WAY(6) WAY(7) WAY(8) WAY(9) WAY(10) WAY(11) WAY(12) WAY(13) WAY(14) WAY(15)
  }
  if (n >= 4 && b[3] == 0xbe && !b[1] && way == 15) abort();
  return (r->size = 4) <= n && b[3] == 0xbe && *b != 0xff ? WF_PLUGIN_OK : WF_PLUGIN_UNSUPPORTED;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "maze", "0", decode, 0};
"""
# It notes the top byte of each first word that it is given in a harness that an engine runs.
WITNESS = r"""
#include <stdio.h>
#include <stdlib.h>
#include "wavefuzz_plugin.h"
static wf_plugin_status decode(const char *c, const char *f, const uint8_t *b, size_t n, wf_plugin_reply *r) {
  FILE *seen = getenv("WAVEFUZZ_QUEUE") && !getenv("WAVEFUZZ_SERVE") ? fopen("seen", "a") : NULL;
  if (seen) fputc(n < 4 ? 0 : b[3], seen), fclose(seen);
  return WF_PLUGIN_REJECT;
}
const wf_plugin wavefuzz_plugin = {WF_PLUGIN_ABI, "witness", "0", decode, 0};
"""
COMPILERS = {"libfuzzer": ("clang", "-fsanitize=fuzzer-no-link"), "afl": ("afl-clang-fast",)}


class Aim(Test):
    def search(self, engine, aids):
        """The size of the corpus, and the opcodes, forms and classes that were reached."""
        out = f"{engine}-{aids}"
        self.wavefuzz("fuzz", "--cpu", "gfx900", "--against", "builtin", "--engine", engine, "--search", aids, "--cases", 8000, "--seed", 1, "--jobs", 1, "--out", out)
        formats = self.summary(out)["coverage"]["gfx900"].values()
        return len(list((self.dir / out).glob("corpus/*/*"))), sum(each["points"] for each in formats)

    def test_isa_coverage_grows_the_corpus_and_the_mutators_reach_further(self):
        for engine in ENGINES:
            with self.subTest(engine):
                plain, covered, aimed = (self.search(engine, aids) for aids in ("plain", "coverage", "aimed"))
                self.assertGreater(covered[0], 1.3 * plain[0])
                self.assertGreater(aimed[1], 1.2 * covered[1])

    def maze(self, engine):
        self.run_program(*COMPILERS[engine], "-O0", "-shared", "-fPIC", "-I", ROOT / "oracles", self.write("maze.c", MAZE), "-o", f"{engine}.so")
        return f"plugin:{engine}.so"

    def test_an_instrumented_plugin_guides_its_engine(self):
        """After it has died on one opcode the harness spares it that one, so there is a second to go on with."""
        for engine in ENGINES:
            with self.subTest(engine):
                printed = self.wavefuzz("fuzz", "--subject", self.maze(engine), "--cpu", "gfx900", "--only", "s_mov_b32,s_not_b32", "--search", "aimed", "--cases", 600, "--seed", 1,
                                        "--jobs", 1, "--out", engine, status=1).stdout
                self.assertIn("guided by the plug-in's coverage", printed)
                corpus = [path.read_bytes() for path in (self.dir / engine).glob("corpus/bytes/*")]
                self.assertGreater(len({each[4] & 15 for each in corpus if each[4:]}), 5)
                self.assertLess(len(corpus), 120, "the core's own coverage would keep many more")
                crash = next(each for each in self.findings(engine) if each["kind"] == "crash")
                self.reproduce(crash)

    def test_an_instrumented_plugin_sees_only_what_the_filters_pass(self):
        self.run_program(*COMPILERS["libfuzzer"], "-shared", "-fPIC", "-I", ROOT / "oracles", self.write("witness.c", WITNESS), "-o", "witness.so")
        self.wavefuzz("fuzz", "--subject", "plugin:witness.so", "--cpu", "gfx900", "--valid-only", "--only", "SOP*", "--skip", "SOP2,SOPK", "--search", "aimed",
                      "--cases", 300, "--jobs", 1, status=None)
        self.assertEqual(set((self.dir / "seen").read_bytes()), {0xBE, 0xBF})

    def test_a_plugin_for_the_other_engine_is_told_the_flags(self):
        message = self.wavefuzz("fuzz", "--subject", self.maze("afl"), "--engine", "libfuzzer", status=3).stderr
        self.assertIn("-fsanitize=fuzzer-no-link", message)


main()
