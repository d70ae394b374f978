#include "triage/diff/patch.h"

#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/names.h"
#include "triage/store/json.h"

// ---- Reading ----

// `+++ b/PATH`, where a tab and a time may follow, and git quotes an unusual path.
static const char *path_in_header(wf_span line) {
  line = wf_span_after(line, strlen("+++ "));
  wf_span path = wf_span_trim(wf_span_cut(&line, '\t'));
  if (path.size > 2 && *path.data == '"') path = (wf_span){path.data + 1, path.size - 2};
  return wf_intern(wf_span_after(path, wf_span_starts(path, "b/") ? strlen("b/") : 0));
}

typedef struct {
  unsigned long first, count;
} line_range;

// Reads `-12,3` or `+12`.
static bool read_range(wf_span word, char sign, line_range *out) {
  char *end = NULL;
  if (!word.size || *word.data != sign) return false;
  *out = (line_range){strtoul(word.data + 1, &end, 10), 1};
  if (*end == ',') out->count = strtoul(end + 1, &end, 10);
  return end == word.data + word.size;
}

static void add_line(wf_patch *patch, const char *file, unsigned long line) {
  const struct wf_changed_line *last = patch->count ? &patch->lines[patch->count - 1] : NULL;
  if (!last || last->file != file || last->line != line)
    WF_PUSH(patch->lines, patch->count, ((struct wf_changed_line){file, (unsigned)line}));
}

// Takes the lines of a hunk off `rest`, and returns whether they are as many as its header says. A mailer may
// have dropped the blank of an empty line that is unchanged.
static bool read_hunk(wf_patch *patch, const char *file, wf_span header, wf_span *rest) {
  line_range old, new;
  (void)wf_span_word(&header);
  if (!read_range(wf_span_word(&header), '-', &old) || !read_range(wf_span_word(&header), '+', &new))
    return false;
  new.first += !new.count; // an empty range names the line before it
  while (old.count || new.count) {
    if (!rest->size) return false;
    wf_span line = wf_span_cut(rest, '\n');
    int sign = line.size ? *line.data : ' ';
    bool is_in_old = sign == ' ' || sign == '-', is_in_new = sign == ' ' || sign == '+';
    if (sign == '\\') continue; // no newline at the end of the file
    if ((!is_in_old && !is_in_new) || old.count < is_in_old || new.count < is_in_new) return false;
    if (sign != ' ') add_line(patch, file, new.first);
    if (is_in_new)
      WF_PUSH(patch->texts, patch->text_count,
              ((struct wf_patched_line){file, (unsigned)new.first,
                                        wf_hash(wf_span_trim(wf_span_after(line, 1)), 0)}));
    old.count -= is_in_old;
    new.count -= is_in_new;
    new.first += is_in_new;
  }
  return true;
}

wf_patch wf_read_patch(const char *path) {
  wf_buffer text = wf_read_file(path);
  wf_normalize_text(&text);
  wf_patch patch = {0};
  wf_names files = {0};
  const char *file = NULL;
  for (wf_span rest = wf_buffer_span(&text); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (wf_span_starts(line, "+++ ")) {
      file = path_in_header(line);
      if (!wf_names_add(&files, file) && strcmp(file, "/dev/null") != 0)
        wf_die(WF_EXIT_BAD_INPUT,
               "%s changes %s twice; give one diff of the whole series, from `git diff BASE`", path, file);
    } else if (file && wf_span_starts(line, "@@ ") && !read_hunk(&patch, file, line, &rest)) {
      wf_die(WF_EXIT_BAD_INPUT, "%s: the hunk '%.*s' is damaged or cut short", path,
             WF_SPAN_ARGS(wf_span_first(line, 80)));
    }
  }
  if (!patch.count)
    wf_die(WF_EXIT_BAD_INPUT, "%s changes no line; --patch takes a unified diff, from `git diff --no-color`",
           path);
  wf_names_free(&files);
  wf_buffer_free(&text);
  return patch;
}

// As with `patch -p`, folders are taken off the name until it fits. A checkout may also be llvm/ alone.
static bool read_patched_file(const char *folder, const char *name, wf_buffer *out) {
  char *llvm = wf_text("%s/llvm", folder);
  bool is_read = false;
  for (const char *end = name; !is_read && strchr(end, '/'); end = strchr(end, '/') + 1)
    is_read = !strstr(end, "..") && (wf_try_read_in(folder, end, out) || wf_try_read_in(llvm, end, out));
  if (is_read) wf_normalize_text(out);
  free(llvm);
  return is_read;
}

void wf_check_patch_applied(const wf_patch *patch, const char *folder) {
  for (const struct wf_patched_line *each = patch->texts, *end = each + patch->text_count; each < end;) {
    const char *file = each->file;
    wf_buffer text = {0};
    bool is_built = read_patched_file(folder, file, &text);
    wf_span rest = wf_buffer_span(&text), line = {0};
    for (unsigned number = 0; each < end && each->file == file; each++) {
      for (; is_built && number < each->line && (rest.size || line.size); number++)
        line = wf_span_cut(&rest, '\n');
      if (is_built && wf_hash(wf_span_trim(line), 0) != each->hash)
        wf_die(WF_EXIT_BAD_INPUT,
               "the subject was built with another line %u of %s than the patch has; run `wavefuzz "
               "instrument` again",
               each->line, file);
    }
    wf_buffer_free(&text);
  }
}

void wf_patch_free(wf_patch *patch) {
  free(patch->lines), free(patch->texts);
  *patch = (wf_patch){0};
}

// ---- What the run has reached ----

typedef struct {
  size_t reached, uncounted; // the second are comments, declarations and the like
  wf_source_place *missed;
  size_t missed_count;
  wf_names unmeasured; // files of which the subject has no line, such as .td files
} findings_in_patch;

static bool ends_with_path(const char *path, const char *end) {
  size_t length = strlen(path), tail = strlen(end);
  return length >= tail && !strcmp(path + length - tail, end) &&
         (length == tail || path[length - tail - 1] == '/');
}

// The patch and the subject may name a file from different folders. As with `patch -p`, folders are taken off
// the patch's name until it fits, but not its last one.
static const char *file_in_subject(const wf_line_map *map, const char *name) {
  for (const char *end = name;; end = strchr(end, '/') + 1) {
    for (size_t i = 0; i < map->piece_count; i++) {
      const char *file = map->pieces[i].place.file;
      if ((!i || file != map->pieces[i - 1].place.file) &&
          (ends_with_path(file, end) || ends_with_path(end, file)))
        return file;
    }
    if (strchr(end, '/') == strrchr(end, '/')) return NULL;
  }
}

static findings_in_patch look_up(const wf_patch *patch, wf_subject_coverage *subject) {
  const wf_line_map *map = wf_subject_lines(subject);
  findings_in_patch found = {0};
  const char *file = NULL;
  for (const struct wf_changed_line *each = patch->lines; each < patch->lines + patch->count; each++) {
    if (each == patch->lines || each->file != each[-1].file) file = file_in_subject(map, each->file);
    const wf_code_piece *piece = file ? wf_piece_at(map, file, each->line) : NULL;
    if (!file)
      (void)wf_names_add(&found.unmeasured, each->file);
    else if (!piece)
      found.uncounted++;
    else if (wf_has_line_run(map, piece, subject->totals->counts))
      found.reached++;
    else
      WF_PUSH(found.missed, found.missed_count, piece->place);
  }
  wf_names_remove(&found.unmeasured, "/dev/null");
  return found;
}

void wf_put_patch_coverage(wf_buffer *out, const wf_patch *patch, wf_subject_coverage *subject) {
  findings_in_patch found = look_up(patch, subject);
  wf_buffer_printf(out, "The cases reached %zu of the %zu changed lines of code in the patch", found.reached,
                   found.reached + found.missed_count);
  if (found.uncounted)
    wf_buffer_printf(out, "; %zu more have no counter, so may not have run", found.uncounted);
  wf_buffer_text(out, !found.missed_count                      ? ".\n"
                      : wf_subject_lines(subject)->is_of_edges ? ". Not reached, or only up to a branch:\n"
                                                               : ". Not reached:\n");
  for (size_t i = 0; i < found.missed_count; i++) {
    wf_buffer_text(out, "  ");
    wf_put_source_place(out, &found.missed[i]);
    wf_buffer_text(out, "\n");
  }
  if (found.unmeasured.count) {
    wf_buffer_text(out, "Not measured, since the subject counts no line of them: ");
    wf_buffer_names(out, &found.unmeasured, SIZE_MAX);
    wf_buffer_text(out, "\n");
  }
  wf_names_free(&found.unmeasured);
  free(found.missed);
}

json_t *wf_patch_coverage_json(const wf_patch *patch, wf_subject_coverage *subject) {
  findings_in_patch found = look_up(patch, subject);
  json_t *object = json_object();
  wf_json_set_count(object, "lines", found.reached + found.missed_count);
  wf_json_set_count(object, "reached", found.reached);
  wf_json_set_count(object, "uncounted", found.uncounted);
  wf_json_set_places(object, "missed", found.missed, found.missed_count);
  wf_json_set_names(object, "unmeasured_files", &found.unmeasured);
  wf_names_free(&found.unmeasured);
  free(found.missed);
  return object;
}
