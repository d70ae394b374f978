#include "oracles/code/real_code.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/code/import.h"

// An assembled statement is held here until the next ones are, since its case includes the bytes that follow
// it.
typedef struct {
  const wf_machine *machine;
  wf_buffer bytes;
  size_t *starts, count;
} assembly;

typedef struct {
  wf_real_code *code;
  bool in_folder, has_code;
  assembly *assemblies; // one for each machine of the file in hand
  size_t assembly_count;
} reading;

static void count(wf_real_code *code, wf_case one) {
  if (wf_map_add(&code->counts, wf_case_hash(&one))) wf_cases_add(&code->by_verb[one.verb], one);
}

static void count_bytes(wf_real_code *code, const wf_case *bytes) {
  char room[WF_MAX_TEXT];
  wf_case fields;
  count(code, *bytes);
  if (wf_as_fields(bytes, room, &fields)) count(code, fields);
}

// The target that is most like a machine, among those with its instructions and its wave size; or NULL.
static const wf_machine *stand_in_for(const wf_real_code *code, const wf_machine *own) {
  const wf_target *best = NULL;
  int best_score = -1;
  if (!code->target_count || !own->known) return own->known ? own : NULL;
  for (const wf_target *each = code->targets; each < code->targets + code->target_count; each++) {
    int score = 2 * (each->gpu == own->target.gpu) + (each->true16 == own->target.true16);
    if (score > best_score && each->wave64 == own->target.wave64 &&
        !strcmp(each->gpu->isa, own->target.gpu->isa))
      best = each, best_score = score;
  }
  return best ? wf_machine_of(best) : NULL;
}

static void add_statement(reading *to, const wf_case *statement) {
  wf_unit unit;
  uint8_t bytes[WF_MAX_BYTES];
  size_t at = 0;
  count(to->code, *statement);
  if (wf_case_unit(statement, &unit) != WF_VALID) return;
  while (at < to->assembly_count && to->assemblies[at].machine != statement->machine) at++;
  if (at == to->assembly_count)
    WF_PUSH(to->assemblies, to->assembly_count, ((assembly){.machine = statement->machine}));
  assembly *own = &to->assemblies[at];
  WF_PUSH(own->starts, own->count, own->bytes.size);
  wf_buffer_add(&own->bytes, (wf_span){(char *)bytes, wf_encode(&unit, bytes)});
}

static void add_assemblies(reading *reading) {
  for (assembly *each = reading->assemblies; each < reading->assemblies + reading->assembly_count; each++) {
    size_t most = wf_lookahead(&each->machine->target);
    for (size_t i = 0; i < each->count; i++)
      count_bytes(
          reading->code,
          &(wf_case){WF_DIS, each->machine,
                     wf_span_first(wf_span_after(wf_buffer_span(&each->bytes), each->starts[i]), most)});
    wf_buffer_free(&each->bytes);
    free(each->starts);
  }
  free(reading->assemblies);
  reading->assemblies = NULL, reading->assembly_count = 0;
}

static void take(void *context, const wf_case *found, const wf_answer *expected) {
  reading *to = context;
  wf_case one = {found->verb, stand_in_for(to->code, found->machine), found->input};
  wf_unit unit;
  char text[WF_MAX_TEXT];
  (void)expected;
  to->has_code = true;
  if (!one.machine) {
    (void)wf_names_add(&to->code->other_gpus, wf_gpu_name(found->machine));
    return;
  }
  to->code->instructions++;
  if (one.verb == WF_ASM) add_statement(to, &one);
  if (one.verb != WF_DIS) return;
  count_bytes(to->code, &one);
  if (wf_case_unit(&one, &unit) == WF_VALID && !wf_inexpressible_bits(&unit, NULL))
    count(to->code, (wf_case){WF_ASM, one.machine, {text, wf_print(&unit, text)}});
}

static void add_file(void *context, const char *path) {
  reading *to = context;
  const wf_real_code *code = to->code;
  wf_buffer file = wf_read_file(path);
  wf_importer importer = {.path = path, .sink = {take, to}};
  to->has_code = false;
  const char *why = wf_import(&importer, wf_buffer_span(&file));
  for (size_t i = 0, count = why == wf_import_no_gpu && code->names_gpus ? code->target_count : 0; i < count;
       i++) {
    if (!wf_starts_gpu(code->targets, i)) continue;
    importer.machine = wf_machine_of(&code->targets[i]);
    why = wf_import(&importer, wf_buffer_span(&file));
  }
  if (why && !(importer.is_intact && (to->in_folder || to->has_code)))
    wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  if (!to->has_code) (void)wf_names_add(&to->code->passed_over, path);
  add_assemblies(to);
  wf_buffer_free(&file);
}

void wf_real_code_add(wf_real_code *code, const char *path) {
  wf_each_file(path, add_file, &(reading){code, .in_folder = wf_is_folder(path)});
}

typedef struct {
  wf_case one;
  size_t count, place;
} counted_case;

static int compare_counts(const void *a, const void *b) {
  const counted_case *first = a, *second = b;
  if (first->count != second->count) return first->count > second->count ? -1 : 1;
  return first->place < second->place ? -1 : 1;
}

void wf_real_code_sort(wf_real_code *code) {
  for (wf_cases *list = code->by_verb; list < code->by_verb + WF_VERB_COUNT; list++) {
    counted_case *all = wf_allocate(list->count, sizeof *all);
    for (size_t i = 0; i < list->count; i++)
      all[i] = (counted_case){list->cases[i], wf_map_get(&code->counts, wf_case_hash(&list->cases[i])), i};
    qsort(all, list->count, sizeof *all, compare_counts);
    for (size_t i = 0; i < list->count; i++) list->cases[i] = all[i].one;
    free(all);
  }
}

void wf_real_code_free(wf_real_code *code) {
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++) wf_cases_free(&code->by_verb[verb]);
  wf_map_free(&code->counts);
  wf_names_free(&code->other_gpus);
  wf_names_free(&code->passed_over);
}
