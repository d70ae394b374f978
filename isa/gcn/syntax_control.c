// The immediates of program control: branches, counters, delays, hardware registers and messages.
#include "isa/gcn/syntax.h"

static bool at_call(const wf_lexer *lexer) { return lexer->kind == TOKEN_WORD && wf_lex_peek(lexer) == '('; }

// A name from the set, or a number up to `most`.
static bool read_name_or_number(gcn_parser *parser, gcn_set set, int64_t most, const char *what,
                                int64_t *out) {
  gcn_parsed result = wf_gcn_read_symbol(parser, set, out);
  return result == ABSENT ? wf_read_bounded(&parser->lexer, 0, most, what, out) : result == PARSED;
}

char *wf_gcn_print_branch(char *at, const wf_unit *unit, const gcn_operand *operand) {
  return wf_put_decimal(at, value_of(unit, operand));
}

gcn_parsed wf_gcn_parse_branch(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (lexer->kind == TOKEN_END || wf_gcn_at_register(lexer)) return ABSENT;
  const char *at = lexer->start;
  wf_lexer rest = *lexer;
  wf_lex_next(&rest);
  bool one_word = rest.kind == TOKEN_END || rest.kind == ',';
  wf_value value;
  if (!wf_read_expression(lexer, &value)) return FAILED;
  if (value.external && one_word && !lexer->scope) {
    parser->needs_relocation = true;
    value.number = -1;
  } else if (value.external || (value.labels && value.labels != 1)) {
    return refuse(parser, at, WF_REASON(expected_label, "expected a number, or a label in this section"));
  } else if (value.labels) {
    int64_t distance = (int64_t)((uint64_t)value.number - (uint64_t)lexer->scope->address - 4);
    if (distance / 4 < INT16_MIN || distance / 4 > INT16_MAX)
      return refuse(parser, at, WF_REASON(branch_too_far, "the label is too far away for a branch"));
    if (distance % 4)
      return refuse(parser, at,
                    WF_REASON(branch_unaligned, "a branch cannot reach a label that lies within a word"));
    value.number = distance / 4;
  }
  if (value.number < INT16_MIN || value.number > UINT16_MAX)
    return refuse(parser, at, WF_REASON(branch_offset, "the offset of a branch has 16 bits"));
  set_value(parser->unit, operand, (uint32_t)value.number);
  return PARSED;
}

// ---- s_waitcnt and s_waitcnt_depctr. A counter's symbol is the mask of its bits. ----

static uint32_t gather(uint32_t value, uint32_t mask) {
  uint32_t result = 0;
  for (uint32_t bit = 1; mask; mask &= mask - 1, bit <<= 1) result |= value & mask & -mask ? bit : 0;
  return result;
}

static uint32_t scatter(uint32_t value, uint32_t mask) {
  uint32_t result = 0;
  for (; mask; mask &= mask - 1, value >>= 1) result |= value & 1 ? mask & -mask : 0;
  return result;
}

static uint32_t counter_bits(const wf_unit *unit, const gcn_operand *operand) {
  uint32_t bits = 0;
  EACH_SYMBOL(counter, unit, operand->set) bits |= counter->value;
  return bits;
}

bool wf_gcn_check_counters(wf_unit *unit, const gcn_operand *operand) {
  if (!HAS(operand, exact))
    wf_gcn_mark(unit, operand->field, value_of(unit, operand) & ~counter_bits(unit, operand),
                unit->gcn.ignored);
  return true;
}

// A counter at its maximum waits for nothing, and is left out unless all are.
char *wf_gcn_print_counters(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand), all = counter_bits(unit, operand);
  if (value & ~all) return wf_put_hex(at, value);
  EACH_SYMBOL(counter, unit, operand->set) {
    if (value != all && (value & counter->value) == counter->value) continue;
    at = PUT(wf_put_decimal(PUT(put_name(at, counter->name), "("), gather(value, counter->value)), ") ");
  }
  return at - 1;
}

static bool read_counter(gcn_parser *parser, const gcn_operand *operand, uint32_t *value, uint32_t *named) {
  wf_lexer *lexer = &parser->lexer;
  const char *name = lexer->start;
  bool saturates = !HAS(operand, exact) && lexer->length > 4 && !memcmp(name + lexer->length - 4, "_sat", 4);
  const gcn_symbol *counter = wf_gcn_find_symbol(mode_of(parser->unit)->isa_bit, operand->set, name,
                                                 lexer->length - (saturates ? 4 : 0));
  if (!counter)
    return wf_lex_fail(lexer, WF_REASON(unknown_counter, "expected the name of a counter of this GPU"));
  if (HAS(operand, exact) && *named & counter->value)
    return wf_lex_fail(lexer, WF_REASON(repeated_counter, "this counter is given twice"));
  *named |= counter->value;
  wf_lex_next(lexer);
  int64_t count = 0, most = gather(counter->value, counter->value);
  if (!wf_lex_expect(lexer, '(')) return false;
  if (!(saturates ? wf_read_integer(lexer, &count)
                  : wf_read_bounded(lexer, 0, most, name_text(counter->name), &count)))
    return false;
  *value = (*value & ~(uint32_t)counter->value) |
           scatter((uint32_t)(count < 0 || count > most ? most : count), counter->value);
  return wf_lex_expect(lexer, ')');
}

gcn_parsed wf_gcn_parse_counters(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!at_call(lexer)) return wf_gcn_read_raw(parser, operand, true);
  uint32_t value = counter_bits(parser->unit, operand), named = 0;
  do {
    if (!read_counter(parser, operand, &value, &named)) return FAILED;
  } while (wf_lex_skip(lexer, '&') || wf_lex_skip(lexer, ',') || lexer->kind != TOKEN_END);
  set_value(parser->unit, operand, value);
  return PARSED;
}

// ---- s_delay_alu ----

static const struct {
  const char *name;
  gcn_set set;
  unsigned low, bits;
} delays[] = {
    {"instid0", SET_delay_id, 0, 4}, {"instskip", SET_delay_skip, 4, 3}, {"instid1", SET_delay_id, 7, 4}};

#define DELAY_PARTS (sizeof delays / sizeof *delays)
#define DELAY_BITS 0x7ffU

static gcn_name delay_name(const wf_unit *unit, uint32_t value, size_t part) {
  return wf_gcn_name_of(unit, delays[part].set, value >> delays[part].low & low_bits(delays[part].bits));
}

bool wf_gcn_check_delay(wf_unit *unit, const gcn_operand *operand) {
  wf_gcn_mark(unit, operand->field, value_of(unit, operand) & ~DELAY_BITS, unit->gcn.ignored);
  return true;
}

char *wf_gcn_print_delay(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (!value) return PUT(at, "0");
  if (value & ~DELAY_BITS || !delay_name(unit, value, 0) || !delay_name(unit, value, 1) ||
      !delay_name(unit, value, 2))
    return wf_put_hex(at, value);
  for (size_t i = 0; i < DELAY_PARTS; i++)
    if (value >> delays[i].low & low_bits(delays[i].bits))
      at = PUT(put_name(PUT(wf_put_text(at, delays[i].name), "("), delay_name(unit, value, i)), ") | ");
  return at - 3;
}

gcn_parsed wf_gcn_parse_delay(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!at_call(lexer)) return wf_gcn_read_raw(parser, operand, true);
  uint32_t value = 0;
  do {
    size_t i = 0;
    while (i < DELAY_PARTS && !skip_opening(lexer, delays[i].name, strlen(delays[i].name), '(')) i++;
    if (i == DELAY_PARTS)
      return refuse(parser, lexer->start, WF_REASON(delay_part, "expected instid0, instskip or instid1"));
    int64_t part = 0;
    if (wf_gcn_read_symbol(parser, delays[i].set, &part) != PARSED)
      return parsed_if(wf_lex_fail_with(
          lexer, lexer->start, WF_REASON(unknown_value, "this is not a value of "), delays[i].name, ""));
    value |= (uint32_t)part << delays[i].low;
    if (!wf_lex_expect(lexer, ')')) return FAILED;
  } while (wf_lex_skip(lexer, '|'));
  set_value(parser->unit, operand, value);
  return PARSED;
}

// ---- hwreg(id, offset, size) ----

char *wf_gcn_print_hwreg(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand), offset = value >> 6 & 31, size = (value >> 11) + 1;
  gcn_name name = wf_gcn_name_of(unit, operand->set, value & 63);
  at = PUT(at, "hwreg(");
  at = name ? put_name(at, name) : wf_put_decimal(at, value & 63);
  if (offset || size != 32) at = wf_put_decimal(PUT(wf_put_decimal(PUT(at, ", "), offset), ", "), size);
  return PUT(at, ")");
}

static const char *const hwreg_parts[] = {"id", "offset", "size"};

static bool read_hwreg_part(wf_lexer *lexer, size_t part, int64_t values[3]) {
  static const int64_t least[] = {0, 0, 1}, most[] = {63, 31, 32};
  return wf_read_bounded(lexer, least[part], most[part], hwreg_parts[part], &values[part]);
}

// {id: 1, offset: 2, size: 3}, in any order.
static bool read_hwreg_record(wf_lexer *lexer, int64_t values[3]) {
  bool given[3] = {0};
  do {
    const char *at = lexer->start;
    size_t i = 0;
    while (i < 3 && !skip_opening(lexer, hwreg_parts[i], strlen(hwreg_parts[i]), ':')) i++;
    if (i == 3 || given[i])
      return wf_lex_fail_at(lexer, at, WF_REASON(hwreg_part, "expected id, offset or size, each once"));
    given[i] = true;
    if (!read_hwreg_part(lexer, i, values)) return false;
  } while (wf_lex_skip(lexer, ','));
  return wf_lex_expect(lexer, '}');
}

gcn_parsed wf_gcn_parse_hwreg(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  int64_t values[3] = {0, 0, 32};
  if (wf_lex_skip(lexer, '{')) {
    if (!read_hwreg_record(lexer, values)) return FAILED;
  } else if (SKIP_OPENING(lexer, "hwreg", '(')) {
    if (!read_name_or_number(parser, operand->set, 63, "a hardware register", &values[0])) return FAILED;
    if (wf_lex_skip(lexer, ',') && !(read_hwreg_part(lexer, 1, values) && wf_lex_expect(lexer, ',') &&
                                     read_hwreg_part(lexer, 2, values)))
      return FAILED;
    if (!wf_lex_expect(lexer, ')')) return FAILED;
  } else {
    return wf_gcn_read_raw(parser, operand, false);
  }
  set_value(parser->unit, operand, (uint32_t)(values[0] | values[1] << 6 | (values[2] - 1) << 11));
  return PARSED;
}

// ---- sendmsg(message, operation, stream) ----

enum { MSG_GS = 2, MSG_GS_DONE = 3, MSG_SYSMSG = 15 };

typedef struct {
  uint32_t id, operation, stream;
} message;

static message split_message(const wf_unit *unit, uint32_t value) {
  return FEATURE(unit, wide_messages) ? (message){value & 255, 0, 0}
                                      : (message){value & 15, value >> 4 & 7, value >> 8 & 3};
}

static uint32_t join_message(message parts) { return parts.id | parts.operation << 4 | parts.stream << 8; }

static gcn_set operations_of(uint32_t id) { return id == MSG_SYSMSG ? SET_system_op : SET_gs_op; }

static bool has_operation(const wf_unit *unit, uint32_t id) {
  return id == MSG_SYSMSG || (!FEATURE(unit, wide_messages) && (id == MSG_GS || id == MSG_GS_DONE));
}

static bool has_stream(const wf_unit *unit, message parts) {
  return has_operation(unit, parts.id) && parts.id != MSG_SYSMSG && parts.operation;
}

static bool is_meaningful(const wf_unit *unit, message parts) {
  if (parts.stream && !has_stream(unit, parts)) return false;
  if (!has_operation(unit, parts.id)) return !parts.operation;
  return wf_gcn_name_of(unit, operations_of(parts.id), parts.operation) &&
         (parts.operation || parts.id != MSG_GS);
}

bool wf_gcn_check_message(wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  wf_gcn_mark(unit, operand->field, value ^ join_message(split_message(unit, value)), unit->gcn.ignored);
  return true;
}

char *wf_gcn_print_message(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  message parts = split_message(unit, value);
  if (join_message(parts) != value) return wf_put_decimal(at, value);
  gcn_name name = is_meaningful(unit, parts) ? wf_gcn_name_of(unit, operand->set, parts.id) : 0;
  at = PUT(at, "sendmsg(");
  at = name ? put_name(at, name) : wf_put_decimal(at, parts.id);
  if (!name)
    at = wf_put_decimal(PUT(at, ", "), parts.operation);
  else if (has_operation(unit, parts.id))
    at = put_name(PUT(at, ", "), wf_gcn_name_of(unit, operations_of(parts.id), parts.operation));
  if (!name || has_stream(unit, parts)) at = wf_put_decimal(PUT(at, ", "), parts.stream);
  return PUT(at, ")");
}

// A message given by name must make sense; one given by number only has to fit.
gcn_parsed wf_gcn_parse_message(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  const wf_unit *unit = parser->unit;
  const char *start = lexer->start;
  if (!SKIP_OPENING(lexer, "sendmsg", '(')) return wf_gcn_read_raw(parser, operand, false);
  bool named =
      lexer->kind == TOKEN_WORD && wf_gcn_find_symbol(UINT32_MAX, operand->set, lexer->start, lexer->length);
  int64_t id = 0, operation = 0, stream = 0;
  if (!read_name_or_number(parser, operand->set, split_message(unit, UINT32_MAX).id, "a message", &id))
    return FAILED;
  bool with_operation = wf_lex_skip(lexer, ',');
  if (with_operation &&
      !read_name_or_number(parser, operations_of((uint32_t)id), 7, "an operation", &operation))
    return FAILED;
  bool with_stream = with_operation && wf_lex_skip(lexer, ',');
  if (with_stream && !wf_read_bounded(lexer, 0, 3, "a stream", &stream)) return FAILED;
  message parts = {(uint32_t)id, (uint32_t)operation, (uint32_t)stream};
  if (named && with_operation != has_operation(unit, parts.id))
    return refuse(parser, start,
                  with_operation ? WF_REASON(unwanted_operation, "this message takes no operation")
                                 : WF_REASON(missing_operation, "this message needs an operation"));
  if (named && with_stream && !has_stream(unit, parts))
    return refuse(parser, start, WF_REASON(unwanted_stream, "this operation takes no stream"));
  if (named && !is_meaningful(unit, parts))
    return refuse(parser, start, WF_REASON(unknown_operation, "this message has no such operation"));
  set_value(parser->unit, operand, join_message(parts));
  return parsed_if(wf_lex_expect(lexer, ')'));
}

// ---- s_version: a number in the low byte, and flags in the top three bits ----

char *wf_gcn_print_version(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  if (value & 0x1f00) return wf_put_hex(at, value);
  int flags = __builtin_popcount(value >> 13);
  for (int i = 1; i < flags; i++) at = PUT(at, "(");
  gcn_name name = wf_gcn_name_of(unit, operand->set, value & 255);
  at = name ? put_name(at, name) : wf_put_decimal(at, value & 255);
  EACH_SYMBOL(flag, unit, operand->set) {
    if (flag->value < 256 || !(value & flag->value)) continue;
    at = put_name(PUT(at, "|"), flag->name);
    if (--flags) at = PUT(at, ")");
  }
  return at;
}

static bool find_version(void *context, const char *name, size_t length, wf_value *out) {
  const wf_scope *outer = context;
  const gcn_symbol *symbol = wf_gcn_find_symbol(UINT32_MAX, SET_version, name, length);
  if (symbol) *out = (wf_value){.number = symbol->value};
  return symbol || (outer->find && outer->find(outer->context, name, length, out));
}

gcn_parsed wf_gcn_parse_version(gcn_parser *parser, const gcn_operand *operand) {
  const wf_scope *given = parser->lexer.scope;
  wf_scope outer = given ? *given : (wf_scope){0}, scope = {find_version, &outer, outer.address};
  parser->lexer.scope = &scope;
  gcn_parsed result = wf_gcn_read_raw(parser, operand, true);
  parser->lexer.scope = given;
  return result;
}

// ---- gpr_idx(SRC0,DST) ----

char *wf_gcn_print_gpr_idx(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  at = PUT(at, "gpr_idx(");
  for (uint32_t i = 0; i < 4; i++)
    if (value >> i & 1) at = PUT(put_name(at, wf_gcn_name_of(unit, SET_gpr_idx, i)), ",");
  return PUT(at - (value != 0), ")");
}

gcn_parsed wf_gcn_parse_gpr_idx(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!SKIP_OPENING(lexer, "gpr_idx", '(')) return wf_gcn_read_raw(parser, operand, false);
  uint32_t value = 0;
  for (bool more = lexer->kind != ')'; more; more = wf_lex_skip(lexer, ',')) {
    const char *at = lexer->start;
    int64_t mode = 0;
    if (wf_gcn_read_symbol(parser, SET_gpr_idx, &mode) != PARSED || value >> mode & 1)
      return refuse(parser, at, WF_REASON(gpr_idx_mode, "expected SRC0, SRC1, SRC2 or DST, each once"));
    value |= GCN_BIT(mode);
  }
  set_value(parser->unit, operand, value);
  return parsed_if(wf_lex_expect(lexer, ')'));
}

// ---- s_wait_event { export_ready: 1 } ----

// LLVM 24 assembles every event to bit 0, so an event in another bit is printed as a number.
char *wf_gcn_print_event(char *at, const wf_unit *unit, const gcn_operand *operand) {
  uint32_t value = value_of(unit, operand);
  EACH_SYMBOL(event, unit, operand->set) {
    if (mode_of(unit)->newest && value == (value & event->value & 1))
      return PUT(wf_put_decimal(PUT(put_name(PUT(at, "{ "), event->name), ": "), value), " }");
  }
  return wf_put_hex(at, value);
}

gcn_parsed wf_gcn_parse_event(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (!wf_lex_skip(lexer, '{')) return wf_gcn_read_raw(parser, operand, true);
  int64_t bit = 0, is_set = 0;
  gcn_parsed named = wf_gcn_read_symbol(parser, operand->set, &bit);
  if (named == FAILED ||
      (named == PARSED && !(wf_lex_expect(lexer, ':') && wf_read_bounded(lexer, 0, 1, "an event", &is_set))))
    return FAILED;
  set_value(parser->unit, operand, (uint32_t)(bit * is_set));
  return parsed_if(wf_lex_expect(lexer, '}'));
}
