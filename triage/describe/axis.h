// An axis is one property of a shrunk case, with the trials that differ from the case in that property alone.
// They tell which of its values the fault needs.
#ifndef WF_AXIS_H
#define WF_AXIS_H

#include "triage/describe/signature.h"
#include "triage/shrink/trials.h"

typedef struct {
  uint64_t value;
  wf_trial *trial; // NULL if no case of this state has the value
} wf_point_on_axis;

typedef struct {
  wf_claim property; // as the case has it
  bool is_edited;
  wf_point_on_axis *points; // in the order of their values
  size_t count;
  const char *partner; // a second property that each point gives the same value, or NULL
} wf_axis;

// A narrow axis has a point for every value, and a wide one for each bit, each boundary and some others.
static inline bool wf_is_wide(const wf_claim *property) {
  return !property->is_operand && property->mask > 1023;
}

// The axes of a case, with their points, none of them asked yet. The caller frees them.
size_t wf_axes_of(const wf_recipe *recipe, const wf_properties *properties, wf_arena *arena, wf_axis **out);
void wf_axes_free(wf_axis *axes, size_t count);

// Adds a point, unless the axis has the value.
void wf_axis_add(wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties, uint64_t value,
                 wf_arena *arena);

// The axis along which this one's property and `partner` change together. The caller frees its points.
wf_axis wf_joint_axis(const wf_axis *axis, const char *partner, const wf_recipe *recipe,
                      const wf_properties *properties, wf_arena *arena);

// Makes the points that have no trial from another case, such as one of an opcode that takes more kinds of
// operand. Where its field has more bits, the axis gets them too.
void wf_axis_fill(wf_axis *axis, const wf_recipe *recipe, const wf_properties *properties, wf_arena *arena);

// The recipe with one value changed. Returns false unless that gives a case of the same state and site.
bool wf_vary(const wf_recipe *recipe, const wf_properties *properties, const char *name, uint64_t value,
             wf_arena *arena, wf_properties *out);

#endif
