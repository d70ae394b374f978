#include <stdlib.h>
#include <string.h>

#include "isa/gcn/gen/gen.h"

#define X(name) #name,
static const char *const set_names[] = {GCN_SETS(X)};
#undef X

#define INDEXED_VALUES 512
#define CLASS(name) ((uint16_t)GCN_BIT(CLASS_##name))

static void add_symbol(const line *at, const char *name, uint32_t value) {
  gcn_symbol next = {.value = (uint16_t)value, .name = intern(at, name), .alias = at->count > 3};
  if (value > UINT16_MAX) fail(at, "the value is too large");
  if (next.alias && !equal(at->words[3], "alias")) fail(at, "expected 'alias' or 'if'");
  static context mode;
  for (mode.isa = 0; mode.isa < isa_count; mode.isa++)
    if (holds(at->condition, &mode)) next.isas |= GCN_BIT(mode.isa);
  made.symbols = grow(made.symbols, made.symbol_count, sizeof next);
  made.symbols[made.symbol_count++] = next;
}

static void add_line(const line *at) {
  const char *name = at->words[1], *brace = strchr(name, '{');
  uint32_t value = to_number(at, at->words[2]);
  if (!brace) {
    add_symbol(at, name, value);
    return;
  }
  char text[2 * GCN_MAX_NAME], **parts = NULL, *list = copy_text(brace + 1, strcspn(brace + 1, "}"));
  int stem = (int)(brace - name);
  char *dots = strstr(list, "..");
  if (dots) *dots = 0;
  size_t count = dots ? to_number(at, dots + 2) - to_number(at, list) + 1 : split(list, ',', &parts);
  for (uint32_t i = 0; i < count; i++) {
    if (dots)
      (void)snprintf(text, sizeof text, "%.*s%u", stem, name, to_number(at, list) + i);
    else
      (void)snprintf(text, sizeof text, "%.*s%s", stem, name, parts[i]);
    add_symbol(at, text, value + i);
  }
  free(list);
}

static uint32_t indexed_count;

static void index_values(gcn_symbol_set *set) {
  for (const gcn_symbol *each = made.symbols + set->first; each < made.symbols + set->first + set->count;
       each++)
    if (each->value < INDEXED_VALUES && each->value >= set->value_count) set->value_count = each->value + 1U;
  set->by_value = indexed_count;
  indexed_count += set->value_count;
}

void name_values(gcn_mode *mode) {
  gcn_name *names = allocate(indexed_count, sizeof *names);
  for (const gcn_symbol_set *set = made.sets; set < made.sets + GCN_SET_COUNT; set++)
    for (const gcn_symbol *each = made.symbols + set->first; each < made.symbols + set->first + set->count;
         each++)
      if (each->value < set->value_count && !each->alias && each->isas & mode->isa_bit &&
          !names[set->by_value + each->value])
        names[set->by_value + each->value] = each->name;
  mode->value_names = pool_add(&made.value_names, names, indexed_count);
  free(names);
}

void read_symbols(const char *folder) {
  table lines = read_table(folder, "symbols.tbl");
  compile_conditions(&lines);
  for (size_t set = 0; set < GCN_SET_COUNT; set++) {
    made.sets[set].first = (uint32_t)made.symbol_count;
    for (const line *at = lines.lines; at < lines.lines + lines.count; at++) {
      need_words(at, 3);
      if (need_word(at, set_names, COUNT(set_names), at->words[0], "set") == set) add_line(at);
    }
    made.sets[set].count = (uint32_t)made.symbol_count - made.sets[set].first;
    index_values(&made.sets[set]);
  }
}

static uint16_t class_of(const gcn_symbol *symbol, size_t set, bool pair) {
  if (symbol->value == CODE_LITERAL64) return CLASS(lds);
  if (symbol->value >= CODE_VCCZ && !pair) return CLASS(condition);
  if (symbol->value >= CODE_ZERO) return CLASS(aperture);
  if (symbol->value >= CODE_EXEC) return symbol->value == CODE_EXEC ? CLASS(exec_lo) : CLASS(exec_hi);
  if (symbol->value > CODE_LAST_TTMP) return set == SET_source ? CLASS(null) : CLASS(m0);
  return CLASS(sgpr);
}

void describe_scalars(const context *mode, gcn_mode *out) {
  gcn_scalar scalars[2][CODE_VGPR] = {0};
  for (size_t set = SET_register; set <= SET_file; set++) {
    const gcn_symbol *first = made.symbols + made.sets[set].first;
    for (const gcn_symbol *each = first; each < first + made.sets[set].count; each++) {
      if (each->alias || !(each->isas >> mode->isa & 1)) continue;
      if (each->value >= CODE_VGPR) fail(NULL, "the register %s has no scalar code", made.names[each->name]);
      if (set == SET_file)
        *(equal(made.names[each->name], "s") ? &out->last_sgpr : &out->first_ttmp) = (uint8_t)each->value;
      if (set == SET_register || set == SET_source)
        scalars[0][each->value] = (gcn_scalar){class_of(each, set, false), each->name};
      if (set == SET_pair || set == SET_source)
        scalars[1][each->value] = (gcn_scalar){class_of(each, set, true), each->name};
    }
  }
  unsigned last_float =
      out->features & GCN_BIT(FEATURE_inverse_2pi) ? CODE_INVERSE_2PI : CODE_INVERSE_2PI - 1;
  for (unsigned pair = 0; pair < 2; pair++) {
    for (unsigned code = 0; code < CODE_VGPR; code++) {
      gcn_scalar *each = &scalars[pair][code];
      if (code + pair <= out->last_sgpr || (code >= out->first_ttmp && code + pair <= CODE_LAST_TTMP))
        each->classes = CLASS(sgpr);
      if ((code >= CODE_ZERO && code <= CODE_MINUS_16) || (code >= CODE_HALF && code <= last_float))
        each->classes = CLASS(inline);
    }
    scalars[pair][CODE_LITERAL].classes = CLASS(literal);
    if (out->features & GCN_BIT(FEATURE_long_literals))
      scalars[pair][CODE_LITERAL64].classes = CLASS(literal64);
  }
  out->scalars = pool_add(&made.scalars, scalars, sizeof scalars / sizeof(gcn_scalar));
}
