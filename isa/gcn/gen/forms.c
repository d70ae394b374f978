#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define X(name, text) #name,
static const char *const rule_names[] = {GCN_RULES(X)};
#undef X
#define X(name) #name,
static const char *const trait_names[] = {GCN_TRAITS(X)};
static const char *const suffix_names[] = {GCN_SUFFIXES(X)};
#undef X

#define NO_OPCODE UINT32_MAX
#define LONGEST_TEXT 200 // of the flags of a row

typedef struct {
  size_t number;
  const char *value;
  const term *condition;
} row_flag;

typedef struct {
  const line *source;
  gcn_name mnemonic;
  uint32_t opcodes[COLUMNS];
  const term *where;
  char **slots;
  size_t slot_count;
  row_flag *flags;
  size_t flag_count;
  size_t kind; // the first row with the same format, signature and flags
} row;

typedef struct {
  const line *source;
  size_t tags[8]; // with the format
  size_t tag_count;
  char **groups;
  size_t group_count;
} form;

// A form applied to a kind of row, or to two for a pair: everything but the opcodes.
typedef struct {
  bool built, applies;
  layout fields;
  gcn_shape shape;
  gcn_operand operands[GCN_MAX_OPERANDS];
  uint32_t uses[GCN_FIELD_COUNT];
  uint64_t bits[WF_GCN_WORDS], idle_values[WF_GCN_WORDS];
  gcn_field opcode_fields[2];
  uint32_t opcode_offsets[2];
  uint16_t shape_number;
  const char *slot_fields[MAX_SLOTS]; // the field that holds each slot; for a pair, of its second half
} pattern;

static table form_lines;
static form *forms;
static size_t form_count;
static row *rows;
static size_t row_count;
static size_t flag_x, flag_y;

static const term *compile_joined(const line *at, const char *text) {
  char **terms = NULL;
  size_t count = equal(text, "-") ? 0 : split(text, '&', &terms);
  return compile_condition(at, terms, count);
}

static bool same_kind(const line *a, const line *b) {
  if (a->count != b->count || !equal(a->words[1], b->words[1]) || !equal(a->words[2], b->words[2]))
    return false;
  for (size_t i = 4 + COLUMNS; i < a->count; i++)
    if (!equal(a->words[i], b->words[i])) return false;
  return true;
}

static void read_row(const line *at) {
  need_words(at, 4 + COLUMNS);
  row next = {.source = at, .mnemonic = intern(at, at->words[0]), .flag_count = at->count - 4 - COLUMNS};
  next.slot_count = split(at->words[2], ',', &next.slots);
  if (next.slot_count > MAX_SLOTS) fail(at, "the signature is too long");
  for (size_t i = 0; i < COLUMNS; i++)
    next.opcodes[i] = equal(at->words[3 + i], "-") ? NO_OPCODE : to_number(at, at->words[3 + i]);
  next.where = compile_joined(at, at->words[3 + COLUMNS]);
  next.flags = allocate(next.flag_count, sizeof *next.flags);
  for (size_t i = 0; i < next.flag_count; i++) {
    const char *word = at->words[4 + COLUMNS + i], *condition = strchr(word, '@');
    char *name = copy_text(word, strcspn(word, "@")), *value = strchr(name, '=');
    if (value) *value++ = 0;
    next.flags[i] = (row_flag){give_flag(at, name), value ? value : "",
                               condition ? compile_joined(at, condition + 1) : NULL};
  }
  while (next.kind < row_count && !same_kind(rows[next.kind].source, at)) next.kind++;
  bool has_form = false;
  for (size_t i = 0; i < form_count; i++) has_form |= equal(forms[i].source->words[1], at->words[1]);
  if (!has_form) fail(at, "there is no format '%s'", at->words[1]);
  rows = grow(rows, row_count, sizeof next);
  rows[row_count++] = next;
}

static void add_tag(form *to, const char *name) {
  if (to->tag_count == COUNT(to->tags)) fail(to->source, "the form has too many tags");
  to->tags[to->tag_count++] = give_tag(to->source, name);
}

static void read_form(const line *at) {
  need_words(at, 5);
  form next = {.source = at};
  char **tags = NULL;
  for (size_t i = 0, count = split(at->words[2], '+', &tags); i < count; i++) add_tag(&next, tags[i]);
  add_tag(&next, at->words[1]);
  next.group_count = split(at->words[4], '+', &next.groups);
  if (next.group_count > 2) fail(at, "a form has one group or two");
  forms = grow(forms, form_count, sizeof next);
  forms[form_count++] = next;
}

void read_instructions(const char *folder) {
  static const char *const files[] = {"scalar.tbl", "vector.tbl", "matrix.tbl", "memory.tbl"};
  form_lines = read_table(folder, "forms.tbl");
  compile_conditions(&form_lines);
  for (const line *at = form_lines.lines; at < form_lines.lines + form_lines.count; at++) {
    need_words(at, 2);
    note_substitutions(at);
    if (at->indented || equal(at->words[0], "group")) continue;
    if (!equal(at->words[0], "form")) fail(at, "expected 'form' or 'group'");
    read_form(at);
    if (forms[form_count - 1].group_count == 1) continue;
    flag_x = test_flag(at, "x");
    flag_y = test_flag(at, "y");
  }
  for (size_t i = 0; i < COUNT(files); i++) {
    table lines = read_table(folder, files[i]);
    for (size_t k = 0; k < lines.count; k++) read_row(&lines.lines[k]);
  }
}

static void enter(context *in, const context *mode, const row *row, const form *as) {
  *in = *mode;
  for (size_t i = 0; i < row->flag_count; i++)
    if (holds(row->flags[i].condition, mode)) in->flags[row->flags[i].number] = row->flags[i].value;
  in->flags[as->tags[as->tag_count - 1]] = ""; // the format
  for (size_t i = 0; i < row->slot_count; i++)
    if (!read_slot(row->source, row->slots[i], mode, &in->slots[i]))
      fail(row->source, "there is no type '%s'", row->slots[i]);
}

static void add_trait(pattern *to, const line *at, const context *in) {
  char *name = copy_text(at->words[1], strlen(at->words[1])), *value = strchr(name, '=');
  if (value) *value++ = 0;
  to->shape.traits[need_word(at, trait_names, COUNT(trait_names), name, "trait")] =
      value ? (uint16_t)to_number(at, substitute(at, value, in)) : 1;
  free(name);
}

static void add_bits(pattern *to, const line *at, const context *in) {
  need_words(at, 3);
  const char *text = substitute(at, at->words[2], in), *slash = strchr(text, '/');
  char *number = copy_text(text, strcspn(text, "/"));
  uint32_t value = to_number(at, number), mask = slash ? to_number(at, slash + 1) : UINT32_MAX;
  free(number);
  gcn_field field = field_named(at, at->words[0]);
  if (!to->fields.widths[field]) fail(at, "the layout has no such field on %s", isas[in->isa].name);
  if (equal(at->words[1], "fixed"))
    place_value(at, &to->fields, field, value, mask, to->bits, to->fields.fixed);
  else
    place_value(at, &to->fields, field, value, mask, to->idle_values, NULL);
}

static void add_group(pattern *to, const line *user, const char *name, const context *in, size_t half,
                      int depth) {
  if (depth > 8) fail(user, "the group uses itself");
  block group = find_block(&form_lines, "group", name, user);
  for (const line *at = group.first; at < group.end; at++) {
    if (!holds(at->condition, in)) continue;
    const char *first = at->words[0], *second = at->words[1];
    if (equal(first, "use")) {
      add_group(to, at, second, in, half, depth + 1);
    } else if (equal(first, "suffix")) {
      to->shape.suffix = need_word(at, suffix_names, COUNT(suffix_names), second, "suffix");
      to->shape.prints_suffix = at->count == 2;
    } else if (equal(first, "rule")) {
      to->shape.rules |= GCN_BIT(need_word(at, rule_names, COUNT(rule_names), second, "rule"));
    } else if (equal(first, "trait")) {
      add_trait(to, at, in);
    } else if (equal(first, "op")) {
      need_words(at, 3);
      if (equal(second, "in"))
        to->opcode_fields[half] = field_named(at, at->words[2]);
      else
        to->opcode_offsets[half] = to_number(at, at->words[2]);
    } else if (equal(second, "fixed") || equal(second, "idle")) {
      add_bits(to, at, in);
    } else {
      if (to->shape.operand_count == GCN_MAX_OPERANDS) fail(at, "too many operands");
      if (!build_operand(at, in, &to->fields, &to->operands[to->shape.operand_count], to->uses)) continue;
      to->shape.operand_count++;
      if (at->count > 2 && *at->words[2] == '$' && equal(second, "reg"))
        to->slot_fields[to_number(at, at->words[2] + 1)] = first;
    }
  }
}

// Cuts the used bits of one field into runs, and marks them in `used`.
static size_t cut_pieces(const pattern *pattern, gcn_field field, gcn_piece *out, uint64_t *used) {
  size_t count = 0;
  unsigned expected = NO_PLACE; // the place that would continue the last run
  for (unsigned bit = 0; bit < pattern->fields.widths[field]; bit++) {
    unsigned place = pattern->uses[field] >> bit & 1 ? pattern->fields.places[field][bit] : NO_PLACE;
    if (place != NO_PLACE) {
      if (place != expected || place % 64 == 0)
        out[count++] =
            (gcn_piece){(uint8_t)field, (uint8_t)(place / 64), (uint8_t)(place % 64), (uint8_t)bit, 0};
      out[count - 1].mask = out[count - 1].mask << 1 | 1;
      used[place / 64] |= UINT64_C(1) << place % 64;
    }
    expected = place == NO_PLACE ? NO_PLACE : place + 1;
  }
  return count;
}

static void give_index(pattern *pattern, const form *as, uint8_t *indices, size_t field) {
  if (field < GCN_FIXED_INDICES || indices[field] != F_none) return;
  if (pattern->shape.stored_count == GCN_STORED_FIELDS)
    fail(as->source, "the form has more fields than GCN_STORED_FIELDS");
  indices[field] = pattern->shape.stored_count++;
}

// The fields of one operand sit side by side.
static void index_fields(pattern *pattern, const form *as) {
  uint8_t indices[GCN_FIELD_COUNT];
  for (size_t field = 0; field < GCN_FIELD_COUNT; field++)
    indices[field] = (uint8_t)(field < GCN_FIXED_INDICES ? field : F_none);
  pattern->shape.stored_count = GCN_FIXED_INDICES;
  for (gcn_operand *each = pattern->operands; each < pattern->operands + pattern->shape.operand_count;
       each++) {
    for (size_t i = 0; !i || i < each->count; i++) give_index(pattern, as, indices, each->field + i);
    each->index = indices[each->field];
  }
  pattern->shape.storage_map = pool_add_near(&made.storage_maps, indices, 1);
}

static void finish_shape(pattern *pattern, const form *as) {
  gcn_shape *shape = &pattern->shape;
  index_fields(pattern, as);
  gcn_piece pieces[8 * WF_GCN_BYTES];
  uint64_t used[WF_GCN_WORDS] = {0}, scratch[WF_GCN_WORDS] = {0};
  // Fields go in the order of the text, and those with a bit for each source after them.
  for (size_t i = 0; i < (size_t)shape->operand_count + GCN_FIELD_COUNT; i++) {
    gcn_field field =
        i < shape->operand_count ? pattern->operands[i].field : (gcn_field)(i - shape->operand_count);
    shape->piece_count += (uint8_t)cut_pieces(pattern, field, pieces + shape->piece_count, used);
    pattern->uses[field] = 0;
  }
  uint64_t opcode[WF_GCN_WORDS] = {0};
  for (size_t half = 0; half < as->group_count; half++)
    place_value(as->source, &pattern->fields, pattern->opcode_fields[half], 0, UINT32_MAX, scratch, opcode);
  for (unsigned word = 0; word < WF_GCN_WORDS; word++) pattern->fields.fixed[word] |= opcode[word];
  shape->opcode = opcode[0];
  shape->size = pattern->fields.size;
  for (unsigned word = 0; word < WF_GCN_WORDS; word++) {
    unsigned bits = shape->size > 8 * word ? 8 * (shape->size - 8 * word) : 0;
    uint64_t all = bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    shape->idle[word] = all & ~used[word] & ~pattern->fields.fixed[word];
    pattern->bits[word] |= pattern->fields.bits[word] | (pattern->idle_values[word] & shape->idle[word]);
  }
  if (pattern->fields.fixed[2] || pattern->bits[2])
    fail(as->source, "only the first 16 bytes can have fixed values");
  memcpy(shape->fixed, pattern->fields.fixed, sizeof shape->fixed);
  shape->format = intern(as->source, as->source->words[1]);
  shape->form = intern(as->source, as->source->words[2]);
  const char *layout = as->source->words[3], *extension = strchr(layout, '+');
  shape->encoding = intern(
      as->source, extension ? copy_text(extension + 1, strcspn(extension + 1, "_0123456789")) : layout);
  shape->pieces = pool_add_near(&made.pieces, pieces, shape->piece_count);
  shape->operands = pool_add_near(&made.operands, pattern->operands, shape->operand_count);
  pattern->shape_number = pool_add_near(&made.shapes, shape, 1);
}

static size_t half_count(const form *as) { return as->group_count == 2 ? 2 : 1; }

static void build_pattern(pattern *out, const context *mode, const form *as, const row *const *halves) {
  static context in;
  memset(out, 0, sizeof *out);
  out->built = true;
  for (size_t half = 0; half < half_count(as); half++) {
    enter(&in, mode, halves[half], as);
    if (!holds(as->source->condition, &in)) return;
    if (as->group_count == 2 && !in.flags[half ? flag_y : flag_x]) return;
    for (size_t i = 0; i < as->tag_count; i++) in.flags[as->tags[i]] = "";
    if (!half) resolve_layout(as->source, as->source->words[3], &in, &out->fields);
    out->opcode_fields[half] = F_op;
    memset(out->slot_fields, 0, sizeof out->slot_fields);
    add_group(out, as->source, as->groups[half], &in, half, 0);
  }
  out->applies = true;
  finish_shape(out, as);
}

static placed_variant place_variant(const pattern *from, const context *mode, const row *const *halves,
                                    size_t count) {
  uint64_t bits[WF_GCN_WORDS];
  memcpy(bits, from->bits, sizeof bits);
  placed_variant result = {.row = halves[0]->source};
  for (size_t half = 0; half < count; half++) {
    gcn_field field = from->opcode_fields[half];
    uint32_t opcode = halves[half]->opcodes[isas[mode->isa].column] + from->opcode_offsets[half];
    place_value(halves[half]->source, &from->fields, field, opcode, UINT32_MAX, bits, NULL);
    const uint8_t *places = from->fields.places[field];
    for (unsigned bit = 0; bit < from->fields.widths[field] && places[bit] == places[0] + bit; bit++)
      if (places[bit] < 32) result.opcode_bits |= GCN_BIT(places[bit]);
  }
  gcn_variant variant = {{bits[0], bits[1]},
                         .shape = from->shape_number,
                         .mnemonic = halves[0]->mnemonic,
                         .second = count == 2 ? halves[1]->mnemonic : 0};
  result.variant = pool_add(&made.variants, &variant, 1);
  return result;
}

static void append(const line *at, char text[LONGEST_TEXT], const char *separator, const char *word,
                   size_t length) {
  size_t used = strlen(text);
  if (used + length + 2 > LONGEST_TEXT) fail(at, "the row is too long");
  (void)snprintf(text + used, LONGEST_TEXT - used, "%s%.*s", used ? separator : "", (int)length, word);
}

// Returns the number of the gcn_row for a row in one of its variants. In a pair, the row is the half `half`.
static uint32_t describe_row(const row *row, const context *mode, const pattern *in, size_t half,
                             uint32_t variant) {
  const line *at = row->source;
  char flags[LONGEST_TEXT] = "", fields[LONGEST_TEXT] = "";
  for (size_t i = 0; i < row->flag_count; i++) {
    const char *word = at->words[4 + COLUMNS + i];
    if (holds(row->flags[i].condition, mode)) append(at, flags, " ", word, strcspn(word, "@"));
  }
  for (size_t i = 0; i < MAX_SLOTS; i++) {
    const char *field = in->slot_fields[i] ? in->slot_fields[i] : "-";
    append(at, fields, ",", field, strlen(field));
  }
  gcn_row out;
  memset(&out, 0, sizeof out); // the pool compares padding too
  out.variant = variant;
  out.opcode = (uint16_t)row->opcodes[isas[mode->isa].column];
  out.opcode_offset = (uint16_t)in->opcode_offsets[half];
  out.mnemonic = row->mnemonic;
  out.signature = intern_text(at, at->words[2]);
  out.flags = intern_text(at, flags);
  out.slot_fields = intern_text(at, fields);
  gcn_field field = in->opcode_fields[half];
  if (in->fields.widths[field] > GCN_OPCODE_BITS) fail(at, "the opcode has more bits than GCN_OPCODE_BITS");
  memset(out.opcode_places, GCN_NO_PLACE, sizeof out.opcode_places);
  memcpy(out.opcode_places, in->fields.places[field], in->fields.widths[field]);
  return pool_add(&made.rows, &out, 1);
}

static bool row_fits(const row *row, const form *as, const context *mode) {
  return row->opcodes[isas[mode->isa].column] != NO_OPCODE &&
         equal(row->source->words[1], as->source->words[1]) && holds(row->where, mode);
}

size_t expand_mode(const context *mode, placed_variant **out, gcn_mode *described) {
  static pattern *by_kind, pair;
  static context in;
  if (!by_kind) by_kind = allocate(row_count, sizeof *by_kind);
  size_t count = 0;
  uint32_t *listed = allocate(row_count, sizeof *listed);
  bool *is_listed = allocate(row_count, sizeof *is_listed);
  uint32_t *effects = allocate(made.mnemonic_count, sizeof *effects);
  *out = NULL;
  for (const form *as = forms; as < forms + form_count; as++) {
    for (const row *first = rows; first < rows + row_count; first++) {
      if (first == rows + first->kind) by_kind[first->kind].built = false;
      if (!row_fits(first, as, mode)) continue;
      bool paired = as->group_count == 2;
      for (const row *second = paired ? rows : first; second < (paired ? rows + row_count : first + 1);
           second++) {
        if (paired && !row_fits(second, as, mode)) continue;
        const row *halves[2] = {first, second};
        pattern *shared = paired ? &pair : &by_kind[first->kind];
        if (paired || !shared->built) build_pattern(shared, mode, as, halves);
        if (!shared->applies) continue;
        *out = grow(*out, count, sizeof **out);
        (*out)[count++] = place_variant(shared, mode, halves, half_count(as));
        if (is_listed[second - rows]) continue;
        is_listed[second - rows] = true;
        enter(&in, mode, second, as);
        effects[second->mnemonic] = settle_effects(second->source, second->mnemonic, &in, shared->operands,
                                                   shared->shape.operand_count);
        listed[described->row_count++] =
            describe_row(second, mode, shared, paired, (*out)[count - 1].variant);
      }
    }
  }
  described->rows = pool_add(&made.row_lists, listed, described->row_count);
  described->effects = pool_add(&made.cells, effects, made.mnemonic_count);
  free(effects);
  free(is_listed);
  free(listed);
  return count;
}
