#include "oracles/judge/styles.h"

#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/cases/tokens.h"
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

typedef struct {
  wf_cases cases;
  int64_t *raws; // the field's bits in each
} probes;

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

static void add_probe(probes *to, const wf_machine *machine, const wf_unit *plain, field_kind kind) {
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
    wf_field_write(plain, i, raw, bytes);
    if (wf_decode(&plain->target, bytes, size, &changed) != WF_VALID ||
        wf_pair_number(&changed) != wf_pair_number(plain) || wf_ignored_bits(&changed, NULL))
      return;
    to->raws = wf_grow(to->raws, to->cases.count, sizeof *to->raws);
    to->raws[to->cases.count] = (int64_t)raw;
    wf_cases_add(&to->cases, (wf_case){WF_DIS, machine, {(char *)bytes, size}});
    return;
  }
}

typedef struct {
  field_kind kind;
  size_t raws, meanings;
} votes;

// A tie is settled as `meaning`, since a tool more often forgets to convert a field than converts it by
// mistake.
static wf_style winner(votes cast) {
  return cast.raws > cast.meanings ? WF_RAW : cast.meanings ? WF_MEANING : WF_UNSETTLED;
}

static void count_probe(votes *cast, wf_span given, int64_t raw) {
  int64_t number = 0;
  if (!wf_read_number(given, &number)) return;
  cast->raws += number == raw;
  cast->meanings += number == (cast->kind.is_operand ? PROBED_CONSTANT : PROBED_NUMBER);
}

// A decoder that swaps two operands shows its style in the other one.
static void count_displaced(votes *cast, const wf_case *probe, wf_span reply, int64_t raw) {
  wf_unit unit;
  if (!cast->kind.is_operand || wf_case_unit(probe, &unit) != WF_VALID) return;
  for (size_t i = 0, count = wf_field_count(&unit); i < count; i++) {
    wf_field other;
    wf_field_peek(&unit, i, &other);
    if (wf_takes_constants(&unit, i) && other.value != PROBED_CONSTANT && other.value != (uint64_t)raw)
      count_probe(cast, value_given(reply, other.name), raw);
  }
}

// Asks an even sample of the probes, and frees them.
static wf_style vote(wf_subject *subject, probes *all, field_kind kind) {
  size_t count = all->cases.count < MOST_PROBES ? all->cases.count : MOST_PROBES;
  votes cast = {.kind = kind}, displaced = cast;
  for (size_t i = 0; i < count; i++) {
    all->cases.cases[i] = all->cases.cases[i * all->cases.count / count];
    all->raws[i] = all->raws[i * all->cases.count / count];
  }
  wf_answer answers[MOST_PROBES];
  if (count) wf_ask(subject, all->cases.cases, count, answers, &all->cases.inputs);
  for (size_t i = 0; i < count; i++) {
    if (answers[i].status != WF_STATUS_OK) continue;
    count_probe(&cast, value_given(answers[i].text, kind.name), all->raws[i]);
    count_displaced(&displaced, &all->cases.cases[i], answers[i].text, all->raws[i]);
  }
  wf_cases_free(&all->cases);
  free(all->raws);
  return winner(cast) ? winner(cast) : winner(displaced);
}

// A row has a vote if its field is a constant, or a number with its sign set, and the reply gives that in one
// style only. Where it has `literal=`, the literal's code is right in either.
static void count_row(void *context, const wf_case *one, const wf_answer *answer) {
  votes *cast = context;
  wf_unit unit;
  int64_t number = 0;
  if (one->verb != WF_DIS || answer->status != WF_STATUS_OK ||
      !wf_read_number(value_given(answer->text, cast->kind.name), &number) ||
      wf_value_in(answer->text, WF_LITERAL).size || wf_case_unit(one, &unit) != WF_VALID)
    return;
  wf_named_field named = wf_field_named(&unit, wf_span_of(cast->kind.name));
  if (named.index == SIZE_MAX || !is_of_kind(&unit, named.index, cast->kind)) return;
  uint64_t raw = named.field.value, all = UINT64_MAX >> __builtin_clzll(named.field.mask | 1);
  char text[WF_MAX_FIELD_VALUE];
  int64_t meaning = (int64_t)(raw | ~all);
  bool has_meaning =
      cast->kind.is_operand
          ? wf_read_number((wf_span){text, wf_print_field_value(&unit, named.index, text)}, &meaning)
          : raw > all / 2;
  if (!has_meaning || meaning == (int64_t)raw) return;
  cast->raws += number == (int64_t)raw;
  cast->meanings += number == meaning;
}

// A recording cannot be asked our probes, so its own rows vote.
static wf_style recorded_style(wf_subject *subject, const wf_gpu *gpu, field_kind kind) {
  votes cast = {.kind = kind};
  subject->list(subject, gpu, (wf_case_sink){count_row, &cast});
  return winner(cast);
}

// Among the examples of the unit's opcode and form alone, or else among all.
static wf_style probed_style(wf_subject *subject, const wf_machine *machine, const wf_unit *unit,
                             field_kind kind, bool is_alone) {
  probes all = {0};
  wf_unit plain;
  if (is_alone && wf_example_like(unit, &plain)) add_probe(&all, machine, &plain, kind);
  for (size_t i = 0; !is_alone && i < wf_example_count(&unit->target); i++)
    if (wf_example(&unit->target, i, &plain)) add_probe(&all, machine, &plain, kind);
  return vote(subject, &all, kind);
}

static wf_style shown_style(wf_subject *subject, const wf_machine *machine, const wf_unit *unit,
                            field_kind kind, bool is_alone) {
  uint64_t place = is_alone ? wf_pair_number(unit) : wf_hash_text(unit->target.gpu->isa, 0);
  uint64_t key = wf_hash_text(kind.name, 4 * place + 2 * (uint64_t)kind.is_operand + kind.is_signed);
  if (!wf_map_get(&subject->probed, key)) {
    wf_style style = subject->list ? recorded_style(subject, unit->target.gpu, kind)
                                   : probed_style(subject, machine, unit, kind, is_alone);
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
