// Why one case that is no finding got its verdict.
#include "oracles/cases/statement.h"
#include "triage/report/report.h"

void wf_put_explanation(wf_buffer *out, const wf_case *one, const wf_judgement *judgement) {
  wf_unit unit;
  wf_buffer_printf(out, "%s: %s\n    got:      ", wf_verdict_name(judgement->verdict),
                   wf_verdict_reason(judgement->verdict));
  wf_put_answer(out, &judgement->answer);
  wf_buffer_text(out, "\n    expected: ");
  wf_put_answer(out, &judgement->expected);
  if (wf_case_unit(one, &unit) == WF_ILLEGAL)
    wf_buffer_printf(out, "\n    It breaks the rule %s: %s.", wf_rule(&unit), wf_rule_text(&unit));
  if (judgement->departure)
    wf_buffer_printf(out, "\n    The row '%s' of departures.tsv has the evidence.", judgement->departure);
  wf_buffer_text(out, "\n\n");
}
