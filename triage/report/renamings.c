// The file for --aliases that accepts a subject's own names for opcodes.
#include <stdlib.h>

#include "oracles/base/files.h"
#include "triage/report/report.h"

static wf_names list_renamings(const wf_results *results) {
  const wf_rows *rows = &results->answers.wrong;
  wf_names lines = {0};
  for (const wf_answer_row *row = rows->items; row < rows->items + rows->count; row++)
    for (size_t i = 0; i < row->judgement.differences.count; i++) {
      const wf_difference *difference = &row->judgement.differences.items[i];
      wf_unit unit;
      if (difference->kind != WF_VERDICT_RENAMED || wf_case_unit(&row->one, &unit) > WF_ILLEGAL) continue;
      char *line = wf_text("%s %s", difference->text, wf_mnemonic(&unit));
      (void)wf_names_add(&lines, line);
      free(line);
    }
  return lines;
}

void wf_write_aliases(const wf_results *results, const wf_aliases *given, const char *folder,
                      wf_buffer *advice) {
  wf_names lines = list_renamings(results);
  if (!lines.count) return;
  wf_buffer text = {0};
  wf_buffer_text(&text,
                 "# The subject's mnemonic, and then LLVM's. Check that each pair is one instruction.\n");
  for (size_t i = 0; i < given->count; i++)
    wf_buffer_printf(&text, "%s %s\n", given->items[i].theirs, given->items[i].ours);
  for (size_t i = 0; i < lines.count; i++) wf_buffer_printf(&text, "%s\n", lines.items[i]);
  char *path = wf_text("%s/aliases.txt", folder);
  wf_write_file(path, wf_buffer_span(&text));
  wf_buffer_printf(advice, "The subject has its own names for %zu opcode%s. Check them in ", lines.count,
                   wf_plural(lines.count));
  wf_buffer_tamed(advice, wf_span_of(path));
  wf_buffer_text(advice, ", and accept them by giving a copy of that to --aliases.\n");
  free(path);
  wf_buffer_free(&text);
  wf_names_free(&lines);
}
