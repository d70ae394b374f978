#include "triage/store/folder.h"

#include "oracles/base/files.h"
#include "triage/store/answers.h"

void wf_claim_folder(const char *folder) {
  static const struct {
    const char *name, *mark; // which every such file of wavefuzz's has
  } outputs[] = {{"report.html", "\"new_findings\""},
                 {"summary.json", "\"verdicts\""},
                 {"coverage.txt", "# wavefuzz-coverage "},
                 {WF_ANSWERS_FILE, "\x28\xb5\x2f\xfd"}};
  for (size_t i = 0; wf_is_folder(folder) && i < WF_COUNT(outputs); i++) {
    wf_buffer text = {0};
    if (wf_try_read_in(folder, outputs[i].name, &text) && text.size &&
        !wf_span_find(wf_buffer_span(&text), outputs[i].mark))
      wf_die(WF_EXIT_BAD_INPUT,
             "%s/%s was not written by wavefuzz and would be overwritten; choose another folder with --out",
             folder, outputs[i].name);
    wf_buffer_free(&text);
  }
  wf_lock_folder(folder);
}
