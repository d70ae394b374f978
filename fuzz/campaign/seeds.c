#include "fuzz/campaign/seeds.h"

#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/cases/inputs.h"

#define SAMPLE_SIZE 1200
#define INPUT_SIZE 96 // an input is closed once it has this many bytes
#define LONGEST_CASE 600
#define LONGEST_SEED 4096
#define WORD_LIMIT 32 // of a dictionary entry, in bytes

void wf_save_input(const char *folder, wf_span packed) {
  char *path = wf_text("%s/%016" PRIx64, folder, wf_hash(packed, 0));
  if (!wf_exists(path)) wf_write_file(path, packed);
  free(path);
}

void wf_sample_offer(wf_sample *sample, const wf_case *one) {
  if (one->input.size > LONGEST_CASE) return;
  size_t place = sample->offered++;
  if (place >= SAMPLE_SIZE)
    place = wf_hash((wf_span){(char *)&place, sizeof place}, sample->seed) % sample->offered;
  if (place >= SAMPLE_SIZE) return;
  if (!sample->cases) sample->cases = wf_allocate(SAMPLE_SIZE, sizeof *sample->cases);
  wf_case *kept = &sample->cases[place], trimmed = wf_case_trimmed(*one);
  char *input = wf_resize((char *)kept->input.data, trimmed.input.size, 1);
  *kept = (wf_case){
      one->verb, one->machine, {memcpy(input, trimmed.input.data, trimmed.input.size), trimmed.input.size}};
  sample->count += place == sample->count;
}

static int compare_targets(const void *a, const void *b) {
  return wf_target_number(&((const wf_case *)a)->machine->target) -
         wf_target_number(&((const wf_case *)b)->machine->target);
}

void wf_sample_save(wf_sample *sample, const char *folder) {
  wf_case *cases = sample->cases;
  if (cases) qsort(cases, sample->count, sizeof *cases, compare_targets);
  wf_buffer packed = {0};
  for (size_t i = 0; cases && i < sample->count; i++) {
    if (folder) (void)wf_pack_case(&packed, &cases[i]);
    if (folder && packed.size &&
        (packed.size >= INPUT_SIZE || i + 1 == sample->count || compare_targets(&cases[i], &cases[i + 1]))) {
      wf_save_input(folder, wf_buffer_span(&packed));
      packed.size = 0;
    }
    free((char *)cases[i].input.data);
  }
  wf_buffer_free(&packed);
  free(cases);
  *sample = (wf_sample){.seed = sample->seed + 1};
}

typedef struct {
  wf_buffer text;
  wf_map seen;
} dictionary;

static void add_entry(dictionary *to, wf_span entry) {
  if (entry.size > WORD_LIMIT || !wf_map_add(&to->seen, wf_hash(entry, 0))) return;
  wf_buffer_text(&to->text, "\"");
  for (size_t i = 0; i < entry.size; i++) {
    uint8_t c = wf_bytes_of(entry)[i];
    wf_buffer_printf(&to->text, c < ' ' || c > '~' || c == '"' || c == '\\' ? "\\x%02x" : "%c", c);
  }
  wf_buffer_text(&to->text, "\"\n");
}

static void add_word(void *context, const char *word) { add_entry(context, wf_span_of(word)); }

static void save_as(const char *folder, const char *name, const char *ending, wf_buffer *content) {
  char *path = wf_text("%s/%s%s", folder, name, ending);
  wf_write_file(path, wf_buffer_span(content));
  wf_buffer_free(content);
  free(path);
}

// One instruction of each form of each format.
static void write_isa(const wf_target *target, char *const folders[2], dictionary dictionaries[2]) {
  wf_buffer packed[2] = {0};
  wf_map forms = {0};
  for (size_t i = 0; i < wf_example_count(target); i++) {
    wf_unit unit;
    if (!wf_example(target, i, &unit) || wf_field_count(&unit) < 2 ||
        !wf_map_add(&forms, wf_hash_text(wf_form(&unit), wf_hash_text(wf_format(&unit), 0))))
      continue;
    char bytes[WF_MAX_BYTES], text[WF_MAX_TEXT];
    const wf_span inputs[2] = {{bytes, wf_encode(&unit, (uint8_t *)bytes)}, {text, wf_print(&unit, text)}};
    for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++)
      if (!wf_family_of(target->gpu)->has_programs || packed[verb].size < LONGEST_SEED)
        (void)wf_pack_case(&packed[verb], &(wf_case){verb, wf_machine_of(target), inputs[verb]});
    add_entry(&dictionaries[WF_DIS], inputs[WF_DIS]);
  }
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++)
    save_as(folders[verb], target->gpu->isa, "", &packed[verb]);
  wf_each_word(target, add_word, &dictionaries[WF_ASM]);
  wf_map_free(&forms);
}

void wf_write_seeds(const char *folder) {
  static const char *const syntax[] = {".l",       ".h",        " :: ",     "neg(",
                                       "abs(",     "sext(",     "lit(",     "lit64(",
                                       "hwreg(",   "sendmsg(",  "gpr_idx(", "swizzle(",
                                       "instid0(", "instskip(", "instid1(", "quad_perm:[0,1,2,3]",
                                       "mul:2",    "div:2",     "dfmt:",    "nfmt:",
                                       "attr0.x",  "off",       "0x",       "0.5",
                                       "-4.0",     "1e10",      "0xffff",   "0xffffffff",
                                       "<<",       ":[1,0,1]",  "[0:1]"};
  char *folders[2] = {wf_text("%s/bytes", folder), wf_text("%s/text", folder)};
  dictionary dictionaries[2] = {0};
  for (size_t i = 0; i < WF_FORM_SUFFIXES; i++) add_word(&dictionaries[WF_ASM], wf_form_suffixes[i]);
  for (size_t i = 0; i < WF_COUNT(syntax); i++) add_word(&dictionaries[WF_ASM], syntax[i]);
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) wf_make_folder(folders[verb]);
  for (size_t i = 0; i < wf_gpu_count(); i++) {
    wf_target modes[WF_MAX_MODES];
    (void)wf_gpu_modes(wf_gpu_at(i), modes);
    if (!strcmp(wf_gpu_at(i)->name, wf_gpu_at(i)->isa)) write_isa(modes, folders, dictionaries);
  }
  for (wf_verb verb = WF_DIS; verb <= WF_ASM; verb++) {
    save_as(folder, verb == WF_DIS ? "bytes" : "text", ".dict", &dictionaries[verb].text);
    wf_map_free(&dictionaries[verb].seen);
    free(folders[verb]);
  }
}
