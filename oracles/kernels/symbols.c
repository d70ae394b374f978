#include "oracles/kernels/symbols.h"

#include <inttypes.h>

#include "oracles/kernels/outline.h"
#include "oracles/kernels/traits.h"

typedef struct {
  const wf_object_symbol *items;
  wf_map numbers; // from 1
} symbol_index;

static symbol_index index_of(const wf_object_symbol *items, size_t count) {
  symbol_index index = {items, {0}};
  for (size_t i = count; i--;) *wf_map_at(&index.numbers, wf_hash_text(items[i].name, 0)) = i + 1;
  return index;
}

static const wf_object_symbol *find(const symbol_index *index, const char *name) {
  uint64_t number = wf_map_get(&index->numbers, wf_hash_text(name, 0));
  return number ? &index->items[number - 1] : NULL;
}

typedef struct {
  wf_step step;
  wf_breaches *out;
} comparison;

static bool is_label(const wf_object_symbol *one) {
  return !strcmp(one->traits, WF_LABEL) || !strcmp(one->traits, WF_DATA_LABEL);
}

static const char *text_of(const wf_object_symbol *one, wf_breaches *list) {
  if (!one) return WF_NOTHING;
  const char *what = is_label(one) ? "a label" : one->traits,
             *section = *one->section ? one->section : WF_NO_SECTION;
  if (!*one->section && one->value && wf_has_offset(one))
    return wf_breach_text(list, "aligned to %" PRIu64 ", size %" PRIu64, one->value, one->size);
  if (!wf_has_offset(one)) return wf_breach_text(list, "%s in %s", what, section);
  const char *place = wf_breach_text(list, "%s at %s+0x%" PRIx64, what, wf_section_text(section), one->value);
  return is_label(one) || one->size == WF_UNKNOWN_OFFSET
             ? place
             : wf_breach_text(list, "%s, size %" PRIu64, place, one->size);
}

static void add(const comparison *to, const char *cause, const wf_object_symbol *wanted,
                const wf_object_symbol *got) {
  wf_add_breach(to->out, (wf_breach){to->step, WF_ABOUT_SYMBOL, cause, (wanted ? wanted : got)->name,
                                     text_of(wanted, to->out), text_of(got, to->out)});
}

// The traits of two symbols, as far as both tell them. A reply need not say where a common symbol is to lie.
typedef struct {
  char right[WF_MAX_TRAITS], given[WF_MAX_TRAITS];
} comparable_traits;

// Returns false if either symbol has no binding.
static bool write_comparable_traits(const comparison *to, const wf_object_symbol *wanted,
                                    const wf_object_symbol *got, comparable_traits *out) {
  wf_traits right, given;
  if (!wf_read_traits(wanted->traits, &right) || !wf_read_traits(got->traits, &given)) return false;
  right.is_optional = given.is_optional = false;
  if (!right.special_section != !given.special_section && wf_has_offset(right.special_section ? got : wanted))
    wf_note_uncompared(to->out, false), right.special_section = given.special_section = 0;
  if (right.type == WF_ANY_TYPE || given.type == WF_ANY_TYPE)
    wf_note_uncompared(to->out, right.type == WF_ANY_TYPE), right.type = given.type = 0;
  wf_write_traits(right, out->right), wf_write_traits(given, out->given);
  return true;
}

// ---- Two whole objects ----

static bool has_other_traits(const comparison *to, const wf_object_symbol *wanted,
                             const wf_object_symbol *got) {
  comparable_traits texts;
  return write_comparable_traits(to, wanted, got, &texts) ? strcmp(texts.right, texts.given) != 0
                                                          : strcmp(wanted->traits, got->traits) != 0;
}

// No linker or loader sees a local constant.
static void compare_symbol(const comparison *to, const wf_object_symbol *wanted,
                           const wf_object_symbol *got) {
  const wf_object_symbol *either = wanted ? wanted : got;
  if (!(wanted && got) && !strcmp(either->section, WF_ABSOLUTE) && !strcmp(either->traits, "local")) return;
  const char *cause = !wanted                                                                     ? "added"
                      : !got                                                                      ? "missing"
                      : strcmp(wanted->section, got->section) != 0 || wanted->value != got->value ? "value"
                      : wanted->size != got->size                                                 ? "size"
                      : has_other_traits(to, wanted, got)
                          ? wf_breach_text(to->out, "%s for %s", got->traits, wanted->traits)
                          : NULL;
  if (cause) add(to, cause, wanted, got);
}

static void compare_tables(const comparison *to, const wf_object *right, const wf_object *given) {
  symbol_index wanted = index_of(right->symbols, right->symbol_count),
               got = index_of(given->symbols, given->symbol_count);
  for (const wf_object_symbol *each = right->symbols; each < right->symbols + right->symbol_count; each++)
    compare_symbol(to, each, find(&got, each->name));
  for (const wf_object_symbol *each = given->symbols; each < given->symbols + given->symbol_count; each++)
    if (!find(&wanted, each->name)) compare_symbol(to, NULL, each);
  wf_map_free(&wanted.numbers), wf_map_free(&got.numbers);
}

// ---- An outline ----

// An outline with its code in one section may still name the sections of its labels.
static bool has_other_place(const wf_object_symbol *known, const wf_object_symbol *found, bool is_outline) {
  if (!*known->section && !wf_has_offset(known)) // an assembler may define the signature of a group
    return *found->section && strcmp(found->section, ".group") != 0;
  if (strcmp(known->section, found->section) != 0)
    return !is_outline || strcmp(known->section, WF_ALL_CODE) != 0;
  return wf_has_offset(known) && wf_has_offset(found) && known->value != found->value;
}

// The core gives the offset of a label with the label, and not with its entry.
static bool leaves_place_open(const wf_object_symbol *known, const wf_object_symbol *found) {
  wf_traits traits;
  bool is_common = wf_read_traits(known->traits, &traits) && traits.special_section;
  return wf_has_offset(known) ? !wf_has_offset(found) : is_common || is_label(known);
}

// Assemblers differ in what they make of escapes and of versions.
static bool has_clear_name(const wf_object_symbol *symbol) { return !strpbrk(symbol->name, "\\@\""); }

// Assemblers leave labels such as .L1 out of the object. A reply with no headers may also leave out those of
// data, and those with odd characters.
static bool must_list(const wf_object *object, const wf_object_symbol *known) {
  wf_traits traits;
  if (object->is_outline || (!object->has_headers && !strcmp(known->traits, WF_DATA_LABEL))) return false;
  if (!wf_read_traits(known->traits, &traits)) return wf_is_plain_name(wf_span_of(known->name));
  return object->has_headers && traits.binding != WF_LOCAL && !traits.is_optional;
}

static bool lacks_binding(const wf_object_symbol *symbol) {
  return !is_label(symbol) && !wf_read_traits(symbol->traits, &(wf_traits){0});
}

static void compare_traits(const comparison *to, const wf_object_symbol *wanted,
                           const wf_object_symbol *got) {
  comparable_traits texts;
  if (lacks_binding(wanted) || lacks_binding(got)) wf_note_uncompared(to->out, false);
  if (!write_comparable_traits(to, wanted, got, &texts)) return;
  if (strcmp(texts.right, texts.given) != 0)
    wf_add_breach(to->out,
                  (wf_breach){to->step, WF_ABOUT_SYMBOL,
                              wf_breach_text(to->out, "%s for %s", texts.given, texts.right), wanted->name,
                              texts.right, wf_breach_text(to->out, "as %s", texts.given)});
  if (wanted->size == WF_UNKNOWN_OFFSET || got->size == WF_UNKNOWN_OFFSET)
    wf_note_uncompared(to->out, wanted->size == WF_UNKNOWN_OFFSET);
  else if (wanted->size != got->size)
    wf_add_breach(to->out, (wf_breach){to->step, WF_ABOUT_SYMBOL, "size", wanted->name,
                                       wf_breach_text(to->out, "%" PRIu64, wanted->size),
                                       wf_breach_text(to->out, "size %" PRIu64, got->size)});
}

// Holds the other object to each symbol and each entry of the outline.
static void compare_outline(const comparison *to, const wf_object *outline, const wf_object *other,
                            bool is_right) {
  symbol_index symbols = index_of(other->symbols, other->symbol_count),
               entries = index_of(other->entries, other->entry_count);
  for (size_t i = 0; i < outline->symbol_count + outline->entry_count; i++) {
    bool is_entry = i >= outline->symbol_count;
    const wf_object_symbol *known =
                               is_entry ? &outline->entries[i - outline->symbol_count] : &outline->symbols[i],
                           *found = is_entry ? find(&entries, known->name) : NULL;
    if (!found) found = find(&symbols, known->name);
    if (!strcmp(known->traits, WF_ALIAS) || (found && !strcmp(found->traits, WF_ALIAS))) continue;
    const wf_object_symbol *wanted = is_right ? known : found, *got = is_right ? found : known;
    if (found && leaves_place_open(known, found))
      wf_note_uncompared(to->out, is_right && !wf_has_offset(known));
    if (!found && must_list(other, known) && !has_clear_name(known))
      wf_note_uncompared(to->out, is_right);
    else if (!found && must_list(other, known))
      add(to, is_right ? "missing" : "added", wanted, got);
    else if (found && has_other_place(known, found, other->is_outline))
      add(to, *known->section ? "value" : "definition", wanted, got);
    else if (found)
      compare_traits(to, wanted, got);
  }
  wf_map_free(&symbols.numbers), wf_map_free(&entries.numbers);
}

// What an assembler makes of a name that the source only uses.
static bool is_plain_import(const wf_object_symbol *symbol, wf_traits traits) {
  return !*symbol->section && !(symbol->value && wf_has_offset(symbol)) && traits.binding == WF_GLOBAL &&
         !traits.visibility && !traits.type && (!symbol->size || symbol->size == WF_UNKNOWN_OFFSET);
}

// The core has an entry for each symbol that the source defines for other files, declares or relocates by.
static void find_added_exports(const wf_machine *machine, const comparison *to, const wf_object *outline,
                               const wf_object *given) {
  symbol_index entries = index_of(outline->entries, outline->entry_count);
  wf_map used = {0};
  bool has_asked_core = false;
  wf_traits traits;
  for (const wf_object_symbol *each = given->symbols; each < given->symbols + given->symbol_count; each++) {
    if (!wf_read_traits(each->traits, &traits) || traits.binding == WF_LOCAL || find(&entries, each->name))
      continue;
    if (!has_asked_core) used = wf_names_only_used(machine, outline->source), has_asked_core = true;
    if (is_plain_import(each, traits) && wf_map_get(&used, wf_hash_text(each->name, 0))) continue;
    if (has_clear_name(each))
      add(to, "added", NULL, each);
    else
      wf_note_uncompared(to->out, true);
  }
  wf_map_free(&entries.numbers), wf_map_free(&used);
}

void wf_compare_symbols(const wf_machine *machine, const wf_object *right, const wf_object *given,
                        wf_step step, wf_breaches *out) {
  const comparison to = {step, out};
  if (right->is_outline)
    compare_outline(&to, right, given, true);
  else if (given->is_outline)
    compare_outline(&to, given, right, false);
  else
    compare_tables(&to, right, given);
  if (right->is_of_core && !wf_has_gap(right, WF_SYMBOL_TABLE))
    find_added_exports(machine, &to, right, given);
}
