#include "oracles/judge/habits.h"

#include <ctype.h>
#include <stdlib.h>

#include "oracles/base/process.h"
#include "oracles/judge/claims.h"
#include "oracles/judge/effects.h"
#include "oracles/judge/field_names.h"

#define LONGEST_NAME 64
#define SEVERAL UINT64_MAX // opcodes have this name

static bool gives_text(const wf_answer *answer) {
  return answer->status == WF_STATUS_OK && wf_span_trim(answer->text).size;
}

static bool gives_mnemonic(const wf_answer *answer) {
  return answer->status == WF_STATUS_OK && wf_name_given(answer->text).size;
}

static bool gives_effects(const wf_answer *answer) {
  return answer->status == WF_STATUS_OK && wf_gives_effects(answer->text);
}

static bool gives_literal(const wf_answer *answer) {
  return answer->status == WF_STATUS_OK && wf_value_in(answer->text, WF_LITERAL).size;
}

// Each example that is longer once its first source reads the literal.
static wf_cases examples_with_literal(const wf_machine *machine) {
  const wf_target *target = &machine->target;
  wf_cases list = {0};
  wf_unit plain, changed;
  for (size_t i = 0; i < wf_example_count(target); i++) {
    uint8_t bytes[WF_MAX_BYTES] = {0};
    size_t index = 0, count = wf_example(target, i, &plain) ? wf_field_count(&plain) : 0;
    while (index < count && !wf_takes_constants(&plain, index)) index++;
    if (index == count) continue;
    bytes[wf_encode(&plain, bytes) + 1] = 1; // 256, which no inline constant is
    if (wf_operand_write(&plain, index, wf_family_of(target->gpu)->literal_code, bytes) &&
        wf_decode(target, bytes, sizeof bytes, &changed) == WF_VALID && changed.size > plain.size)
      wf_cases_add(&list, (wf_case){WF_DIS, machine, {(char *)bytes, changed.size}});
  }
  return list;
}

typedef struct {
  bool with, without; // `literal=`, in some reply in fields about a source that reads the literal
} literal_replies;

static void note_literal_reply(void *context, const wf_case *one, const wf_answer *answer) {
  literal_replies *seen = context;
  wf_unit unit, plain;
  if (one->verb == WF_DIS && answer->status == WF_STATUS_OK && wf_is_fields(answer->text) &&
      wf_case_unit(one, &unit) == WF_VALID && wf_example_like(&unit, &plain) && unit.size > plain.size &&
      wf_field_named(&unit, wf_span_of(WF_LITERAL)).index != SIZE_MAX)
    *(gives_literal(answer) ? &seen->with : &seen->without) = true;
}

// A recording cannot be asked our examples, so its own rows must tell. If none does, `literal=` is taken at
// its word.
static bool has_stored_literals_apart(wf_subject *subject, const wf_machine *machine) {
  literal_replies seen = {0};
  subject->list(subject, machine->target.gpu, (wf_case_sink){note_literal_reply, &seen});
  return seen.with || !seen.without;
}

static bool shows_habit(wf_subject *subject, const wf_machine *machine, wf_habit habit) {
  static bool (*const tests[])(const wf_answer *) = {gives_text, gives_mnemonic, gives_effects};
  if (habit != WF_GIVES_LITERAL_APART)
    return wf_any_answer(subject, wf_each_opcode(machine, WF_DIS), tests[habit], 0);
  if (subject->kind == WF_SUBJECT_STORED)
    return wf_is_case_file(subject) || has_stored_literals_apart(subject, machine);
  return wf_any_answer(subject, examples_with_literal(machine), gives_literal, 0);
}

bool wf_has_habit(wf_subject *subject, const wf_machine *machine, wf_habit habit) {
  if (!machine->known) return false;
  uint64_t key = wf_hash_text("habit", machine->hash + habit), known = wf_map_get(&subject->probed, key);
  if (known) return known > 1;
  bool has = shows_habit(subject, machine, habit);
  if (!wf_is_stopping()) *wf_map_at(&subject->probed, key) = 1U + has;
  return has;
}

static uint64_t key_of_name(wf_span name, uint64_t table) {
  char lower[LONGEST_NAME];
  name = wf_span_first(name, sizeof lower);
  for (size_t i = 0; i < name.size; i++) lower[i] = (char)tolower(wf_bytes_of(name)[i]);
  return wf_hash((wf_span){lower, name.size}, table);
}

// Stores, for each name that the subject gives to the opcodes of one format, a hash of our mnemonic.
static void learn_names(wf_subject *subject, const wf_machine *machine, const char *format, uint64_t table) {
  wf_cases list = wf_each_opcode(machine, WF_DIS);
  wf_unit unit;
  size_t count = 0;
  for (size_t i = 0; i < list.count; i++)
    if (wf_case_unit(&list.cases[i], &unit) == WF_VALID && !strcmp(wf_format(&unit), format))
      list.cases[count++] = list.cases[i];
  wf_answer *answers = wf_allocate(count, sizeof *answers);
  wf_ask(subject, list.cases, count, answers, &list.inputs);
  for (size_t i = 0; i < count; i++) {
    if (!gives_mnemonic(&answers[i]) || wf_case_unit(&list.cases[i], &unit) != WF_VALID) continue;
    uint64_t *ours =
        wf_map_at(&subject->probed, key_of_name(wf_without_suffix(wf_name_given(answers[i].text)), table));
    *ours = *ours ? SEVERAL : wf_hash_text(wf_mnemonic(&unit), 0);
  }
  free(answers);
  wf_cases_free(&list);
}

// AMD's tables still call v_fma_mix* by the names that gfx900 has for the instructions that are not fused.
static bool is_amd_name(wf_span name, const char *mnemonic) {
  const wf_span amd = wf_span_of("v_mad_mix"), own = wf_span_of(mnemonic);
  return wf_span_starts(own, "v_fma_mix") && wf_equal_folded(wf_span_first(name, amd.size), amd) &&
         wf_equal_folded(wf_span_after(name, amd.size), wf_span_after(own, amd.size));
}

// A table that was copied from another GPU gives the names of other instructions. Two names are of one
// instruction if some GPU reads both as one.
static bool names_other_instruction(wf_span name, const char *mnemonic) {
  bool is_known = false;
  for (size_t i = 0; i < wf_gpu_count(); i++) {
    wf_target modes[WF_MAX_MODES];
    const char *meaning = wf_gpu_modes(wf_gpu_at(i), modes) ? wf_meaning(modes, name.data, name.size) : NULL;
    if (meaning && meaning == wf_meaning(modes, mnemonic, strlen(mnemonic))) return false;
    is_known |= meaning != NULL;
  }
  return is_known && !is_amd_name(name, mnemonic);
}

// A name goes into a file of aliases as it is.
static bool is_identifier(wf_span name) {
  for (size_t i = 0; i < name.size; i++)
    if (!isalnum(wf_bytes_of(name)[i]) && name.data[i] != '_' && name.data[i] != '.') return false;
  return name.size && name.size <= LONGEST_NAME;
}

bool wf_is_renaming(wf_subject *subject, const wf_machine *machine, const wf_unit *unit, wf_span name) {
  if (!is_identifier(name) || wf_family_of(machine->target.gpu)->has_programs ||
      wf_meaning(&machine->target, name.data, name.size) || names_other_instruction(name, wf_mnemonic(unit)))
    return false;
  uint64_t table = wf_hash_text(wf_format(unit), machine->hash);
  if (wf_map_add(&subject->probed, table)) learn_names(subject, machine, wf_format(unit), table);
  return wf_map_get(&subject->probed, key_of_name(name, table)) == wf_hash_text(wf_mnemonic(unit), 0);
}
