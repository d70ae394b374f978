// An instruction as words of the form NAME=VALUE, in both directions.
#include "isa/gcn/syntax.h"

#define MOST_WORDS 40
#define LONGEST_VALUE 64

// The operand that makes field number `index` a register or a constant, or NULL.
static const gcn_operand *operand_in(const wf_unit *unit, size_t index) {
  gcn_field field = F_none;
  uint32_t mask = 0;
  if (!wf_gcn_find_field(unit, index, &field, &mask)) return NULL;
  EACH_OPERAND(operand, unit) if (operand->field == field && operand->syntax == SYNTAX_reg) return operand;
  return NULL;
}

char *wf_gcn_put_field_value(char *at, const wf_unit *unit, size_t index) {
  const gcn_operand *operand = operand_in(unit, index);
  if (operand && width_of(unit, operand)) return wf_gcn_put_operand(at, unit, operand);
  wf_field field;
  wf_gcn_field_peek(unit, index, &field);
  return index < shape_of(unit)->field_count ? wf_put_decimal(at, field.value) : wf_put_hex(at, field.value);
}

static const uint32_t *variants_of(const wf_target *target, gcn_name mnemonic) {
  return &wf_gcn_chains[wf_gcn_cells[((const gcn_mode *)target->tables)->by_mnemonic + mnemonic]];
}

static bool has_field(const gcn_shape *shape, uint8_t field) {
  for (size_t i = 0; i < shape->piece_count; i++)
    if (wf_gcn_pieces[shape->pieces + i].field == field) return true;
  return false;
}

static bool has_fields_of(const gcn_shape *shape, const gcn_shape *other) {
  for (size_t i = 0; i < other->piece_count; i++)
    if (!has_field(shape, wf_gcn_pieces[other->pieces + i].field)) return false;
  return true;
}

// What tells the unit from an earlier variant with the very same fields, such as the other form of v_mov_b32:
// its form, or else its format. It is 0 if there is no such variant.
static gcn_name distinction_of(const wf_unit *unit) {
  const gcn_variant *own = variant_of(unit);
  const gcn_shape *shape = shape_of(unit);
  for (const uint32_t *chain = variants_of(&unit->target, own->mnemonic);
       *chain && &wf_gcn_variants[*chain] != own; chain++) {
    const gcn_shape *other = &wf_gcn_shapes[wf_gcn_variants[*chain].shape];
    if (wf_gcn_variants[*chain].second != own->second || other->field_count != shape->field_count ||
        !has_fields_of(shape, other))
      continue;
    if (other->form != shape->form) return shape->form;
    if (other->format != shape->format) return shape->format;
  }
  return 0;
}

size_t wf_gcn_print_fields(const wf_unit *unit, char *out) {
  char *at = put_name(PUT(out, "mnemonic="), variant_of(unit)->mnemonic);
  if (variant_of(unit)->second) at = put_name(PUT(at, " mnemonic_y="), variant_of(unit)->second);
  gcn_name form = distinction_of(unit);
  if (form) at = put_name(PUT(at, " form="), form);
  for (size_t i = 0, count = wf_gcn_field_count(unit); i < count; i++) {
    wf_field field;
    wf_gcn_field_peek(unit, i, &field);
    at = wf_gcn_put_field_value(PUT(wf_put_text(PUT(at, " "), field.name), "="), unit, i);
  }
  *at = 0;
  return (size_t)(at - out);
}

bool wf_gcn_field_is_signed(const wf_unit *unit, size_t index) {
  gcn_field field = F_none;
  uint32_t mask = 0;
  if (!wf_gcn_find_field(unit, index, &field, &mask)) return false;
  EACH_OPERAND(operand, unit) {
    bool is_extended =
        field == F_simm16 && (operand->syntax == SYNTAX_branch || (HAS(operand, wraps) && HAS(operand, hex)));
    if (operand->field == field && (HAS(operand, signed) || is_extended)) return true;
  }
  return false;
}

bool wf_gcn_takes_constants(const wf_unit *unit, size_t index) {
  const gcn_operand *operand = operand_in(unit, index);
  return operand && operand->accepts & (CLASS(inline) | CLASS(literal));
}

// ---- Reading ----

typedef struct {
  const char *name, *value;
  size_t name_length, length;
} word;

typedef struct {
  word words[MOST_WORDS]; // of the fields
  size_t count;
  word mnemonic, second, form, literal;
  wf_fault fault;
  size_t progress; // of the attempt that has the fault
} statement;

static bool is_text(const char *text, size_t length, const char *name) {
  return strlen(name) == length && !memcmp(text, name, length);
}

static bool fail(statement *statement, size_t progress, const char *at, wf_reason reason,
                 const char *detail) {
  if (progress > statement->progress)
    statement->progress = progress, statement->fault = (wf_fault){at, reason, detail, ""};
  return false;
}

static bool split(const char *at, const char *end, statement *out) {
  for (;;) {
    while (at < end && (*at == ' ' || *at == '\t' || *at == '\r')) at++;
    if (at == end || *at == ';' || *at == '/') return true;
    word next = {.name = at};
    while (at < end && !strchr(" \t\r;/", *at)) at++;
    const char *sign = memchr(next.name, '=', (size_t)(at - next.name));
    if (!sign || out->count == MOST_WORDS)
      return fail(out, 1, next.name, WF_REASON(expected_field, "expected NAME=VALUE"), "");
    next = (word){next.name, sign + 1, (size_t)(sign - next.name), (size_t)(at - sign - 1)};
    *(is_text(next.name, next.name_length, "mnemonic")     ? &out->mnemonic
      : is_text(next.name, next.name_length, "mnemonic_y") ? &out->second
      : is_text(next.name, next.name_length, "form")       ? &out->form
      : is_text(next.name, next.name_length, "literal")    ? &out->literal
                                                           : &out->words[out->count++]) = next;
  }
}

static bool read_integer(const word *given, int64_t *out) {
  wf_lexer lexer;
  wf_lex_start(&lexer, given->value, given->length, NULL);
  return given->value && wf_read_integer(&lexer, out) && lexer.kind == TOKEN_END;
}

static bool read_raw(const word *given, uint64_t mask, uint64_t *out) {
  int64_t number = 0;
  if (!read_integer(given, &number)) return false;
  *out = (uint64_t)number & mask;
  return number >= 0 ? *out == (uint64_t)number : ~(uint64_t)number <= mask / 2;
}

static bool read_inline(const gcn_operand *operand, const word *given, uint32_t *code) {
  char name[LONGEST_VALUE];
  for (*code = CODE_HALF; *code <= CODE_INVERSE_2PI; ++*code)
    if ((size_t)(wf_gcn_put_inline(name, operand, *code) - name) == given->length &&
        !memcmp(name, given->value, given->length))
      return true;
  return false;
}

typedef struct {
  wf_unit plain; // of the variant
  uint8_t bytes[WF_MAX_BYTES];
  uint32_t literal_code;
  const word *constant; // an operand that takes the literal
} draft;

// A number is a constant where the operand can be one, and otherwise the bits of an operand that is off.
static bool write_operand(draft *to, size_t index, const word *given) {
  const gcn_operand *operand = operand_in(&to->plain, index);
  wf_operand read = {0};
  if (!wf_gcn_operand_read(&to->plain.target, given->value, given->length, &read) &&
      !read_inline(operand, given, &read.named))
    read.named = to->literal_code, to->constant = given;
  if (read.width && given->value[given->length - 1] == 'h' && !HAS(operand, high_bit) &&
      read.named >= CODE_VGPR && given->length > 2 && given->value[given->length - 2] == '.')
    (void)wf_gcn_operand_read(&to->plain.target, given->value, given->length - 2,
                              &read); // op_sel has the half
  return wf_gcn_operand_write(&to->plain, index, read.named, to->bytes);
}

static size_t index_of(const wf_unit *unit, const word *given, wf_field *out) {
  for (size_t i = 0; i < shape_of(unit)->field_count; i++) {
    wf_gcn_field_peek(unit, i, out);
    if (is_text(given->name, given->name_length, out->name)) return i;
  }
  return SIZE_MAX;
}

enum { UNKNOWN_FIELD = 2, MISSING_FIELD = UNKNOWN_FIELD + MOST_WORDS, WRONG_VALUE };

static bool write_defaults(statement *statement, draft *to) {
  uint64_t given = 0;
  wf_field field;
  for (size_t i = 0; i < statement->count; i++) {
    size_t index = index_of(&to->plain, &statement->words[i], &field);
    if (index == SIZE_MAX)
      return fail(statement, UNKNOWN_FIELD + i, statement->words[i].name,
                  WF_REASON(unknown_field, "this instruction has no such field"), "");
    given |= UINT64_C(1) << index;
  }
  for (size_t i = 0; i < shape_of(&to->plain)->field_count; i++) {
    wf_gcn_field_peek(&to->plain, i, &field);
    if (given >> i & 1) continue;
    if (!field.optional)
      return fail(statement, MISSING_FIELD, statement->mnemonic.name,
                  WF_REASON(missing_field, "expected a value for "), field.name);
    wf_gcn_field_write(&to->plain, i, field.initial, to->bytes);
  }
  return true;
}

// Operands come last, since each may set a bit of another field.
static bool write_fields(statement *statement, draft *to) {
  for (int operands = 0; operands < 2; operands++)
    for (const word *each = statement->words; each < statement->words + statement->count; each++) {
      wf_field field;
      uint64_t raw = 0;
      size_t index = index_of(&to->plain, each, &field);
      bool is_operand = operand_in(&to->plain, index) &&
                        (wf_gcn_takes_constants(&to->plain, index) || !read_integer(each, &(int64_t){0}));
      if (is_operand != operands) continue;
      if (is_operand ? !write_operand(to, index, each) : !read_raw(each, field.mask, &raw))
        return fail(statement, WRONG_VALUE, each->value, WF_REASON(out_of_range, "this value does not fit "),
                    field.name);
      if (!is_operand) wf_gcn_field_write(&to->plain, index, raw, to->bytes);
    }
  return true;
}

// Whether each operand that is not a number has come out as it is written, with that width.
static bool is_as_written(statement *statement, const wf_unit *unit) {
  for (const word *each = statement->words; each < statement->words + statement->count; each++) {
    char own[LONGEST_VALUE];
    wf_field field;
    size_t index = index_of(unit, each, &field),
           length = (size_t)(wf_gcn_put_field_value(own, unit, index) - own);
    int64_t number = 0, constant = 0;
    bool is_same = length == each->length && !memcmp(own, each->value, length);
    if (!is_same &&
        (!read_integer(each, &number) ||
         (wf_gcn_takes_constants(unit, index) &&
          (!read_integer(&(word){.value = own, .length = length}, &constant) || constant != number))))
      return fail(statement, WRONG_VALUE + 1, each->value,
                  WF_REASON(wrong_operand, "with these fields, this is no value of "), field.name);
  }
  return true;
}

static wf_outcome try_variant(statement *statement, draft *to, wf_unit *out) {
  int64_t literal = 0;
  size_t size = shape_of(&to->plain)->size;
  (void)wf_gcn_encode(&to->plain, to->bytes);
  to->constant = NULL;
  if (!write_defaults(statement, to) || !write_fields(statement, to)) return WF_UNDEFINED;
  const word *given = statement->literal.name ? &statement->literal : to->constant;
  bool has_literal = given && read_integer(given, &literal);
  for (size_t i = size; i < WF_GCN_BYTES; i++)
    to->bytes[i] = (uint8_t)(i - size < sizeof literal ? (uint64_t)literal >> 8 * (i - size) : 0);
  wf_outcome outcome = wf_gcn_decode(&to->plain.target, to->bytes, WF_GCN_BYTES, out);
  if (outcome > WF_ILLEGAL || variant_of(out) != variant_of(&to->plain))
    (void)fail(statement, WRONG_VALUE, statement->mnemonic.name,
               WF_REASON(names_nothing, "these values give no such instruction"), "");
  else if (has_literal != (out->gcn.literal_size > 0) ||
           (statement->literal.name && literal >= 0 && out->gcn.literal != (uint64_t)literal))
    (void)fail(statement, WRONG_VALUE, given ? given->value : statement->mnemonic.name,
               WF_REASON(wrong_literal, "the literal is missing, too long or not wanted"), "");
  else if (is_as_written(statement, out))
    return wf_gcn_decode(&to->plain.target, to->bytes, wf_gcn_encode_canonical(out, to->bytes), out);
  return WF_UNDEFINED;
}

static gcn_name name_of(const wf_target *target, const word *given) {
  gcn_suffix suffix = GCN_SUFFIX_COUNT;
  return given->name
             ? wf_gcn_mnemonic_named(
                   target->tables,
                   &(wf_lexer){.start = given->value, .length = given->length, .kind = TOKEN_WORD}, &suffix)
             : 0;
}

// A form that has just the given fields goes before one that has more.
static wf_outcome try_variants(const wf_target *target, statement *statement, wf_unit *out) {
  gcn_name mnemonic = name_of(target, &statement->mnemonic), second = name_of(target, &statement->second);
  draft to;
  for (int is_exact = mnemonic ? 2 : 0; is_exact--;)
    for (const uint32_t *chain = variants_of(target, mnemonic); *chain; chain++) {
      const gcn_variant *variant = &wf_gcn_variants[*chain];
      const gcn_shape *shape = &wf_gcn_shapes[variant->shape];
      if (variant->second != second || (shape->field_count == statement->count) != is_exact ||
          (statement->form.name &&
           !is_text(statement->form.value, statement->form.length, name_text(shape->form)) &&
           !is_text(statement->form.value, statement->form.length, name_text(shape->format))))
        continue;
      wf_gcn_begin(out, target, variant);
      if (!wf_gcn_example_like(out, &to.plain)) continue;
      for (to.literal_code = CODE_LITERAL;
           to.literal_code >= (FEATURE(out, long_literals) ? CODE_LITERAL64 : CODE_LITERAL);
           to.literal_code--) {
        wf_outcome outcome = try_variant(statement, &to, out);
        if (outcome <= WF_ILLEGAL) return outcome;
        wf_gcn_begin(out, target, variant);
      }
    }
  (void)fail(statement, 1, statement->mnemonic.name ? statement->mnemonic.value : statement->fault.at,
             WF_REASON(unknown_mnemonic, "this GPU has no such instruction or form"), "");
  return WF_UNDEFINED;
}

wf_outcome wf_gcn_parse_fields(const wf_target *target, const char *text, size_t length, wf_unit *out,
                               wf_error *error) {
  statement read = {.fault.at = text};
  wf_outcome outcome = split(text, text + length, &read) ? try_variants(target, &read, out) : WF_UNDEFINED;
  if (outcome == WF_UNDEFINED && error) wf_fault_to_error(&read.fault, text, error);
  return outcome;
}
