// Commands and rows that show a finding again.
#include <stdlib.h>

#include "triage/store/findings.h"

bool wf_is_plain_text(wf_span text) {
  for (size_t i = 0; i < text.size; i++)
    if (text.data[i] < ' ' || text.data[i] > '~') return false;
  return true;
}

static void add_option(wf_buffer *command, const char *name, wf_span value) {
  wf_buffer_printf(command, " %s ", name);
  wf_buffer_quoted(command, value);
}

static void add_path(wf_buffer *command, const char *folder, const wf_finding *finding, const char *name) {
  char *real = folder ? realpath(folder, NULL) : NULL;
  char *path = wf_text("%s/findings/%s/%s", real ? real : "", finding->id, name);
  wf_buffer_text(command, " ");
  wf_buffer_quoted(command, wf_span_of(path));
  if (!real) command->size = 0;
  free(path);
  free(real);
}

static bool fits_in_a_word(const wf_case *one) {
  return one->input.size && !wf_is_kernel_case(one) && (one->verb == WF_DIS || wf_is_plain_text(one->input));
}

wf_buffer wf_reproducer(const char *folder, const wf_finding *finding) {
  wf_buffer command = {0};
  const wf_case *one = &finding->example;
  const wf_setting *setting = &finding->setting;
  if (*finding->report) {
    wf_buffer_text(&command, "wavefuzz triage");
    add_path(&command, folder, finding, "input");
    return command;
  }
  wf_buffer_text(&command, "wavefuzz replay");
  bool is_core = !strcmp(setting->subject, "builtin");
  if (!is_core) add_option(&command, "--subject", wf_span_of(setting->subject));
  if (!wf_is_expectation(finding) && strcmp(setting->against, is_core ? "recorded" : "builtin") != 0)
    add_option(&command, "--against", wf_span_of(setting->against));
  if (setting->strict) wf_buffer_text(&command, " --strict");
  if (finding->kind == WF_VERDICT_UNSUPPORTED)
    wf_buffer_text(&command, " --previous builtin"); // which has an answer
  if (*setting->options) wf_buffer_printf(&command, " %s", setting->options);
  bool needs_file = wf_is_expectation(finding) || *finding->earlier || !fits_in_a_word(one) ||
                    (!one->machine->known && !*setting->like);
  if (!needs_file || *setting->like) add_option(&command, "--cpu", wf_span_of(one->machine->cpu));
  if (*setting->like) add_option(&command, "--like", wf_span_of(setting->like));
  if (needs_file) {
    add_path(&command, folder, finding, "case.tsv");
    return command;
  }
  if (strcmp(one->machine->features, "-") != 0)
    add_option(&command, "--mattr", wf_span_of(one->machine->features));
  if (one->verb != WF_DIS) {
    add_option(&command, "--text", one->input);
  } else {
    wf_buffer_text(&command, " --hex ");
    wf_buffer_hex(&command, one->input);
  }
  return command;
}

void wf_put_rows(wf_buffer *out, const wf_finding *finding, bool with_reply) {
  wf_buffer_text(out, finding->earlier);
  wf_write_case(out, &finding->example);
  if (with_reply && wf_has_opinion(&finding->expected)) {
    wf_buffer_text(out, "\t");
    wf_write_answer(out, &finding->expected);
  }
  wf_buffer_text(out, "\n");
}
