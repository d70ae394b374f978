// Telling which cases an LLVM can be asked, and asking the part of it that answers them.
#include "oracles/subjects/llvm/llvm.h"

#include <stdlib.h>

#include "isa/text/lexer.h"
#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/base/process.h"
#include "oracles/subjects/coverage/subject_coverage.h"
#include "oracles/subjects/llvm/kernel_tools.h"
#include "oracles/subjects/llvm/printing.h"
#include "oracles/subjects/llvm/triples.h"

#define SHORT_COMMIT 12 // hex digits

typedef struct {
  wf_subject base;
  char *program, *library, *version;
  wf_map words; // the GPUs and features that it knows
  wf_isolate *decoder;
  wf_buffer why_not_loaded;
  wf_fork_server server;
  wf_kernel_tools kernel_tools;
} llvm;

// A build of a checkout has its commit in a header, and not in what llvm-mc prints. The caller frees the
// text.
static char *with_commit(const char *program, wf_span version) {
  static const char mark[] = "#define LLVM_REVISION ";
  const char *slash = strrchr(program, '/');
  char *path =
      wf_text("%.*s/../include/llvm/Support/VCSRevision.h", slash ? (int)(slash - program) : 0, program);
  wf_buffer header = {0};
  const char *line =
                 slash && wf_try_read_file(path, &header) && header.size ? strstr(header.data, mark) : NULL,
             *commit = line ? line + strlen(mark) + strspn(line + strlen(mark), "R\"(") : "";
  char *text = strspn(commit, "0123456789abcdef") >= SHORT_COMMIT
                   ? wf_text("%.*s+%.*s", WF_SPAN_ARGS(version), SHORT_COMMIT, commit)
                   : wf_text("%.*s", WF_SPAN_ARGS(version));
  wf_buffer_free(&header);
  free(path);
  return text;
}

// An unknown -mcpu can give bytes for another GPU with no error, so the list is read first.
static void read_abilities(llvm *self) {
  wf_run run = wf_run_program((const char *[]){self->program, "--version", NULL}, NULL, (wf_span){0}, 60);
  const char *version = wf_span_find(wf_buffer_span(&run.output), "LLVM version ");
  if (!version) wf_die(WF_EXIT_CANNOT_RUN, "%s does not run: %.300s", self->program, run.errors.data);
  version += strlen("LLVM version ");
  self->version = with_commit(self->program, (wf_span){version, strcspn(version, " \n")});
  wf_run_free(&run);

  char *triple = wf_text("-triple=%s", wf_llvm_architecture(self->program, "gfx900"));
  run = wf_run_program((const char *[]){self->program, triple, "-mcpu=help", NULL}, NULL, (wf_span){0}, 60);
  free(triple);
  for (wf_span rest = wf_buffer_span(&run.errors); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (!wf_span_starts(line, "  ")) continue;
    line = wf_span_trim(line);
    (void)wf_map_add(&self->words, wf_hash(wf_span_cut(&line, ' '), 0));
  }
  if (!self->words.count) wf_die(WF_EXIT_CANNOT_RUN, "%s has no AMDGPU target", self->program);
  wf_run_free(&run);
}

// The machine as this LLVM spells it, or NULL. A feature that it lacks is off already.
static const wf_machine *translate(const llvm *self, const wf_machine *machine) {
  wf_span cpu = wf_span_of(wf_gpu_name(machine));
  bool known = wf_map_get(&self->words, wf_hash(cpu, 0));
  wf_buffer features = {0};
  for (wf_span rest = wf_span_of(strcmp(machine->features, "-") ? machine->features : ""); rest.size;) {
    wf_span feature = wf_span_cut(&rest, ',');
    bool off = wf_span_starts(feature, "-");
    wf_span name = wf_span_after(feature, off || wf_span_starts(feature, "+"));
    // LLVM 24 reads the settings of a target id from the features, though it no longer lists them.
    if (wf_map_get(&self->words, wf_hash(name, 0)) || wf_span_is(name, "xnack") ||
        wf_span_is(name, "sramecc"))
      wf_buffer_printf(&features, "%s%c%.*s", features.size ? "," : "", off ? '-' : '+', WF_SPAN_ARGS(name));
    else
      known &= off || !name.size;
  }
  const char *spelled =
      wf_features_for_llvm(wf_buffer_span(&features).data, (unsigned)strtoul(self->version, NULL, 10));
  const wf_machine *result = known ? wf_machine_named(cpu, wf_span_of(spelled)) : NULL;
  wf_buffer_free(&features);
  return result;
}

static const char *obstacle(const wf_case *one) {
  if (!one->machine || (one->machine->known && !wf_llvm_assembles(one->machine->target.gpu)))
    return "this LLVM does not know the GPU or a feature";
  if (one->verb == WF_ENC || one->verb == WF_KD) return "LLVM takes and gives no fields";
  if (wf_is_kernel_case(one))
    return one->machine->known && !one->machine->ahead ? NULL : "the core does not know the GPU";
  if (one->verb == WF_ASM)
    return wf_is_one_statement(one->input.data, one->input.size) ? NULL : "this is not one instruction";
  return wf_llvm_disassembles(one->machine->cpu) ? NULL : "LLVM has no disassembler for this GPU";
}

// A library may not load into this program, as when it was built with AddressSanitizer.
static bool load_library(llvm *self) {
  if (self->decoder || !self->library || self->why_not_loaded.size) return self->decoder;
  wf_buffer greeting = {0};
  self->decoder = wf_isolate_open(&wf_llvm_decoder, self->library, &greeting);
  if (!self->decoder)
    wf_buffer_printf(&self->why_not_loaded, "%.200s", greeting.size ? greeting.data : "it fails");
  self->base.survives_crashes = self->decoder;
  wf_buffer_free(&greeting);
  return self->decoder;
}

static void decode_by_library(llvm *self, const wf_mc *with, const size_t *chosen, size_t count) {
  size_t *scratch = memcpy(wf_allocate(count, sizeof *scratch), chosen, count * sizeof *scratch);
  wf_isolate_ask(self->decoder, with->limits, with->cases, scratch, count, with->answers, with->arena);
  wf_llvm_encode_decoded(with, chosen, count);
  free(scratch);
}

// With `as_printed`, the answers are those that wf_llvm_print describes.
static void answer_all(llvm *self, wf_limits limits, const wf_case *given, size_t count, wf_answer *answers,
                       wf_arena *arena, bool as_printed) {
  wf_case *cases = wf_allocate(count, sizeof *cases);
  size_t *chosen = wf_allocate(count, sizeof *chosen);
  for (size_t i = 0; i < count; i++) {
    cases[i] = given[i];
    cases[i].machine = i && given[i].machine == given[i - 1].machine ? cases[i - 1].machine
                                                                     : translate(self, given[i].machine);
    const char *why = obstacle(&cases[i]);
    answers[i] = why ? (wf_answer){WF_STATUS_UNSUPPORTED, {0}, wf_span_of(why)}
                     : (wf_answer){.status = WF_STATUS_UNRECORDED};
    if (!why && wf_is_kernel_case(&given[i]) &&
        wf_breaker_sift(limits.breaker, given, &(size_t){i}, 1, answers))
      answers[i] =
          wf_llvm_answer_kernel(&self->kernel_tools, limits, &given[i], cases[i].machine->features, arena);
  }
  // A run of llvm-mc has one verb and one machine.
  for (size_t first = 0; first < count; first++) {
    if (answers[first].status != WF_STATUS_UNRECORDED) continue;
    bool by_library = cases[first].verb == WF_DIS && !as_printed && load_library(self);
    size_t used = 0;
    for (size_t i = first; i < count; i++)
      if (answers[i].status == WF_STATUS_UNRECORDED && cases[i].verb == cases[first].verb &&
          cases[i].machine == cases[first].machine)
        chosen[used++] = i;
    const wf_mc with = {limits, self->program, &self->server, cases, answers, arena, self->base.coverage};
    if (by_library)
      decode_by_library(self, &with, chosen, used);
    else if (as_printed)
      wf_llvm_show_encoding(&with, chosen, used);
    else
      (cases[first].verb == WF_DIS ? wf_llvm_disassemble : wf_llvm_assemble)(&with, chosen, used);
  }
  free(chosen);
  free(cases);
}

static void ask(wf_subject *base, wf_limits limits, const wf_case *given, size_t count, wf_answer *answers,
                wf_arena *arena) {
  answer_all((llvm *)base, limits, given, count, answers, arena, false);
}

void wf_llvm_print(wf_subject *subject, const wf_case *cases, size_t count, wf_answer *answers,
                   wf_arena *arena) {
  answer_all((llvm *)subject, wf_usual_limits(subject), cases, count, answers, arena, true);
}

// An answer to `dis` does not come from the encoder, nor one to `asm` from the printer, so those are not run.
static void run_bare(wf_subject *base, const wf_case *given) {
  llvm *self = (llvm *)base;
  const wf_mc with = {wf_usual_limits(base), self->program, &self->server, .coverage = base->coverage};
  wf_case one = {given->verb, translate(self, given->machine), given->input};
  wf_mc_job job = one.verb == WF_DIS ? wf_llvm_decoding() : wf_llvm_assembling();
  job.options[1] = one.verb == WF_DIS ? "-show-encoding=false" : "-filetype=obj";
  if (!obstacle(&one)) wf_mc_run_bare(&with, &job, &one);
}

// The monitor is part of the fork server's library, which a static program does not load.
static wf_subject_coverage *open_coverage(const char *program, double timeout) {
  wf_subject_coverage *coverage = wf_subject_coverage_open(program, timeout);
  if (!coverage) return NULL;
  wf_fork_server server = {0};
  wf_run run =
      wf_run_forked(&server, (const char *[]){program, "--version", NULL},
                    (const char *[]){coverage->setting, WF_LLVM_SANITIZER_SETTINGS, NULL}, (wf_span){0}, 60);
  wf_run_free(&run);
  wf_fork_server_stop(&server);
  coverage->run_bare = run_bare;
  coverage->has_stacks_of_hangs = true;
  if (coverage->monitor->is_attached) return coverage;
  wf_subject_coverage_close(coverage);
  return NULL;
}

static void forget(wf_subject *base) {
  if (((llvm *)base)->decoder) wf_isolate_forget(((llvm *)base)->decoder);
}

static void close_llvm(wf_subject *base) {
  llvm *self = (llvm *)base;
  if (self->decoder) wf_isolate_close(self->decoder);
  wf_fork_server_stop(&self->server);
  wf_kernel_tools_close(&self->kernel_tools);
  wf_map_free(&self->words);
  free(self->program);
  free(self->library);
  wf_buffer_free(&self->why_not_loaded);
  free(self->version);
  free(self);
}

bool wf_runs_llvm_mc(const wf_subject *subject) { return subject->close == close_llvm; }

void wf_put_decoding_route(wf_buffer *out, wf_subject *subject) {
  llvm *self = (llvm *)subject;
  wf_buffer_printf(out, "LLVM %s decodes through ", self->version);
  if (load_library(self))
    wf_buffer_printf(out, "%s, which its llvm-mc loads", self->library);
  else if (subject->coverage)
    wf_buffer_printf(out, "%s, which is instrumented", self->program);
  else if (self->library)
    wf_buffer_printf(out, "%s, since its library does not load here: %s", self->program,
                     self->why_not_loaded.data);
  else
    wf_buffer_printf(out, "%s, which loads no libLLVM; that is slower, and a crash has no stack",
                     self->program);
}

wf_subject *wf_open_llvm(const char *which, double timeout) {
  llvm *self = wf_allocate(1, sizeof *self);
  self->program = wf_find_llvm_mc(which);
  wf_subject_coverage *coverage = open_coverage(self->program, timeout);
  self->library = coverage ? NULL : wf_find_llvm_library(self->program);
  read_abilities(self);
  self->kernel_tools = (wf_kernel_tools){self->program, .coverage = coverage};
  self->base = (wf_subject){.kind = WF_SUBJECT_LIVE,
                            .name = "llvm",
                            .version = self->version,
                            .tool = strchr(which, '/') ? self->program : strrchr(self->program, '/') + 1,
                            .program = self->program,
                            .slow_assembler = true,
                            .survives_crashes = self->library,
                            .timeout = timeout,
                            .offers = wf_read_offers(WF_FILE_OFFER),
                            .coverage = coverage,
                            .ask = ask,
                            .close = close_llvm,
                            .forget = forget};
  return &self->base;
}
