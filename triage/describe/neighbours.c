#include "triage/describe/neighbours.h"

#include <stdio.h>
#include <stdlib.h>

#define CLEAR_VALUES 8 // of an axis, for each shape
#define MOST_SHAPES 48
#define MOST_OPERANDS 8
#define FEW_OPCODES 8
#define COMBINATIONS 512
#define MOST_CHOICES 256

typedef struct {
  const wf_example_case *example;
  const wf_signature *signature;
  wf_case_sink sink;
  wf_arena *arena;
  wf_map seen;
} sender;

static void send(const sender *to, const wf_recipe *recipe) {
  wf_case one;
  if (wf_make_input(recipe, to->arena, &one)) to->sink.take(to->sink.context, &one, NULL);
}

// A value that is right at one site may be wrong at a site with other operands.
static void send_clear_values(sender *to, const wf_scan *scan, const wf_site *sites, size_t count) {
  size_t shapes = 0;
  for (const wf_site *site = sites; site < sites + count && shapes < MOST_SHAPES; site++) {
    wf_unit plain;
    if (!wf_map_add(&to->seen, wf_hash_text("shape", site->shape))) continue;
    shapes++;
    for (const wf_axis *axis = scan->axes; axis < scan->axes + scan->count; axis++) {
      const wf_point_on_axis *clear[CLEAR_VALUES];
      for (size_t i = wf_choose_points(scan, axis, WF_CLEARS, clear, CLEAR_VALUES); i--;) {
        wf_recipe recipe = wf_recipe_at(site, &plain);
        wf_recipe_set(&recipe, axis->property.field, clear[i]->value);
        send(to, &recipe);
      }
    }
  }
}

// A fault that depends on several fields has other signatures where two or three of them differ at once. The
// fields that are known to matter are chosen more often.
static void send_combinations(const sender *to, const wf_scan *scan) {
  const wf_axis *choices[MOST_CHOICES];
  size_t count = 0, mattering = 0;
  for (const wf_axis *axis = scan->axes; axis < scan->axes + scan->count; axis++) {
    const char *name = axis->property.field;
    bool matters = wf_condition_on(to->signature, name) || !strcmp(name, to->signature->symptom.field);
    mattering += matters;
    for (size_t i = 0; axis->count && i < (matters ? scan->count : 1) && count < MOST_CHOICES; i++)
      choices[count++] = axis;
  }
  for (uint64_t i = 0, random = 0; mattering > 1 && count && i < COMBINATIONS; i++) {
    wf_recipe recipe = to->example->recipe;
    wf_case one;
    for (uint64_t changes = 2 + i % 2; changes--;) {
      const wf_axis *axis = choices[(random = wf_hash_text("", random)) % count];
      wf_recipe_set(&recipe, axis->property.field, axis->points[(random >> 32) % axis->count].value);
    }
    if (wf_make_input(&recipe, to->arena, &one) && wf_may_have_state(&one, "valid"))
      to->sink.take(to->sink.context, &one, NULL);
  }
}

// The one edit that is an operand, by its field or by its word; or NULL.
static const wf_edit *sole_operand(const wf_example_case *example) {
  const wf_edit *found = NULL;
  for (const wf_edit *edit = example->recipe.edits; edit < example->recipe.edits + example->recipe.count;
       edit++) {
    const wf_claim *own = wf_property(&example->trial.properties, edit->name);
    bool is_word = wf_span_starts(wf_span_of(edit->name), WF_OPERAND_WORD) && strchr(edit->name, '\'');
    if (!is_word && !(own && own->is_operand)) continue;
    if (found) return NULL;
    found = edit;
  }
  return found;
}

// The name of the edit if it were of operand number `index` of the example, or NULL.
static const char *moved_name(const sender *to, const wf_edit *sole, const wf_unit *plain, size_t index) {
  const char *shape = strchr(sole->name, '\'');
  wf_field field;
  char name[2 * WF_LONGEST_SITE];
  if (shape) {
    (void)snprintf(name, sizeof name, WF_OPERAND_WORD "%zu %s", index + 1, shape);
    return index < MOST_OPERANDS ? wf_arena_copy(to->arena, wf_span_of(name)).data : NULL;
  }
  if (index >= wf_field_count(plain) || !wf_operand_get(plain, index, &(wf_operand){0})) return NULL;
  wf_field_peek(plain, index, &field);
  return field.name;
}

// In one opcode of each shape, or only of each form if it may crash; and in every form of the first opcodes
// that show the fault.
static void send_other_operands(sender *to, const wf_site *sites, size_t count) {
  const wf_edit *sole = sole_operand(to->example);
  const wf_target *target = &to->example->recipe.machine->target;
  wf_names own = {0};
  for (size_t i = 0; i < count && own.count < FEW_OPCODES; i++)
    (void)wf_names_add(&own, sites[i].trial.properties.opcode);
  for (size_t i = 0; sole && i < wf_example_count(target); i++) {
    wf_unit plain;
    if (!wf_example(target, i, &plain)) continue;
    uint64_t kind = wf_is_costly(&to->signature->symptom)
                        ? wf_hash_text(wf_format(&plain), (uintptr_t)wf_form(&plain))
                        : wf_shape_number(&plain);
    if (!wf_map_add(&to->seen, wf_hash_text("operands", kind)) && !wf_names_has(&own, wf_mnemonic(&plain)))
      continue;
    wf_recipe recipe = to->example->recipe;
    wf_edit *moved = &recipe.edits[sole - to->example->recipe.edits];
    recipe.plain = &plain;
    for (size_t k = 0; k < wf_field_count(&plain) || k < MOST_OPERANDS; k++)
      if ((moved->name = moved_name(to, sole, &plain, k)) && strcmp(moved->name, sole->name) != 0)
        send(to, &recipe);
  }
  wf_names_free(&own);
}

// The first site of each form, among the opcodes that show the fault here.
static void send_to_machine(sender *to, const wf_machine *machine, const wf_names *opcodes) {
  const wf_example_case *example = to->example;
  wf_site *sites = NULL;
  size_t count = wf_carry(to->signature, &example->recipe, &example->trial.properties, machine, opcodes,
                          to->arena, &sites);
  for (size_t i = 0; i < count; i++)
    if (wf_map_add(&to->seen, wf_hash_text(sites[i].trial.properties.form, machine->hash)))
      to->sink.take(to->sink.context, &sites[i].trial.properties.one, NULL);
  if (!count)
    to->sink.take(to->sink.context,
                  &(wf_case){example->recipe.verb, machine, example->trial.properties.one.input}, NULL);
  free(sites);
}

void wf_send_neighbours(const wf_example_case *example, const wf_signature *signature, const wf_scan *scan,
                        const wf_site *sites, size_t count, const wf_spread_options *options,
                        wf_arena *arena) {
  sender state = {example, signature, options->neighbours, arena, {0}};
  wf_names opcodes = {0};
  if (scan && example->recipe.plain) {
    send_clear_values(&state, scan, sites, count);
    send_other_operands(&state, sites, count);
    if (!strcmp(signature->state, "valid")) send_combinations(&state, scan);
  }
  (void)wf_names_add(&opcodes, example->trial.properties.opcode);
  for (size_t i = 0; i < count; i += 1 + count / FEW_OPCODES)
    (void)wf_names_add(&opcodes, sites[i].trial.properties.opcode);
  for (size_t i = 0; scan && i < options->machine_count; i++)
    if (options->machines[i] != example->recipe.machine)
      send_to_machine(&state, options->machines[i], &opcodes);
  wf_names_free(&opcodes);
  wf_map_free(&state.seen);
}
