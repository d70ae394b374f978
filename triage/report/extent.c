// What was compared of replies that are not text in LLVM's syntax, and what was not.
#include <stdlib.h>

#include "isa/text/lexer.h"
#include "oracles/judge/claims.h"
#include "oracles/judge/field_names.h"
#include "triage/report/report.h"

#define SHOWN_FIELDS 120

static void put_list(wf_buffer *out, const char *label, const wf_names *names) {
  if (!names->count) return;
  wf_buffer_text(out, label);
  wf_buffer_names(out, names, SHOWN_FIELDS);
  wf_buffer_text(out, "\n");
}

// A line for each format. The names are FORMAT.FIELD, and so those of a format are neighbours.
static void put_by_format(wf_buffer *out, const char *label, const wf_names *names) {
  for (size_t i = 0; i < names->count;) {
    wf_span format = {names->items[i], strcspn(names->items[i], ".")};
    for (const char *before = label; i < names->count; i++, before = ", ") {
      wf_span field = wf_span_of(names->items[i]);
      if (!wf_span_equal(wf_span_cut(&field, '.'), format)) break;
      wf_buffer_text(out, before), wf_buffer_escaped(out, field);
    }
    wf_buffer_text(out, " in "), wf_buffer_escaped(out, format), wf_buffer_text(out, "\n");
  }
}

// The nearest field of the run's GPUs, or NULL if none is near.
static const char *nearest_field(const char *name, const wf_names *gpus) {
  const char *nearest = NULL;
  size_t best = strlen(name) / 4 + 1;
  for (size_t i = 0; i < gpus->count; i++) {
    const wf_machine *machine = wf_machine_named(wf_span_of(gpus->items[i]), (wf_span){0});
    const wf_names *fields = machine->known ? wf_field_names(machine->target.gpu) : &(wf_names){0};
    for (size_t k = 0; k <= fields->count; k++) {
      const char *each = k < fields->count ? fields->items[k] : WF_MNEMONIC_FIELD;
      size_t distance = wf_name_distance(name, strlen(name), each, strlen(each));
      if (distance < best) best = distance, nearest = each;
    }
  }
  return nearest;
}

static void put_fields(wf_buffer *out, const wf_tally *total) {
  const wf_names *compared = &total->names[WF_FORMAT_FIELDS_COMPARED];
  wf_names never = {0}, unknown = {0};
  wf_names_add_all(&never, &total->names[WF_FORMAT_FIELDS_MET]);
  for (size_t i = 0; i < compared->count; i++) wf_names_remove(&never, compared->items[i]);
  for (size_t i = 0; i < total->names[WF_FIELDS_UNKNOWN].count; i++) {
    const char *name = total->names[WF_FIELDS_UNKNOWN].items[i],
               *nearest = nearest_field(name, &total->names[WF_GPUS]);
    char *text = nearest ? wf_text("%s (did you mean %s?)", name, nearest) : wf_text("%s", name);
    (void)wf_names_add(&unknown, text);
    free(text);
  }
  put_by_format(out, "Fields compared: ", compared);
  put_list(out, "Fields held to a style: ", &total->names[WF_FIELD_STYLES]);
  put_by_format(out, "Fields never compared, as no reply gave them: ", &never);
  put_list(out, "Fields unknown, and so not compared: ", &unknown);
  wf_names_free(&never), wf_names_free(&unknown);
}

void wf_put_extent(wf_buffer *out, const wf_tally *total) {
  const size_t *counters = total->counters;
  put_fields(out, total);
  if (counters[WF_BY_MNEMONIC])
    wf_buffer_printf(out,
                     "%sNo assembler read back the subject's dialect in %zu cases, so they were compared by "
                     "length and mnemonic alone: none of their operands was checked.\n",
                     2 * counters[WF_BY_MNEMONIC] > counters[WF_IN_DIALECT] ? "WARNING: " : "",
                     counters[WF_BY_MNEMONIC]);
  if (counters[WF_IN_DIALECT] > counters[WF_BY_MNEMONIC])
    wf_buffer_printf(out,
                     "%zu cases in the subject's dialect were judged through its own assembler, which cannot "
                     "show a fault that both directions share.\n",
                     counters[WF_IN_DIALECT] - counters[WF_BY_MNEMONIC]);
  if (counters[WF_BY_LENGTH])
    wf_buffer_printf(out, "Decodings compared by length alone, for want of text or fields: %zu\n",
                     counters[WF_BY_LENGTH]);
}
