// DIR/findings/ID: finding.json, and the case as a file that `replay` or `triage` reads.
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/inputs.h"
#include "triage/findings.h"
#include "triage/json.h"

static bool is_expectation(const wf_finding *finding) { return !strcmp(finding->against, "expected"); }

static bool is_plain_text(wf_span text) {
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] < ' ' || text.data[i] > '~') return false;
  return true;
}

static void add_option(wf_buffer *command, const char *name, wf_span value) {
  wf_buffer_printf(command, " %s ", name);
  wf_buffer_quoted(command, value);
}

static void add_path(wf_buffer *command, const wf_findings *store, const wf_finding *finding,
                     const char *name) {
  char *folder = store->folder ? realpath(store->folder, NULL) : NULL;
  char *path = wf_text("%s/findings/%s/%s", folder ? folder : "", finding->id, name);
  wf_buffer_text(command, " ");
  wf_buffer_quoted(command, wf_span_of(path));
  if (!folder) command->size = 0;
  free(path);
  free(folder);
}

wf_buffer wf_reproducer(const wf_findings *store, const wf_finding *finding) {
  wf_buffer command = {0};
  const wf_case *one = &finding->example;
  if (finding->report.size) {
    wf_buffer_text(&command, "wavefuzz triage");
    add_path(&command, store, finding, "input");
    return command;
  }
  wf_buffer_text(&command, "wavefuzz replay");
  bool is_core = !strcmp(store->subject, "builtin");
  if (!is_core) add_option(&command, "--subject", wf_span_of(store->subject));
  if (!is_expectation(finding) && strcmp(finding->against, is_core ? "recorded" : "builtin") != 0)
    add_option(&command, "--against", wf_span_of(finding->against));
  if (store->strict) wf_buffer_text(&command, " --strict");
  if (is_expectation(finding) || !one->machine->known || !one->input.size ||
      (one->verb == WF_ASM && !is_plain_text(one->input))) {
    add_path(&command, store, finding, "case.tsv");
    return command;
  }
  add_option(&command, "--cpu", wf_span_of(one->machine->cpu));
  if (strcmp(one->machine->features, "-") != 0)
    add_option(&command, "--mattr", wf_span_of(one->machine->features));
  if (one->verb == WF_ASM) {
    add_option(&command, "--text", one->input);
  } else {
    wf_buffer_text(&command, " --hex ");
    wf_buffer_hex(&command, one->input);
  }
  return command;
}

static void set_text(json_t *object, const char *key, const char *text) {
  wf_json_set(object, key, wf_json_text(wf_span_of(text)));
}

static void set_encoded(json_t *object, const char *key, void (*encode)(wf_buffer *, wf_span),
                        wf_span value) {
  wf_buffer text = {0};
  encode(&text, value);
  wf_json_set(object, key, wf_json_text(wf_buffer_span(&text)));
  wf_buffer_free(&text);
}

static json_t *answer_json(const wf_answer *answer) {
  json_t *object = json_object();
  set_text(object, "status", wf_status_name(answer->status));
  set_encoded(object, "hex", wf_buffer_hex, answer->bytes);
  set_encoded(object, "text", wf_buffer_escaped, answer->text);
  return object;
}

static json_t *finding_json(const wf_findings *store, const wf_finding *finding) {
  json_t *object = json_object(), *gpus = json_array(), *opcodes = json_array();
  const wf_case *one = &finding->example;
  wf_buffer command = wf_reproducer(store, finding);
  wf_json_set(object, "format", json_integer(WF_JSON_FORMAT));
  set_text(object, "id", finding->id);
  set_text(object, "kind", wf_verdict_name(finding->kind));
  wf_json_set(object, "title", wf_json_text(finding->title));
  set_text(object, "subject", store->subject);
  set_text(object, "against", finding->against);
  set_text(object, "cpu", one->machine->cpu);
  set_text(object, "features", one->machine->features);
  set_text(object, "verb", wf_verb_name(one->verb));
  set_encoded(object, "input", one->verb == WF_DIS ? wf_buffer_hex : wf_buffer_escaped, one->input);
  wf_json_set(object, "count", json_integer((json_int_t)finding->count));
  wf_json_set(object, "reproduce", wf_json_text(wf_buffer_span(&command)));
  wf_json_set(object, "answer", answer_json(&finding->answer));
  wf_json_set(object, "expected", answer_json(&finding->expected));
  for (size_t i = 0; i < finding->gpu_count; i++) set_text(gpus, NULL, finding->gpus[i]);
  wf_json_set(object, "gpus", gpus);
  for (size_t i = 0; i < finding->opcode_count; i++) set_text(opcodes, NULL, finding->opcodes[i]);
  wf_json_set(object, "opcodes", opcodes);
  wf_buffer_free(&command);
  return object;
}

static void save_part(const char *folder, const char *name, wf_span content) {
  char *path = wf_text("%s/%s", folder, name);
  wf_write_file(path, content);
  free(path);
}

void wf_save_finding(const wf_findings *store, const wf_finding *finding) {
  if (!store->folder) return;
  char *folder = wf_text("%s/findings/%s", store->folder, finding->id);
  wf_make_folder(folder);
  wf_buffer text = {0};
  wf_buffer_text(&text, WF_CASE_FILE_HEADER);
  wf_write_case(&text, &finding->example);
  if (is_expectation(finding) && finding->expected.status != WF_STATUS_UNRECORDED) {
    wf_buffer_text(&text, "\t");
    wf_write_answer(&text, &finding->expected);
  }
  wf_buffer_text(&text, "\n");
  save_part(folder, "case.tsv", wf_buffer_span(&text));
  text.size = 0;
  if (finding->report.size && wf_pack_case(&text, &finding->example)) {
    save_part(folder, "input", wf_buffer_span(&text));
    save_part(folder, "report.txt", finding->report);
  }
  wf_json_save(finding_json(store, finding), folder, "finding.json");
  wf_buffer_free(&text);
  free(folder);
}
