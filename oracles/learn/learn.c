// Compares the survey of a new GPU with that of a known one, and writes the rows.
#include "oracles/learn/learn.h"

#include <stdlib.h>

#include "oracles/learn/survey.h"

typedef enum { NEW, MOVED, CHANGED, GONE, UNEXPLAINED, SECTIONS } section;

static const char *const headings[SECTIONS] = {
    [NEW] = "New",   [MOVED] = "Moved to another opcode",        [CHANGED] = "Other operands or forms",
    [GONE] = "Gone", [UNEXPLAINED] = "Not explained by any row",
};

typedef struct {
  const char *cpu;
  wf_survey fresh, known;
  wf_buffer sections[SECTIONS];
} drafting;

static const wf_observed *namesake(const wf_survey *in, const wf_observed *observed) {
  for (const wf_observed *each = in->found; each < in->found + in->count; each++)
    if (each->mnemonic == observed->mnemonic && each->format == observed->format) return each;
  return NULL;
}

static wf_row row_of(const drafting *in, const wf_observed *observed) {
  wf_row row;
  wf_unit example;
  (void)wf_row_at(&in->known.like, observed->model, &row, &example); // a model has an example
  return row;
}

static bool same_slots(const wf_observed *a, const wf_observed *b) {
  for (const wf_observed_slot *x = a->slots, *y = b->slots; x < a->slots + WF_SLOTS; x++, y++)
    if (x->word != y->word || x->width != y->width || x->takes != y->takes || x->constants != y->constants ||
        x->has_modifiers != y->has_modifiers || x->is_half != y->is_half)
      return false;
  return true;
}

// Of the known instructions that answer every probe alike, the one with the most alike mnemonic; or NULL.
static const wf_observed *twin(const drafting *in, const wf_observed *observed) {
  const wf_observed *best = NULL;
  const char *signature = wf_draft_signature(observed, &in->known);
  for (const wf_observed *each = in->known.found; each < in->known.found + in->known.count; each++) {
    if (each->format != observed->format || each->flags != observed->flags ||
        each->other_text != observed->other_text || !same_slots(each, observed) ||
        strcmp(row_of(in, each).mnemonic, each->mnemonic) != 0 ||
        wf_draft_signature(each, &in->known) != signature)
      continue;
    if (!best ||
        wf_likeness(each->mnemonic, observed->mnemonic) > wf_likeness(best->mnemonic, observed->mnemonic))
      best = each;
  }
  return best;
}

static bool has_flag(const char *flags, wf_span flag, bool with_value) {
  for (wf_span rest = wf_span_of(flags); rest.size;) {
    wf_span each = wf_span_word(&rest), other = flag;
    if (with_value ? wf_span_equal(each, flag)
                   : wf_span_equal(wf_span_cut(&each, '='), wf_span_cut(&other, '=')))
      return true;
  }
  return false;
}

// The flags of a known row, without those that the probes no longer show and with those that they show now.
static void put_flags(wf_buffer *out, const char *listed, const char *before, const char *now) {
  wf_buffer gained = {0};
  for (wf_span rest = wf_span_of(now); rest.size;) {
    wf_span flag = wf_span_word(&rest);
    if (!has_flag(before, flag, true)) wf_buffer_printf(&gained, " %.*s", WF_SPAN_ARGS(flag));
  }
  for (wf_span rest = wf_span_of(listed); rest.size;) {
    wf_span flag = wf_span_word(&rest);
    bool is_lost = has_flag(before, flag, false) && !has_flag(now, flag, false);
    if (!is_lost && !has_flag(wf_buffer_span(&gained).data, flag, false))
      wf_buffer_printf(out, " %.*s", WF_SPAN_ARGS(flag));
  }
  wf_buffer_add(out, wf_buffer_span(&gained));
  wf_buffer_free(&gained);
}

// `source` is the known instruction whose row says what the probes cannot, or NULL.
static void put_row(drafting *in, section to, const wf_observed *observed, const wf_observed *source) {
  wf_buffer *out = &in->sections[to];
  wf_row row = row_of(in, source ? source : observed);
  bool copies = source && (!observed->assembles || same_slots(source, observed));
  wf_buffer_printf(out, "%-36s %-7s %-26s", observed->mnemonic, observed->format,
                   copies ? row.signature : wf_draft_signature(observed, &in->known));
  for (uint32_t column = 0; column < row.column_count; column++)
    if (column == row.column)
      wf_buffer_printf(out, " 0x%0*x", row.opcode_limit > 256 ? 3 : 2, observed->opcode);
    else
      wf_buffer_text(out, " -");
  wf_buffer_printf(out, " %s%s%s", to == GONE ? "!" : "", in->cpu, observed->needs_true16 ? "&true16" : "");
  put_flags(out, source ? row.flags : "", source && observed->assembles ? source->flags : "",
            observed->flags);
  if (source && source->mnemonic != observed->mnemonic)
    wf_buffer_printf(out, "  # like %s", source->mnemonic);
  else if (source && source->opcode != observed->opcode)
    wf_buffer_printf(out, "  # was %#x", source->opcode);
  wf_buffer_text(out, "\n");
}

// Whether the instruction is contested, and the subject lacks it on the known GPU too.
static bool is_lacking_on_both(const drafting *in, const wf_observed *old) {
  const wf_case one = {WF_DIS, old->needs_true16 ? in->known.in_true16 : in->known.machine, old->bytes};
  wf_unit unit;
  if (wf_case_unit(&one, &unit) > WF_ILLEGAL || !wf_dispute(&unit)) return false;
  wf_arena arena = {0};
  wf_answer answer;
  wf_ask(in->fresh.subject, &one, 1, &answer, &arena);
  wf_arena_free(&arena);
  return answer.status != WF_STATUS_OK;
}

static void explain(drafting *in, const wf_observed *observed) {
  const wf_observed *old = namesake(&in->known, observed);
  if (!old)
    put_row(in, NEW, observed, twin(in, observed));
  else if (observed->assembles && old->assembles &&
           (!same_slots(old, observed) || old->flags != observed->flags))
    put_row(in, CHANGED, observed, old);
  else if (old->opcode != observed->opcode)
    put_row(in, MOVED, observed, old);
  if (observed->assembles || (old && !old->assembles)) return;
  wf_buffer *out = &in->sections[UNEXPLAINED];
  wf_buffer_text(out, "# no operand could be probed, since the subject does not assemble ");
  wf_buffer_escaped(out, observed->text);
  wf_buffer_text(out, "\n");
}

static void put_sections(const drafting *in, const wf_subject *subject, wf_buffer *out) {
  wf_buffer_printf(out, "# Draft rows for %s, from ", in->cpu);
  wf_buffer_escaped(out, wf_span_of(subject->name));
  wf_buffer_text(out, " ");
  wf_buffer_escaped(out, wf_span_of(subject->version));
  wf_buffer_printf(out, ", against the tables of %s in wave%d.\n", in->known.like.gpu->name,
                   in->known.like.wave64 ? 64 : 32);
  for (section each = 0; each < SECTIONS; each++) {
    wf_span text = wf_buffer_span(&in->sections[each]);
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++) count += text.data[i] == '\n';
    wf_buffer_printf(out, "\n# %s: %zu\n%.*s", headings[each], count, WF_SPAN_ARGS(text));
  }
}

bool wf_learn(wf_subject *subject, const char *cpu, const wf_target *like, wf_buffer *out) {
  wf_subject *core = wf_open_builtin();
  drafting state = {
      cpu, wf_survey_start(subject, cpu, like), wf_survey_start(core, like->gpu->name, like), {{0}}};
  wf_find_opcodes(&state.fresh);
  bool decodes = state.fresh.count;
  if (decodes) {
    wf_probe_operands(&state.fresh);
    wf_find_opcodes(&state.known);
    wf_probe_operands(&state.known);
    for (size_t i = 0; i < state.fresh.count; i++) explain(&state, &state.fresh.found[i]);
    for (size_t i = 0; i < state.known.count; i++) {
      const wf_observed old = state.known.found[i];
      if (!namesake(&state.fresh, &old) && !is_lacking_on_both(&state, &old))
        put_row(&state, GONE, &old, &old);
    }
    wf_list_unknown_words(&state.fresh, &state.sections[UNEXPLAINED]);
    put_sections(&state, subject, out);
  }
  for (section each = 0; each < SECTIONS; each++) wf_buffer_free(&state.sections[each]);
  wf_survey_free(&state.fresh);
  wf_survey_free(&state.known);
  core->close(core);
  return decodes;
}
