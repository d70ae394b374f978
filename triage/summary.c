// The end of a run: summary.json, and the same for the terminal.
#include "oracles/base/files.h"
#include "oracles/base/process.h"
#include "triage/json.h"
#include "triage/session.h"

#define SHOWN_OPCODES 4

static void save_summary(const wf_session *session, double seconds) {
  json_t *summary = json_object(), *verdicts = json_object();
  for (wf_verdict verdict = 0; verdict < WF_VERDICT_COUNT; verdict++)
    wf_json_set(verdicts, wf_verdict_name(verdict), json_integer((json_int_t)session->verdicts[verdict]));
  wf_json_set(summary, "format", json_integer(WF_JSON_FORMAT));
  wf_json_set(summary, "cases", json_integer((json_int_t)session->cases));
  wf_json_set(summary, "compared", json_integer((json_int_t)session->compared));
  wf_json_set(summary, "seconds", json_real(seconds));
  wf_json_set(summary, "verdicts", verdicts);
  wf_json_set(summary, "findings", json_integer((json_int_t)session->findings.count));
  wf_json_set(summary, "new_findings", json_integer((json_int_t)session->findings.count));
  wf_json_save(summary, session->findings.folder, "summary.json");
}

static void put_answer(wf_buffer *out, const char *who, const wf_answer *answer) {
  if (answer->status == WF_STATUS_UNRECORDED) return;
  wf_buffer_printf(out, "    %-10s %s", who, wf_status_name(answer->status));
  if (answer->bytes.size) wf_buffer_text(out, " ");
  wf_buffer_hex(out, answer->bytes);
  if (answer->text.size) wf_buffer_text(out, "  ");
  wf_buffer_escaped(out, wf_span_first(answer->text, 300));
  wf_buffer_text(out, "\n");
}

static void put_opcodes(wf_buffer *out, const wf_finding *finding) {
  if (finding->opcode_count < 2) return;
  wf_buffer_printf(out, "    %-10s", "opcodes:");
  for (size_t i = 0; i < finding->opcode_count && i < SHOWN_OPCODES; i++)
    wf_buffer_printf(out, "%s %s", i ? "," : "", finding->opcodes[i]);
  if (finding->opcode_count > SHOWN_OPCODES)
    wf_buffer_printf(out, " and %zu more", finding->opcode_count - SHOWN_OPCODES);
  wf_buffer_text(out, "\n");
}

static void put_finding(wf_buffer *out, const wf_findings *store, const wf_finding *finding) {
  wf_buffer_printf(out, "\n%s  %s  %.*s  (%zu case%s on ", finding->id, wf_verdict_name(finding->kind),
                   WF_SPAN_ARGS(finding->title), finding->count, finding->count == 1 ? "" : "s");
  wf_buffer_escaped(out, wf_span_of(finding->example.machine->cpu));
  if (finding->gpu_count > 1) wf_buffer_printf(out, " and %zu more", finding->gpu_count - 1);
  wf_buffer_text(out, ")\n");
  put_opcodes(out, finding);
  put_answer(out, "subject:", &finding->answer);
  put_answer(out, "reference:", &finding->expected);
  wf_buffer command = wf_reproducer(store, finding);
  wf_buffer_text(out, "    ");
  wf_buffer_add(out, wf_buffer_span(&command));
  if (!command.size) wf_write_case(out, &finding->example);
  wf_buffer_text(out, "\n");
  wf_buffer_free(&command);
}

static void put_summary(wf_buffer *out, const wf_session *session, double seconds) {
  const wf_findings *store = &session->findings;
  for (size_t i = 0; i < store->count; i++) put_finding(out, store, &store->findings[i]);
  wf_buffer_printf(out, "%s%zu case%s in %.1f s: %zu compared with %s, %zu unrecorded, %zu unsupported\n",
                   store->count ? "\n" : "", session->cases, session->cases == 1 ? "" : "s", seconds,
                   session->compared,
                   strcmp(session->judge.reference->spec, "expected") ? session->judge.reference->spec
                                                                      : "their own replies",
                   session->verdicts[WF_VERDICT_UNRECORDED], session->verdicts[WF_VERDICT_UNSUPPORTED]);
  const char *before = "Verdicts: ";
  for (wf_verdict verdict = WF_VERDICT_COUNT; verdict--;) {
    if (!session->verdicts[verdict] || verdict == WF_VERDICT_UNRECORDED || verdict == WF_VERDICT_UNSUPPORTED)
      continue;
    wf_buffer_printf(out, "%s%s %zu", before, wf_verdict_name(verdict), session->verdicts[verdict]);
    before = ", ";
  }
  if (*before == ',') wf_buffer_text(out, "\n");
  if (session->filtered) wf_buffer_printf(out, "%zu more cases were filtered out.\n", session->filtered);
  size_t spared = session->judge.subject->breaker.spared + session->judge.reference->breaker.spared;
  if (spared)
    wf_buffer_printf(out, "%zu cases were not asked, since they resemble a known crash or hang.\n", spared);
  if (session->by_mnemonic)
    wf_buffer_printf(out,
                     "Nothing at hand reads the subject's dialect, so %zu cases were compared by length and "
                     "mnemonic alone.\n",
                     session->by_mnemonic);
  if (!store->count)
    wf_buffer_text(out, "No findings.\n");
  else
    wf_buffer_printf(out, "%zu finding%s%s%s%s.\n", store->count, store->count == 1 ? "" : "s",
                     store->folder ? ", saved in " : "", store->folder ? store->folder : "",
                     store->folder ? "/findings" : "");
}

wf_exit wf_session_finish(wf_session *session) {
  wf_session_flush(session);
  wf_findings_settle(&session->findings);
  double seconds = wf_seconds() - session->started;
  if (session->findings.folder) save_summary(session, seconds);
  wf_buffer text = {0};
  put_summary(&text, session, seconds);
  wf_output(wf_buffer_span(&text));
  wf_buffer_free(&text);
  wf_findings_free(&session->findings);
  wf_map_free(&session->seen);
  wf_map_free(&session->named);
  return session->findings.count ? WF_EXIT_FINDINGS : WF_EXIT_CLEAN;
}
