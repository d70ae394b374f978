#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define X(name) #name,
static const char *const field_names[] = {GCN_FIELDS(X)};
#undef X

static table lines;

// One layout or extension on its way into a layout.
typedef struct {
  layout *out;
  const context *in;
  const line *heading;
  unsigned start, end; // its bits
  uint64_t seen[WF_GCN_WORDS];
  bool inherited[GCN_FIELD_COUNT]; // fields that the layout before an extension has
} part;

void read_layouts(const char *folder) {
  lines = read_table(folder, "layouts.tbl");
  compile_conditions(&lines);
  for (const line *at = lines.lines; at < lines.lines + lines.count; at++)
    need_words(at, at->indented ? 2 : 3);
}

gcn_field field_named(const line *at, const char *name) {
  return need_word(at, field_names, COUNT(field_names), name, "field");
}

static void set_bit(uint64_t *words, unsigned bit, bool value) {
  words[bit / 64] = (words[bit / 64] & ~(UINT64_C(1) << bit % 64)) | (uint64_t)value << bit % 64;
}

static bool get_bit(const uint64_t *words, unsigned bit) { return words[bit / 64] >> bit % 64 & 1; }

// Reads HIGH:LOW or BIT, claims those bits, and returns the text after it.
static const char *claim(part *part, const line *at, const char *word, unsigned *low, unsigned *count) {
  char *end = NULL;
  unsigned long high = strtoul(word, &end, 10), first = *end == ':' ? strtoul(end + 1, &end, 10) : high;
  if (end == word || first > high || part->start + high >= part->end)
    fail(at, "'%s' is not in the layout", word);
  *low = part->start + (unsigned)first;
  *count = (unsigned)(high - first + 1);
  for (unsigned bit = *low; bit < *low + *count; bit++) {
    if (get_bit(part->seen, bit))
      fail(at, "bit %u is taken twice on %s", bit - part->start, isas[part->in->isa].name);
    set_bit(part->seen, bit, true);
  }
  return end;
}

static void add_fixed(part *part, const line *at) {
  unsigned low = 0, count = 0;
  const char *rest = claim(part, at, at->words[1], &low, &count);
  if (*rest != '=') fail(at, "expected BITS=VALUE");
  uint64_t value = to_number(at, rest + 1);
  if (count > 32 || value >> count) fail(at, "the value does not fit");
  for (unsigned i = 0; i < count; i++) {
    set_bit(part->out->fixed, low + i, true);
    set_bit(part->out->bits, low + i, value >> i & 1);
  }
}

static void add_field(part *part, const line *at) {
  bool ignored = equal(at->words[0], "ignored");
  gcn_field field = ignored ? F_none : field_named(at, at->words[0]);
  layout *out = part->out;
  if (field == F_src0 && part->inherited[field]) {
    memcpy(out->places[F_escape], out->places[field], sizeof out->places[field]);
    out->widths[F_escape] = out->widths[field];
    out->widths[field] = 0;
  } else if (part->inherited[field]) {
    ignored = true;
  }
  if (!ignored && out->widths[field]) fail(at, "the field is there twice on %s", isas[part->in->isa].name);
  for (size_t i = 1; i < at->count; i++) {
    unsigned low = NO_PLACE, count = 1;
    if (!equal(at->words[i], "_") && *claim(part, at, at->words[i], &low, &count))
      fail(at, "'%s' is not a range of bits", at->words[i]);
    if (ignored) continue;
    if (out->widths[field] + count > 32) fail(at, "a field has 32 bits at most");
    for (unsigned bit = 0; bit < count; bit++)
      out->places[field][out->widths[field]++] = (uint8_t)(low + bit);
  }
}

static void add_lines(part *part, block from, int depth) {
  for (const line *at = from.first; at < from.end; at++) {
    if (!holds(at->condition, part->in)) continue;
    if (depth > 8) fail(at, "the layout is like itself");
    if (equal(at->words[0], "like"))
      add_lines(part, find_block(&lines, NULL, at->words[1], at), depth + 1);
    else if (equal(at->words[0], "fixed"))
      add_fixed(part, at);
    else
      add_field(part, at);
  }
}

static void add_part(const line *user, const char *keyword, const char *name, const context *in,
                     layout *out) {
  block found = find_block(&lines, keyword, name, user);
  part next = {.out = out, .in = in, .heading = found.heading, .start = 8U * out->size};
  next.end = next.start + 8 * to_number(found.heading, found.heading->words[2]);
  if (next.end % 32 || next.end > 8 * (WF_GCN_BYTES - 4)) fail(found.heading, "no encoding has this size");
  for (size_t field = 0; field < GCN_FIELD_COUNT; field++) next.inherited[field] = out->widths[field] > 0;
  add_lines(&next, found, 0);
  for (unsigned bit = next.start; bit < next.end; bit++)
    if (!get_bit(next.seen, bit))
      fail(found.heading, "on %s, bit %u of %s is neither a field, fixed nor ignored", isas[in->isa].name,
           bit - next.start, name);
  out->size = (uint8_t)(next.end / 8);
}

void resolve_layout(const line *user, const char *name, const context *in, layout *out) {
  memset(out, 0, sizeof *out);
  char **parts = NULL;
  size_t count = split(name, '+', &parts);
  for (size_t i = 0; i < count; i++) {
    add_part(user, i ? "extension" : "layout", parts[i], in, out);
    free(parts[i]);
  }
  free(parts);
}

void place_value(const line *at, const layout *in, gcn_field field, uint32_t value, uint32_t mask,
                 uint64_t bits[WF_GCN_WORDS], uint64_t marked[WF_GCN_WORDS]) {
  if ((uint64_t)value >> in->widths[field])
    fail(at, "%#x does not fit the field %s", value, field_names[field]);
  for (unsigned bit = 0; bit < in->widths[field]; bit++) {
    if (!(mask >> bit & 1) || in->places[field][bit] == NO_PLACE) continue;
    set_bit(bits, in->places[field][bit], value >> bit & 1);
    if (marked) set_bit(marked, in->places[field][bit], true);
  }
}
