#include "oracles/subjects/breaker.h"

#include "oracles/base/process.h"

#define SITES_OF_A_BAD_FORMAT 3
#define SLOTS 64

typedef struct {
  uint64_t format, site;
} place;

static bool find_unit(const wf_case *one, wf_unit *out) {
  if (one->verb == WF_ASM || !one->machine->known) return false;
  if (one->verb == WF_ENC) return wf_case_unit(one, out) <= WF_ILLEGAL;
  return wf_decode_nearest(&one->machine->target, wf_bytes_of(one->input), one->input.size, out) <
         WF_DEFECT_OPCODE;
}

// Bytes with no opcode go by the upper half of their first word.
static place place_of(const wf_case *one) {
  wf_unit unit;
  uint64_t verb = wf_hash_text(wf_gpu_name(one->machine), one->verb);
  if (wf_is_kernel_case(one)) return (place){verb, wf_hash(one->input, verb)};
  if (find_unit(one, &unit)) {
    uint64_t format = wf_hash_text(wf_format(&unit), verb);
    return (place){format, wf_hash_text(wf_form(&unit), wf_hash_text(wf_mnemonic(&unit), format))};
  }
  wf_span start = one->verb != WF_DIS
                      ? wf_first_word(one->input)
                      : wf_span_after(wf_span_first(one->input, 4), one->input.size < 4 ? 0 : 2);
  return (place){verb, wf_hash(start, verb)};
}

uint64_t wf_site_hash(const wf_case *one) { return place_of(one).site; }

// What sets a case apart from the plain example of its opcode. Slot 0 stands for text that is refused, slot 1
// for ignored bits, and the rest for the fields, by their numbers.
typedef struct {
  uint64_t varied; // a bit for each slot; the plain example has none
  uint64_t values[SLOTS];
} variations;

static variations variations_of(const wf_case *one) {
  enum { NO_UNIT, IGNORED_BITS, FIRST_FIELD };
  wf_unit unit, plain;
  if (wf_is_kernel_case(one)) return (variations){0};
  bool has_unit = one->verb == WF_ASM ? one->machine->known && wf_case_unit(one, &unit) <= WF_ILLEGAL
                                      : find_unit(one, &unit);
  if (!has_unit || !wf_example_like(&unit, &plain)) return (variations){.varied = 1U << NO_UNIT};
  variations all = {.varied = wf_ignored_bits(&unit, NULL) ? 1U << IGNORED_BITS : 0};
  for (size_t i = 0; i < wf_field_count(&unit) && i < wf_field_count(&plain); i++) {
    wf_field own, usual;
    size_t slot = FIRST_FIELD + i % (SLOTS - FIRST_FIELD);
    wf_field_peek(&unit, i, &own), wf_field_peek(&plain, i, &usual);
    if (own.value != usual.value) all.varied |= UINT64_C(1) << slot, all.values[slot] = own.value;
  }
  return all;
}

void wf_breaker_note(wf_breaker *breaker, const wf_case *one, const wf_answer *answer, double seconds) {
  if (answer->status == WF_STATUS_HANG) breaker->lost_to_hangs += seconds;
  if (!wf_breaker_is_on(breaker) || !wf_has_died(answer)) return;
  place where = place_of(one);
  breaker->lost += seconds;
  if (wf_map_add(&breaker->deaths, where.site)) ++*wf_map_at(&breaker->deaths, where.format);
  if (answer->status != WF_STATUS_HANG) return;
  ++*wf_map_at(&breaker->hangs, where.site);
  const variations own = variations_of(one);
  *wf_map_at(&breaker->varied_by_any, where.site) |= own.varied ? own.varied : UINT64_MAX;
  *wf_map_at(&breaker->kept_by_any, where.site) |= ~own.varied;
  for (size_t slot = 0; slot < SLOTS; slot++)
    if (own.varied >> slot & 1) {
      *wf_map_at(&breaker->ones, where.site + slot) |= own.values[slot];
      *wf_map_at(&breaker->zeros, where.site + slot) |= ~own.values[slot];
    }
}

// A case fits a field if it varies that field, and has the bits on which the hangs' values agree. It is like
// the site's hangs if it fits each field that they all vary; or, if there is none, any that one of them
// varies.
static bool is_like_hangs(const wf_breaker *breaker, const wf_case *one, uint64_t site) {
  if (wf_map_get(&breaker->varied_by_any, site) == UINT64_MAX) return true;
  const variations own = variations_of(one);
  uint64_t common = ~wf_map_get(&breaker->kept_by_any, site), fitting = 0;
  for (size_t slot = 0; slot < SLOTS; slot++)
    if (own.varied >> slot & 1 && !(own.values[slot] & ~wf_map_get(&breaker->ones, site + slot)) &&
        !(~own.values[slot] & ~wf_map_get(&breaker->zeros, site + slot)))
      fitting |= UINT64_C(1) << slot;
  return common ? !(common & ~fitting) : fitting;
}

static bool is_spared(const wf_breaker *breaker, const wf_case *one) {
  bool counts_hangs = breaker->most_hangs && breaker->hangs.count,
       is_overdrawn = breaker->allowance > 0 && breaker->lost >= breaker->allowance;
  if (!counts_hangs && !is_overdrawn) return false;
  place where = place_of(one);
  if (counts_hangs && wf_map_get(&breaker->hangs, where.site) >= breaker->most_hangs &&
      is_like_hangs(breaker, one, where.site))
    return true;
  return is_overdrawn && (wf_map_get(&breaker->deaths, where.site) ||
                          wf_map_get(&breaker->deaths, where.format) >= SITES_OF_A_BAD_FORMAT);
}

size_t wf_breaker_sift(const wf_breaker *breaker, const wf_case *cases, size_t *chosen, size_t count,
                       wf_answer *answers) {
  size_t left = 0;
  bool is_stopping = wf_is_stopping();
  for (size_t i = 0; i < count; i++) {
    if (is_stopping)
      answers[chosen[i]] = wf_stopped_answer();
    else if (is_spared(breaker, &cases[chosen[i]]))
      answers[chosen[i]] = (wf_answer){WF_STATUS_SPARED, {0}, wf_span_of("cases like it crash or hang")};
    else
      chosen[left++] = chosen[i];
  }
  return left;
}

void wf_breaker_free(wf_breaker *breaker) {
  wf_map_free(&breaker->hangs);
  wf_map_free(&breaker->varied_by_any), wf_map_free(&breaker->kept_by_any);
  wf_map_free(&breaker->ones), wf_map_free(&breaker->zeros);
  wf_map_free(&breaker->deaths);
}
