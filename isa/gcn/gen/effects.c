#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define X(name) #name,
static const char *const place_names[] = {GCN_PLACES(X)};
static const char *const role_names[] = {"", GCN_ROLES(X)};
#undef X
static const char *const flow_names[] = WF_FLOW_NAMES;

typedef struct {
  const line *heading;
  gcn_effects says;
  uint8_t *matches; // by mnemonic: 0, BY_STAR or BY_NAME
} effect;

enum { BY_STAR = 1, BY_NAME };

static effect *effects;
static size_t effect_count;

static void read_word(const line *at, const char *word, gcn_effects *out) {
  char **sides = NULL, **names = NULL;
  if (split(word, '=', &sides) != 2) fail(at, "expected ROLE=PLACE or flow=FLOW");
  for (size_t i = 0, count = split(sides[1], ',', &names); i < count; i++) {
    if (equal(sides[0], "flow")) {
      uint8_t flow = need_word(at, flow_names, COUNT(flow_names), names[i], "flow");
      if (!i) out->flow = flow;
      out->flows |= (uint8_t)GCN_BIT(flow);
      continue;
    }
    uint8_t place = need_word(at, place_names, COUNT(place_names), names[i], "place");
    if (equal(sides[0], "may_read"))
      out->may_read |= (uint16_t)GCN_BIT(place);
    else if (equal(sides[0], "may_write"))
      out->may_write |= (uint16_t)GCN_BIT(place);
    else
      out->roles[place] = need_word(at, role_names, COUNT(role_names), sides[0], "role");
  }
}

static void read_pattern(const line *at, const char *pattern, uint8_t *matches) {
  bool has_match = false;
  for (size_t name = 1; name < made.mnemonic_count; name++)
    if (!fnmatch(pattern, made.names[name], 0))
      has_match = true, matches[name] = equal(pattern, "*") ? BY_STAR : BY_NAME;
  if (!has_match) fail(at, "no mnemonic matches '%s'", pattern);
}

void read_effects(const char *folder) {
  table lines = read_table(folder, "effects.tbl");
  compile_conditions(&lines);
  for (const line *at = lines.lines; at < lines.lines + lines.count; at++) {
    if (at->indented && effect_count) {
      for (size_t i = 0; i < at->count; i++)
        read_pattern(at, at->words[i], effects[effect_count - 1].matches);
      continue;
    }
    if (!equal(at->words[0], "effect")) fail(at, "expected 'effect'");
    effect next = {at, .matches = allocate(made.mnemonic_count, 1)};
    for (size_t i = 1; i < at->count; i++) read_word(at, at->words[i], &next.says);
    effects = grow(effects, effect_count, sizeof next);
    effects[effect_count++] = next;
  }
}

uint32_t settle_effects(const line *row, gcn_name mnemonic, const context *in, const gcn_operand *operands,
                        size_t count) {
  gcn_effects out = {.flows = GCN_BIT(WF_FLOW_NEXT)};
  bool is_named = false;
  for (const effect *each = effects; each < effects + effect_count; each++) {
    if (!each->matches[mnemonic] || !holds(each->heading->condition, in)) continue;
    is_named |= each->matches[mnemonic] == BY_NAME;
    for (size_t place = 0; place < GCN_PLACE_COUNT; place++)
      if (each->says.roles[place]) out.roles[place] = each->says.roles[place];
    out.may_read |= each->says.may_read, out.may_write |= each->says.may_write;
    if (each->says.flows) out.flow = each->says.flow, out.flows = each->says.flows;
  }
  if (!is_named && !strncmp(row->words[1], "SOP", strlen("SOP")))
    fail(row, "effects.tbl does not say what %s does to scc and to the flow of control", row->words[0]);
  for (const gcn_operand *each = operands; each < operands + count; each++) {
    gcn_place place = gcn_place_of(each);
    if (place <= PLACE_data && !out.roles[place])
      fail(row, "effects.tbl does not say whether %s reads or writes its %s", row->words[0],
           place_names[place]);
    if (each->syntax == SYNTAX_branch && out.flow == WF_FLOW_NEXT)
      fail(row, "effects.tbl gives no flow for the branch %s", row->words[0]);
  }
  return pool_add(&made.effects, &out, 1);
}
