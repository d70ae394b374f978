#include "triage/gate/baseline.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "oracles/base/files.h"

#define COMPRESSION 12 // the file is committed

// It lies beside the text itself, and not beside a link to that. The caller frees the path.
static char *path_of_rows(const wf_baseline *baseline) {
  char *real = realpath(baseline->path, NULL),
       *path = wf_text("%s" WF_ROWS_SUFFIX, real ? real : baseline->path);
  free(real);
  return path;
}

wf_entry *wf_entry_named(const wf_baseline *baseline, const char *name) {
  uint64_t number = wf_map_get(&baseline->numbers, wf_hash_text(name, 0));
  return number ? &baseline->entries.items[number - 1] : NULL;
}

static void index_entry(wf_baseline *baseline, size_t index) {
  uint64_t *number = wf_map_at(&baseline->numbers, wf_hash_text(baseline->entries.items[index].name, 0));
  if (!*number) *number = index + 1;
}

wf_entry *wf_baseline_add_entry(wf_baseline *baseline, const char *name) {
  wf_entry *entry = wf_entries_add(&baseline->entries);
  entry->name = wf_intern(wf_span_of(name));
  index_entry(baseline, baseline->entries.count - 1);
  return entry;
}

void wf_baseline_relabel(wf_baseline *baseline,
                         const char *(*entry_of)(void *context, const wf_answer_row *row, size_t label),
                         void *context) {
  wf_rows *rows = &baseline->answers.wrong;
  size_t kept_rows = 0;
  wf_map_free(&rows->numbers), wf_map_free(&baseline->buckets);
  for (wf_answer_row *row = rows->items; row < rows->items + rows->count; row++) {
    wf_differences *all = &row->judgement.differences;
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
      const char *name = entry_of(context, row, i);
      if (!name) continue;
      all->items[kept] = all->items[i];
      row->labels[kept++] = (wf_label){name, "", .standing = WF_KNOWN};
    }
    if (kept < all->count) { // the answer as a whole is no longer accepted
      row->judgement.answer = (wf_answer){.status = WF_STATUS_UNRECORDED};
      row->other_count = 0;
      row->is_vague = false;
    }
    if ((all->count = kept)) {
      rows->items[kept_rows++] = *row;
      *wf_map_at(&rows->numbers, wf_case_key(&row->one)) = kept_rows;
    } else {
      wf_answers_note_right(&baseline->answers, wf_case_key(&row->one), WF_PARTLY_ANSWERED);
    }
  }
  rows->count = kept_rows;
}

// ---- Reading ----

static bool has_record(const wf_baseline *baseline, const char *name) {
  for (size_t i = 0; i < baseline->answers.entry_count; i++)
    if (baseline->answers.entries[i].name == name) return true;
  return false;
}

// The entry that a record is of: the one with its name, or else one that has its example and a name of its
// own.
static wf_entry *entry_of_record(const wf_baseline *baseline, const wf_entry_record *record) {
  wf_entry *named = wf_entry_named(baseline, record->name), *all = baseline->entries.items;
  for (wf_entry *each = all; !named && each < all + baseline->entries.count; each++)
    if (wf_case_key(&each->one) == record->example && !has_record(baseline, each->name)) return each;
  return named;
}

typedef struct {
  const wf_baseline *baseline;
  wf_map numbers; // of the entries, from 1, by the names that the rows have for them
} renaming;

static const char *name_in_text(void *context, const wf_answer_row *row, size_t label) {
  const renaming *with = context;
  uint64_t number = wf_map_get(&with->numbers, wf_hash_text(row->labels[label].finding, 0));
  return number ? with->baseline->entries.items[number - 1].name : NULL;
}

static void add_row_of_example(wf_baseline *baseline, wf_entry *entry) {
  wf_answer_row example = {entry->one,
                           {entry->old_rule.kind, .answer = entry->answer, .expected = entry->reply},
                           .against = wf_has_opinion(&entry->reply) ? WF_OWN_REPLY : "",
                           .is_trial = true,
                           .ends_core = strstr(entry->old_rule.signature, "; in " WF_HARNESS_SCOPE) != NULL};
  entry->signature = entry->old_rule.signature;
  (void)wf_add_vague_row(&baseline->answers.wrong, example, entry->signature, entry->name);
}

static void read_rows(wf_baseline *baseline) {
  wf_entries *file = &baseline->entries;
  char *path = path_of_rows(baseline);
  if (file->has_rows_beside && file->count && !wf_exists(path))
    wf_die(WF_EXIT_BAD_INPUT, "%s is missing. It holds the answers that %s accepts, so keep the two together",
           path, baseline->path);
  if (file->text.size && wf_exists(path)) {
    wf_buffer stored = wf_read_file(path);
    wf_answers_read(&baseline->answers, wf_buffer_span(&stored), path);
    wf_buffer_free(&stored);
  }
  free(path);
}

// An entry that the file of rows does not know is of an earlier release, or someone has written it.
static void match_rows_to_entries(wf_baseline *baseline) {
  wf_entries *file = &baseline->entries;
  renaming names = {.baseline = baseline};
  bool *has_rows = wf_allocate(file->count, sizeof *has_rows);
  for (size_t i = 0; i < baseline->answers.entry_count; i++) {
    const wf_entry_record *record = &baseline->answers.entries[i];
    wf_entry *entry = entry_of_record(baseline, record);
    if (!entry) continue;
    entry->signature = record->signature;
    has_rows[entry - file->items] = true;
    *wf_map_at(&names.numbers, wf_hash_text(record->name, 0)) = (size_t)(entry - file->items) + 1;
  }
  wf_baseline_relabel(baseline, name_in_text, &names);
  for (size_t i = 0; i < file->count; i++)
    if (!has_rows[wf_entry_named(baseline, file->items[i].name) - file->items])
      add_row_of_example(baseline, &file->items[i]);
  wf_map_free(&names.numbers);
  free(has_rows);
}

wf_baseline *wf_baseline_open(const char *path) {
  wf_baseline *baseline = wf_allocate(1, sizeof *baseline);
  *baseline = (wf_baseline){path, wf_entries_read(path), .lock = -1};
  for (size_t i = 0; i < baseline->entries.count; i++) index_entry(baseline, i);
  read_rows(baseline);
  match_rows_to_entries(baseline);
  return baseline;
}

// Saving puts another file in the place of the locked one, so whoever has waited for that must start again.
static int lock_file(const char *path) {
  for (;;) {
    struct stat locked, named;
    int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0 || flock(descriptor, LOCK_EX) || fstat(descriptor, &locked))
      wf_die(WF_EXIT_CANNOT_RUN, "cannot write %s: %s", path, strerror(errno));
    if (!stat(path, &named) && named.st_dev == locked.st_dev && named.st_ino == locked.st_ino)
      return descriptor;
    (void)close(descriptor);
  }
}

wf_baseline *wf_baseline_open_to_change(const char *path) {
  int lock = lock_file(path);
  wf_baseline *baseline = wf_baseline_open(path);
  baseline->lock = lock;
  return baseline;
}

// ---- Writing ----

static void record_entries(wf_baseline *baseline) {
  wf_answers *answers = &baseline->answers;
  const wf_entries *file = &baseline->entries;
  answers->entry_count = 0;
  for (wf_entry *each = file->items; each < file->items + file->count; each++) {
    each->row_count = wf_entry_named(baseline, each->name)->row_count;
    if (!each->is_removed)
      WF_PUSH(answers->entries, answers->entry_count,
              ((wf_entry_record){each->name, each->signature, wf_case_key(&each->one)}));
  }
}

// The rows go first: until the text has a new entry, its rows count as withdrawn.
void wf_baseline_save(wf_baseline *baseline) {
  record_entries(baseline);
  char *path = path_of_rows(baseline);
  wf_buffer rows = wf_answers_file(&baseline->answers, COMPRESSION),
            text = wf_entries_text(&baseline->entries);
  wf_write_file(path, wf_buffer_span(&rows));
  wf_write_file(baseline->path, wf_buffer_span(&text));
  wf_buffer_free(&rows), wf_buffer_free(&text);
  free(path);
}

void wf_baseline_close(wf_baseline *baseline) {
  if (!baseline) return;
  if (baseline->lock >= 0) (void)close(baseline->lock);
  wf_entries_free(&baseline->entries);
  wf_answers_free(&baseline->answers);
  wf_map_free(&baseline->numbers), wf_map_free(&baseline->buckets);
  free(baseline);
}
