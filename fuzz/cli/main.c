#include <malloc.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/base/version.h"

#define MACHINE (TAKES(CPU) | TAKES(MATTR))
#define SUBJECT (TAKES(SUBJECT) | TAKES(TIMEOUT))
#define READING (TAKES(DIALECT) | TAKES(REQUIRE_FIELDS) | TAKES(OMIT) | TAKES(ALIASES))
#define FILTER (TAKES(VALID_ONLY) | TAKES(CANONICAL) | TAKES(ONLY) | TAKES(SKIP))
#define ACCEPTING (TAKES(BASELINE) | TAKES(FAIL_ON))
#define JUDGED                                                                                           \
  (SUBJECT | FILTER | READING | TAKES(AGAINST) | TAKES(MATTR) | TAKES(OUT) | TAKES(STRICT) | ACCEPTING | \
   TAKES(PREVIOUS))
#define SEARCHED                                                                                     \
  (JUDGED | TAKES(CODE) | TAKES(CPU) | TAKES(LIKE) | TAKES(JOBS) | TAKES(SHARD) | TAKES(SHARD_SET) | \
   TAKES(DEPTH) | TAKES(PATCH))

static const command commands[] = {
    {"check", "SUBJECT [OPTIONS]",
     "Say what a subject offers, how its replies are read, and which options suit it",
     "plugin:decoder.so --cpu gfx700", MACHINE | READING | TAKES(TIMEOUT), 1, run_check},
    {"fuzz", "[OPTIONS]", "Search for faults with a coverage-guided engine",
     "--subject llvm --cpu gfx900 --time 60",
     SEARCHED | TAKES(ENGINE) | TAKES(TIME) | TAKES(CASES) | TAKES(SEED) | TAKES(SEARCH), 0, run_fuzz},
    {"sweep", "[OPTIONS]", "Judge the systematic cases: every opcode, form and field",
     "--subject llvm --cpu gfx1100", SEARCHED | TAKES(EXHAUSTIVE), 0, run_sweep},
    {"instrument", "SOURCE -o DIR [OPTIONS]",
     "Build a checkout of LLVM as a subject with assertions, sanitizers and coverage",
     "llvm-project --with llvm:22 -o inside", TAKES(WITH) | TAKES(OUTPUT) | TAKES(JOBS), 1, run_instrument},
    {"diff", "OLD NEW [OPTIONS] [PATH...]", "List every answer that differs between two subjects",
     "llvm:19 llvm:22 --cpu gfx1100",
     MACHINE | FILTER | TAKES(DIALECT) | TAKES(LIKE) | TAKES(TIMEOUT) | TAKES(JOBS) | TAKES(DEPTH) |
         TAKES(PATCH) | TAKES(FORMAT) | TAKES(OUTPUT),
     SIZE_MAX, run_diff},
    {"replay", "[OPTIONS] PATH... | --cpu CPU (--hex BYTES | --text LINE)",
     "Judge case files, corpora, recordings or one case", "--subject llvm --cpu gfx900 --hex f7040a4c",
     JUDGED | TAKES(CODE) | TAKES(CPU) | TAKES(LIKE) | TAKES(HEX) | TAKES(WORDS) | TAKES(TEXT), SIZE_MAX,
     run_replay},
    {"triage", "[OPTIONS] PATH...", "Turn the crash files of the harnesses into findings",
     "--out triaged crash-*", JUDGED, SIZE_MAX, run_triage},
    {"report", "DIR [ID...] [OPTIONS]", "Print the findings of a run for people, CI, a bug tracker or lit",
     "wavefuzz-out --format markdown", TAKES(FORMAT) | ACCEPTING | TAKES(OUTPUT), SIZE_MAX, run_report},
    {"coverage", "[OPTIONS] PATH...", "List what a test suite leaves untested, or write lit tests for it",
     "--cpu gfx1100 llvm/test/MC/AMDGPU llvm/test/MC/Disassembler/AMDGPU",
     MACHINE | TAKES(LLVM) | TAKES(SUBJECT) | TAKES(ONLY) | TAKES(SKIP) | TAKES(DEPTH) | TAKES(FORMAT) |
         TAKES(OUTPUT),
     SIZE_MAX, run_coverage},
    {"compare", "DIR SUBJECT... [OPTIONS]",
     "Ask the findings of a run of other subjects, such as other releases", "wavefuzz-out llvm:19 llvm:22",
     READING | TAKES(TIMEOUT) | TAKES(FORMAT) | TAKES(OUTPUT), SIZE_MAX, run_compare},
    {"merge", "--out DIR [OPTIONS] DIR...", "Join the findings, counts, coverage and corpora of several runs",
     "--out night shard-*", TAKES(OUT) | TAKES(SHARD_SET) | ACCEPTING, SIZE_MAX, run_merge},
    {"baseline", "FILE [--prune] DIR...", "Accept the findings of these runs as known",
     "known.txt wavefuzz-out", TAKES(PRUNE), SIZE_MAX, run_baseline},
    {"regress", "-o FILE PATH...",
     "Add findings, or those of whole runs, to a case file with their right answers",
     "-o regressions.tsv wavefuzz-out/findings/32b363bba830", TAKES(OUTPUT), SIZE_MAX, run_regress},
    {"record", "--subject S -o FILE [OPTIONS] [PATH...]",
     "Record a subject's answers to the generated cases and to any others",
     "--subject llvm:22 --cpu gfx900 -o gfx900.tsv.zst wavefuzz-out",
     SUBJECT | MACHINE | TAKES(DIALECT) | TAKES(LIKE) | TAKES(OUTPUT) | TAKES(DEPTH) | TAKES(ONLY) |
         TAKES(SKIP),
     SIZE_MAX, run_record},
    {"import", "-o FILE [OPTIONS] PATH...", "Make cases of code objects, .s files and lit tests",
     "-o kernels.tsv kernel.hsaco", MACHINE | TAKES(DEFSYM) | TAKES(OUTPUT), SIZE_MAX, run_import},
    {"dis", "[OPTIONS] (FILE | --hex BYTES | --words WORDS)",
     "Disassemble bytes, a code object, a bundle or a host library", "--cpu gfx1100 --hex 0239047f",
     MACHINE | TAKES(LLVM) | TAKES(HEX) | TAKES(WORDS) | TAKES(EXACT) | TAKES(FIELDS) | TAKES(EFFECTS) |
         TAKES(RAW),
     1, run_dis},
    {"asm", "--cpu CPU [OPTIONS] [FILE]", "Assemble a file, or standard input",
     "--cpu gfx900 -o kernel.bin kernel.s", MACHINE | TAKES(LLVM) | TAKES(DEFSYM) | TAKES(OUTPUT), 1,
     run_asm},
    {"fields", "--cpu CPU [FORMAT | MNEMONIC]", "List the names, bits and meanings of the fields",
     "--cpu gfx900 v_fma_f32", MACHINE, 1, run_fields},
    {"serve", "[OPTIONS]", "Answer requests of the pipe protocol on standard input",
     "--subject llvm:22 < cases.tsv", SUBJECT | TAKES(LLVM), 0, run_serve},
    {"bench", "[OPTIONS] [FILE...]", "Measure speed beside LLVM and the bare engines",
     "--cpu gfx900 --time 10", MACHINE | TAKES(SUBJECT) | TAKES(TIME) | TAKES(DEPTH) | TAKES(FORMAT),
     SIZE_MAX, run_bench},
    {"learn", "--subject S --cpu NEW --like KNOWN [OPTIONS]",
     "Draft the table rows of a new GPU from a subject's answers",
     "--subject llvm:22 --cpu gfx950 --like gfx942", SUBJECT | MACHINE | TAKES(LIKE), 0, run_learn},
    {"seeds", "DIR", "Write the starting corpora and dictionaries, made from the tables", "seeds", 0, 1,
     run_seeds},
};

static wf_buffer overview(void) {
  wf_buffer text = {0};
  wf_buffer_text(
      &text, "usage: wavefuzz COMMAND [OPTIONS]\n\nFinds bugs in decoders and assemblers for AMD GPUs.\n\n");
  for (size_t i = 0; i < WF_COUNT(commands); i++)
    wf_buffer_printf(&text, "  %-12s%s\n", commands[i].name, commands[i].summary);
  wf_buffer_text(&text, "\n`wavefuzz COMMAND --help` lists a command's options.");
  return text;
}

static wf_exit dispatch(int count, char **words) {
  const char *names[WF_COUNT(commands)];
  for (size_t i = 0; i < WF_COUNT(commands); i++) {
    names[i] = commands[i].name;
    if (strcmp(words[0], names[i]) != 0) continue;
    arguments given = read_arguments(&commands[i], count - 1, words + 1);
    llvm_option(&given);
    like_option(&given);
    if (commands[i].run != run_record) check_output_option(&given); // a recording is renewed in place
    wf_exit status = commands[i].run(&given);
    free(given.paths);
    wf_names_free(&given.code), wf_names_free(&given.symbols);
    return status;
  }
  wf_buffer text = {0};
  if (!strcmp(words[0], "--version"))
    wf_buffer_text(&text, "wavefuzz " WF_VERSION);
  else if (!strcmp(words[0], "--help") || !strcmp(words[0], "-h") || !strcmp(words[0], "help"))
    text = overview();
  else
    fail_unknown("command", words[0], "", names, WF_COUNT(names));
  wf_buffer_text(&text, "\n");
  wf_output(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return WF_EXIT_CLEAN;
}

int main(int argc, char **argv) {
  if (argc < 2) wf_die(WF_EXIT_BAD_INPUT, "%s", overview().data);
#ifdef M_TRIM_THRESHOLD // each batch needs what the last one freed, and fresh pages are slow
  (void)mallopt(M_MMAP_THRESHOLD, 32 << 20);
  (void)mallopt(M_TRIM_THRESHOLD, 128 << 20);
#endif
  wf_exit status = dispatch(argc - 1, argv + 1);
  wf_flush();
  return (int)status;
}
