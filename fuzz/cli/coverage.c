// wavefuzz coverage: what a test suite leaves untested.
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/subjects/llvm/llvm.h"
#include "oracles/subjects/llvm/printing.h"
#include "oracles/subjects/llvm/triples.h"
#include "triage/gaps/gaps.h"
#include "triage/gaps/gaps_report.h"
#include "triage/report/lit.h"

// The LLVM of --subject, or NULL without that option.
static wf_subject *named_llvm(const arguments *given) {
  wf_subject *llvm = VALUE(given, SUBJECT) ? subject_option(given, OPTION_SUBJECT, NULL) : NULL;
  if (llvm && !wf_runs_llvm_mc(llvm))
    wf_die(WF_EXIT_BAD_INPUT,
           "coverage tries its tests on llvm-mc, so --subject must be llvm[:VERSION|:/PREFIX]");
  return llvm;
}

// New tests are for the release of --llvm, or else of --subject, or else like most of those that were read.
static unsigned release_for(const arguments *given, const wf_subject *llvm, const wf_suite *suite) {
  bool is_newer = llvm ? wf_llvm_release(llvm->name, llvm->version) > WF_OLDEST_LLVM
                       : suite->subarch_cases > suite->mcpu_cases;
  return (unsigned)number_option(given, OPTION_LLVM, WF_OLDEST_LLVM, WF_NEWEST_LLVM,
                                 is_newer ? WF_NEWEST_LLVM : WF_OLDEST_LLVM);
}

// The LLVM in PATH that is of this release, or NULL.
static wf_subject *installed_llvm(const arguments *given, unsigned release) {
  char *numbered = wf_installed_llvm_mc(release), *any = wf_installed_llvm_mc(0),
       *spec = numbered ? wf_text("llvm:%u", release) : wf_text("llvm");
  wf_subject *llvm = any ? subject_option(given, OPTION_SUBJECT, wf_intern(wf_span_of(spec))) : NULL;
  free(numbered), free(any), free(spec);
  if (!llvm || wf_llvm_release(llvm->name, llvm->version) == release) return llvm;
  wf_subject_close(llvm);
  return NULL;
}

// `llvm` may be NULL.
static void try_tests(wf_lit *tests, wf_subject *llvm) {
  if (llvm) wf_lit_keep_passing(tests, llvm);
  if (tests->failing)
    (void)fprintf(stderr,
                  "Left out %zu that LLVM %s fails; `wavefuzz sweep --subject %s` reports its faults\n",
                  tests->failing, llvm->version, llvm->spec);
  size_t untried = llvm ? tests->unchecked : tests->count;
  if (untried)
    (void)fprintf(stderr,
                  "%zu were not tried, and some may fail: name an LLVM that knows the GPU, with "
                  "--subject llvm:/PREFIX\n",
                  untried);
}

static void add_tests(void *tests, const wf_unit *unit) { wf_lit_add_unit(tests, unit); }

static void print_uncounted(const wf_suite *suite) {
  wf_buffer text = {0};
  wf_put_uncounted(suite, &text);
  if (text.size) (void)fputs(text.data, stderr);
  wf_buffer_free(&text);
}

static void check_targets(const arguments *given, const wf_suite *suite) {
  if (VALUE(given, MATTR) && !VALUE(given, CPU)) wf_die(WF_EXIT_BAD_INPUT, "--mattr needs --cpu");
  for (size_t i = 0; i < suite->target_count; i++)
    if (!wf_llvm_assembles(suite->targets[i].gpu))
      wf_die(WF_EXIT_BAD_INPUT, "coverage is for GCN and later: LLVM has no assembler or disassembler for %s",
             suite->targets[i].gpu->name);
}

wf_exit run_coverage(const arguments *given) {
  enum { TEXT, JSON, LIT };
  static const char *const formats[] = {"text", "json", "lit"};
  size_t format = choice_option(given, OPTION_FORMAT, formats, WF_COUNT(formats));
  if (!given->path_count)
    wf_die(WF_EXIT_BAD_INPUT, "coverage needs lit tests, case files or code, or folders of them");
  wf_target *targets = NULL;
  wf_suite suite = {.filter = filter_option(given)};
  if (VALUE(given, CPU)) {
    suite.target_count = targets_option(given, &targets);
    suite.targets = targets;
    suite.assumed = strchr(VALUE(given, CPU), ',') ? NULL : machine_option(given);
  }
  check_targets(given, &suite);
  wf_subject *llvm = named_llvm(given);
  wf_read_suite(&suite, given->paths, given->path_count);
  if (!suite.isa_count) {
    print_uncounted(&suite);
    wf_die(WF_EXIT_BAD_INPUT, "there is no test of an instruction here; code that names no GPU needs --cpu");
  }
  wf_lit tests = {.release = release_for(given, llvm, &suite)};
  bool is_deep = depth_option(given, WF_OPCODES) > WF_OPCODES;
  const wf_gap_closers closers = {add_tests, &tests, is_deep, is_deep || VALUE(given, MATTR)};
  wf_find_gaps(&suite, tests.release, format == LIT ? &closers : NULL);
  if (format == LIT) {
    print_uncounted(&suite);
    if (!llvm && tests.count) llvm = installed_llvm(given, tests.release);
    try_tests(&tests, llvm);
    if (VALUE(given, OUTPUT)) wf_lit_append(&tests, llvm, VALUE(given, OUTPUT));
    wf_lit_write(&tests, VALUE(given, OUTPUT));
  } else {
    wf_buffer text = {0};
    (format == JSON ? wf_gaps_json : wf_gaps_text)(&suite, &text);
    wf_write_file(VALUE(given, OUTPUT) ? VALUE(given, OUTPUT) : "-", wf_buffer_span(&text));
    wf_buffer_free(&text);
  }
  if (llvm) wf_subject_close(llvm);
  wf_suite_free(&suite);
  free(targets);
  return WF_EXIT_CLEAN;
}
