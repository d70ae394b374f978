#include "triage/describe/samples.h"

#include <stdlib.h>

size_t wf_listed_machines(const wf_case *example, const wf_scope_lists *lists, const wf_machine ***out) {
  const wf_machine *own = example->machine;
  size_t count = 0;
  *out = wf_allocate(1 + WF_MAX_MODES * (lists->gpus.count + 1), sizeof(wf_machine *));
  (*out)[count++] = own;
  for (size_t i = 0; i < lists->gpus.count; i++) {
    const wf_machine *named = wf_machine_named(wf_span_of(lists->gpus.items[i]), (wf_span){0});
    wf_target modes[WF_MAX_MODES];
    for (size_t k = 0, all = named->known ? wf_gpu_modes(named->target.gpu, modes) : 0; k < all; k++) {
      const wf_machine *each = wf_machine_of(&modes[k]);
      bool is_own = !strcmp(wf_gpu_name(each), wf_gpu_name(own)) && wf_mode_name(each) == wf_mode_name(own);
      if (!is_own && lists->modes.count && wf_lists_machine(lists, wf_gpu_name(each), wf_mode_name(each)))
        (*out)[count++] = each;
    }
  }
  return count;
}

static void add_boundaries(wf_axis *axis, const wf_signature *signature, const wf_recipe *recipe,
                           const wf_properties *of, wf_arena *arena) {
  const wf_condition *condition = wf_condition_on(signature, axis->property.field);
  for (size_t i = 0; condition && wf_is_wide(&axis->property) && i < condition->count; i++) {
    const wf_range *range = &condition->ranges[i];
    const uint64_t values[] = {range->first - 1, range->first, range->last, range->last + 1};
    for (size_t k = 0; k < WF_COUNT(values); k++)
      wf_axis_add(axis, recipe, of, values[k] & axis->property.mask, arena);
  }
}

static bool is_sample(const wf_sampling *of, const wf_properties *one) {
  wf_difference predicted;
  return wf_signature_covers(of->signature, one) &&
         wf_symptom_predicts(&of->signature->symptom, one, &predicted) && wf_lists_case(of->lists, one);
}

size_t wf_samples(const wf_sampling *of, const wf_machine *machine, wf_arena *arena, wf_properties **out) {
  wf_properties own = wf_properties_of(of->example, arena);
  wf_recipe recipe;
  wf_site *sites = NULL;
  size_t count = 0, site_count = 0;
  *out = NULL;
  if (machine == of->example->machine && is_sample(of, &own)) WF_PUSH(*out, count, own);
  if (!wf_recipe_for(of->signature, &own, arena, &recipe)) return count;
  const wf_names *opcodes = wf_lists_any(&of->lists->opcodes) ? NULL : &of->lists->opcodes;
  for (size_t i = 0, all = wf_carry(of->signature, &recipe, &own, machine, opcodes, arena, &sites); i < all;
       i++)
    if (is_sample(of, &sites[i].trial.properties)) sites[site_count++] = sites[i];
  for (size_t i = 0; i < site_count; i++) WF_PUSH(*out, count, sites[i].trial.properties);
  wf_unit plain;
  bool lists_example = machine == of->example->machine && wf_lists_case(of->lists, &own);
  if (!lists_example && site_count) recipe = wf_recipe_at(sites, &plain), own = sites->trial.properties;
  wf_axis *axes = NULL;
  size_t axis_count = lists_example || site_count ? wf_axes_of(&recipe, &own, arena, &axes) : 0;
  for (wf_axis *axis = axes; axis < axes + axis_count; axis++) {
    const char *partner = wf_equal_partner(of->signature, axis->property.field);
    wf_point_on_axis *alone = axis->points;
    if (partner) *axis = wf_joint_axis(axis, partner, &recipe, &own, arena), free(alone);
    for (size_t i = 0; i <= of->other_count; i++)
      add_boundaries(axis, i ? of->others[i - 1] : of->signature, &recipe, &own, arena);
  }
  wf_fill_axes(axes, axis_count, sites, site_count, arena);
  for (const wf_axis *axis = axes; axis < axes + axis_count; axis++)
    for (const wf_point_on_axis *each = axis->points; each < axis->points + axis->count; each++)
      if (each->trial && (own.has_odd_bits || !each->trial->properties.has_odd_bits) &&
          is_sample(of, &each->trial->properties))
        WF_PUSH(*out, count, each->trial->properties);
  wf_axes_free(axes, axis_count);
  free(sites);
  return count;
}
