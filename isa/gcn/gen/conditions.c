#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

typedef enum { ATOM_ISAS, ATOM_SET, ATOM_WAVE64, ATOM_TRUE16, ATOM_NEWEST, ATOM_FLAG, ATOM_SLOT } atom_kind;

typedef struct {
  atom_kind kind;
  bool negated;
  uint32_t value;      // the ISAs, or the number of the flag or slot
  uint32_t properties; // that the slot must have
  const term *set;
} atom;

struct term {
  atom *atoms;
  size_t count;
  const term *next;
};

typedef struct {
  const char *name;
  const term *condition;
} named_set;

typedef struct {
  const char *name;
  const line *declared, *given, *tested;
} flag;

isa isas[MAX_ISAS];
size_t isa_count;
static named_set *sets;
static size_t set_count;
static flag flags[MAX_FLAGS];
static size_t flag_count;

static flag *find_flag(const line *at, const char *name) {
  for (size_t i = 0; i < flag_count; i++)
    if (equal(flags[i].name, name)) return &flags[i];
  if (flag_count == MAX_FLAGS) fail(at, "too many flags");
  flags[flag_count].name = copy_text(name, strlen(name));
  return &flags[flag_count++];
}

void read_flags(const char *folder) {
  table lines = read_table(folder, "flags.tbl");
  for (const line *at = lines.lines; at < lines.lines + lines.count; at++) {
    flag *found = find_flag(at, copy_text(at->words[0], strcspn(at->words[0], "=")));
    if (at->count < 2) fail(at, "the flag '%s' needs a line on its meaning", found->name);
    if (found->declared) fail(at, "the flag '%s' is declared twice", found->name);
    found->declared = at;
  }
}

size_t give_tag(const line *at, const char *name) {
  flag *found = find_flag(at, name);
  found->given = found->tested = at; // a tag also names the form, so nothing has to test it
  return (size_t)(found - flags);
}

size_t give_flag(const line *at, const char *name) {
  flag *found = find_flag(at, name);
  if (!found->declared) fail(at, "the flag '%s' is not declared in flags.tbl", name);
  if (!found->given) found->given = at;
  return (size_t)(found - flags);
}

size_t test_flag(const line *at, const char *name) {
  flag *found = find_flag(at, name);
  found->tested = at;
  return (size_t)(found - flags);
}

void check_flags(void) {
  for (const flag *each = flags; each < flags + flag_count; each++) {
    if (each->declared && !each->given) fail(each->declared, "no row has the flag '%s'", each->name);
    if (!each->given) fail(each->tested, "no ISA, set, tag or flag is called '%s'", each->name);
    if (!each->tested) fail(each->given, "no form or layout tests the flag '%s'", each->name);
  }
}

int find_property(const char *name) {
  static const char *const names[] = {"half", "mods", "float", "either_wave"};
  return find_word(names, COUNT(names), name);
}

static const term *find_set(const char *name) {
  for (size_t i = 0; i < set_count; i++)
    if (equal(sets[i].name, name)) return sets[i].condition;
  return NULL;
}

// The ISAs on which an ISA's or a set's name holds in some mode; 0 for any other name.
static uint32_t isas_named(const char *name) {
  const term *set = find_set(name);
  uint32_t found = 0;
  static context mode;
  for (mode.isa = 0; mode.isa < isa_count; mode.isa++)
    if (set ? holds(set, &mode) : equal(isas[mode.isa].name, name)) found |= GCN_BIT(mode.isa);
  return found;
}

static uint32_t isas_between(const line *at, const char *first, const char *last) {
  uint32_t from = isas_named(first),
           to = last ? isas_named(last) : (uint32_t)((UINT64_C(1) << isa_count) - 1);
  if (!from || !to) fail(at, "there is no ISA or set '%s'", from ? last : first);
  return (UINT32_MAX >> __builtin_clz(to)) & (UINT32_MAX << __builtin_ctz(from));
}

static atom compile_atom(const line *at, char *word) {
  atom result = {.negated = *word == '!'};
  word += result.negated;
  char *dots = strstr(word, ".."), *last = word + strlen(word) - 1;
  if (*word == '$') {
    result.kind = ATOM_SLOT;
    result.value = (uint32_t)(word[1] - '0');
    int wanted = word[1] && word[2] == '.' ? find_property(word + 3) : -1;
    if (result.value >= MAX_SLOTS || (word[2] && wanted < 0)) fail(at, "there is no slot '%s'", word);
    result.properties = wanted < 0 ? 0 : GCN_BIT(wanted);
  } else if (dots || *last == '+') {
    *(dots ? dots : last) = 0;
    result.value = isas_between(at, word, dots ? dots + 2 : NULL);
  } else if (equal(word, "wave64") || equal(word, "wave32")) {
    result.kind = ATOM_WAVE64;
    result.negated ^= equal(word, "wave32");
  } else if (equal(word, "true16")) {
    result.kind = ATOM_TRUE16;
  } else if (equal(word, "llvm24")) {
    result.kind = ATOM_NEWEST;
  } else if (find_set(word)) {
    result.kind = ATOM_SET;
    result.set = find_set(word);
  } else if (isas_named(word)) {
    result.value = isas_named(word);
  } else {
    result.kind = ATOM_FLAG;
    result.value = (uint32_t)test_flag(at, word);
  }
  return result;
}

const term *compile_condition(const line *at, char *const *words, size_t count) {
  if (!count) return NULL;
  term *first = allocate(1, sizeof *first);
  char **parts = NULL;
  first->count = split(words[0], '|', &parts);
  first->atoms = allocate(first->count, sizeof(atom));
  for (size_t i = 0; i < first->count; i++) first->atoms[i] = compile_atom(at, parts[i]);
  first->next = compile_condition(at, words + 1, count - 1);
  return first;
}

void compile_conditions(table *lines) {
  for (line *at = lines->lines; at < lines->lines + lines->count; at++)
    at->condition = compile_condition(at, at->tail, at->tail_count);
}

static bool atom_holds(const atom *atom, const context *in) {
  switch (atom->kind) {
  case ATOM_ISAS: return atom->value >> in->isa & 1;
  case ATOM_SET: return holds(atom->set, in);
  case ATOM_WAVE64: return in->wave64;
  case ATOM_TRUE16: return in->true16;
  case ATOM_NEWEST: return in->newest;
  case ATOM_FLAG: return in->flags[atom->value] != NULL;
  case ATOM_SLOT:
    return in->slots[atom->value].present && !(atom->properties & ~in->slots[atom->value].properties);
  }
  return false;
}

bool holds(const term *condition, const context *in) {
  for (; condition; condition = condition->next) {
    bool any = false;
    for (size_t i = 0; i < condition->count && !any; i++)
      any = atom_holds(&condition->atoms[i], in) != condition->atoms[i].negated;
    if (!any) return false;
  }
  return true;
}

bool is_in_set(const char *name, const context *in) {
  if (!find_set(name)) fail(NULL, "targets.tbl has no set '%s'", name);
  return holds(find_set(name), in);
}

uint32_t features_of(const context *in) {
#define X(name) #name,
  static const char *const names[] = {GCN_FEATURES(X)};
#undef X
  uint32_t features = 0;
  for (size_t i = 0; i < COUNT(names); i++)
    if (is_in_set(names[i], in)) features |= GCN_BIT(i);
  return features;
}

static void read_isa(const line *at) {
  static const char *const columns[COLUMNS] = {"gfx6-7", "gfx8-9", "gfx10", "gfx11", "gfx12", "gfx13"};
  static const char *const modes[] = {"wave32", "wave64", "true16"};
  need_words(at, 5);
  if (isa_count == MAX_ISAS) fail(at, "too many ISAs");
  isa *next = &isas[isa_count++];
  *next = (isa){.source = at, .name = at->words[1]};
  next->column = need_word(at, columns, COLUMNS, at->words[2], "column");
  char **parts = NULL;
  for (size_t i = 0, count = split(at->words[3], ',', &parts); i < count; i++) {
    uint8_t mode = need_word(at, modes, COUNT(modes), parts[i], "mode");
    if (mode == 2 ? next->has_true16 : next->wave_count == 2)
      fail(at, "the mode '%s' is there twice", parts[i]);
    if (mode == 2)
      next->has_true16 = true;
    else
      next->waves[next->wave_count++] = mode;
  }
  if (!next->wave_count) fail(at, "the ISA has no wave size");
  next->is_new = true;
  for (size_t i = 4; i < at->count; i++) next->is_new &= *at->words[i] == '+';
}

void read_targets(const char *folder) {
  table targets = read_table(folder, "targets.tbl");
  for (const line *at = targets.lines; at < targets.lines + targets.count; at++) {
    need_words(at, 3);
    if (equal(at->words[0], "isa")) {
      read_isa(at);
    } else if (equal(at->words[0], "set")) {
      named_set next = {at->words[1], compile_condition(at, at->words + 2, at->count - 2)};
      sets = grow(sets, set_count, sizeof next);
      sets[set_count++] = next;
    } else {
      fail(at, "expected 'isa' or 'set'");
    }
  }
}
