// How much of each source file of an instrumented subject was reached, and the largest parts that were not.
#include <stdlib.h>

#include "triage/report/report.h"

#define SHOWN_FILES 5     // at the end of a run, which shows no functions
#define SHOWN_FUNCTIONS 5 // of each file

typedef struct {
  const wf_source_place *first;
  size_t count;
} missed_part;

static int compare_parts(const void *a, const void *b) {
  const missed_part *first = a, *second = b;
  if (first->count != second->count) return first->count > second->count ? -1 : 1;
  return first->first->line < second->first->line ? -1 : 1;
}

static void put_largest_parts(wf_buffer *out, const wf_file_coverage *file) {
  missed_part *parts = NULL;
  size_t count = 0;
  for (size_t i = 0; i < file->missed_count; i++) {
    if (!count || parts[count - 1].first->function != file->missed[i].function)
      WF_PUSH(parts, count, ((missed_part){&file->missed[i], 0}));
    parts[count - 1].count++;
  }
  if (count) qsort(parts, count, sizeof *parts, compare_parts);
  for (size_t i = 0; i < count && i < SHOWN_FUNCTIONS; i++) {
    wf_buffer_printf(out, "%27zu missed in ", parts[i].count);
    wf_buffer_tamed(out, wf_span_of(parts[i].first->function));
    wf_buffer_printf(out, ", from line %u\n", parts[i].first->line);
  }
  free(parts);
}

static size_t lines_reached(const wf_file_coverage *file) { return file->lines - file->missed_count; }

static int compare_reach(const void *a, const void *b) {
  const wf_file_coverage *first = a, *second = b;
  if (lines_reached(first) != lines_reached(second))
    return lines_reached(first) > lines_reached(second) ? -1 : 1;
  return strcmp(first->file, second->file);
}

void wf_put_source_coverage(wf_buffer *out, const wf_source_coverage *coverage, bool is_whole) {
  size_t count = coverage->file_count, shown = is_whole ? count : SHOWN_FILES;
  if (!coverage->edges) return;
  wf_buffer_printf(out, "The subject's code: %zu of %zu edges were taken. ", coverage->edges_reached,
                   coverage->edges);
  wf_buffer_text(out, count ? "Lines reached:\n"
                            : "Build it with -g to see its lines, and where its faults are.\n");
  if (!count) return;
  wf_file_coverage *files = memcpy(wf_allocate(count, sizeof *files), coverage->files, count * sizeof *files);
  qsort(files, count, sizeof *files, compare_reach);
  for (size_t i = 0; i < count && i < shown; i++) {
    wf_buffer_printf(out, "%5zu%% %6zu of %-6zu ",
                     files[i].lines ? 100 * lines_reached(&files[i]) / files[i].lines : 0,
                     lines_reached(&files[i]), files[i].lines);
    wf_buffer_tamed(out, wf_span_of(files[i].file));
    wf_buffer_text(out, "\n");
    if (is_whole) put_largest_parts(out, &files[i]);
  }
  if (!is_whole)
    wf_buffer_text(out, "`wavefuzz report` lists every file, with the largest parts that were missed.\n");
  free(files);
}
