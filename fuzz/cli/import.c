#include "oracles/code/import.h"

#include <stdio.h>

#include "fuzz/cli/cli.h"
#include "oracles/base/files.h"
#include "oracles/code/containers/containers.h"

typedef struct {
  wf_importer importer;
  bool in_folder;
  size_t offered;
  wf_names passed_over, unread_parts;
  wf_map seen;
  wf_buffer rows;
} collection;

static void collect(void *context, const wf_case *one, const wf_answer *expected) {
  collection *to = context;
  (void)expected;
  to->offered++;
  if (!wf_map_add(&to->seen, wf_case_hash(one))) return;
  wf_write_case(&to->rows, one);
  wf_buffer_text(&to->rows, "\n");
}

static void import_file(void *context, const char *path) {
  collection *to = context;
  wf_buffer file = wf_read_file(path);
  size_t before = to->offered;
  to->importer.path = path;
  const char *why = wf_import(&to->importer, wf_buffer_span(&file));
  if (why && !(to->in_folder && to->importer.is_intact)) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  if (why && to->offered != before)
    wf_leave_out((wf_object_visitor){.left_out = &to->unread_parts}, "the rest of %s: %s", path, why);
  if (to->offered == before) (void)wf_names_add(&to->passed_over, path);
  wf_buffer_free(&file);
}

wf_exit run_import(const arguments *given) {
  if (!VALUE(given, OUTPUT) || !given->path_count)
    wf_die(WF_EXIT_BAD_INPUT, "import needs -o and at least one path");
  collection all = {.importer = {machine_option(given), .symbols = &given->symbols, .sink = {collect, &all},
                                 .unread_parts = &all.unread_parts}};
  wf_buffer_text(&all.rows, WF_CASE_FILE_HEADER);
  for (size_t i = 0; i < given->path_count; i++) {
    all.in_folder = wf_is_folder(given->paths[i]);
    wf_each_file(given->paths[i], import_file, &all);
  }
  wf_buffer omissions = {0};
  wf_put_omissions(&omissions, all.importer.left_out);
  wf_put_left_out(&omissions, &all.unread_parts);
  wf_names_free(&all.unread_parts);
  if (omissions.size) (void)fputs(omissions.data, stderr);
  wf_buffer_free(&omissions);
  if (!all.seen.count)
    wf_die(WF_EXIT_BAD_INPUT, "there is no instruction%s in what was given",
           all.importer.machine ? " for that GPU" : "");
  wf_write_file(VALUE(given, OUTPUT), wf_buffer_span(&all.rows));
  (void)fprintf(stderr, "Imported %zu distinct cases of %zu; %zu files held none\n", all.seen.count,
                all.offered, all.passed_over.count);
  name_passed_over(&all.passed_over);
  wf_buffer_free(&all.rows);
  wf_map_free(&all.seen);
  return WF_EXIT_CLEAN;
}
