// What a subject says of itself in the fourth field of its greeting: a list with commas.
#ifndef WF_OFFERS_H
#define WF_OFFERS_H

#include "oracles/cases/case.h"

#define WF_BATCH_OFFER "batch"
#define WF_ENC_OFFER "enc"
#define WF_RAW_ENC_OFFER "enc=raw"
#define WF_KD_OFFER "kd"
#define WF_FILE_OFFER "file"
#define WF_DIALECT_OFFER "dialect"
#define WF_OMIT_OFFER "omit=" // and a pattern for a field

typedef struct {
  bool takes_batches; // an empty line follows each batch of requests, and no reply is due before it
  bool encodes;       // it takes the verb `enc`
  bool wants_raw;     // the fields of such a request are to be numbers, as the bytes have them
  bool reads_descriptors, takes_files; // it takes the verbs `kd` and `file`
  bool has_dialect;                    // its text is its own, and not LLVM's
  wf_span list; // all of them, with those of the form FIELD=STYLE, and those that a later release may know
} wf_offers;

// Whether a pipe or a plug-in may be sent the verb.
static inline bool wf_is_offered(const wf_offers *offers, wf_verb verb) {
  const bool is[WF_VERB_COUNT] = {
      true,
      true, [WF_ENC] = offers->encodes, [WF_KD] = offers->reads_descriptors, [WF_FILE] = offers->takes_files};
  return is[verb];
}

// Whether the case may be given to an outside assembler or encoder. What starts a comment, a label or a
// directive in LLVM's syntax can be an operand in a dialect.
static inline bool wf_is_askable(const wf_offers *offers, const wf_case *one) {
  if (one->verb != WF_ASM || !offers->has_dialect) return wf_is_one_unit(one);
  return wf_span_trim(one->input).size && !memchr(one->input.data, 0, one->input.size);
}

// The result points into the list.
static inline wf_offers wf_read_offers(const char *list) {
  wf_offers offers = {.list = wf_span_of(list)};
  for (wf_span rest = offers.list; rest.size;) {
    wf_span each = wf_span_trim(wf_span_cut(&rest, ','));
    offers.takes_batches |= wf_span_is(each, WF_BATCH_OFFER);
    offers.wants_raw |= wf_span_is(each, WF_RAW_ENC_OFFER);
    offers.encodes |= wf_span_is(each, WF_ENC_OFFER) || offers.wants_raw;
    offers.reads_descriptors |= wf_span_is(each, WF_KD_OFFER);
    offers.takes_files |= wf_span_is(each, WF_FILE_OFFER);
    offers.has_dialect |= wf_span_is(each, WF_DIALECT_OFFER);
  }
  return offers;
}

#endif
