// A site is an opcode in one form. Here a case is carried to the other sites of its GPU.
#ifndef WF_SITES_H
#define WF_SITES_H

#include "oracles/base/names.h"
#include "triage/describe/axis.h"

typedef struct {
  wf_trial trial;
  wf_recipe *recipe; // without its plain example, which wf_recipe_at puts back
  size_t example;    // the number of that
  uint32_t shape;
  bool is_assumed; // to show the fault, without being asked
} wf_site;

// A case that the signature covers, at each site of the machine where `from` can be made into one. The caller
// frees the array.
size_t wf_carry(const wf_signature *signature, const wf_recipe *from, const wf_properties *properties,
                wf_arena *arena, wf_site **out);

// A hash that all the sites of one format and form share.
uint64_t wf_form_key(const wf_properties *properties);

// Makes the points that the axes lack at some of the sites: one of each form, and of each set of operand
// widths.
void wf_fill_axes(wf_axis *axes, size_t axis_count, const wf_site *sites, size_t count, wf_arena *arena);

#endif
