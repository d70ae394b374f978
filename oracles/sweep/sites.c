// Which site a case belongs to, and whether the filter wants it.
#include <stdio.h>

#include "oracles/cases/patterns.h"
#include "oracles/sweep/generator.h"

static bool is_wanted(const wf_generator *to, wf_opcode_names names) {
  const wf_filter *filter = to->plan->filter;
  return !filter || wf_patterns_allow_names(filter->only, filter->skip, names);
}

static void enter(wf_generator *to, wf_opcode_names names, const wf_unit *unit, const char *ending) {
  const char *second = *names.mnemonic ? wf_second_mnemonic(unit) : "", *form = wf_form(unit);
  (void)snprintf(to->site.name, sizeof to->site.name, "%s%s%s%s%s%s",
                 *names.mnemonic ? names.mnemonic : names.format, *second ? "::" : "", second,
                 *form ? " " : "", form, ending);
  to->site.mnemonic = *ending ? NULL : names.mnemonic;
  to->site.is_wanted = is_wanted(to, names);
  to->is_announced = false;
}

void wf_enter_opcode(wf_generator *to, const wf_unit *unit) { enter(to, wf_names_of_opcode(unit), unit, ""); }

void wf_enter_foreign(wf_generator *to, const wf_unit *unit) {
  enter(to, wf_names_of_opcode(unit), unit, " of another GPU");
}

void wf_enter_unassigned(wf_generator *to, const wf_unit *of_format) {
  enter(to, (wf_opcode_names){wf_format(of_format), ""}, of_format, " unassigned");
}

void wf_enter_kernels(wf_generator *to, const char *topic) {
  (void)snprintf(to->site.name, sizeof to->site.name, WF_KERNELS " %s", topic);
  to->site.mnemonic = NULL;
  to->site.is_wanted = is_wanted(to, (wf_opcode_names){WF_KERNELS, ""});
  to->is_announced = false;
}

static void announce(const wf_generator *to, const char *name) {
  const wf_site_listener *listener = &to->plan->sites;
  if (listener->enter) listener->enter(listener->context, name, to->depth);
}

void wf_send(wf_generator *to, wf_verb verb, wf_span input, const wf_unit *unit) {
  if (!to->site.is_wanted) return;
  bool is_other = unit && to->site.mnemonic && strcmp(wf_mnemonic(unit), to->site.mnemonic) != 0;
  if (is_other && !is_wanted(to, wf_names_of_opcode(unit))) return;
  bool is_repeat = to->sent && !wf_map_add(to->sent, wf_hash(input, verb));
  const wf_case one = {verb, to->machine, input};
  if (to->stands_in) {
    if (!is_repeat) to->plan->stand_ins.take(to->plan->stand_ins.context, &one, NULL);
    return;
  }
  if (is_other) {
    char name[2 * WF_LONGEST_SITE];
    (void)snprintf(name, sizeof name, "%s as %s", to->site.name, wf_mnemonic(unit));
    announce(to, name);
  } else if (!to->is_announced) {
    announce(to, to->site.name);
  }
  to->is_announced = !is_other;
  to->plan->sink.take(to->plan->sink.context, &one, NULL);
}
