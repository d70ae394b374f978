// Commands and rows that show a finding again.
#include <ctype.h>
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

// Returns false if it has yet to be given the file of its case.
static bool start_command(wf_buffer *out, const wf_finding *finding) {
  const wf_case *one = &finding->example;
  const wf_setting *setting = &finding->setting;
  wf_buffer_text(out, "wavefuzz replay");
  bool is_core = !strcmp(setting->subject, "builtin");
  if (!is_core) add_option(out, "--subject", wf_span_of(setting->subject));
  if (!wf_is_expectation(finding) && strcmp(setting->against, is_core ? "recorded" : "builtin") != 0)
    add_option(out, "--against", wf_span_of(setting->against));
  if (setting->strict) wf_buffer_text(out, " --strict");
  if (finding->kind == WF_VERDICT_UNSUPPORTED)
    wf_buffer_text(out, " --previous builtin"); // which has an answer
  if (*setting->options) wf_buffer_printf(out, " %s", setting->options);
  bool needs_file = wf_is_expectation(finding) || *finding->earlier || !fits_in_a_word(one) ||
                    (!one->machine->known && !*setting->like);
  if (!needs_file || *setting->like) add_option(out, "--cpu", wf_span_of(one->machine->cpu));
  if (*setting->like) add_option(out, "--like", wf_span_of(setting->like));
  if (needs_file) return false;
  if (strcmp(one->machine->features, "-") != 0)
    add_option(out, "--mattr", wf_span_of(one->machine->features));
  if (one->verb != WF_DIS) {
    add_option(out, "--text", one->input);
  } else {
    wf_buffer_text(out, " --hex ");
    wf_buffer_hex(out, one->input);
  }
  return true;
}

wf_buffer wf_reproducer(const char *folder, const wf_finding *finding) {
  wf_buffer command = {0};
  if (*finding->report) wf_buffer_text(&command, "wavefuzz triage");
  if (*finding->report || !start_command(&command, finding))
    add_path(&command, folder, finding, *finding->report ? "input" : "case.tsv");
  return command;
}

static bool is_in_name(char letter) {
  return isalnum((unsigned char)letter) || (letter && strchr("._-+~", letter));
}

void wf_put_without_folders(wf_buffer *out, wf_span text) {
  for (size_t at = 0; at < text.size; at++) {
    bool starts_path = text.data[at] == '/' && (!at || !is_in_name(text.data[at - 1]));
    for (size_t end = at;
         starts_path && end < text.size && (is_in_name(text.data[end]) || text.data[end] == '/'); end++)
      if (text.data[end] == '/' && end + 1 < text.size && is_in_name(text.data[end + 1])) at = end + 1;
    wf_buffer_add(out, (wf_span){text.data + at, 1});
  }
}

static const char *without_folders(const char *text) {
  wf_buffer plain = {0};
  wf_put_without_folders(&plain, wf_span_of(text));
  const char *kept = wf_intern(wf_buffer_span(&plain));
  wf_buffer_free(&plain);
  return kept;
}

// A build of LLVM becomes the one in PATH.
static const char *portable_subject(const char *spec) {
  return wf_span_starts(wf_span_of(spec), "llvm:") &&
                 spec[strlen("llvm:") + strspn(spec + strlen("llvm:"), "0123456789")]
             ? "llvm"
             : without_folders(spec);
}

wf_buffer wf_portable_reproducer(const wf_finding *finding) {
  wf_buffer command = {0};
  wf_finding moved = *finding;
  moved.setting.subject = portable_subject(moved.setting.subject);
  moved.setting.against = portable_subject(moved.setting.against);
  moved.setting.options = without_folders(moved.setting.options);
  if (*finding->report || start_command(&command, &moved)) return command;
  wf_buffer_text(&command, " - <<'END'\n");
  wf_put_rows(&command, finding, wf_is_expectation(finding));
  wf_buffer_text(&command, "END");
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
