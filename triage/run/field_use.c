#include "triage/run/field_use.h"

#include <ctype.h>
#include <stdlib.h>

#include "oracles/judge/effects.h"
#include "oracles/judge/field_names.h"
#include "oracles/judge/fields.h"

#define MOST_UNKNOWN 64 // a subject may print garbage
#define LONGEST_NAME 40

typedef struct {
  wf_tally *tally;
  wf_map *seen;
  const wf_unit *unit;
} counting;

static void note_in_format(const counting *count, wf_name_list list, const char *field) {
  const char *format = wf_format(count->unit);
  if (!wf_map_add(count->seen,
                  wf_hash_text(field, wf_hash_text(format, wf_hash_text(count->tally->id, list)))))
    return;
  char *name = wf_text("%s.%s", format, field);
  (void)wf_names_add(&count->tally->names[list], name);
  free(name);
}

static void note_compared(const counting *count, const char *field) {
  wf_tally_field(count->tally, field, 1);
  note_in_format(count, WF_FORMAT_FIELDS_COMPARED, field);
}

static void note_other_name(const counting *count, wf_span name) {
  wf_tally *tally = count->tally;
  char lower[LONGEST_NAME + 1] = "";
  name = wf_span_first(name, LONGEST_NAME);
  for (size_t i = 0; i < name.size; i++) lower[i] = (char)tolower(wf_bytes_of(name)[i]);
  if (!strcmp(lower, WF_MNEMONIC_FIELD))
    note_compared(count, WF_MNEMONIC_FIELD);
  else if (wf_is_effect_key(name))
    note_compared(count, wf_intern(wf_span_of(lower)));
  else if (strcmp(lower, WF_SECOND_MNEMONIC_FIELD) != 0 && strcmp(lower, WF_FORM_FIELD) != 0 &&
           !wf_names_has(wf_field_names(count->unit->target.gpu), lower) &&
           tally->names[WF_FIELDS_UNKNOWN].count < MOST_UNKNOWN)
    (void)wf_names_add(&tally->names[WF_FIELDS_UNKNOWN], wf_intern(name));
}

void wf_count_fields(wf_tally *tally, wf_map *shapes, const wf_machine *machine, const wf_answer *reply) {
  wf_unit unit;
  wf_field field;
  if (wf_decode_on(machine, reply->bytes, &unit) > WF_ILLEGAL) return;
  const counting state = {tally, shapes, &unit};
  size_t count = wf_field_count(&unit);
  bool is_new = wf_map_add(shapes, wf_hash_text(tally->id, (uint64_t)wf_shape_number(&unit) << 16 | count));
  for (size_t i = 0; is_new && i <= count; i++) {
    if (i < count) wf_field_peek(&unit, i, &field);
    (void)wf_names_add(&tally->names[WF_FIELDS_MET], i < count ? field.name : WF_MNEMONIC_FIELD);
    note_in_format(&state, WF_FORMAT_FIELDS_MET, i < count ? field.name : WF_MNEMONIC_FIELD);
  }
  bool has_literal = false;
  for (wf_span rest = reply->text; rest.size;) {
    wf_span value = wf_span_word(&rest), name = wf_span_cut(&value, '=');
    wf_named_field named = wf_field_named(&unit, name);
    if (named.index == SIZE_MAX) note_other_name(&state, name);
    if (named.index == SIZE_MAX || !value.size) continue;
    if (strcmp(named.field.name, WF_LITERAL) != 0) note_compared(&state, named.field.name);
    has_literal |= !strcmp(named.field.name, WF_LITERAL) || wf_gives_literal(&unit, named.index, value);
  }
  if (has_literal) note_compared(&state, WF_LITERAL);
}
