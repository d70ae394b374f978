#include "triage/store/source_coverage.h"

#include <stdlib.h>

#include "triage/store/json.h"

wf_source_coverage wf_measure_source(wf_subject_coverage *subject) {
  const wf_line_map *map = wf_subject_lines(subject);
  wf_source_coverage coverage = {.edges = subject->monitor->edges.count,
                                 .edges_reached = wf_edges_reached(subject)};
  for (size_t i = 0; i < map->piece_count; i += wf_pieces_on_line(map, &map->pieces[i])) {
    wf_source_place place = map->pieces[i].place;
    if (!coverage.file_count || coverage.files[coverage.file_count - 1].file != place.file)
      WF_PUSH(coverage.files, coverage.file_count, ((wf_file_coverage){.file = place.file}));
    wf_file_coverage *file = &coverage.files[coverage.file_count - 1];
    file->lines++;
    if (!wf_has_line_run(map, &map->pieces[i], subject->totals->counts))
      WF_PUSH(file->missed, file->missed_count, place);
  }
  return coverage;
}

static int compare_files(const void *a, const void *b) {
  return strcmp(((const wf_file_coverage *)a)->file, ((const wf_file_coverage *)b)->file);
}

static int compare_lines(const void *a, const void *b) {
  unsigned first = ((const wf_source_place *)a)->line, second = ((const wf_source_place *)b)->line;
  return (first > second) - (first < second);
}

static void keep_missed_by_both(wf_file_coverage *file, const wf_file_coverage *other) {
  size_t kept = 0;
  for (size_t i = 0; i < file->missed_count && other->missed_count; i++)
    if (bsearch(&file->missed[i], other->missed, other->missed_count, sizeof *other->missed, compare_lines))
      file->missed[kept++] = file->missed[i];
  file->missed_count = kept;
}

// Which edges a run has taken is not stored, so the larger count stands for their union.
void wf_source_coverage_join(wf_source_coverage *coverage, wf_source_coverage newer) {
  if (!newer.edges) {
    wf_source_coverage_free(&newer);
    return;
  }
  for (size_t i = 0; i < newer.file_count && coverage->file_count && coverage->edges == newer.edges; i++) {
    const wf_file_coverage *older =
        bsearch(&newer.files[i], coverage->files, coverage->file_count, sizeof *older, compare_files);
    if (older && older->lines == newer.files[i].lines) keep_missed_by_both(&newer.files[i], older);
  }
  if (coverage->edges == newer.edges && coverage->edges_reached > newer.edges_reached)
    newer.edges_reached = coverage->edges_reached;
  wf_source_coverage_free(coverage);
  *coverage = newer;
}

void wf_set_source_coverage(json_t *summary, const wf_source_coverage *coverage) {
  if (!coverage->edges) return;
  json_t *edges = wf_json_set(summary, "subject_edges", json_object()),
         *files = wf_json_set(summary, "subject_coverage", json_object());
  wf_json_set_count(edges, "edges", coverage->edges);
  wf_json_set_count(edges, "reached", coverage->edges_reached);
  for (const wf_file_coverage *file = coverage->files; file < coverage->files + coverage->file_count;
       file++) {
    json_t *object = json_object();
    if (json_object_set_new(files, file->file, object)) continue; // its name is not UTF-8
    wf_json_set_count(object, "lines", file->lines);
    wf_json_set_count(object, "reached", file->lines - file->missed_count);
    json_t *parts = wf_json_set(object, "missed", json_array()), *lines = NULL;
    for (size_t i = 0; i < file->missed_count; i++) {
      if (!i || file->missed[i].function != file->missed[i - 1].function) {
        json_t *part = wf_json_set(parts, NULL, json_object());
        wf_json_set_text(part, "function", file->missed[i].function);
        lines = wf_json_set(part, "lines", json_array());
      }
      wf_json_set_count(lines, NULL, file->missed[i].line);
    }
  }
}

static wf_file_coverage get_file(const char *name, const json_t *object) {
  wf_file_coverage file = {wf_intern(wf_span_of(name)), .lines = wf_json_get_count(object, "lines")};
  const json_t *parts = json_object_get(object, "missed");
  for (size_t i = 0; i < json_array_size(parts); i++) {
    const json_t *part = json_array_get(parts, i), *lines = json_object_get(part, "lines");
    wf_source_place place = {file.file, wf_json_get_text(part, "function"), 0};
    for (size_t k = 0; k < json_array_size(lines) && file.missed_count < file.lines; k++) {
      place.line = (unsigned)json_integer_value(json_array_get(lines, k));
      WF_PUSH(file.missed, file.missed_count, place);
    }
  }
  if (file.missed_count) qsort(file.missed, file.missed_count, sizeof *file.missed, compare_lines);
  return file;
}

wf_source_coverage wf_get_source_coverage(const json_t *summary) {
  const json_t *edges = json_object_get(summary, "subject_edges");
  wf_source_coverage coverage = {.edges = wf_json_get_count(edges, "edges"),
                                 .edges_reached = wf_json_get_count(edges, "reached")};
  json_t *files = json_object_get(summary, "subject_coverage");
  for (void *each = json_object_iter(files); each; each = json_object_iter_next(files, each))
    WF_PUSH(coverage.files, coverage.file_count,
            get_file(json_object_iter_key(each), json_object_iter_value(each)));
  if (coverage.file_count) qsort(coverage.files, coverage.file_count, sizeof *coverage.files, compare_files);
  return coverage;
}

void wf_source_coverage_free(wf_source_coverage *coverage) {
  for (size_t i = 0; i < coverage->file_count; i++) free(coverage->files[i].missed);
  free(coverage->files);
  *coverage = (wf_source_coverage){0};
}
