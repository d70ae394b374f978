#include "oracles/sweep/generator.h"

#include "oracles/sweep/values.h"

const char *const wf_depth_names[WF_DEPTH_COUNT] = {"opcodes", "brief", "broad", "full"};

void wf_put_depth(wf_buffer *out, size_t depths, const wf_filter *filter) {
  static const char *const sentences[WF_DEPTH_COUNT] = {
      "one example of each opcode in each form",
      "each opcode in each form, and the boundaries of each field of each format",
      "each class of value in each field of each opcode and form, and each modifier on each opcode",
      ("every value of each narrow field and every boundary of each wide one, for each opcode, form and "
       "mode, "
       "as bytes and as text")};
  if (depths && wf_wants_only_kernels(filter))
    wf_buffer_printf(out, "Those are the kernel cases of depth %s.", wf_depth_names[depths - 1]);
  else if (depths)
    wf_buffer_printf(out, "At depth %s, that covers %s%s.", wf_depth_names[depths - 1], sentences[depths - 1],
                     wf_filters_any(filter) ? ", as far as the filters pass them" : "");
  else
    wf_buffer_text(out, "No depth was finished.");
}

static void emit_opcode(wf_generator *to, const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  if (wf_is_first(to, "pair", wf_pair_number(unit))) wf_emit_bytes(to, bytes, wf_encode(unit, bytes));
}

static size_t work_for(const wf_unit *unit, wf_depth depth) {
  static const size_t usual[] = {[WF_OPCODES] = 1, [WF_BRIEF] = 3, [WF_BROAD] = 100, [WF_FULL] = 300};
  size_t work = usual[depth];
  for (size_t i = depth == WF_FULL ? wf_field_count(unit) : 0; i--;) {
    wf_field field;
    wf_field_peek(unit, i, &field);
    work += __builtin_popcountll(field.mask) > WF_NARROW_BITS ? 100 : 2U << __builtin_popcountll(field.mask);
  }
  return work;
}

static bool is_wanted(const wf_sweep_plan *plan, const wf_target *mode, size_t index, wf_unit *out) {
  return wf_example(mode, index, out) && (!plan->filter || wf_filter_names(plan->filter, out));
}

size_t wf_sweep_work(const wf_target *targets, size_t count, const wf_sweep_plan *plan) {
  size_t work = 0;
  wf_unit unit;
  for (const wf_target *mode = targets; mode < targets + count; mode++)
    for (size_t i = 0; i < wf_example_count(mode); i++)
      for (wf_depth depth = is_wanted(plan, mode, i, &unit) ? plan->first : WF_DEPTH_COUNT;
           depth <= plan->last; depth++)
        work += work_for(&unit, depth);
  return work;
}

static bool has_stopped(const wf_sweep_plan *plan) { return plan->stop && *plan->stop; }

static void emit_example(wf_generator *to, const wf_unit *unit, size_t index) {
  static void (*const emitters[])(wf_generator *, const wf_unit *) = {emit_opcode, wf_emit_brief,
                                                                      wf_emit_broad, wf_emit_full};
  to->example = index;
  wf_enter_opcode(to, unit);
  emitters[to->depth](to, unit);
}

// `stand_ins` may be NULL.
static void emit_mode(wf_generator *to, wf_generator *stand_ins, const wf_target *mode) {
  const wf_sweep_plan *plan = to->plan;
  const wf_depth depth = to->depth;
  wf_map sent = {0};
  wf_unit unit;
  to->machine = wf_machine_of(mode);
  if (depth >= WF_BROAD) to->modifiers = wf_list_modifiers(mode);
  if (stand_ins)
    stand_ins->machine = to->machine, stand_ins->modifiers = to->modifiers,
    stand_ins->sent = to->sent = &sent;
  for (size_t i = 0; i < wf_example_count(mode) && !has_stopped(plan); i++) {
    if (!wf_example(mode, i, &unit)) continue;
    emit_example(to, &unit, i);
    if (stand_ins && to->site.is_wanted) emit_example(stand_ins, &unit, i);
    wf_map_free(&sent);
    if (plan->work_done && to->site.is_wanted) *plan->work_done += work_for(&unit, depth);
  }
  to->sent = NULL;
  if (stand_ins) stand_ins->sent = NULL;
  wf_names_free(&to->modifiers);
  if (depth < WF_BROAD || has_stopped(plan)) return;
  wf_emit_aliases(to, mode, depth == WF_FULL);
  wf_emit_sequences(to, stand_ins, depth == WF_FULL);
}

// Sends the instructions that only other GPUs have: at the brief depth those of the neighbouring GPUs, and at
// the broad depth those of all.
static void emit_foreign(wf_generator *to, const wf_gpu *gpu, wf_depth depth) {
  for (size_t i = 1; i < wf_gpu_count() && depth == WF_BRIEF; i++) {
    bool before = !strcmp(wf_gpu_at(i - 1)->isa, gpu->isa), after = !strcmp(wf_gpu_at(i)->isa, gpu->isa);
    if (before != after) wf_emit_foreign(to, wf_gpu_at(before ? i : i - 1));
  }
  for (size_t i = 0; i < wf_gpu_count() && depth == WF_BROAD; i++) {
    const wf_gpu *other = wf_gpu_at(i);
    if (strcmp(other->name, other->isa) != 0 || wf_family_of(other) != wf_family_of(gpu)) continue;
    wf_emit_foreign(to, other);
    wf_target foreign[WF_MAX_MODES];
    (void)wf_gpu_modes(other, foreign);
    wf_emit_aliases(to, foreign, false);
  }
}

void wf_generate_cases(const wf_target *targets, size_t count, const wf_sweep_plan *plan) {
  bool has_instructions = !plan->filter || !wf_wants_only_kernels(plan->filter);
  for (wf_depth depth = plan->first; depth <= plan->last; depth++) {
    wf_generator state = {.plan = plan, .depth = depth},
                 stand_ins = {.plan = plan, .depth = depth, .stands_in = true};
    bool has_stand_ins = plan->stand_ins.take && plan->filter && (plan->filter->only || plan->filter->skip);
    for (size_t mode = 0; mode < count && targets[mode].gpu == targets->gpu && has_instructions; mode++) {
      if (depth == WF_FULL) wf_map_free(&state.seen), wf_map_free(&stand_ins.seen); // its modes share nothing
      emit_mode(&state, has_stand_ins ? &stand_ins : NULL, &targets[mode]);
    }
    state.machine = wf_machine_of(targets);
    if (!has_stopped(plan) && has_instructions) emit_foreign(&state, targets->gpu, depth);
    if (!has_stopped(plan)) wf_emit_kernels(&state, targets, count);
    wf_map_free(&state.seen), wf_map_free(&stand_ins.seen);
  }
}

void wf_generate_around(const wf_machine *machine, wf_span bytes, wf_case_sink sink) {
  wf_generator state = {&(wf_sweep_plan){.sink = sink}, .machine = machine, .site.is_wanted = true,
                        .bytes_only = true};
  uint8_t own[WF_MAX_BYTES + WF_TRAILING] = {0}, changed[sizeof own];
  bytes = wf_span_first(bytes, WF_MAX_BYTES);
  size_t size = bytes.size + WF_TRAILING;
  memcpy(own, bytes.data, bytes.size);
  for (size_t bit = 0; bit < 8 * bytes.size; bit++) {
    memcpy(changed, own, size);
    changed[bit / 8] ^= (uint8_t)(1U << bit % 8);
    wf_emit_bytes(&state, changed, size);
  }
  const wf_codes values = wf_family_of(machine->target.gpu)->likely_codes;
  wf_unit near;
  for (size_t i = 0, count = wf_decode_nearest(&machine->target, own, size, &near) == WF_DEFECT_FORMAT
                                 ? 0
                                 : wf_field_count(&near);
       i < count; i++) {
    wf_field field;
    wf_field_get(&near, i, &field);
    for (size_t k = 0; k < values.count && values.items[k] <= field.mask; k++) {
      wf_field_write(&near, i, values.items[k], memcpy(changed, own, size));
      wf_emit_bytes(&state, changed, size);
    }
  }
}
