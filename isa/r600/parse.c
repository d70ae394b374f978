// Reading one statement. Names run together here, as in T1.XY__, so the text is matched by characters, in any
// case; only numbers that stand alone go to the lexer, and may be expressions.
#include "isa/r600/statement.h"

typedef struct {
  wf_lexer *lexer;
  const char *at, *end;
  r600_statement *out;
  bool amends; // what is not there stays as it is
} reading;

static char folded(char c) { return (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c); }
static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool is_in_name(char c) { return is_digit(c) || c == '_' || (folded(c) >= 'A' && folded(c) <= 'Z'); }
static char next_of(const reading *from, const char *at) { return (char)(at < from->end ? *at : 0); }

static const char *after_blanks(const reading *from, const char *at) {
  while (next_of(from, at) == ' ' || next_of(from, at) == '\t') at++;
  return at;
}

// Where the text ends if it comes next, or NULL. Blanks do not matter, but within a name.
static const char *end_of(const reading *from, const char *at, const char *text) {
  for (const char *first = text; *text; text++) {
    if (*text == ' ') continue;
    if (text == first || !is_in_name(*text) || !(is_in_name(text[-1]) || text[-1] == '.'))
      at = after_blanks(from, at);
    if (folded(next_of(from, at++)) != folded(*text)) return NULL;
  }
  return at;
}

static bool take(reading *from, const char *text) {
  const char *end = end_of(from, from->at, text);
  if (end) from->at = end;
  return end;
}

static bool take_word(reading *from, const char *word) {
  const char *end = *word ? end_of(from, from->at, word) : NULL;
  if (!end || (is_in_name(next_of(from, end)) && !end_of(from, end, "_SAT"))) return false;
  from->at = end;
  return true;
}

static bool fail(reading *from, wf_reason reason, const char *detail) {
  return wf_lex_fail_with(from->lexer, after_blanks(from, from->at), reason, detail, "");
}

static bool take_digits(reading *from, uint32_t most, uint32_t *out) {
  const char *at = from->at;
  uint64_t value = 0;
  for (; is_digit(next_of(from, at)) && value <= most; at++) value = value * 10 + (uint64_t)(*at - '0');
  if (at == from->at || value > most) return false;
  from->at = at;
  *out = (uint32_t)value;
  return true;
}

static uint32_t most_of(const r600_item *item) { return (uint32_t)((UINT64_C(1) << item->width) - 1); }

static bool take_expression(reading *from, const r600_item *item, uint32_t *out) {
  int64_t value = 0;
  wf_lexer own = *from->lexer;
  own.end = from->end;
  wf_lex_from(&own, from->at);
  if (item->hex && own.kind == TOKEN_FLOAT) {
    double wide = 0;
    memcpy(&wide, &own.value, sizeof wide);
    if (wide > 0x1.fffffep127) return fail(from, WF_REASON(float_range, "this is too large for a float"), "");
    memcpy(out, &(float){(float)wide}, sizeof *out);
    from->at = own.start + own.length;
    return true;
  }
  if (!wf_read_bounded(&own, item->hex ? INT32_MIN : 0, most_of(item), item->name, &value))
    return from->lexer->fault = own.fault, false;
  from->at = own.start;
  *out = (uint32_t)value;
  if (from->amends && item->hex && take(from, "(")) // llc gives a literal as a float too
    while (from->at < from->end && *from->at++ != ')') continue;
  return true;
}

// The longest of the item's names that comes next.
static bool take_name(reading *from, const r600_item *item, uint32_t *out) {
  const char *best = NULL;
  for (const r600_name *name = item->names; name < item->names + item->name_count; name++) {
    reading trial = *from;
    uint32_t number = 0;
    if (!take(&trial, name->before) ||
        (name->first != name->last &&
         !(take_digits(&trial, (uint32_t)name->last - name->first, &number) && take(&trial, name->after))))
      continue;
    if (!best || trial.at > best) best = trial.at, *out = name->first + number;
  }
  if (best) from->at = best;
  return best || fail(from, WF_REASON(unknown_value, "expected a value of "), item->name);
}

static bool take_value(reading *from, const r600_item *item) {
  uint32_t value = 0;
  size_t length = strlen(item->text);
  bool is_register = item->role == ROLE_operand && length && is_in_name(item->text[length - 1]);
  if (is_register && !take_digits(from, most_of(item), &value))
    return fail(from, WF_REASON(out_of_range, "expected a number in range for "), item->name);
  if (!is_register && !(item->names ? take_name : take_expression)(from, item, &value)) return false;
  r600_set(item, &from->out->bits, value);
  return true;
}

// T5, or T(5 + AR.x).
static bool take_register(reading *from, uint32_t *number, bool *is_relative) {
  reading trial = *from;
  *is_relative = take(&trial, "T(");
  if (!(*is_relative || take(&trial, "T")) || !take_digits(&trial, 127, number) ||
      (*is_relative && !take(&trial, "+ AR.x)")))
    return false;
  from->at = trial.at;
  return true;
}

static bool take_channel(reading *from, const r600_item *item, bool is_needed, bool is_relative) {
  static const char *const channels[] = {".X", ".Y", ".Z", ".W"};
  size_t channel = 0;
  while (channel < 4 && !take(from, channels[channel])) channel++;
  r600_set(&item[PART_CHAN], &from->out->bits, channel % 4);
  r600_set(&item[PART_REL], &from->out->bits, take(from, "+") || is_relative);
  return channel < 4 || !is_needed ||
         fail(from, WF_REASON(expected_channel, "expected a channel: .X, .Y, .Z or .W"), "");
}

static bool take_source(reading *from, const r600_item *item) {
  r600_bits *bits = &from->out->bits;
  uint32_t select = 0;
  bool is_relative = false, has_bars = false;
  if (item->parts >= PART_NEG) r600_set(&item[PART_NEG], bits, take(from, "-"));
  if (item->parts >= PART_ABS) r600_set(&item[PART_ABS], bits, has_bars = take(from, "|"));
  if (!take_register(from, &select, &is_relative) && !take_name(from, item, &select)) return false;
  r600_set(item, bits, select);
  return take_channel(from, item, name_of(item, select)->kind <= KIND_literal, is_relative) &&
         (!has_bars || take(from, "|") || fail(from, WF_REASON(expected_punctuation, "expected '|'"), ""));
}

static bool take_destination(reading *from, const r600_item *item) {
  uint32_t number = 0;
  bool is_relative = false;
  if (!take_register(from, &number, &is_relative))
    return fail(from, WF_REASON(expected_register, "expected a register from T0 to T127"), "");
  r600_set(item, &from->out->bits, number);
  return take_channel(from, item, true, is_relative);
}

static bool take_cache(reading *from, const r600_item *item) {
  uint32_t bank = 0, first = 0, last = 0, most = CACHE_LINE * most_of(&item[PART_LINE]), mode = 0;
  if (take(from, "CB")) {
    if (!take_digits(from, most_of(&item[PART_BANK]), &bank) || !take(from, ":") ||
        !take_digits(from, most, &first) || !take(from, "-") ||
        !take_digits(from, first + 2 * CACHE_LINE, &last) || first % CACHE_LINE || last % CACHE_LINE ||
        last <= first)
      return fail(
          from,
          WF_REASON(cache_range, "a cache locks 16 or 32 constants from a multiple of 16, as in CB0:0-32"),
          "");
    mode = (last - first) / CACHE_LINE;
    mode += mode == 2 && take(from, "+AL");
  }
  r600_set(item, &from->out->bits, mode);
  r600_set(&item[PART_BANK], &from->out->bits, bank);
  r600_set(&item[PART_LINE], &from->out->bits, first / CACHE_LINE);
  return take(from, "]") || fail(from, WF_REASON(expected_punctuation, "expected ']'"), "");
}

static bool take_operand(reading *from, const r600_item *item) {
  if (!take(from, item->text)) {
    if (item->optional) r600_set(item, &from->out->bits, item->initial);
    return item->optional || fail(from,
                                  after_blanks(from, from->at) == from->end
                                      ? WF_REASON(too_few_operands, "too few operands: expected ")
                                      : WF_REASON(expected_operand, "expected "),
                                  item->name);
  }
  if (item->role == ROLE_source) return take_source(from, item);
  if (item->role == ROLE_cache) return take_cache(from, item);
  if (item->role == ROLE_destination) return take_destination(from, item);
  return take_value(from, item) && (take(from, item->after) || from->amends ||
                                    fail(from, WF_REASON(expected_punctuation, "expected "), item->after));
}

// Returns whether it was there; if it was but is wrong, `*good` is cleared.
static bool take_option(reading *from, const r600_item *item, bool *good) {
  if (!*item->text) return take_value(from, item);
  if (!take_word(from, item->text)) return false;
  if (take(from, ":"))
    *good = take_value(from, item);
  else if (item->width == 1)
    r600_set(item, &from->out->bits, 1);
  else
    *good = fail(from, WF_REASON(expected_punctuation, "expected a colon and a value of "), item->name);
  return true;
}

static bool take_options(reading *from) {
  const r600_row *row = from->out->row;
  uint64_t given = 0;
  EACH_ITEM(item, row)
  if (item->role == ROLE_option && (item->by_llc || !from->amends))
    r600_set(item, &from->out->bits, item->initial);
  for (bool good = true; good;) {
    (void)take(from, ",");
    if (after_blanks(from, from->at) == from->end) return true;
    uint64_t before = given;
    EACH_ITEM(item, row) {
      uint64_t bit = UINT64_C(1) << (item - row->format->items);
      if (given == before && !(given & bit) && item->role == ROLE_option && take_option(from, item, &good))
        given |= bit;
    }
    if (given == before)
      return fail(from,
                  WF_REASON(unknown_modifier,
                            "this option is unknown, repeated, or not for this instruction and GPU"),
                  "");
  }
  return false;
}

static bool take_items(reading *from) {
  const r600_row *row = from->out->row;
  EACH_ITEM(item, row) {
    if (item->role == ROLE_option || item->role == ROLE_part) continue;
    reading before = *from;
    r600_bits bits = from->out->bits;
    if (from->amends && take(from, row->aside) && from->at != before.at &&
        (item->names ? *item->names->before == '.' : item->role == ROLE_destination))
      continue;
    before = *from;
    if (take_operand(from, item)) continue;
    if (!from->amends) return false;
    *from = before;
    from->out->bits = bits;
  }
  return take_options(from);
}

static bool take_row_name(reading *from, const r600_row *row) {
  reading trial = *from;
  if (folded(*row->mnemonic) != folded(next_of(from, from->at)) &&
      folded(*row->alias) != folded(next_of(from, from->at)))
    return false;
  if (!(take_word(&trial, row->mnemonic) && (!*row->tag || take_word(&trial, row->tag))) &&
      (trial = *from, !take_word(&trial, row->alias)))
    return false;
  from->at = trial.at;
  return true;
}

// The row whose name takes the most of the text.
static const r600_row *take_mnemonic(reading *from, const r600_family *family) {
  const r600_row *best = NULL;
  const char *end = from->at = after_blanks(from, from->at);
  for (const r600_row *row = family->rows; row < family->rows + family->starts[R600_CLASS_COUNT]; row++) {
    reading trial = *from;
    if (take_row_name(&trial, row) && trial.at > end) best = row, end = trial.at;
  }
  from->at = end;
  return best;
}

// A statement ends at `::`, a line break or a comment.
static reading start_reading(wf_lexer *lexer, r600_statement *out) {
  const char *end = lexer->start;
  for (; end < lexer->end && *end != '\n' && *end != ';'; end++)
    if (end + 1 < lexer->end &&
        ((*end == ':' && end[1] == ':') || (*end == '/' && (end[1] == '/' || end[1] == '*'))))
      break;
  return (reading){lexer, lexer->start, end, out, false};
}

bool wf_r600_read_heading(wf_lexer *lexer, size_t *address) {
  reading from = start_reading(lexer, NULL);
  uint32_t number = 0;
  if (!(take_word(&from, "ALU") || take_word(&from, "Fetch")) || !take_word(&from, "clause")) return false;
  (void)take_word(&from, "starting");
  if (!take_word(&from, "at") ||
      (from.at = after_blanks(&from, from.at), !take_digits(&from, UINT32_MAX, &number)))
    return false;
  if ((void)take(&from, ":"), after_blanks(&from, from.at) != from.end) return false;
  *address = number;
  wf_lex_from(lexer, from.end);
  return true;
}

int wf_r600_read_statement(const wf_target *target, wf_lexer *lexer, uint8_t bytes[2 * WF_R600_SLOT],
                           wf_r600_note notes[2]) {
  size_t address = 0;
  if (wf_r600_read_heading(lexer, &address)) return notes->heading = address + 1, 0;
  const r600_family *family = family_of(target);
  r600_statement own = {0};
  reading from = start_reading(lexer, &own);
  if (!(own.row = take_mnemonic(&from, family)))
    return (void)fail(&from, WF_REASON(unknown_mnemonic, "unknown instruction, or none of this GPU"), ""), -1;
  own.bits = own.row->value;
  if (!take_items(&from)) return -1;
  wf_lex_from(lexer, from.end);
  r600_store(own.bits, own.row->format->slots, bytes);
  notes[0].mark = mark_of(family, own.row);
  notes[1] = (wf_r600_note){0};
  return own.row->format->slots;
}

// llc leaves out a tag, the mnemonic of a literal, and all but the mnemonic of a barrier.
bool wf_r600_amend_statement(const r600_family *family, wf_lexer *lexer, r600_statement *statement) {
  reading from = start_reading(lexer, statement);
  from.amends = true;
  const r600_row *own = statement->row, *named = take_mnemonic(&from, family);
  if (!named && own->format->class != R600_literal) return false;
  if (named && (named->mnemonic != own->mnemonic || (*named->tag && named != own))) {
    if (named->format->class != own->format->class) return false;
    statement->row = named;
    for (size_t i = 0; i < 2; i++)
      statement->bits.half[i] = (statement->bits.half[i] & named->fields.half[i]) | named->value.half[i];
  }
  if (after_blanks(&from, from.at) != from.end && !take_items(&from)) return false;
  wf_lex_from(lexer, from.end);
  return true;
}
