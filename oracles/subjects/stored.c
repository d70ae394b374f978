// Subjects that look answers up: recordings, and the replies in case files.
#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/cases/patterns.h"
#include "oracles/cases/recording.h"
#include "oracles/subjects/llvm/markers.h"

typedef struct {
  wf_case question;
  wf_answer answer;
} row;

typedef struct {
  wf_subject base;
  row *rows;
  size_t count;
  wf_map numbers; // of the rows, from 1, by key_of
  wf_arena arena;
  wf_buffer *texts;
  size_t text_count;
  char *shipped;    // the folder of the shipped recordings, one for each ISA, which are read when needed
  unsigned release; // of the shipped recordings; 0 for the oldest that each ISA has
  wf_map loaded;    // the GPUs that were asked about, and the files that were read for them
} stored;

// Spellings of one mode share their rows. So do the GPUs of one ISA in the shipped recordings, but those that
// the oldest release lacks have rows of their own.
static uint64_t key_of(const stored *self, const wf_case *one) {
  const wf_target *target = &one->machine->target;
  if (!one->machine->known || one->machine->ahead) return wf_case_hash(one);
  if (wf_is_kernel_case(one)) { // the GPUs of one ISA differ in their descriptors
    const wf_kernel_features features = wf_kernel_features_in(one->machine->cpu, one->machine->features);
    return wf_hash(one->input, wf_hash((wf_span){(const char *)&features, sizeof features},
                                       WF_VERB_COUNT * wf_target_number(target) + one->verb) +
                                   !!strstr(one->machine->features, "+xnack"));
  }
  uint64_t gpu = self->shipped ? (uintptr_t)wf_target_for_llvm(target, WF_NEWEST_LLVM).tables +
                                     wf_is_new_gpu(target->gpu)
                               : wf_target_number(target);
  return wf_hash(one->input, WF_VERB_COUNT * gpu + one->verb);
}

static void add_row(stored *self, row next) {
  if (wf_is_llvm(&self->base)) wf_classify_llvm_answer(&next.question, &next.answer);
  WF_PUSH(self->rows, self->count, next);
  *wf_map_at(&self->numbers, key_of(self, &next.question)) = self->count;
}

// Unless `about` is NULL, the rows are made those of that GPU.
static void load_rows(stored *self, const char *path, const wf_gpu *about) {
  wf_buffer file = wf_read_file(path);
  wf_recording recording;
  const char *why = wf_recording_open(wf_buffer_span(&file), &recording);
  wf_buffer_free(&file);
  self->base.name = wf_arena_copy(&self->arena, recording.name).data;
  self->base.version = wf_arena_copy(&self->arena, recording.version).data;
  for (wf_span rest = recording.rows; !why && rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    row next;
    why = wf_read_case(&line, &self->arena, &next.question);
    if (!why) why = wf_read_answer(line, next.question.verb, &self->arena, &next.answer);
    if (!why && about)
      next.question.machine =
          wf_machine_named(wf_span_of(about->name), wf_span_of(next.question.machine->features));
    if (!why) add_row(self, next);
  }
  if (why) wf_die(WF_EXIT_BAD_INPUT, "cannot use the recording %s: %s", path, why);
  WF_PUSH(self->texts, self->text_count, recording.text);
}

static void load_file(void *self, const char *path) { load_rows(self, path, NULL); }

// Loads the oldest release's recording, once. For `new_gpu`, which that release lacks, it is the newest's.
static void load_oldest(stored *self, const char *folder, const char *name, const wf_gpu *new_gpu) {
  if (!wf_map_add(&self->loaded, wf_hash_text(name, wf_hash_text(folder, new_gpu != NULL)))) return;
  char *oldest = wf_text("%s/%s%s" WF_RECORDING_SUFFIX, self->shipped, folder, name),
       *newest = wf_text("%s/llvm%d/%s%s" WF_RECORDING_SUFFIX, self->shipped, WF_NEWEST_LLVM, folder, name);
  if (self->release != WF_NEWEST_LLVM && !new_gpu && wf_exists(oldest))
    load_rows(self, oldest, NULL);
  else if (self->release != WF_OLDEST_LLVM && wf_exists(newest))
    load_rows(self, newest, new_gpu);
  free(oldest);
  free(newest);
}

static void load_shipped(stored *self, const wf_gpu *gpu) {
  if (!self->shipped || !wf_map_add(&self->loaded, gpu->number)) return;
  load_oldest(self, "", gpu->isa, wf_is_new_gpu(gpu) ? gpu : NULL);
  load_oldest(self, WF_KERNELS "/", gpu->isa, NULL);
}

static void ask(wf_subject *base, wf_limits limits, const wf_case *cases, size_t count, wf_answer *answers,
                wf_arena *arena) {
  (void)limits;
  stored *self = (stored *)base;
  (void)arena;
  for (size_t i = 0; i < count; i++) {
    if (cases[i].machine->known) load_shipped(self, cases[i].machine->target.gpu);
    uint64_t number = wf_map_get(&self->numbers, key_of(self, &cases[i]));
    wf_case trimmed = number ? cases[i] : wf_case_trimmed(cases[i]);
    if (trimmed.input.size != cases[i].input.size)
      number = wf_map_get(&self->numbers, key_of(self, &trimmed));
    answers[i] = number ? self->rows[number - 1].answer
                        : (wf_answer){WF_STATUS_UNRECORDED, {0}, wf_span_of("not recorded")};
  }
}

static void list(wf_subject *base, const wf_gpu *gpu, wf_case_sink sink) {
  stored *self = (stored *)base;
  for (size_t i = 0; i < wf_gpu_count(); i++)
    if (!gpu || gpu == wf_gpu_at(i)) load_shipped(self, wf_gpu_at(i));
  const wf_machine *recorded = NULL, *wanted = NULL;
  for (size_t i = 0; i < self->count; i++) {
    row each = self->rows[i]; // a copy, since the sink may ask questions that load more rows
    if (gpu && (!recorded || each.question.machine != recorded)) {
      recorded = each.question.machine;
      const wf_gpu *own = recorded->known ? recorded->target.gpu : NULL;
      bool fits = own == gpu || (own && self->shipped && !strcmp(own->isa, gpu->isa) &&
                                 wf_is_new_gpu(own) == wf_is_new_gpu(gpu));
      wanted = fits && recorded->ahead ? recorded
               : fits ? wf_machine_named(wf_span_of(gpu->name), wf_span_of(recorded->features))
                      : NULL;
    }
    if (gpu && wf_is_kernel_case(&each.question) && recorded->target.gpu != gpu) continue;
    if (gpu) each.question.machine = wanted;
    if (each.question.machine) sink.take(sink.context, &each.question, &each.answer);
  }
}

static void close_stored(wf_subject *base) {
  stored *self = (stored *)base;
  for (size_t i = 0; i < self->text_count; i++) wf_buffer_free(&self->texts[i]);
  wf_map_free(&self->numbers);
  wf_map_free(&self->loaded);
  wf_arena_free(&self->arena);
  free(self->texts);
  free(self->rows);
  free(self->shipped);
  free(self);
}

wf_subject *wf_open_expectations(void) {
  stored *self = wf_allocate(1, sizeof *self);
  self->base = (wf_subject){.kind = WF_SUBJECT_STORED,
                            .spec = "expected",
                            .name = WF_CASE_FILE_NAME,
                            .version = "-",
                            .ask = ask,
                            .close = close_stored,
                            .list = list};
  return &self->base;
}

void wf_expect(wf_subject *expectations, const wf_case *one, const wf_answer *answer) {
  stored *self = (stored *)expectations;
  row next = {*one,
              {answer->status, wf_arena_copy(&self->arena, answer->bytes),
               wf_arena_copy(&self->arena, answer->text)}};
  next.question.input = wf_arena_copy(&self->arena, one->input);
  add_row(self, next);
}

wf_subject *wf_open_shipped(unsigned release) {
  stored *self = (stored *)wf_open_expectations();
  self->base.name = "recorded";
  self->release = release;
  self->shipped = wf_data_path("recorded");
  if (!wf_is_folder(self->shipped))
    wf_die(WF_EXIT_CANNOT_RUN, "the shipped recordings are not in %s", self->shipped);
  return &self->base;
}

wf_subject *wf_open_recorded(const char *path) {
  char *end = NULL;
  unsigned long release = strtoul(path, &end, 10);
  if (!*path || (!*end && (release == WF_OLDEST_LLVM || release == WF_NEWEST_LLVM) && !wf_exists(path)))
    return wf_open_shipped((unsigned)release);
  stored *self = (stored *)wf_open_expectations();
  self->base.name = "recorded";
  wf_each_file(path, load_file, self);
  if (!self->text_count) wf_die(WF_EXIT_BAD_INPUT, "there is no recording in %s", path);
  return &self->base;
}
