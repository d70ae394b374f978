// The systematic cases of a GPU, made from the tables. docs/sweep.md states what they are sure to hold.
#ifndef WF_GENERATE_H
#define WF_GENERATE_H

#include "oracles/cases/filter.h"

// Each depth has the cases of those before it.
typedef enum {
  // Each opcode in each form, as bytes and as text.
  WF_OPCODES,
  // The same in each mode; each field of each format at its boundaries, each bit outside the fields, two
  // literal sources, and near misses.
  WF_BRIEF,
  // Each class of value in each field of each opcode and form; its invalid text; the forms that an opcode
  // must not have,
  // unassigned opcodes, aliases, the mnemonics of all other GPUs, and each format followed by each other.
  WF_BROAD,
  // Every value of each narrow field and every boundary of each wide one, for each opcode and form in each
  // mode; each pair of fields at each pair of classes; and other spellings.
  WF_FULL,
  WF_DEPTH_COUNT
} wf_depth;

extern const char *const wf_depth_names[WF_DEPTH_COUNT];

// A sentence on what a sweep has covered, if it has finished this many depths.
void wf_put_depth(wf_buffer *out, size_t depths, const wf_filter *filter);

// A site is what cases are made from, and has a name that stays the same in later releases:
//
//   v_add_f32 e64                 an opcode in one form; a dual has both mnemonics, with `::` between them
//   v_add_f32 e64 as v_sub_f32    changes to that which give another opcode; a filter must pass both
//   v_add_f32 e64 of another GPU  an opcode or alias that is taken from the tables of another GPU
//   VOP2 e32 unassigned           the opcodes that a format does not have; a filter goes by the format
//   kernels branches              the kernel cases on one topic, directive or field
//
// The cases of a site are the same, and in the same order, whatever the filter is.
typedef struct {
  // The cases that follow, up to the next call, are those of this site. A site can come more than once.
  // `name` is good only during the call.
  void (*enter)(void *context, const char *name, wf_depth depth);
  void *context;
} wf_site_listener;

typedef struct {
  wf_depth first, last; // it sends what the depths from `first` to `last` add
  wf_case_sink sink;
  // Each of these may be NULL.
  const wf_filter *filter; // its `only` and `skip` choose the sites; the sink must apply wf_filter_validity
  const bool *stop;        // it ends early once this is set
  size_t *work_done;       // it adds to this as it goes, in the units of wf_sweep_work
  wf_site_listener sites;
  // Many cases are made only for the first opcode of a format or a shape. Where the filter stops that opcode,
  // the first that it passes stands in, and its cases go here. They belong to no site.
  wf_case_sink stand_ins;
  bool has_kernels; // otherwise it sends single instructions alone
} wf_sweep_plan;

// For the first of the targets and those that follow it with the same GPU. The same tables always give the
// same cases.
void wf_generate_cases(const wf_target *targets, size_t count, const wf_sweep_plan *plan);

// Roughly how many cases the plan gives for all the targets.
size_t wf_sweep_work(const wf_target *targets, size_t count, const wf_sweep_plan *plan);

// Sends cases that differ from these bytes in one bit or one field.
void wf_generate_around(const wf_machine *machine, wf_span bytes, wf_case_sink sink);

#endif
