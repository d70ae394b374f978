#include "oracles/judge/fields.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/cases/tokens.h"
#include "oracles/judge/field_names.h"
#include "oracles/judge/habits.h"
#include "oracles/judge/raw_bits.h"
#include "oracles/judge/styles.h"

#define LONGEST_FORM 32

typedef struct {
  const wf_unit *unit;
  wf_subject *writer;
  const wf_machine *machine;
  bool has_literal; // the reply gives that field
  wf_claims claims;
  bool has_constant; // an operand is right only as the constant that it means
  // An operand that reads the literal is right only as this raw value, and the subject has no settled style.
  bool has_doubtful;
  int64_t doubtful;
} reading;

static void add(reading *to, wf_claim claim) { WF_PUSH(to->claims.items, to->claims.count, claim); }

static wf_style style_of(const reading *reading, size_t index) {
  return wf_style_of(reading->writer, reading->machine, reading->unit, index);
}

// Whether each bit is as the instruction means it, or as the bytes have it.
static bool is_right_raw(const reading *reading, size_t index, const wf_field *field, uint64_t raw) {
  return raw == field->value || !((raw ^ field->value) & (raw ^ wf_raw_bits(reading->unit, index)));
}

// ---- Numbers ----

// The value to claim for these raw bits. The core's claim leaves out the bits that choose a register file, so
// there the wrong bits are flipped in it.
static uint64_t with_raw_value(const reading *reading, size_t index, const wf_field *field, uint64_t raw) {
  return wf_file_bits(reading->unit, index)
             ? wf_claim_of_field(reading->unit, index).value ^ raw ^ field->value
             : raw;
}

static void read_plain_number(reading *to, size_t index, const wf_field *field, int64_t number) {
  wf_claim claim = wf_claim_of_field(to->unit, index);
  uint64_t all = UINT64_MAX >> __builtin_clzll(field->mask | 1), sign = all / 2 + 1;
  uint64_t raw = number < 0 && ~(uint64_t)number < sign ? (uint64_t)number & all : (uint64_t)number;
  bool is_signed = wf_field_is_signed(to->unit, index), is_right = is_right_raw(to, index, field, raw);
  if (is_right && raw & sign && (number < 0 || is_signed) && strcmp(field->name, WF_LITERAL) != 0) {
    wf_style style = style_of(to, index);
    claim.has_wrong_sign = style == (number < 0 ? WF_RAW : WF_MEANING);
    claim.is_negative = number < 0;
  }
  if (!is_right) claim.value = with_raw_value(to, index, field, raw);
  add(to, claim);
}

// ---- Operands ----

// The code that an operand would have with this raw value in its field, or WF_OPERAND_CODES.
static uint32_t code_of_raw(const wf_unit *unit, size_t index, uint64_t raw) {
  uint64_t value = 0;
  uint32_t code = 0;
  while (code < WF_OPERAND_CODES && !(wf_operand_value(unit, index, code, &value) && value == raw)) code++;
  return code;
}

// The code of the inline float with this value, or 0.
static uint32_t code_of_float(const wf_target *target, double value) {
  for (uint32_t code = WF_SCALAR_CODES; code < 2 * WF_SCALAR_CODES; code++) {
    char name[WF_MAX_OPERAND_NAME];
    wf_operand_name(target, code, name);
    if (strchr(name, '.') && (float)value == strtof(name, NULL)) return code;
  }
  return 0;
}

// Whether the number is what an inline float or the literal is in the operand's type.
static bool is_typed_bits(const wf_unit *unit, size_t index, int64_t number) {
  uint64_t bits = 0;
  return wf_operand_bits(unit, index, &bits) &&
         ((uint64_t)number == bits || (bits <= UINT32_MAX && number == (int32_t)bits));
}

// A literal may also be given as the word that follows the instruction, with or without its sign.
static bool is_literal(const wf_unit *unit, size_t index, int64_t number) {
  wf_field literal;
  wf_field_peek(unit, wf_field_count(unit) - 1, &literal);
  uint64_t whole = wf_ignored_bits(unit, NULL) ? wf_raw_bits(unit, wf_field_count(unit) - 1) : literal.value;
  return (uint64_t)number == whole || (uint64_t)number == literal.value ||
         (whole <= UINT32_MAX && number == (int32_t)whole) || is_typed_bits(unit, index, number);
}

static bool is_right_constant(const wf_unit *unit, size_t index, const wf_claim *own, int64_t number) {
  char text[WF_MAX_FIELD_VALUE];
  int64_t constant = 0;
  if (wf_read_number((wf_span){text, wf_print_field_value(unit, index, text)}, &constant) &&
      constant == number)
    return true;
  return (own->reads_literal ? is_literal : is_typed_bits)(unit, index, number);
}

bool wf_is_constant_of(const wf_unit *unit, size_t index, int64_t number) {
  wf_claim own = wf_claim_of_field(unit, index);
  return own.is_operand && wf_takes_constants(unit, index) && is_right_constant(unit, index, &own, number);
}

bool wf_gives_literal(const wf_unit *unit, size_t index, wf_span value) {
  int64_t number = 0;
  return wf_read_number(value, &number) && wf_takes_constants(unit, index) &&
         wf_claim_of_field(unit, index).reads_literal && is_literal(unit, index, number);
}

static wf_claim literal_claim(int64_t number) {
  return (wf_claim){.field = WF_LITERAL,
                    .value = number < 0 && number >= INT32_MIN ? (uint32_t)number : (uint64_t)number};
}

// Whether the operand is an inline float, and the number has its bits as a 32-bit float.
static bool is_single_float(const wf_target *target, const wf_claim *own, int64_t number) {
  union {
    uint32_t bits;
    float value;
  } single = {(uint32_t)number};
  return number >= INT32_MIN && number <= UINT32_MAX && own->value == code_of_float(target, single.value) &&
         own->value;
}

static void add_wrong_constant(reading *to, const wf_claim *own, wf_span given, int64_t number) {
  char text[WF_MAX_FIELD_VALUE];
  wf_operand constant;
  size_t length = (size_t)snprintf(text, sizeof text, "%lld", (long long)number);
  // The right float in the wrong type is one fault, whichever float it is.
  if (is_single_float(&to->unit->target, own, number))
    add(to, (wf_claim){own->field, own->value, true, .width = 1,
                       .unreadable = own->width > 1 ? (wf_span){0} : given});
  else if (!own->reads_literal && wf_operand_read(&to->unit->target, text, length, &constant))
    add(to, (wf_claim){own->field, constant.named, .is_operand = true});
  else if (own->reads_literal)
    add(to, *own), add(to, literal_claim(number));
  else
    add(to, (wf_claim){own->field, WF_OPERAND_CODES, .is_operand = true, .reads_literal = true}),
        add(to, literal_claim(number));
}

// Whether the literal's code in an operand points to the field `literal`. A subject that has that field only
// for the constant of v_madmk_f32 and its like gives a source's value, so its 255 is the number.
static bool may_name_literal(const reading *reading) {
  return reading->has_literal && (!reading->writer || reading->writer->kind == WF_SUBJECT_CORE ||
                                  wf_has_habit(reading->writer, reading->machine, WF_GIVES_LITERAL_APART));
}

static void read_operand_number(reading *to, size_t index, const wf_field *field, wf_span given,
                                int64_t number) {
  wf_claim own = wf_claim_of_field(to->unit, index);
  if (wf_rule(to->unit) && is_right_constant(to->unit, index, &own, number)) { // where none may be allowed
    add(to, own);
    if (own.reads_literal) add(to, wf_claim_of_field(to->unit, wf_field_count(to->unit) - 1));
    return;
  }
  bool can_be_constant = wf_takes_constants(to->unit, index),
       as_raw = number >= 0 && is_right_raw(to, index, field, (uint64_t)number),
       as_constant = can_be_constant && is_right_constant(to->unit, index, &own, number);
  bool names_literal = as_raw && own.reads_literal && may_name_literal(to);
  wf_style style = !can_be_constant || names_literal ? WF_RAW
                   : as_raw && as_constant           ? WF_UNSETTLED
                                                     : style_of(to, index);
  uint32_t code = 0;
  if (style == WF_RAW ? as_raw : style == WF_MEANING ? as_constant : as_raw || as_constant) {
    if (!style && !as_constant && own.reads_literal) to->has_doubtful = true, to->doubtful = number;
    to->has_constant |= !as_raw;
    own.is_raw = as_raw;
    add(to, own);
    if (own.reads_literal && as_constant && style != WF_RAW)
      add(to, wf_claim_of_field(to->unit, wf_field_count(to->unit) - 1));
  } else if (style != WF_MEANING && number >= 0 &&
             (code = code_of_raw(to->unit, index, (uint64_t)number)) < WF_OPERAND_CODES) {
    add(to, (wf_claim){field->name, code, .is_operand = true});
  } else if (style != WF_RAW) {
    add_wrong_constant(to, &own, given, number);
  } else {
    own.unreadable = given;
    add(to, own);
  }
}

bool wf_read_field_register(const wf_target *target, wf_span text, wf_operand *out) {
  char name[WF_MAX_FIELD_VALUE];
  if (text.size >= sizeof name) return false;
  for (size_t i = 0; i < text.size; i++) name[i] = (char)tolower(wf_bytes_of(text)[i]);
  name[text.size] = 0;
  bool is_open = text.size > 2 && !strcmp(name + text.size - 2, ":]");
  int64_t number = 0;
  if (is_open && wf_span_starts(wf_span_of(name), "s[") &&
      wf_read_number((wf_span){name + 2, text.size - 4}, &number) && number >= 0 && number < WF_SCALAR_CODES)
    return *out = (wf_operand){.named = (uint32_t)number}, true;
  if (is_open) memcpy(name + text.size - 2, "]", 2);
  if (!wf_operand_read(target, name, strlen(name), out)) {
    char *end = NULL;
    double value = strtod(name, &end);
    *out = (wf_operand){.named = *end || !strchr(name, '.') ? 0 : code_of_float(target, value)};
    return out->named;
  }
  out->width *= !is_open;
  return true;
}

static bool is_high_half(wf_span name) {
  return name.size > 2 && wf_equal_folded(wf_span_after(name, name.size - 2), wf_span_of(".h"));
}

// The code of a register that is given with .h, for an operand whose own name is `own`. That half lies in bit
// 7 of the code in some forms, and in op_sel in others, where v4.h must not pass for v132.h.
static uint64_t code_of_high_half(const wf_unit *unit, const wf_claim *claim, wf_span own, wf_span given) {
  wf_operand right = {0}, whole = {0};
  (void)wf_read_field_register(&unit->target, wf_span_first(given, given.size - 2), &whole);
  if (!is_high_half(own)) return unit->target.true16 ? WF_OPERAND_CODES : whole.named | WF_SCALAR_CODES;
  (void)wf_read_field_register(&unit->target, wf_span_first(own, own.size - 2), &right);
  return whole.named ^ right.named ^ claim->value;
}

static void read_operand_name(reading *to, size_t index, const wf_field *field, wf_span given) {
  char text[WF_MAX_FIELD_VALUE];
  wf_claim claim = wf_claim_of_field(to->unit, index);
  wf_span own = {text, wf_print_field_value(to->unit, index, text)};
  wf_operand operand;
  bool is_literal_word = wf_equal_folded(given, wf_span_of(WF_LITERAL)), is_own = wf_equal_folded(given, own);
  if (is_own || (is_literal_word && claim.reads_literal) || !claim.width) {
    // The claim is the core's own. wf_find_absent_operands checks an operand that is off.
  } else if (wf_read_field_register(&to->unit->target, given, &operand)) {
    uint64_t code = is_high_half(given) ? code_of_high_half(to->unit, &claim, own, given) : operand.named;
    if (code < WF_OPERAND_CODES)
      claim = (wf_claim){field->name, code, true, .width = operand.width};
    else
      claim.unreadable = given;
  } else {
    claim.unreadable = given;
  }
  claim.names_half = is_high_half(given);
  add(to, claim);
  if (is_own && claim.reads_literal) add(to, wf_claim_of_field(to->unit, wf_field_count(to->unit) - 1));
}

// ---- Replies ----

// A field that names a register in some instructions, and is unused or a number in this one, may still be
// given as a register.
static bool read_register_number(const wf_unit *unit, wf_span text, uint64_t mask, int64_t *out) {
  wf_operand operand;
  if (!wf_read_field_register(&unit->target, text, &operand)) return false;
  *out = (int64_t)(operand.named & (mask | UINT8_MAX));
  return true;
}

static void read_value(reading *to, size_t index, const wf_field *field, wf_span given) {
  int64_t number = 0;
  bool is_number = wf_read_number(given, &number);
  wf_claim claim = wf_claim_of_field(to->unit, index);
  if (claim.is_operand)
    is_number ? read_operand_number(to, index, field, given, number)
              : read_operand_name(to, index, field, given);
  else if (is_number || read_register_number(to->unit, given, field->mask, &number))
    read_plain_number(to, index, field, number);
  else
    claim.unreadable = given, add(to, claim);
}

// A reply that gives some bits of a field claims nothing about the others.
static void read_part(reading *to, const wf_named_field *named, wf_span given) {
  int64_t number = 0;
  uint64_t mask = ((UINT64_C(1) << named->synonym->width) - 1) << named->synonym->shift;
  if (!(mask & named->field.mask)) return; // this instruction ignores those bits
  wf_claim claim = wf_claim_of_field(to->unit, named->index);
  if (!wf_read_number(given, &number)) claim.unreadable = given;
  uint64_t whole = (named->field.value & ~mask) | ((uint64_t)number + named->synonym->bias)
                                                      << named->synonym->shift;
  claim.unstated = ~mask;
  if (!is_right_raw(to, named->index, &named->field, whole))
    claim.value = with_raw_value(to, named->index, &named->field, whole);
  add(to, claim);
}

static void read_name(reading *to, wf_span name, wf_span value) {
  const wf_unit *unit = to->unit;
  wf_span second = wf_span_of(wf_second_mnemonic(unit));
  bool is_wrong_already = to->claims.mnemonic.size && !wf_span_is(to->claims.mnemonic, wf_mnemonic(unit));
  if (wf_equal_folded(name, wf_span_of(WF_MNEMONIC_FIELD)) && !is_wrong_already)
    to->claims.mnemonic = wf_claims_of_mnemonic(unit, value).mnemonic;
  if (wf_equal_folded(name, wf_span_of(WF_SECOND_MNEMONIC_FIELD)) && second.size)
    to->claims.second = wf_equal_folded(value, second) ? second : value;
  if (wf_equal_folded(name, wf_span_of(WF_FORM_FIELD)) &&
      !wf_equal_folded(value, wf_span_of(wf_form(unit))) &&
      !wf_equal_folded(value, wf_span_of(wf_format(unit))))
    to->claims.form = wf_intern(wf_span_first(value, LONGEST_FORM));
}

wf_claims wf_claims_of_fields(const wf_unit *unit, wf_span fields, wf_subject *writer,
                              const wf_machine *machine) {
  reading state = {unit, writer, machine, wf_value_in(fields, WF_LITERAL).size,
                   .claims = {.format = "", .form = ""}};
  for (wf_span rest = fields; rest.size;) {
    wf_span value = wf_span_word(&rest), name = wf_span_cut(&value, '=');
    if (!value.size) continue;
    wf_named_field named = wf_field_in_reply(unit, name, fields);
    if (named.index == SIZE_MAX)
      read_name(&state, name, value);
    else if (named.synonym && named.synonym->width)
      read_part(&state, &named, value);
    else
      read_value(&state, named.index, &named.field, value);
  }
  // Even with no settled style, a reply that gives one operand as a constant cannot give another as the raw
  // code of the literal.
  if (state.has_constant && state.has_doubtful) add(&state, literal_claim(state.doubtful));
  return state.claims;
}
