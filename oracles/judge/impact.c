#include "oracles/judge/impact.h"

#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/evidence.h"

const char *const wf_impact_names[WF_IMPACT_COUNT] = {"lenient", "fragile", "refuses", "misreads",
                                                      "miscompiles"};

wf_impact wf_impact_named(const char *name) {
  wf_impact impact = 0;
  while (impact < WF_IMPACT_COUNT && strcmp(name, wf_impact_names[impact]) != 0) impact++;
  return impact;
}

// Whether the unit can fuse with the next instruction, and what follows it in `bytes` is none.
static bool has_invalid_partner(const wf_machine *machine, const wf_unit *unit, wf_span bytes) {
  wf_unit next;
  return wf_fuses(unit) && bytes.size > unit->size &&
         wf_decode_on(machine, wf_span_after(bytes, unit->size), &next) > WF_ILLEGAL;
}

// Whether a compiler could have made the input: it is valid, and has no ignored bit set.
static bool is_ordinary(const wf_case *one, const wf_answer *expected) {
  wf_unit unit;
  if (wf_is_kernel_case(one)) return !strcmp(wf_state_of(one, &unit).kind, "valid");
  wf_outcome outcome = wf_case_unit(one, &unit);
  if (wf_has_opinion(expected) ? expected->status != WF_STATUS_OK : outcome != WF_VALID) return false;
  return one->verb != WF_DIS || outcome != WF_VALID ||
         (!wf_ignored_bits(&unit, NULL) && !has_invalid_partner(one->machine, &unit, one->input));
}

// Whether the bytes that an assembler gave for an invalid statement are longer or shorter than the
// instruction that they start, or are one with another mnemonic.
static bool is_other_instruction(const wf_case *statement, wf_span bytes) {
  wf_unit unit;
  wf_outcome outcome = wf_decode_on(statement->machine, bytes, &unit);
  if (outcome > WF_ILLEGAL) return outcome == WF_TRUNCATED;
  if (has_invalid_partner(statement->machine, &unit, bytes)) return false;
  wf_span word = wf_without_suffix(wf_first_word(statement->input));
  const char *meant = word.size ? wf_meaning(&unit.target, word.data, word.size) : NULL;
  return unit.size != bytes.size || (meant && strcmp(meant, wf_mnemonic(&unit)) != 0);
}

wf_impact wf_impact_of_verdict(wf_verdict verdict, const wf_case *one, const wf_answer *answer,
                               const wf_answer *expected) {
  bool decodes = one->verb == WF_DIS;
  switch (verdict) {
  case WF_VERDICT_ACCEPTS:
    return !decodes && is_other_instruction(one, answer->bytes) ? WF_MISCOMPILES : WF_LENIENT;
  case WF_VERDICT_REJECTS: return WF_REFUSES;
  case WF_VERDICT_ROUNDTRIP: return WF_MISCOMPILES;
  case WF_VERDICT_UNASSEMBLABLE: return is_ordinary(one, expected) ? WF_REFUSES : WF_FRAGILE;
  case WF_VERDICT_CRASH:
  case WF_VERDICT_HANG: return is_ordinary(one, expected) ? WF_MISREADS : WF_FRAGILE;
  case WF_VERDICT_LENGTH:
  case WF_VERDICT_LOSSY:
  case WF_VERDICT_MEANING:
    return !decodes ? WF_MISCOMPILES : is_ordinary(one, expected) ? WF_MISREADS : WF_FRAGILE;
  default: return WF_LENIENT;
  }
}

// Text that the subject's assembler refuses is worse if it is also wrong, or crashes or hangs that. So wrong
// text has one impact, whether or not the subject has an assembler.
static wf_verdict worst_kind(const wf_difference *difference, const wf_judgement *judgement) {
  bool is_only_refused =
      (difference->wrong == WF_AS_VERDICT_SAYS || difference->does_the_same) && !judgement->text_hangs;
  if (difference->wrong == WF_BREAKS_LAW) return WF_VERDICT_MEANING;
  return difference->kind == WF_VERDICT_UNASSEMBLABLE && !is_only_refused ? WF_VERDICT_MEANING
                                                                          : difference->kind;
}

void wf_rate_differences(const wf_case *one, wf_judgement *judgement) {
  const wf_differences *all = &judgement->differences;
  for (wf_difference *each = all->items; each < all->items + all->count; each++)
    if (each->wrong != WF_IN_KERNEL)
      each->impact = each->does_the_same && each->kind != WF_VERDICT_UNASSEMBLABLE
                         ? WF_LENIENT
                         : wf_impact_of_verdict(worst_kind(each, judgement), one, &judgement->answer,
                                                &judgement->expected);
}

wf_impact wf_worst_impact(const wf_judgement *judgement) {
  wf_impact worst = WF_LENIENT;
  for (size_t i = 0; i < judgement->differences.count; i++)
    if (judgement->differences.items[i].impact > worst) worst = judgement->differences.items[i].impact;
  return worst;
}
