#include "oracles/subject.h"

#include <stdlib.h>

// What follows `scheme:`; "" if the spec is the scheme alone; NULL if it is another.
static const char *argument_of(const char *spec, const char *scheme) {
  size_t length = strlen(scheme);
  if (strncmp(spec, scheme, length) != 0) return NULL;
  return !spec[length] ? "" : spec[length] == ':' ? spec + length + 1 : NULL;
}

wf_subject *wf_subject_open(const char *spec, double timeout) {
  wf_subject *subject = NULL;
  if (!strcmp(spec, "builtin"))
    subject = wf_open_builtin();
  else if (argument_of(spec, "llvm"))
    subject = wf_open_llvm(argument_of(spec, "llvm"), timeout);
  else if (argument_of(spec, "recorded"))
    subject = wf_open_recorded(argument_of(spec, "recorded"));
  else
    wf_die(WF_EXIT_BAD_INPUT,
           "unknown subject '%s'; the subjects are builtin, llvm, llvm:VERSION, llvm:/PREFIX, recorded and "
           "recorded:PATH",
           spec);
  subject->spec = spec;
  return subject;
}

static void note_any(void *context, const wf_case *one, const wf_answer *expected) {
  (void)one, (void)expected;
  *(bool *)context = true;
}

#define PROBES 32 // instructions of each verb, spread over the formats

bool wf_subject_knows(wf_subject *subject, const wf_machine *machine) {
  bool knows = false;
  if (subject->kind == WF_SUBJECT_STORED) {
    subject->list(subject, machine->target.gpu, (wf_case_sink){note_any, &knows});
    return knows;
  }
  for (wf_verb verb = WF_DIS; verb <= WF_ASM && !knows; verb++) {
    wf_cases probes = {0};
    for (size_t i = 0; i < PROBES; i++) {
      wf_unit unit;
      char input[WF_MAX_TEXT];
      if (!wf_example(&machine->target, i * wf_example_count(&machine->target) / PROBES, &unit)) continue;
      size_t size = verb == WF_DIS ? wf_encode(&unit, (uint8_t *)input) : wf_print(&unit, input);
      wf_cases_add(&probes, (wf_case){verb, machine, {input, size}});
    }
    wf_answer answers[PROBES];
    subject->ask(subject, probes.cases, probes.count, answers, &probes.inputs);
    for (size_t i = 0; i < probes.count; i++) knows |= answers[i].status != WF_STATUS_UNSUPPORTED;
    wf_cases_free(&probes);
  }
  return knows;
}
