// The command `fields`: what a reply in fields can say about each format or instruction.
#include <fnmatch.h>
#include <stdlib.h>
#include <strings.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/judge/claims.h"
#include "oracles/judge/field_names.h"

#define NOWHERE SIZE_MAX

typedef struct {
  const char *name;
  size_t places[64]; // of each bit of its value
  wf_names kinds;    // of operand
  bool is_signed, is_operand;
} listed_field;

// The instructions of one format and form.
typedef struct {
  const char *format, *form;
  listed_field *fields;
  size_t count;
  wf_buffer example;
} layout;

static size_t place_of_bit(const wf_unit *unit, size_t index, unsigned bit) {
  uint8_t bytes[WF_MAX_BYTES] = {0};
  wf_field_write(unit, index, UINT64_C(1) << bit, bytes);
  for (size_t at = 0; at < unit->size; at++)
    if (bytes[at]) return 8 * at + (size_t)__builtin_ctz(bytes[at]);
  return NOWHERE;
}

static void add_kinds(listed_field *to, const wf_unit *unit, size_t index) {
  for (uint32_t code = 0; code < WF_OPERAND_CODES; code++) {
    uint8_t bytes[WF_MAX_BYTES] = {0};
    wf_unit changed;
    wf_operand operand;
    size_t size = wf_encode(unit, bytes);
    if (wf_operand_write(unit, index, code, bytes) &&
        wf_decode(&unit->target, bytes, size + sizeof(uint64_t), &changed) == WF_VALID &&
        wf_pair_number(&changed) == wf_pair_number(unit) && wf_operand_get(&changed, index, &operand) &&
        operand.width)
      (void)wf_names_add(&to->kinds, operand.kind);
  }
}

static void add_field(layout *to, const wf_unit *unit, size_t index) {
  wf_field field;
  wf_field_peek(unit, index, &field);
  size_t at = 0;
  while (at < to->count && strcmp(to->fields[at].name, field.name) != 0) at++;
  if (at == to->count) {
    WF_PUSH(to->fields, to->count, ((listed_field){.name = field.name}));
    for (size_t bit = 0; bit < WF_COUNT(to->fields->places); bit++) to->fields[at].places[bit] = NOWHERE;
  }
  listed_field *own = &to->fields[at];
  for (unsigned bit = 0; bit < WF_COUNT(own->places); bit++)
    if (field.mask >> bit & 1 && own->places[bit] == NOWHERE)
      own->places[bit] = place_of_bit(unit, index, bit);
  own->is_signed |= wf_field_is_signed(unit, index);
  if (wf_operand_get(unit, index, &(wf_operand){0})) own->is_operand = true, add_kinds(own, unit, index);
}

// As AMD's manuals write them, the lowest piece of the value first.
static void put_bits(wf_buffer *out, const listed_field *field) {
  for (size_t low = 0, high = 0; low < WF_COUNT(field->places); low = high + 1) {
    for (high = low; high + 1 < WF_COUNT(field->places) && field->places[low] != NOWHERE &&
                     field->places[high + 1] == field->places[high] + 1;)
      high++;
    if (field->places[low] == NOWHERE) continue;
    wf_buffer_printf(out, "%s%zu", out->size ? "," : "", field->places[high]);
    if (high > low) wf_buffer_printf(out, ":%zu", field->places[low]);
  }
}

static wf_span meaning_of(wf_span glossary, const char *name) {
  while (glossary.size) {
    wf_span row = wf_span_cut(&glossary, '\n');
    if (!fnmatch(wf_intern(wf_span_cut(&row, '\t')), name, 0)) return row;
  }
  return glossary;
}

static void put_layout(wf_buffer *out, layout *layout, wf_span glossary) {
  wf_buffer_printf(out, "%s, %s\n", layout->format, layout->form);
  for (listed_field *each = layout->fields; each < layout->fields + layout->count; each++) {
    wf_buffer bits = {0};
    wf_span meaning = meaning_of(glossary, each->name);
    put_bits(&bits, each);
    wf_buffer_printf(out, "  %-13s %-13s %.*s%s", each->name, wf_buffer_span(&bits).data,
                     WF_SPAN_ARGS(meaning),
                     meaning.size       ? ""
                     : each->is_operand ? "an operand"
                                        : "a number");
    if (each->is_signed) wf_buffer_text(out, " (can be signed)");
    if (each->kinds.count) wf_buffer_text(out, ": "), wf_buffer_names(out, &each->kinds, SIZE_MAX);
    wf_buffer_text(out, "\n");
    wf_buffer_free(&bits);
    wf_names_free(&each->kinds);
  }
  wf_buffer_printf(out, "  For example: %s\n\n", layout->example.data);
  wf_buffer_free(&layout->example);
  free(layout->fields);
}

static void put_synonyms(wf_buffer *out, const wf_names *shown) {
  size_t count = 0;
  for (const wf_field_synonym *each = wf_field_synonyms; each < wf_field_synonyms + wf_field_synonym_count;
       each++) {
    if (each->beside || !wf_names_has(shown, each->field)) continue;
    wf_buffer_printf(out, "%s %s for %s", count++ ? "," : "AMD's names are read too:", each->name,
                     each->field);
    if (each->width) wf_buffer_printf(out, "[%u:%u]", each->shift + each->width - 1, each->shift);
  }
  if (count) wf_buffer_text(out, ".\n");
}

static void add_unit(layout **all, size_t *count, const wf_unit *unit) {
  size_t at = 0;
  while (at < *count && ((*all)[at].format != wf_format(unit) || (*all)[at].form != wf_form(unit))) at++;
  if (at == *count) WF_PUSH(*all, *count, ((layout){.format = wf_format(unit), .form = wf_form(unit)}));
  layout *own = &(*all)[at];
  char text[WF_MAX_TEXT];
  wf_span fields = {text, wf_print_fields(unit, text)}, first = wf_span_cut(&fields, '\n');
  size_t words = 0;
  for (size_t i = 0; i < first.size; i++) words += text[i] == '=';
  for (size_t i = 0, fields_of_unit = wf_field_count(unit); i < fields_of_unit && i + 1 < words; i++)
    add_field(own, unit, i);
  if (first.size > own->example.size) own->example.size = 0, wf_buffer_add(&own->example, first);
}

wf_exit run_fields(const arguments *given) {
  const wf_machine *machine = machine_option(given);
  if (!machine) wf_die(WF_EXIT_BAD_INPUT, "fields needs --cpu");
  const wf_target *target = &machine->target;
  const char *word = given->path_count ? *given->paths : NULL,
             *mnemonic = word ? wf_meaning(target, word, strlen(word)) : NULL;
  layout *all = NULL;
  size_t count = 0;
  wf_map shapes = {0};
  wf_names names = {0};
  wf_unit unit;
  for (size_t i = 0; i < wf_example_count(target); i++) {
    if (!wf_example(target, i, &unit)) continue;
    (void)wf_names_add(&names, wf_format(&unit)), (void)wf_names_add(&names, wf_mnemonic(&unit));
    bool is_wanted =
        !word || !strcasecmp(word, wf_format(&unit)) || (mnemonic && !strcmp(mnemonic, wf_mnemonic(&unit)));
    if (is_wanted && wf_map_add(&shapes, wf_hash_text("", wf_shape_number(&unit))))
      add_unit(&all, &count, &unit);
  }
  if (!count) fail_unknown("format or mnemonic", word ? word : "", given->command, names.items, names.count);
  char *path = wf_data_path("fields.tsv");
  wf_buffer glossary = !wf_family_of(target->gpu)->has_field_syntax ? (wf_buffer){0} : wf_read_file(path),
            text = {0};
  wf_names shown = {0};
  for (const layout *each = all; each < all + count; each++)
    for (size_t i = 0; i < each->count; i++) (void)wf_names_add(&shown, each->fields[i].name);
  for (size_t i = 0; i < count; i++) put_layout(&text, &all[i], wf_buffer_span(&glossary));
  wf_buffer_text(&text, "A reply may also give " WF_MNEMONIC_FIELD ", " WF_FORM_FIELD ", " WF_LITERAL
                        " and, for a dual, " WF_SECOND_MNEMONIC_FIELD ".\n");
  put_synonyms(&text, &shown);
  print_text(&text);
  wf_names_free(&shown);
  wf_buffer_free(&glossary);
  wf_map_free(&shapes);
  wf_names_free(&names);
  free(path), free(all);
  return WF_EXIT_CLEAN;
}
