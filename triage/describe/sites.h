// A site is an opcode in one form. Here a case is carried to the other sites of its GPU.
#ifndef WF_SITES_H
#define WF_SITES_H

#include "oracles/base/names.h"
#include "triage/describe/axis.h"

// The name of a site, as findings list it: `v_add_f32/e64`.
#define WF_LONGEST_SITE 256
const char *wf_site_name(const wf_properties *of, char room[WF_LONGEST_SITE]);

typedef struct {
  wf_trial trial;
  wf_recipe *recipe; // without its plain example, which wf_recipe_at puts back
  size_t example;    // the number of that
  uint32_t shape;
  bool is_assumed; // to show the fault, without being asked
} wf_site;

// A case that the signature covers, at each site of the machine where `from` can be made into one. With
// `opcodes`, only at those. The caller frees the array.
size_t wf_carry(const wf_signature *signature, const wf_recipe *from, const wf_properties *of,
                const wf_machine *machine, const wf_names *opcodes, wf_arena *arena, wf_site **out);

// `plain` is room for the example.
wf_recipe wf_recipe_at(const wf_site *site, wf_unit *plain);

// The same for all the sites of one format and form.
uint64_t wf_form_key(const wf_properties *of);

// Makes the points that the axes lack at some of the sites: one of each form, and of each set of operand
// widths.
void wf_fill_axes(wf_axis *axes, size_t axis_count, const wf_site *sites, size_t count, wf_arena *arena);

// The recipe of a case that the signature covers. Returns false if the signature is not about recipes.
bool wf_recipe_for(const wf_signature *signature, const wf_properties *of, wf_arena *arena, wf_recipe *out);

#endif
