// Why one case that is no finding got its verdict.
#include "oracles/cases/statement.h"
#include "triage/report/report.h"

void wf_put_explanation(wf_buffer *out, const wf_case *one, const wf_judgement *judgement) {
  wf_unit unit;
  bool is_long = one->verb >= WF_FILE; // the lines of an object are for programs to read
  wf_buffer_printf(out, "%s: %s", wf_verdict_name(judgement->verdict), wf_verdict_reason(judgement->verdict));
  if (!is_long || !wf_has_instruction(&judgement->answer))
    wf_buffer_text(out, "\n    got:      "), wf_put_answer(out, &judgement->answer);
  if (!is_long || (one->verb == WF_FILE && !wf_has_instruction(&judgement->expected)))
    wf_buffer_text(out, "\n    expected: "), wf_put_answer(out, &judgement->expected);
  if (wf_case_unit(one, &unit) == WF_ILLEGAL)
    wf_buffer_printf(out, "\n    It breaks the rule %s: %s.", wf_rule(&unit), wf_rule_text(&unit));
  if (judgement->departure)
    wf_buffer_printf(out, "\n    The row '%s' of departures.tsv has the evidence.", judgement->departure);
  wf_buffer_text(out, "\n\n");
}
