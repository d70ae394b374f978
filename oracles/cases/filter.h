// Which cases a subject is asked at all.
#ifndef WF_FILTER_H
#define WF_FILTER_H

#include <strings.h>

#include "oracles/cases/case.h"
#include "oracles/cases/patterns.h"

// `only` and `skip` are NULL, or shell patterns with commas between them, for a format or a mnemonic.
typedef struct {
  bool valid_only;
  const char *only, *skip;
  bool canonical; // valid, and with no ignored bit set
} wf_filter;

static inline bool wf_filters_any(const wf_filter *filter) {
  return filter->valid_only || filter->canonical || filter->only || filter->skip;
}

// Whether one of the patterns of `only` or `skip` matches the name that all kernel cases go by.
static inline bool wf_names_kernels(const char *list) {
  return list && wf_patterns_match(list, strlen(list), (wf_opcode_names){WF_KERNELS, ""});
}

static inline bool wf_wants_only_kernels(const wf_filter *filter) {
  return filter->only && !strcasecmp(filter->only, WF_KERNELS);
}

// For a case whose origin is not known, such as one from a file or an engine. If the core refuses the case,
// `only` and `skip` go by the opcode that it comes nearest to.
bool wf_filter_passes(const wf_filter *filter, const wf_case *one);

bool wf_filter_validity(const wf_filter *filter, const wf_case *one); // by `valid_only` and `canonical` alone
bool wf_filter_names(const wf_filter *filter, const wf_unit *unit);   // by `only` and `skip` alone

// Whether the filter leaves an opcode of one of the targets, assigned or not.
bool wf_filter_leaves_opcodes(const wf_filter *filter, const wf_target *targets, size_t count);

// Returns a pattern of the list that matches no instruction of any GPU, or an empty span.
wf_span wf_idle_pattern(const char *list);

#endif
