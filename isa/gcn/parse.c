// A statement is tried as each variant of its mnemonic. If none fits, the one that got furthest says why.
#include "isa/gcn/check.h"

typedef gcn_parsed reader(gcn_parser *parser, const gcn_operand *operand);

#define X(name, positional) wf_gcn_parse_##name,
static reader *const readers[] = {GCN_SYNTAXES(X)};
#undef X
#define X(name) {#name, sizeof #name - 1},
static const struct {
  const char *text;
  size_t length;
} suffixes[] = {GCN_SUFFIXES(X)};
#undef X

static bool equal_folded(const char *word, const char *lower, size_t length) {
  for (size_t i = 0; i < length; i++)
    if (wf_small_letter(word[i]) != lower[i]) return false;
  return true;
}

// The word as a mnemonic or an alias of any GPU.
static gcn_name find_name(const char *word, size_t length, gcn_suffix *suffix) {
  gcn_suffix found = 0;
#pragma GCC unroll 8
  for (; found < GCN_SUFFIX_COUNT; found++) {
    size_t ending = suffixes[found].length;
    if (length <= ending || word[length - ending] != '_' ||
        !equal_folded(word + length - ending, suffixes[found].text, ending))
      continue;
    length -= ending;
    break;
  }
  *suffix = found;
  for (uint32_t slot = gcn_hash(word, length); wf_gcn_mnemonic_slots[slot];
       slot = (slot + 1) % GCN_HASH_SLOTS) {
    gcn_name name = wf_gcn_mnemonic_slots[slot];
    if (wf_gcn_names[name].length != length) continue;
    if (!memcmp(word, name_text(name), length) || equal_folded(word, name_text(name), length)) return name;
  }
  return 0;
}

// The mnemonic, with the GCN_ALIAS_ bits above it.
static inline uint32_t meaning_of(const gcn_mode *mode, const wf_lexer *word, gcn_suffix *suffix) {
  if (word->kind != TOKEN_WORD) return 0;
  uint32_t meaning = wf_gcn_cells[mode->meanings + find_name(word->start, word->length, suffix)];
  if (meaning & GCN_ALIAS_OF_E64 && *suffix == GCN_SUFFIX_COUNT) *suffix = SUFFIX_e64;
  return meaning & GCN_ALIAS_OF_E64 && *suffix != SUFFIX_e64 ? 0 : meaning;
}

gcn_name wf_gcn_mnemonic_named(const gcn_mode *mode, const wf_lexer *word, gcn_suffix *suffix) {
  return (gcn_name)meaning_of(mode, word, suffix);
}

const char *wf_gcn_meaning(const wf_target *target, const char *word, size_t length) {
  gcn_suffix suffix = GCN_SUFFIX_COUNT;
  gcn_name name = wf_gcn_mnemonic_named(
      target->tables, &(wf_lexer){.start = word, .length = length, .kind = TOKEN_WORD}, &suffix);
  return name ? name_text(name) : NULL;
}

bool wf_gcn_decide(gcn_parser *parser, gcn_field field, unsigned bit, bool value) {
  uint32_t *bits = &parser->unit->gcn.field[field];
  if (parser->given[field] >> bit & 1) return (*bits >> bit & 1) == value;
  parser->given[field] |= (uint8_t)GCN_BIT(bit);
  *bits |= (uint32_t)value << bit;
  return true;
}

gcn_parsed wf_gcn_read_symbol(gcn_parser *parser, gcn_set set, int64_t *out) {
  wf_lexer *lexer = &parser->lexer;
  if (lexer->kind != TOKEN_WORD) return ABSENT;
  const gcn_symbol *symbol =
      wf_gcn_find_symbol(mode_of(parser->unit)->isa_bit, set, lexer->start, lexer->length);
  if (!symbol)
    return wf_gcn_find_symbol(UINT32_MAX, set, lexer->start, lexer->length)
               ? refuse(parser, lexer->start, WF_REASON(name_of_other_gpu, "this GPU does not have this"))
               : ABSENT;
  *out = symbol->value;
  wf_lex_next(lexer);
  return PARSED;
}

gcn_parsed wf_gcn_read_raw(gcn_parser *parser, const gcn_operand *operand, bool may_be_negative) {
  int64_t value = 0, most = low_bits(operand->bits);
  if (!wf_read_bounded(&parser->lexer, may_be_negative ? -(most / 2) - 1 : 0, most, name_text(operand->name),
                       &value))
    return FAILED;
  set_value(parser->unit, operand, (uint32_t)value);
  return PARSED;
}

static bool leave_out(gcn_parser *parser, const gcn_operand *operand) {
  wf_lexer *lexer = &parser->lexer;
  if (HAS(operand, required))
    return wf_lex_fail_with(lexer, lexer->start, WF_REASON(missing_modifier, "expected "),
                            name_text(operand->name), " here");
  if (HAS(operand, positional) && !HAS(operand, optional) && !HAS(operand, hidden))
    return wf_lex_fail(lexer, lexer->kind == TOKEN_END
                                  ? WF_REASON(too_few_operands, "too few operands")
                                  : WF_REASON(wrong_operand, "this operand is of the wrong kind"));
  bool given_earlier = operand->syntax == SYNTAX_format && parser->has_format;
  if (operand->initial && !given_earlier) set_value(parser->unit, operand, operand->initial);
  return true;
}

static gcn_parsed read_operand(gcn_parser *parser, const gcn_operand *operand) {
  parser->places[operand - operands_of(parser->unit)] = parser->lexer.start;
  gcn_parsed result = readers[operand->syntax](parser, operand);
  if (result == PARSED) (void)wf_lex_skip(&parser->lexer, ',');
  return result;
}

// Reads the modifiers from `first` on that may come in any order, each once. Returns the operand after
// them, or NULL on a fault.
static const gcn_operand *read_unordered(gcn_parser *parser, const gcn_operand *first,
                                         const gcn_operand *end) {
  uint32_t seen = 0;
  const gcn_operand *operand = first;
  while (operand < end && HAS(operand, any_order)) {
    gcn_parsed result = seen >> (operand - first) & 1 ? ABSENT : read_operand(parser, operand);
    if (result == FAILED) return NULL;
    seen |= (uint32_t)(result == PARSED) << (operand - first);
    operand = result == PARSED ? first : operand + 1;
  }
  return operand;
}

static bool read_operands(gcn_parser *parser, const char *at) {
  const gcn_operand *first = operands_of(parser->unit), *operand = wf_gcn_read_plain(parser, first, at),
                    *end = first + shape_of(parser->unit)->operand_count;
  uint32_t silent = shape_of(parser->unit)->silent;
  while (operand < end) {
    if (HAS(operand, any_order)) {
      operand = read_unordered(parser, operand, end);
      if (!operand) return false;
      continue;
    }
    if (parser->lexer.kind == TOKEN_END && silent >> (operand - first) & 1) {
      parser->places[operand++ - first] = parser->lexer.start;
      continue;
    }
    gcn_parsed result = read_operand(parser, operand);
    if (result == FAILED || (result == ABSENT && !leave_out(parser, operand))) return false;
    if (++operand < end && operand->direct) operand = wf_gcn_read_plain(parser, operand, parser->lexer.start);
  }
  wf_lexer *lexer = &parser->lexer;
  if (lexer->kind == TOKEN_END) return true;
  bool is_modifier = lexer->kind == TOKEN_WORD && !wf_gcn_at_register(lexer);
  return wf_lex_fail(
      lexer,
      is_modifier
          ? WF_REASON(unknown_modifier,
                      "this modifier is unknown, repeated, out of order, or not for this instruction and GPU")
          : WF_REASON(too_many_operands, "there is more here than the instruction takes"));
}

// Holds one operand as it was written against the modifiers that came after it.
static bool fits_modifiers(gcn_parser *parser, const gcn_operand *operand) {
  wf_unit *unit = parser->unit;
  const char *at = parser->places[operand - operands_of(unit)];
  unsigned written = parser->widths[operand - operands_of(unit)];
  if (operand->syntax == SYNTAX_hint && !wf_gcn_hint_fits_scope(unit, operand, written))
    return wf_lex_fail_at(&parser->lexer, at,
                          WF_REASON(hint_scope, "this temporal hint does not go with this scope"));
  if (operand->syntax == SYNTAX_address && !wf_gcn_addresses_fit(parser, operand))
    return wf_lex_fail_at(
        &parser->lexer, at,
        WF_REASON(address_count, "the address registers do not fit the instruction, dim and a16"));
  if (operand->sizer == SIZER_any_address)
    return (written < 32 && operand->initial >> written & 1 &&
            wf_gcn_check_register(unit, operand, code_of(unit, operand), written)) ||
           wf_lex_fail_at(&parser->lexer, at,
                          WF_REASON(address_count, "the address cannot have this many registers"));
  if (operand->sizer == SIZER_image_data && !written) return true; // the result is not wanted
  if (operand->sizer == SIZER_either_wave) return written <= 2 || wf_gcn_wrong_width(parser, at, 2, "");
  return operand->sizer == SIZER_fixed || written == width_of(unit, operand) ||
         wf_gcn_wrong_width(parser, at, width_of(unit, operand), " with these modifiers");
}

// A field that identifies the form can also be written, as glc is on an atomic that returns.
static bool keeps_form(gcn_parser *parser) {
  const wf_unit *unit = parser->unit;
  if (!shape_of(unit)->has_fixed_field) return true;
  uint64_t words[WF_GCN_WORDS];
  wf_gcn_pack(unit, words);
  for (size_t i = 0; i < 2; i++) words[i] = (words[i] ^ variant_of(unit)->bits[i]) & shape_of(unit)->fixed[i];
  if (!(words[0] | words[1])) return true;
  EACH_OPERAND(operand, unit) {
    uint64_t own[WF_GCN_WORDS] = {0};
    wf_gcn_mark(unit, operand->field, UINT32_MAX, own);
    if ((own[0] & words[0]) | (own[1] & words[1]))
      (void)wf_lex_fail_with(&parser->lexer, parser->places[operand - operands_of(unit)],
                             WF_REASON(form_conflict, "these operands need another value of "),
                             name_text(operand->name), "");
  }
  return false;
}

static bool finish(gcn_parser *parser) {
  wf_unit *unit = parser->unit;
  for (uint32_t rest = shape_of(unit)->doubtful; rest; rest &= rest - 1)
    if (!fits_modifiers(parser, operands_of(unit) + __builtin_ctz(rest))) return false;
  if (!keeps_form(parser)) return false;
  if (shape_of(unit)->doubtful && FIELD(unit, compr)) wf_gcn_compress_export(unit);
  wf_reason why =
      !check_operands(unit, shape_of(unit), shape_of(unit)->checked & ~parser->plain, parser->marks)
          ? WF_REASON(names_nothing, "this names nothing on this GPU")
      : check_whole(unit, shape_of(unit)) != WF_VALID || unit->gcn.dispute ? wf_gcn_refusal(unit)
                                                                           : WF_NO_REASON;
  return !why.code || wf_lex_fail_at(&parser->lexer, parser->places[unit->gcn.culprit], why);
}

static wf_fault unknown_mnemonic(const gcn_mode *mode, const wf_lexer *lexer) {
  gcn_suffix suffix = GCN_SUFFIX_COUNT;
  if (lexer->kind != TOKEN_WORD)
    return (wf_fault){lexer->start, WF_REASON(expected_mnemonic, "expected an instruction"), "", ""};
  if (find_name(lexer->start, lexer->length, &suffix))
    return (wf_fault){
        lexer->start,
        WF_REASON(mnemonic_of_other_gpu, "this instruction does not exist on this GPU in this mode"), "", ""};
  size_t best = 3, length = lexer->length - (suffix < GCN_SUFFIX_COUNT ? suffixes[suffix].length : 0);
  gcn_name nearest = 0;
  for (gcn_name name = 1; name < wf_gcn_mnemonic_count; name++) {
    size_t other = wf_gcn_names[name].length;
    if (!wf_gcn_cells[mode->meanings + name] || other + best <= length || length + best <= other) continue;
    size_t distance = wf_name_distance(lexer->start, length, name_text(name), other);
    if (distance < best) best = distance, nearest = name;
  }
  return (wf_fault){lexer->start,
                    nearest ? WF_REASON(unknown_mnemonic, "unknown instruction; did you mean ")
                            : WF_REASON(unknown_mnemonic, "unknown instruction"),
                    name_text(nearest), nearest ? "?" : ""};
}

// The fault of the attempt that got furthest.
typedef struct {
  wf_fault fault;
  const char *reached;
  bool breaks_rule; // and nothing else is wrong, so the attempt has `words`
  uint64_t words[WF_GCN_WORDS];
} best_failure;

// `for_true16` says that `target` stands in for its mode with True16.
static wf_assembly try_variants(const wf_target *target, bool for_true16, const wf_lexer *statement,
                                wf_unit *out, best_failure *best) {
  const gcn_mode *mode = target->tables;
  gcn_suffix suffix = GCN_SUFFIX_COUNT;
  uint32_t meaning = meaning_of(mode, statement, &suffix);
  gcn_name mnemonic = (gcn_name)meaning;
  if (mnemonic && !best->reached)
    *best = (best_failure){.fault = {statement->start,
                                     WF_REASON(unknown_form, "this instruction has no such form on this GPU"),
                                     "", ""},
                           .reached = statement->start};
  gcn_parser parser;
  parser.lexer =
      (wf_lexer){.end = statement->end, .scope = statement->scope, .functions = statement->functions};
  parser.unit = out;
  for (const uint32_t *chain = &wf_gcn_chains[wf_gcn_cells[mode->by_mnemonic + mnemonic]]; *chain; chain++) {
    const gcn_variant *variant = &wf_gcn_variants[*chain];
    if (suffix != GCN_SUFFIX_COUNT && suffix != wf_gcn_shapes[variant->shape].suffix) continue;
    // A vcc that may be left out can also be the next operand, so both readings are tried.
    for (bool skips_vcc = false, again = true; again; skips_vcc = true) {
      wf_gcn_begin(out, target, variant);
      if (for_true16 && TRAIT(out, halves) == HALVES_NEEDED) break;
      memset(&parser.plain, 0, sizeof parser - offsetof(gcn_parser, plain));
      parser.lexer.fault = (wf_fault){statement->start, WF_REASON(malformed, ""), "", ""};
      parser.skips_vcc = skips_vcc;
      bool whole = read_operands(&parser, statement->start + statement->length);
      if (meaning & GCN_ALIAS_SIGNED) set_field(out, F_neg_lo, FIELD(out, neg_lo) | 3);
      if (whole && finish(&parser)) return parser.needs_relocation ? WF_NEEDS_RELOCATION : WF_ASSEMBLED;
      const char *reached = whole ? statement->end : parser.lexer.fault.at;
      if (reached > best->reached || (whole && best->fault.at == statement->end)) {
        best->fault = parser.lexer.fault;
        best->reached = reached;
        best->breaks_rule = whole && parser.lexer.fault.reason.code == wf_gcn_refusal(out).code;
        if (best->breaks_rule) wf_gcn_pack(out, best->words);
      }
      again = parser.took_vcc;
    }
  }
  return WF_REFUSED;
}

// In True16 mode some statements may still be written without halves, all of it or none.
static wf_assembly try_whole_registers(const wf_target *target, const wf_lexer *statement, wf_unit *out,
                                       best_failure *best) {
  wf_target plain;
  if (!wf_gcn_find_mode(target, target->wave64, false, &plain)) return WF_REFUSED;
  wf_assembly result = try_variants(&plain, true, statement, out, best);
  uint8_t bytes[WF_GCN_BYTES];
  if (result == WF_REFUSED) return result;
  return wf_gcn_decode(target, bytes, wf_gcn_encode(out, bytes), out) == WF_VALID ? result : WF_REFUSED;
}

wf_assembly wf_gcn_parse_from(const wf_target *target, const wf_lexer *statement, const char *text,
                              wf_unit *out, wf_error *error) {
  best_failure best = {0};
  wf_assembly result = try_variants(target, false, statement, out, &best);
  if (result == WF_REFUSED && target->true16) result = try_whole_registers(target, statement, out, &best);
  if (result == WF_ASSEMBLED || !error) return result;
  if (result == WF_NEEDS_RELOCATION)
    best.fault =
        (wf_fault){statement->start, WF_REASON(needs_relocation, "a symbol here needs a relocation"), "", ""};
  else if (!best.reached)
    best.fault = unknown_mnemonic(target->tables, statement);
  wf_fault_to_error(&best.fault, text, error);
  if (result == WF_REFUSED && best.breaks_rule) {
    uint8_t bytes[WF_GCN_BYTES];
    wf_gcn_store(best.words, bytes);
    error->has_unit =
        wf_gcn_decode(target, bytes, sizeof bytes, out) <= WF_ILLEGAL && wf_gcn_refusal(out).code;
  }
  return result;
}

wf_assembly wf_gcn_parse(const wf_target *target, const char *text, size_t length, const wf_scope *scope,
                         wf_unit *out, wf_error *error) {
  wf_lexer statement;
  wf_lex_start(&statement, text, length, scope);
  return wf_gcn_parse_from(target, &statement, text, out, error);
}
