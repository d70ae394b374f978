// Compiles the tables of isa/r600/tables into C. It refuses a bit that is in no line or in two, and two rows
// that can match the same bits unless one is a special case of the other.
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "isa/gen/reader.h"
#include "isa/r600/model.h"

#define MOST_ITEMS 40
#define OPCODE_COLUMN 2

#define X(name) #name,
static const char *const class_names[] = {R600_CLASSES(X)}, *const role_names[] = {R600_ROLES(X)},
                         *const kind_names[] = {R600_KINDS(X)}, *const key_names[] = {R600_KEYS(X)};
#undef X

static table names, formats, instructions;
static const line *families[R600_FAMILIES];
static FILE *out;

#define PUT(...) ((void)fprintf(out, __VA_ARGS__)) // main checks the stream

static bool applies(const line *at, size_t family) {
  bool found = !at->tail_count;
  for (size_t i = 0; i < at->tail_count; i++) {
    size_t each = 0;
    while (each < R600_FAMILIES && !equal(at->tail[i], families[each]->words[1])) each++;
    if (each == R600_FAMILIES) fail(at, "there is no family '%s'", at->tail[i]);
    found |= each == family;
  }
  return found;
}

static void put_text(const char *text, size_t length) {
  PUT("\"");
  for (size_t i = 0; i < length && !equal(text, "\"\""); i++)
    PUT("%c", text[i] == '~' ? ' ' : text[i] == '%' ? '#' : text[i]);
  PUT("\",");
}

static void put_word(const char *text) { put_text(text ? text : "", text ? strlen(text) : 0); }

static void put_bits(r600_bits bits) { PUT("{{%#" PRIx64 ",%#" PRIx64 "}},", bits.half[0], bits.half[1]); }

static r600_bits either(r600_bits a, r600_bits b) {
  return (r600_bits){{a.half[0] | b.half[0], a.half[1] | b.half[1]}};
}

static r600_bits without(r600_bits a, r600_bits b) {
  return (r600_bits){{a.half[0] & ~b.half[0], a.half[1] & ~b.half[1]}};
}

// The value of `NAME=VALUE` among a line's words; "" for a bare NAME; or NULL.
static const char *option(const line *at, size_t first, const char *name) {
  size_t length = strlen(name);
  for (size_t i = first; i < at->count; i++)
    if (!strncmp(at->words[i], name, length) && (!at->words[i][length] || at->words[i][length] == '='))
      return at->words[i] + length + (at->words[i][length] == '=');
  return NULL;
}

// ---- Sets of names ----

static size_t count_names(const line *user, const char *set, size_t family) {
  size_t count = 0;
  block lines = find_block(&names, "set", set, user);
  for (const line *at = lines.first; at < lines.end; at++) count += applies(at, family);
  return count;
}

static void put_set(const line *heading, size_t family) {
  block lines = find_block(&names, "set", heading->words[1], heading);
  PUT("__attribute__((unused)) static const r600_name set_%s_%zu[] = {\n", heading->words[1], family);
  for (const line *at = lines.first; at < lines.end; at++) {
    char **bounds = NULL;
    need_words(at, 2);
    size_t count = split(at->words[0], '-', &bounds),
           number_at = count > 1 ? strcspn(at->words[1], "N") : strlen(at->words[1]);
    if (!applies(at, family)) continue;
    PUT("{%u,%u,%u,", to_number(at, bounds[0]), to_number(at, bounds[count - 1]),
        at->count > 2 ? need_word(at, kind_names, COUNT(kind_names), at->words[2], "kind") : 0U);
    put_text(at->words[1], number_at);
    put_word(at->words[1] + number_at + (count > 1));
    PUT("},\n");
  }
  PUT("};\n");
}

// ---- Formats ----

typedef struct {
  const line *heading;
  r600_format format;
  r600_item items[MOST_ITEMS], opcode;
  const char *sets[MOST_ITEMS];
  r600_bits taken, fixed, value;
} format;

static r600_item read_pieces(const line *at) {
  r600_item item = {.name = at->words[0]};
  char **pieces = NULL;
  for (size_t i = 0, count = split(at->words[1], ',', &pieces); i < count; i++) {
    char **ends = NULL;
    size_t parts = split(pieces[i], ':', &ends);
    uint32_t high = to_number(at, ends[0]), low = to_number(at, ends[parts - 1]);
    if (i == R600_MOST_PIECES || high < low || high - low > 31 || high > 127 || high / 64 != low / 64)
      fail(at, "no field can have these bits");
    item.pieces[item.piece_count].low = (uint8_t)low;
    item.width += item.pieces[item.piece_count++].width = (uint8_t)(high - low + 1);
  }
  r600_set(&item, &item.bits, UINT64_MAX);
  return item;
}

static void add_item(format *to, const line *at, r600_item item, size_t family) {
  r600_format *own = &to->format;
  size_t first = item.role == ROLE_part ? 3 : 4;
  need_words(at, first);
  if (own->item_count == MOST_ITEMS) fail(at, "too many fields");
  const char *set = item.role == ROLE_source ? "source" : option(at, first, "set"),
             *initial = option(at, first, "initial"), *plain = option(at, first, "plain");
  item.text = first == 4 ? at->words[3] : NULL;
  item.after = option(at, first, "after");
  item.initial = initial ? to_number(at, initial) : 0;
  item.plain = plain ? to_number(at, plain) : item.initial;
  item.optional = option(at, first, "optional") || item.role == ROLE_option;
  item.hex = option(at, first, "hex");
  item.by_llc = option(at, first, "llc");
  item.name_count = set ? (uint8_t)count_names(at, set, family) : 0;
  size_t owner = own->item_count;
  while (item.role == ROLE_part && owner && to->items[--owner].role == ROLE_part) continue;
  if (item.role == ROLE_part) to->items[owner].parts++;
  int key = find_word(key_names, COUNT(key_names), item.name);
  to->sets[own->item_count] = set;
  to->items[own->item_count++] = item;
  if (key >= 0) own->keys[key] = own->item_count;
}

static void add_lines(format *to, block lines, size_t family) {
  for (const line *at = lines.first; at < lines.end; at++) {
    need_words(at, equal(at->words[0], "use") ? 2 : 3);
    if (!applies(at, family)) continue;
    if (equal(at->words[0], "use")) {
      add_lines(to, find_block(&formats, "group", at->words[1], at), family);
      continue;
    }
    r600_item item = read_pieces(at);
    item.role = need_word(at, role_names, COUNT(role_names), at->words[2], "role");
    if (r600_meet(to->taken, item.bits))
      fail(at, "on %s, these bits of %s are in another line too", families[family]->words[1],
           to->format.name);
    to->taken = either(to->taken, item.bits);
    if (item.role == ROLE_op) to->opcode = item, to->format.opcode = item.bits;
    if (item.role == ROLE_op || item.role == ROLE_fixed) to->fixed = either(to->fixed, item.bits);
    if (item.role == ROLE_fixed) need_words(at, 4), r600_set(&item, &to->value, to_number(at, at->words[3]));
    if (item.role <= ROLE_part) add_item(to, at, item, family);
  }
}

static void put_format(const format *format, size_t family) {
  const r600_format *own = &format->format;
  PUT("static const r600_item items_%s_%zu[] = {\n", own->name, family);
  for (const r600_item *item = format->items; item < format->items + own->item_count; item++) {
    PUT("{");
    put_word(item->name), put_word(item->text), put_word(item->after);
    const char *set = format->sets[item - format->items];
    if (set) PUT("set_%s_%zu,", set, family);
    PUT("%s%u,%u,", set ? "" : "0,", item->initial, item->plain);
    put_bits(item->bits);
    PUT("{");
    for (size_t i = 0; i < item->piece_count; i++)
      PUT("{%u,%u},", item->pieces[i].low, item->pieces[i].width);
    PUT("},%u,%u,%u,%u,%u,%d,%d,%d},\n", item->piece_count, item->name_count, item->width, item->role,
        item->parts, item->optional, item->hex, item->by_llc);
  }
  PUT("};\nstatic const r600_format format_%s_%zu = {\"%s\",items_%s_%zu,", own->name, family, own->name,
      own->name, family);
  put_bits(own->opcode);
  PUT("%u,%u,%u,{", own->item_count, own->class, own->slots);
  for (size_t i = 0; i < R600_KEY_COUNT; i++) PUT("%u,", own->keys[i]);
  PUT("}};\n");
}

// A format is built for a family when a row first needs it.
static const format *format_named(const line *user, size_t family) {
  static format built[R600_FAMILIES][32];
  format *at = built[family];
  while (at->heading && !equal(at->format.name, user->words[1])) at++;
  if (at->heading) return at;
  block lines = find_block(&formats, "format", user->words[1], user);
  need_words(at->heading = lines.heading, 4);
  at->format = (r600_format){
      user->words[1],
      .class = need_word(at->heading, class_names, COUNT(class_names), at->heading->words[2], "class"),
      .slots = (uint8_t)(to_number(at->heading, at->heading->words[3]) / 8)};
  add_lines(at, lines, family);
  for (unsigned bit = 0; bit < 128; bit++)
    if ((at->taken.half[bit / 64] >> bit % 64 & 1) != (bit < 64U * at->format.slots))
      fail(at->heading, "on %s, bit %u of %s is neither a field, fixed nor reserved",
           families[family]->words[1], bit, at->format.name);
  put_format(at, family);
  return at;
}

// ---- Rows ----

typedef struct {
  const line *source;
  const format *format;
  r600_row row;
} row;

static void check_flags(const line *at, const format *in) {
  static const char *const flags[] = {"tag",   "alias", "aside", "sources", "units",
                                      "opens", "jumps", "ends",  "blank",   "plain"};
  for (size_t i = OPCODE_COLUMN + R600_FAMILIES; i < at->count; i++) {
    char *name = copy_text(at->words[i], strcspn(at->words[i], "="));
    bool known = find_word(flags, COUNT(flags), name) >= 0;
    for (size_t k = 0; k < in->format.item_count; k++) known |= equal(in->items[k].name, name);
    if (!known) fail(at, "'%s' is neither a flag nor a field", name);
    free(name);
  }
}

static row read_row(const line *at, size_t family) {
  const size_t first = OPCODE_COLUMN + R600_FAMILIES;
  const format *in = format_named(at, family);
  const char *opens = option(at, first, "opens"), *units = option(at, first, "units"),
             *sources = option(at, first, "sources");
  check_flags(at, in);
  r600_row next = {at->words[0],
                   option(at, first, "tag"),
                   option(at, first, "alias"),
                   option(at, first, "aside"),
                   NULL,
                   in->fixed,
                   in->value,
                   .opens = opens ? need_word(at, class_names, COUNT(class_names), opens, "class") : 0,
                   .unit = (char)(units && family < strlen(units) ? units[family] : 'a'),
                   .jumps = option(at, first, "jumps"),
                   .ends = option(at, first, "ends"),
                   .is_plain = option(at, first, "plain")};
  uint32_t opcode = to_number(at, at->words[OPCODE_COLUMN + family]),
           sources_left = sources ? to_number(at, sources) : 0;
  if ((uint64_t)opcode >> in->opcode.width) fail(at, "the opcode does not fit");
  r600_set(&in->opcode, &next.value, opcode);
  for (const r600_item *item = in->items; item < in->items + in->format.item_count; item++) {
    const char *value = option(at, first, "blank") ? "0" : option(at, first, item->name);
    if (item->role == ROLE_source && !sources_left) {
      item += item->parts;
      continue;
    }
    sources_left -= item->role == ROLE_source;
    if (value) r600_set(item, &next.value, to_number(at, value));
    *(value ? &next.fixed : &next.fields) = either(value ? next.fixed : next.fields, item->bits);
  }
  return (row){at, in, next};
}

static int fixed_count(const row *row) {
  return __builtin_popcountll(row->row.fixed.half[0]) + __builtin_popcountll(row->row.fixed.half[1]);
}

static int compare_rows(const void *a, const void *b) {
  const row *first = a, *second = b;
  int order = first->format->format.class - second->format->format.class;
  if (!order) order = fixed_count(second) - fixed_count(first);
  return order ? order : first->source->number - second->source->number;
}

static void check_pair(const row *special, const row *general, size_t family) {
  r600_bits differing = {{special->row.value.half[0] ^ general->row.value.half[0],
                          special->row.value.half[1] ^ general->row.value.half[1]}},
            both = without(special->row.fixed, without(special->row.fixed, general->row.fixed));
  if (special->format->format.class != general->format->format.class || r600_meet(differing, both)) return;
  if (special->format != general->format || fixed_count(special) == fixed_count(general) ||
      r600_meet(without(general->row.fixed, both), general->row.fixed))
    fail(general->source, "on %s, this overlaps %s", families[family]->words[1], special->row.mnemonic);
}

// Returns the number of rows.
static size_t put_family(size_t family, size_t first_pair) {
  for (const line *at = names.lines; at < names.lines + names.count; at++)
    if (!at->indented && equal(at->words[0], "set")) put_set(at, family);
  row *rows = allocate(instructions.count, sizeof *rows);
  size_t count = 0;
  for (const line *at = instructions.lines; at < instructions.lines + instructions.count; at++) {
    need_words(at, OPCODE_COLUMN + R600_FAMILIES);
    if (!equal(at->words[OPCODE_COLUMN + family], "-")) rows[count++] = read_row(at, family);
  }
  qsort(rows, count, sizeof *rows, compare_rows);
  PUT("static const r600_row rows_%zu[] = {\n", family);
  for (const row *each = rows; each < rows + count; each++) {
    const r600_row *own = &each->row;
    for (const row *earlier = rows; earlier < each; earlier++) check_pair(earlier, each, family);
    PUT("{name_%s,", own->mnemonic);
    put_word(own->tag), put_word(own->alias), put_word(own->aside);
    PUT("&format_%s_%zu,", each->format->format.name, family);
    put_bits(own->fixed), put_bits(own->value), put_bits(own->fields);
    PUT("%u,'%c',%d,%d,%d},\n", own->opens, own->unit, own->jumps, own->ends, own->is_plain);
  }
  PUT("};\nstatic const r600_family family_%zu = {rows_%zu,{", family, family);
  for (size_t class = 0, at = 0; class <= R600_CLASS_COUNT; class ++) {
    while (at < count && rows[at].format->format.class < class) at++;
    PUT("%zu,", at);
  }
  PUT("},%zu,%d};\n", first_pair, family + 1 < R600_FAMILIES);
  free(rows);
  return count;
}

// Callers compare mnemonics by their addresses.
static void put_mnemonics(void) {
  for (const line *at = instructions.lines; at < instructions.lines + instructions.count; at++) {
    const line *first = instructions.lines;
    while (!equal(first->words[0], at->words[0])) first++;
    if (first == at) PUT("static const char name_%s[] = \"%s\";\n", at->words[0], at->words[0]);
  }
}

static void put_gpus(size_t pairs) {
  size_t count = 0;
  PUT("const r600_gpu wf_r600_gpus[] = {\n");
  for (size_t family = 0; family < R600_FAMILIES; family++)
    for (size_t i = 2; i < families[family]->count; i++, count++) {
      const char *word = families[family]->words[i], *isa = families[family]->words[2];
      size_t length = strcspn(word, "=");
      PUT("{{\"%.*s\",\"%.*s\",%u},&family_%zu},\n", (int)length, word, (int)strcspn(isa, "="), isa,
          to_number(families[family], word + length + (word[length] == '=')), family);
    }
  PUT("};\nconst uint32_t wf_r600_gpu_count = %zu, wf_r600_pair_count = %zu;\n", count, pairs);
}

int main(int argc, char **argv) {
  if (argc != 3) fail(NULL, "usage: %s TABLE_FOLDER OUTPUT.c", argv[0]);
  names = read_table(argv[1], "names.tbl");
  formats = read_table(argv[1], "formats.tbl");
  instructions = read_table(argv[1], "instructions.tbl");
  for (size_t i = 0; i < R600_FAMILIES; i++) {
    if (i >= names.count || !equal(names.lines[i].words[0], "family"))
      fail(NULL, "names.tbl must start with the four families");
    need_words(families[i] = &names.lines[i], 3);
  }
  if (!(out = fopen(argv[2], "w"))) fail(NULL, "%s: %s", argv[2], strerror(errno));
  PUT("#include \"isa/r600/model.h\"\n");
  put_mnemonics();
  size_t pairs = 0;
  for (size_t family = 0; family < R600_FAMILIES; family++) pairs += 2 * put_family(family, pairs);
  put_gpus(pairs);
  if (ferror(out) || fclose(out)) fail(NULL, "%s: %s", argv[2], strerror(errno));
  return 0;
}
