// Which cases of the sweep a run has asked, and which of those were answered. The cases themselves are not
// kept, since the sweep can make them again. A part is the cases that one site has at one depth in one mode.
#ifndef WF_PARTS_H
#define WF_PARTS_H

#include "oracles/judge/effects.h"
#include "oracles/judge/judge.h"
#include "oracles/sweep/generate.h"

// How far a case was answered, the least first.
typedef enum {
  WF_NOT_ASKED,
  WF_LEFT_OUT_FOR_HANGS, // its site had hung several times
  WF_NOT_ANSWERED,
  WF_NOT_COMPARED,    // the subject answered, but the reference is a recording that lacks the case
  WF_PARTLY_ANSWERED, // only the length or the mnemonic could be compared, or nothing
  WF_FULLY_ANSWERED,  // and one more for each key of effects that the answer has
  // A kernel case that is wrong, or is refused though valid, gets no further than that.
  WF_REFUSED_ALIKE = WF_FULLY_ANSWERED + 1, // by the reference too, which may only lack a directive
  WF_SETTLED,
  WF_WITH_ALL_EFFECTS = WF_FULLY_ANSWERED + WF_EFFECT_KEYS,
} wf_answer_extent;

wf_answer_extent wf_extent_of(const wf_judgement *judgement);

// Whether a case that was once answered to the extent `before` now has a lost answer.
static inline bool wf_has_lost(wf_answer_extent before, wf_answer_extent now) {
  return now >= WF_NOT_ANSWERED && now != WF_NOT_COMPARED && now < before;
}

typedef struct {
  uint32_t end; // the index after its last case
  wf_answer_extent extent;
} wf_stretch;

// The extent of each case, in stretches. The cases after the last stretch were not asked.
typedef struct {
  wf_stretch *items;
  size_t count;
} wf_extents;

// `index` must be beyond those that were noted before.
void wf_extents_note(wf_extents *extents, uint32_t index, wf_answer_extent extent);
wf_answer_extent wf_extent_at(const wf_extents *extents, uint32_t index);
wf_answer_extent wf_greatest_extent(const wf_extents *extents);

typedef struct {
  const wf_machine *machine;
  wf_depth depth;
  const char *site; // interned
  uint32_t digest;  // of its cases, to tell whether another wavefuzz has the same ones
  bool is_whole;    // the sweep has come to the end of its depth, so the digest is that of all its cases
  wf_extents by_verb[WF_VERB_COUNT]; // a case of `enc` has the index of the bytes that it is made of
} wf_part;

typedef struct {
  wf_part *items;
  size_t count;
  wf_map numbers; // from 1
} wf_parts;

// The part with the machine, depth and site of `like`, or NULL. It is good until the next is added.
wf_part *wf_parts_find(const wf_parts *parts, const wf_part *like);

// Copies a part. Where both have one list of cases, each case keeps its greater extent; otherwise the part
// that comes later takes the other's place.
wf_part *wf_parts_add(wf_parts *parts, const wf_part *from);

// Whether any case of the machine was answered.
bool wf_parts_have_answer(const wf_parts *parts, const wf_machine *machine);

void wf_parts_free(wf_parts *parts);

// Where a case is in the sweep: the index of its part, and its own among the part's cases of its verb.
typedef struct {
  uint32_t part, index;
} wf_place;

typedef struct {
  void (*take)(void *context, const wf_case *one, wf_place place);
  void *context;
} wf_place_sink;

// As wf_generate_cases, whose sink and listener it provides. It adds a part to `parts` for each site.
void wf_walk_sweep(const wf_target *targets, size_t count, wf_sweep_plan plan, wf_parts *parts,
                   wf_place_sink sink);

#endif
