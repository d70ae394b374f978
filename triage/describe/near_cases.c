#include "triage/describe/near_cases.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/map.h"
#include "oracles/cases/statement.h"

#define LONGEST_FILE 1000
#define VALUES 8 // that are tried for each field or number

typedef struct {
  const wf_case *centre;
  wf_cases list;
  wf_map seen;
} gathering;

static void add_input(gathering *near, wf_span input) {
  if (!wf_span_equal(input, near->centre->input) && wf_map_add(&near->seen, wf_hash(input, 0)))
    wf_cases_add(&near->list, (wf_case){near->centre->verb, near->centre->machine, input});
}

static void add_unit(gathering *near, const wf_unit *unit) {
  char input[WF_MAX_TEXT];
  wf_verb verb = near->centre->verb;
  size_t size = verb == WF_DIS   ? wf_encode(unit, (uint8_t *)input)
                : verb == WF_ASM ? wf_print(unit, input)
                                 : wf_print_fields(unit, input);
  add_input(near, (wf_span){input, size});
}

// Many faults are at the end of a range, so the next values come first. Registers go in steps of 2 or 4.
static uint64_t other_value(uint64_t value, size_t which) {
  const uint64_t values[VALUES] = {value - 1, value + 1, 0, value - 2, value + 4, value / 2, value * 2, 1};
  return values[which];
}

static void change_each_field(gathering *near, const wf_unit *unit, size_t which) {
  for (size_t i = 0; i < wf_field_count(unit); i++) {
    wf_field field;
    wf_unit changed;
    wf_field_peek(unit, i, &field);
    uint64_t value = other_value(field.value, which) & field.mask;
    if (near->centre->verb == WF_DIS) { // the result may be no instruction, and the rest must stay as it is
      wf_buffer bytes = {0};
      wf_buffer_add(&bytes, near->centre->input);
      memset(wf_buffer_extend(&bytes, WF_MAX_BYTES), 0, WF_MAX_BYTES);
      wf_field_write(unit, i, value, (uint8_t *)bytes.data);
      add_input(near, wf_span_first(wf_buffer_span(&bytes), near->centre->input.size));
      wf_buffer_free(&bytes);
      continue;
    }
    wf_copy(&changed, unit);
    if (wf_field_set(&changed, i, value) <= WF_ILLEGAL) add_unit(near, &changed);
  }
}

static void replace_text(gathering *near, wf_span old, wf_span new_text) {
  wf_span whole = near->centre->input;
  size_t before = (size_t)(old.data - whole.data);
  wf_buffer text = {0};
  wf_buffer_add(&text, wf_span_first(whole, before));
  wf_buffer_add(&text, new_text);
  wf_buffer_add(&text, wf_span_after(whole, before + old.size));
  add_input(near, wf_buffer_span(&text));
  wf_buffer_free(&text);
}

static void change_each_number(gathering *near, size_t which) {
  wf_span whole = near->centre->input;
  char *text = wf_text("%.*s", WF_SPAN_ARGS(whole));
  for (char *at = text + strcspn(text, " "), *end = NULL; *at; at = end) {
    end = at + 1;
    if (!isdigit((unsigned char)*at)) continue;
    char *number = wf_text("%" PRId64, (int64_t)other_value(strtoull(at, &end, 0), which));
    replace_text(near, (wf_span){whole.data + (at - text), (size_t)(end - at)}, wf_span_of(number));
    free(number);
  }
  free(text);
}

// A modifier is dropped, and an operand loses what is around it, or becomes a register.
static void change_each_word(gathering *near) {
  wf_words words = wf_split_statement(near->centre->input);
  for (size_t i = 1; i < words.count; i++) {
    replace_text(near, words.items[i],
                 i > words.operands ? wf_span_of("") : wf_without_modifiers(words.items[i]));
    if (i <= words.operands) replace_text(near, words.items[i], wf_span_of("v1"));
  }
}

// The same operands in each form.
static void change_suffix(gathering *near) {
  wf_span mnemonic = wf_first_word(near->centre->input), stem = wf_without_suffix(mnemonic);
  for (size_t i = 0; i < WF_FORM_SUFFIXES; i++)
    replace_text(near, wf_span_after(mnemonic, stem.size), wf_span_of(wf_form_suffixes[i]));
}

// The plain instructions of the same mnemonic, and the opcodes beside it in the tables.
static void add_examples(gathering *near, wf_span mnemonic) {
  const wf_target *target = &near->centre->machine->target;
  size_t count = wf_example_count(target);
  wf_unit unit;
  for (size_t i = 0; i < count; i++) {
    if (!wf_example(target, i, &unit) || !wf_equal_folded(mnemonic, wf_span_of(wf_mnemonic(&unit)))) continue;
    add_unit(near, &unit);
    if (i && wf_example(target, i - 1, &unit)) add_unit(near, &unit);
    if (i + 1 < count && wf_example(target, i + 1, &unit)) add_unit(near, &unit);
  }
}

static void leave_out_each_line(gathering *near) {
  const wf_span text = near->centre->input;
  for (wf_span rest = text.size < LONGEST_FILE ? text : (wf_span){0}; rest.size;) {
    wf_buffer others = {0};
    wf_buffer_add(&others, wf_span_first(text, (size_t)(rest.data - text.data)));
    (void)wf_span_cut(&rest, '\n');
    wf_buffer_add(&others, rest);
    wf_cases_add(&near->list, (wf_case){WF_FILE, near->centre->machine, wf_buffer_span(&others)});
    wf_buffer_free(&others);
  }
}

wf_cases wf_near_cases(const wf_case *one) {
  gathering near = {one, .list = {0}};
  if (!one->machine->known) return near.list;
  if (one->verb == WF_FILE) leave_out_each_line(&near);
  wf_unit unit;
  bool has_unit = one->verb == WF_DIS ? wf_decode_nearest(&one->machine->target, wf_bytes_of(one->input),
                                                          one->input.size, &unit) != WF_DEFECT_FORMAT
                                      : wf_case_unit(one, &unit) <= WF_ILLEGAL;
  if (one->verb == WF_ASM && wf_first_word(one->input).size) {
    change_each_word(&near);
    change_suffix(&near);
  }
  for (size_t which = 0; which < VALUES; which++) {
    if (has_unit) change_each_field(&near, &unit, which);
    if (one->verb == WF_ASM) change_each_number(&near, which);
  }
  if (has_unit || one->verb == WF_ASM)
    add_examples(&near,
                 has_unit ? wf_span_of(wf_mnemonic(&unit)) : wf_without_suffix(wf_first_word(one->input)));
  wf_map_free(&near.seen);
  return near.list;
}
