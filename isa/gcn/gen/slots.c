#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define X(name) #name,
static const char *const constant_names[] = {GCN_CONSTANTS(X)};
static const char *const class_names[] = {GCN_CLASSES(X)};
#undef X

static table lines;

void read_operands(const char *folder) {
  lines = read_table(folder, "operands.tbl");
  compile_conditions(&lines);
  for (const line *at = lines.lines; at < lines.lines + lines.count; at++) {
    if (!equal(at->words[0], "type") && !equal(at->words[0], "class")) fail(at, "expected 'type' or 'class'");
    need_words(at, equal(at->words[0], "type") ? 4 : 3);
  }
}

static const line *find_type(const char *name, size_t length, const context *in) {
  for (const line *at = lines.lines; at < lines.lines + lines.count; at++)
    if (!strncmp(at->words[1], name, length) && !at->words[1][length] && equal(at->words[0], "type") &&
        holds(at->condition, in))
      return at;
  return NULL;
}

bool read_slot(const line *at, const char *text, const context *in, slot *out) {
  *out = (slot){0};
  if (equal(text, "-")) return true;
  size_t length = strcspn(text, "x+-:");
  const line *type = find_type(text, length, in);
  if (!type) return false;
  out->present = true;
  out->width = (uint8_t)to_number(type, type->words[2]);
  out->constants = need_word(type, constant_names, COUNT(constant_names), type->words[3], "kind of constant");
  for (size_t i = 4; i < type->count; i++) {
    int found = find_property(type->words[i]);
    if (found < 0) fail(type, "there is no property '%s'", type->words[i]);
    out->properties |= GCN_BIT(found);
  }
  const char *rest = text + length;
  if (*rest == 'x') {
    char *end = NULL;
    out->width = (uint8_t)strtoul(rest + 1, &end, 10);
    out->properties &= ~GCN_BIT(PROPERTY_half);
    rest = end;
  }
  if (*rest == '+') out->properties |= GCN_BIT(PROPERTY_mods);
  if (*rest == '-') out->properties &= ~GCN_BIT(PROPERTY_mods);
  rest += *rest == '+' || *rest == '-';
  if (*rest == ':') out->class_name = rest + 1;
  if (!out->width || (*rest && *rest != ':')) fail(at, "'%s' is not a slot", text);
  return true;
}

static uint16_t members_before(const line *user, const line *end, const char *name, const context *in) {
  int basic = find_word(class_names, COUNT(class_names), name);
  if (basic >= 0) return (uint16_t)GCN_BIT(basic);
  uint16_t members = 0;
  bool known = false;
  for (const line *at = lines.lines; at < end; at++) {
    if (!equal(at->words[1], name) || !equal(at->words[0], "class")) continue;
    known = true;
    if (!holds(at->condition, in)) continue;
    for (size_t i = 2; i < at->count; i++) members |= members_before(at, at, at->words[i], in);
  }
  if (!known) fail(user, "there is no class '%s'", name);
  return members;
}

uint16_t class_members(const line *at, const char *name, const context *in) {
  return members_before(at, lines.lines + lines.count, name, in);
}
