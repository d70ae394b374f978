#include "oracles/judge/styles.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/cases/tokens.h"
#include "oracles/judge/claims.h"
#include "oracles/judge/field_names.h"

#define MOST_PROBES 24
#define PROBED_CONSTANT 5
#define PROBED_NUMBER (-4)

// By whether the field is a number, and by style.
static const char *const names[2][3] = {{"", "raw", "meaning"}, {"", "unsigned", "signed"}};

static wf_style style_named(wf_span name) {
  for (wf_style each = WF_RAW; each <= WF_MEANING; each++)
    if (wf_span_is(name, names[0][each]) || wf_span_is(name, names[1][each])) return each;
  return WF_UNSETTLED;
}

bool wf_declares_style(wf_span offer) { return wf_span_cut(&offer, '=').size && style_named(offer); }

// A field's own name goes before `*`.
static wf_style declared_style(const wf_subject *subject, const char *field) {
  wf_style of_all = WF_UNSETTLED;
  for (wf_span rest = subject->offers.list; rest.size;) {
    wf_span style = wf_span_trim(wf_span_cut(&rest, ',')), name = wf_span_cut(&style, '=');
    if (wf_span_is(name, field)) return style_named(style);
    if (wf_span_is(name, "*")) of_all = style_named(style);
  }
  return of_all;
}

// The fields of one name are settled together, but those that the hardware extends with their sign apart from
// the others.
typedef struct {
  const char *name;
  bool is_operand, is_signed;
} field_kind;

// The value that a reply gives for a field, under any name of the whole field.
static wf_span value_given(wf_span reply, const char *field) {
  wf_span value = wf_value_in(reply, field);
  for (const wf_field_synonym *each = wf_field_synonyms; each < wf_field_synonyms + wf_field_synonym_count;
       each++)
    if (!value.size && !each->width && !each->beside && !strcmp(each->field, field))
      value = wf_value_in(reply, each->name);
  return value;
}

static bool is_of_kind(const wf_unit *unit, size_t index, field_kind kind) {
  return wf_takes_constants(unit, index) == kind.is_operand &&
         wf_field_is_signed(unit, index) == kind.is_signed;
}

// ---- Votes ----

typedef struct {
  size_t raws, meanings;
} tally;

// A constant that is right in one style only shows that style. Failing any, the registers do, right or wrong:
// a subject that gives them as codes is raw, and one that names them is not.
typedef struct {
  field_kind kind;
  tally by_values, by_registers;
} votes;

// A tie is settled as `meaning`, since a tool more often forgets to convert a field than converts it by
// mistake.
static wf_style winner(const votes *cast) {
  tally count = cast->by_values.raws || cast->by_values.meanings ? cast->by_values : cast->by_registers;
  return count.raws > count.meanings ? WF_RAW : count.meanings ? WF_MEANING : WF_UNSETTLED;
}

// Whether the field is a constant, or a number with its sign set, and what it then means.
static bool find_meaning(const wf_unit *unit, const wf_named_field *named, bool is_operand, int64_t *out) {
  char text[WF_MAX_FIELD_VALUE];
  uint64_t bits = 0, all = UINT64_MAX >> __builtin_clzll(named->field.mask | 1);
  if (!is_operand) return *out = (int64_t)(named->field.value | ~all), named->field.value > all / 2;
  if (wf_read_number((wf_span){text, wf_print_field_value(unit, named->index, text)}, out)) return true;
  return wf_operand_bits(unit, named->index, &bits) && (*out = (int64_t)bits, true);
}

static void count_answer(void *context, const wf_case *one, const wf_answer *answer) {
  votes *cast = context;
  wf_unit unit;
  if (one->verb != WF_DIS || answer->status != WF_STATUS_OK) return;
  wf_span given = value_given(answer->text, cast->kind.name);
  if (!given.size || wf_case_unit(one, &unit) != WF_VALID) return;
  wf_named_field named = wf_field_named(&unit, wf_span_of(cast->kind.name));
  if (named.index == SIZE_MAX || !is_of_kind(&unit, named.index, cast->kind)) return;
  // Beside `literal=`, the literal's code is right in either style.
  if (wf_claim_of_field(&unit, named.index).reads_literal && wf_value_in(answer->text, WF_LITERAL).size)
    return;
  int64_t number = 0, meaning = 0, raw = (int64_t)named.field.value;
  bool is_number = wf_read_number(given, &number);
  if (find_meaning(&unit, &named, cast->kind.is_operand, &meaning)) {
    cast->by_values.raws += is_number && number == raw && number != meaning;
    cast->by_values.meanings += is_number && number == meaning && number != raw;
  } else if (cast->kind.is_operand) {
    bool is_code = is_number && number >= 0;
    cast->by_registers.raws += is_code;
    cast->by_registers.meanings += !is_code;
  }
}

// ---- Probes ----

// Adds the plain example, as it is or with a value in the field that the styles write differently.
static void add_probe(wf_cases *to, const wf_machine *machine, const wf_unit *plain, field_kind kind,
                      bool has_value) {
  for (size_t i = 0, count = wf_field_count(plain); i < count; i++) {
    wf_field field;
    wf_unit changed;
    wf_operand constant;
    uint8_t bytes[WF_MAX_BYTES] = {0};
    wf_field_peek(plain, i, &field);
    if (strcmp(field.name, kind.name) != 0 || !is_of_kind(plain, i, kind)) continue;
    uint64_t raw = (uint64_t)PROBED_NUMBER & field.mask;
    if (kind.is_operand && !(wf_operand_read(&plain->target, &(char){'0' + PROBED_CONSTANT}, 1, &constant) &&
                             wf_operand_value(plain, i, constant.named, &raw)))
      return;
    size_t size = wf_encode(plain, bytes);
    if (has_value) wf_field_write(plain, i, raw, bytes);
    if (wf_decode(&plain->target, bytes, size, &changed) == WF_VALID &&
        wf_pair_number(&changed) == wf_pair_number(plain) && !wf_ignored_bits(&changed, NULL))
      wf_cases_add(to, (wf_case){WF_DIS, machine, {(char *)bytes, size}});
    return;
  }
}

// Asks an even sample of the probes: those of the unit's opcode and form alone, or else those of all.
static void ask_probes(votes *cast, wf_subject *subject, const wf_machine *machine, const wf_unit *unit,
                       bool is_alone, bool has_value) {
  wf_cases all = {0};
  wf_unit plain;
  if (is_alone && wf_example_like(unit, &plain)) add_probe(&all, machine, &plain, cast->kind, has_value);
  for (size_t i = 0; !is_alone && i < wf_example_count(&unit->target); i++)
    if (wf_example(&unit->target, i, &plain)) add_probe(&all, machine, &plain, cast->kind, has_value);
  size_t count = all.count < MOST_PROBES ? all.count : MOST_PROBES;
  for (size_t i = 0; i < count; i++) all.cases[i] = all.cases[i * all.count / count];
  wf_answer answers[MOST_PROBES];
  if (count) wf_ask(subject, all.cases, count, answers, &all.inputs);
  for (size_t i = 0; i < count; i++) count_answer(cast, &all.cases[i], &answers[i]);
  wf_cases_free(&all);
}

// A recording cannot be asked our probes, so its own rows vote.
static wf_style voted_style(wf_subject *subject, const wf_machine *machine, const wf_unit *unit,
                            field_kind kind, bool is_alone) {
  votes cast = {.kind = kind};
  if (subject->list) {
    subject->list(subject, unit->target.gpu, (wf_case_sink){count_answer, &cast});
  } else {
    ask_probes(&cast, subject, machine, unit, is_alone, true);
    if (!winner(&cast) && kind.is_operand) ask_probes(&cast, subject, machine, unit, is_alone, false);
  }
  return winner(&cast);
}

static wf_style shown_style(wf_subject *subject, const wf_machine *machine, const wf_unit *unit,
                            field_kind kind, bool is_alone) {
  uint64_t place = is_alone ? wf_pair_number(unit) : wf_hash_text(unit->target.gpu->isa, 0);
  uint64_t key = wf_hash_text(kind.name, 4 * place + 2 * (uint64_t)kind.is_operand + kind.is_signed);
  if (!wf_map_get(&subject->probed, key)) {
    wf_style style = voted_style(subject, machine, unit, kind, is_alone);
    *wf_map_at(&subject->probed, key) = 1U + style;
  }
  return (wf_style)(wf_map_get(&subject->probed, key) - 1);
}

wf_style wf_style_of(wf_subject *subject, const wf_machine *machine, const wf_unit *unit, size_t index) {
  wf_field field;
  wf_field_peek(unit, index, &field);
  field_kind kind = {field.name, wf_takes_constants(unit, index), wf_field_is_signed(unit, index)};
  bool has_meaning = kind.is_operand || kind.is_signed;
  wf_style style = subject && has_meaning ? declared_style(subject, kind.name) : WF_UNSETTLED;
  if (!subject || subject->kind == WF_SUBJECT_CORE || wf_is_case_file(subject)) return style;
  if (!style) style = shown_style(subject, machine, unit, kind, false);
  if (!style && !subject->list)
    style = shown_style(subject, machine, unit, kind, true); // it may know a few opcodes only
  if (style && has_meaning &&
      wf_map_add(&subject->probed, wf_hash_text(kind.name, (uintptr_t)names[!kind.is_operand][style]))) {
    char *text = wf_text("%s=%s", kind.name, names[!kind.is_operand][style]);
    (void)wf_names_add(&subject->styles, text);
    free(text);
  }
  return style;
}
