#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "triage/run/crashes.h"

#define FILES_AT_ONCE 4096

typedef struct {
  wf_session session;
  wf_crash_files files;
  size_t count;
  const char *folder; // that is being read, or NULL
} triage;

// An output folder of AFL++ also holds its queue, which is no crash.
static void take_crash_file(void *context, const char *path) {
  triage *triage = context;
  const char *below = triage->folder ? path + strlen(triage->folder) : "";
  if (strstr(below, "/queue/id")) return;
  wf_buffer file = wf_read_file(path);
  bool is_input = wf_crash_files_add(&triage->files, wf_buffer_span(&file));
  if (!is_input && wf_span_starts(wf_span_of(basename(path)), "crash-") && !file.size)
    wf_session_note_gap(&triage->session, "%s is empty: the harness crashed between inputs, so see its log",
                        path);
  else if (!is_input && !triage->folder)
    wf_die(WF_EXIT_BAD_INPUT, "%s is not an input of the bytes or text harness", path);
  if (!is_input) (void)wf_names_add(&wf_session_tally(&triage->session)->names[WF_PASSED_OVER], path);
  if (is_input && ++triage->count % FILES_AT_ONCE == 0) wf_triage_files(&triage->session, &triage->files);
  wf_buffer_free(&file);
}

wf_exit run_triage(const arguments *given) {
  if (!given->path_count) wf_die(WF_EXIT_BAD_INPUT, "triage needs crash files, or folders of them");
  triage state = {0};
  start_session(&state.session, given, NULL);
  for (size_t i = 0; i < given->path_count; i++) {
    state.folder = wf_is_folder(given->paths[i]) ? given->paths[i] : NULL;
    wf_each_file(given->paths[i], take_crash_file, &state);
  }
  wf_triage_files(&state.session, &state.files);
  wf_crash_files_free(&state.files);
  return finish_session(&state.session, given, (request){0});
}
