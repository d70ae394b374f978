#include "triage/gate/baseline.h"

#include <stdlib.h>
#include <strings.h>

#include "oracles/base/files.h"

#define MARK "# wavefuzz-baseline "
#define LINE_WIDTH 110

// Version 1 has no signature, answer, modes, forms or except.
#define VERSION "2"

typedef enum {
  FINDING,
  SIGNATURE,
  KIND,
  EARLIER,
  CASE,
  ANSWER,
  REPLY,
  FIELDS,
  GPUS,
  MODES,
  OPCODES,
  FORMS,
  EXCEPT,
  FLAKY,
  REASON,
  KEY_COUNT
} key;

static const char *const keys[KEY_COUNT] = {"finding", "signature", "kind",   "earlier", "case",
                                            "answer",  "reply",     "fields", "gpus",    "modes",
                                            "opcodes", "forms",     "except", "flaky",   "reason"};

static bool is_list(key which) { return which >= GPUS && which <= EXCEPT; }

static const wf_names *list_of(const wf_entry *entry, key which) {
  const wf_scope_lists *own = &entry->lists;
  return (const wf_names *const[]){&entry->fields, &own->gpus,  &own->modes,
                                   &own->opcodes,  &own->forms, &own->except}[which - FIELDS];
}

static wf_entry blank_entry(void) {
  return (wf_entry){.title = "",
                    .reason = "",
                    .signature = "",
                    .earlier = "",
                    .kind = WF_VERDICT_COUNT,
                    .answer.status = WF_STATUS_UNRECORDED,
                    .reply.status = WF_STATUS_UNRECORDED};
}

// ---- Reading ----

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static bool is_comment(wf_span line) {
  line = wf_span_trim(line);
  return !line.size || *line.data == '#';
}

// The key that a line starts with, and what follows its colon; or KEY_COUNT.
static key key_of(wf_span line, wf_span *value) {
  *value = line;
  wf_span name = wf_span_trim(wf_span_cut(value, ':'));
  key found = 0;
  while (found < KEY_COUNT &&
         (name.size != strlen(keys[found]) || strncasecmp(name.data, keys[found], name.size) != 0))
    found++;
  *value = wf_span_trim(found < KEY_COUNT && wf_span_find(line, ":") ? *value : line);
  return wf_span_find(line, ":") ? found : KEY_COUNT;
}

// An indented line goes on with the one before, unless it has a key and the whole entry is indented.
static key key_in_entry(wf_span line, wf_span first, wf_span *value) {
  size_t depth = 0, usual = 0;
  while (depth < line.size && is_blank(line.data[depth])) depth++;
  while (usual < first.size && is_blank(first.data[usual])) usual++;
  key found = key_of(line, value);
  if (depth <= usual + 1 || !first.size) return found;
  *value = wf_span_trim(line);
  return KEY_COUNT;
}

static wf_span cut_word(wf_span *rest) {
  wf_span word = {rest->data, 0};
  while (word.size < rest->size && !is_blank(rest->data[word.size])) word.size++;
  *rest = wf_span_trim(wf_span_after(*rest, word.size));
  return word;
}

// Editors lose tabs, so the columns of a row are separated by any blanks here.
static wf_span with_tabs(wf_span value, size_t columns, wf_arena *arena) {
  wf_buffer row = {0};
  for (size_t i = 1; i < columns; i++) {
    wf_buffer_add(&row, cut_word(&value));
    wf_buffer_text(&row, "\t");
  }
  wf_buffer_add(&row, value);
  wf_span kept = wf_arena_copy(arena, wf_buffer_span(&row));
  wf_buffer_free(&row);
  return kept;
}

static const char *joined(const char *before, const char *separator, wf_span more, const char *after) {
  char *text =
      wf_text("%s%s%.*s%s", before, *before && more.size ? separator : "", WF_SPAN_ARGS(more), after);
  const char *kept = wf_intern(wf_span_of(text));
  free(text);
  return kept;
}

static void add_words(wf_names *set, wf_span value, bool are_gpus) {
  while (value.size)
    for (wf_span list = cut_word(&value); list.size;) {
      wf_span word = wf_span_cut(&list, ',');
      if (word.size)
        (void)wf_names_add(set,
                           are_gpus ? wf_gpu_name(wf_machine_named(word, (wf_span){0})) : wf_intern(word));
    }
}

static const char *read_flag(wf_span value, bool *out) {
  static const char *const words[] = {"no", "yes", "false", "true"};
  for (size_t i = 0; i < WF_COUNT(words); i++)
    if (!strcasecmp(wf_intern(value), words[i])) return *out = i % 2, NULL;
  return "flaky is yes or no";
}

static const char *read_value(wf_entry *entry, key which, wf_span value, wf_arena *arena) {
  wf_span row = which == CASE || which == EARLIER ? with_tabs(value, 4, arena) : value;
  wf_case before;
  switch (which) {
  case FINDING: entry->id = wf_intern(cut_word(&value)); return *entry->id ? NULL : "the finding has no name";
  case KIND:
    return (entry->kind = wf_verdict_named(value)) == WF_VERDICT_COUNT ? "this is not the name of a verdict"
                                                                       : NULL;
  case CASE:
    return entry->one.machine ? "this entry has a case already" : wf_read_case(&row, arena, &entry->one);
  case REPLY: return wf_read_answer(with_tabs(value, 3, arena), arena, &entry->reply);
  case EARLIER:
    entry->earlier = joined(entry->earlier, "", row, "\n");
    return wf_read_case(&row, arena, &before);
  case ANSWER: return wf_read_answer(with_tabs(value, 3, arena), arena, &entry->answer);
  case SIGNATURE: entry->signature = joined(entry->signature, " ", value, ""); return NULL;
  case FLAKY: return read_flag(value, &entry->flaky);
  case REASON: entry->reason = joined(entry->reason, " ", value, ""); return NULL;
  default: add_words((wf_names *)list_of(entry, which), value, which == GPUS); return NULL;
  }
}

static void check_entry(const wf_baseline *of, size_t line) {
  if (of->count && !of->entries[of->count - 1].one.machine)
    wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the entry %s has no case", of->path, line,
           of->entries[of->count - 1].id);
}

static void read_lines(wf_baseline *of) {
  key latest = KEY_COUNT;
  wf_span first = {0};
  size_t number = 1, entry_line = 0;
  for (wf_span rest = wf_buffer_span(&of->text); rest.size; number++) {
    wf_span line = wf_span_cut(&rest, '\n'), value;
    if (wf_span_starts(wf_span_trim(line), MARK) && !wf_span_is(wf_span_trim(line), MARK "1") &&
        !wf_span_is(wf_span_trim(line), MARK VERSION))
      wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the file's format is newer than this wavefuzz", of->path, number);
    if (wf_span_starts(wf_span_trim(line), MARK)) continue;
    WF_PUSH(of->ending, of->ending_count, line);
    if (is_comment(line)) continue;
    key which = key_in_entry(line, first, &value);
    bool goes_on = which == KEY_COUNT && is_blank(*line.data) &&
                   (is_list(latest) || latest == SIGNATURE || latest == REASON);
    if (which == FINDING) {
      check_entry(of, entry_line);
      WF_PUSH(of->entries, of->count, blank_entry());
      of->entries[of->count - 1].line = number;
      first = line, entry_line = number;
    }
    if (!goes_on) latest = which;
    const char *why = !of->count ? "a baseline's first entry starts with `finding:`"
                      : latest == KEY_COUNT
                          ? "expected one of finding, signature, kind, earlier, case, answer, reply, fields, "
                            "gpus, modes, opcodes, forms, except, flaky and reason, and a colon"
                          : read_value(&of->entries[of->count - 1], latest, value, &of->arena);
    if (why) wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: %s", of->path, number, why);
    wf_entry *entry = &of->entries[of->count - 1];
    for (size_t i = 0; i < of->ending_count; i++) WF_PUSH(entry->lines, entry->line_count, of->ending[i]);
    of->ending_count = 0;
  }
  check_entry(of, entry_line);
}

wf_baseline *wf_baseline_open(const char *path, bool may_be_new) {
  wf_baseline *baseline = wf_allocate(1, sizeof *baseline);
  baseline->path = path;
  if (may_be_new && !wf_exists(path)) return baseline;
  baseline->text = wf_read_file(path);
  wf_normalize_text(&baseline->text);
  read_lines(baseline);
  return baseline;
}

void wf_baseline_close(wf_baseline *baseline) {
  if (!baseline) return;
  for (wf_entry *entry = baseline->entries; entry < baseline->entries + baseline->count; entry++) {
    wf_names_free(&entry->fields);
    wf_lists_free(&entry->lists);
    free(entry->lines);
  }
  free(baseline->entries);
  free(baseline->ending);
  wf_buffer_free(&baseline->text);
  wf_arena_free(&baseline->arena);
  free(baseline);
}

// ---- Changing ----

const char *wf_entry_key(const wf_entry *entry) {
  uint64_t hash =
      wf_hash(entry->answer.text,
              wf_hash(entry->answer.bytes, wf_hash_text(entry->signature, wf_case_hash(&entry->one))));
  char *name = wf_text("%s@%s", entry->id, wf_finding_blank(hash).id);
  const char *kept = wf_intern(wf_span_of(name));
  free(name);
  return kept;
}

void wf_entry_take_case(wf_entry *entry, const wf_finding *finding) {
  entry->signature = finding->signature, entry->kind = finding->kind, entry->earlier = finding->earlier;
  entry->one = finding->example, entry->answer = finding->answer;
  entry->reply = wf_is_expectation(finding) ? finding->expected : (wf_answer){.status = WF_STATUS_UNRECORDED};
  wf_names_free(&entry->fields);
  wf_names_add_all(&entry->fields, &finding->guilty);
  entry->has_new_case = true;
}

void wf_baseline_add(wf_baseline *baseline, const wf_finding *finding, const char *reason) {
  wf_entry entry = blank_entry();
  entry.id = wf_intern(wf_span_of(finding->id)), entry.title = finding->title, entry.reason = reason;
  entry.lists = wf_lists_of_finding(finding);
  entry.flaky = finding->repeat == WF_FLAKY;
  wf_entry_take_case(&entry, finding);
  WF_PUSH(baseline->entries, baseline->count, entry);
}

// ---- Writing ----

static void put_names(wf_buffer *out, key which, const wf_names *set) {
  size_t start = out->size;
  if (!set->count) return;
  wf_buffer_printf(out, "%s:", keys[which]);
  for (size_t i = 0; i < set->count; i++) {
    if (out->size - start + strlen(set->items[i]) >= LINE_WIDTH)
      start = out->size, wf_buffer_text(out, "\n   ");
    wf_buffer_text(out, " ");
    wf_buffer_escaped(out, wf_span_of(set->items[i]));
  }
  wf_buffer_text(out, "\n");
}

// Blanks at either end of a statement are part of it, and would be lost.
static void put_row(wf_buffer *out, key which, wf_span row) {
  wf_buffer_printf(out, "%s: ", keys[which]);
  for (size_t i = 0; i < row.size; i++) {
    bool at_an_end = row.data[i] == ' ' && (i + 1 == row.size || row.data[i - 1] == '\t');
    wf_buffer_add(out, at_an_end             ? wf_span_of("\\x20")
                       : row.data[i] == '\t' ? wf_span_of(" ")
                                             : (wf_span){row.data + i, 1});
  }
  wf_buffer_text(out, "\n");
}

static void put_answer(wf_buffer *out, key which, const wf_answer *answer) {
  wf_buffer row = {0};
  wf_write_answer(&row, answer);
  if (wf_has_opinion(answer)) put_row(out, which, wf_span_trim(wf_buffer_span(&row)));
  wf_buffer_free(&row);
}

static void put_case(wf_buffer *out, const wf_entry *entry) {
  wf_buffer row = {0};
  if (*entry->signature) wf_buffer_printf(out, "signature: %s\n", entry->signature);
  wf_buffer_printf(out, "kind: %s\n", wf_verdict_name(entry->kind));
  for (wf_span rest = wf_span_of(entry->earlier); rest.size;) put_row(out, EARLIER, wf_span_cut(&rest, '\n'));
  wf_write_case(&row, &entry->one);
  put_row(out, CASE, wf_buffer_span(&row));
  put_answer(out, ANSWER, &entry->answer);
  put_answer(out, REPLY, &entry->reply);
  put_names(out, FIELDS, &entry->fields);
  wf_buffer_free(&row);
}

static void put_lists(wf_buffer *out, const wf_entry *entry) {
  for (key which = GPUS; is_list(which); which++) put_names(out, which, list_of(entry, which));
}

static void put_new_entry(wf_buffer *out, const wf_entry *entry) {
  wf_buffer_printf(out, "\nfinding: %s ", entry->id);
  wf_buffer_tamed(out, wf_span_of(entry->title));
  wf_buffer_text(out, "\n");
  put_case(out, entry);
  put_lists(out, entry);
  wf_buffer_printf(out, "%sreason:%s%s\n", entry->flaky ? "flaky: yes\n" : "", *entry->reason ? " " : "",
                   entry->reason);
}

// What has changed takes the place of the first of its old lines.
static void put_old_entry(wf_buffer *out, const wf_entry *entry) {
  key latest = KEY_COUNT;
  wf_span first = {0};
  bool has_case = false, has_lists = false;
  for (size_t i = 0; i < entry->line_count; i++) {
    wf_span line = entry->lines[i], value;
    key which = is_comment(line) ? KEY_COUNT : key_in_entry(line, first, &value);
    if (which == FINDING) first = line;
    if (which != KEY_COUNT) latest = which;
    bool is_old_case = entry->has_new_case && latest >= SIGNATURE && latest <= FIELDS,
         is_old_list = entry->has_new_lists && is_list(latest);
    if (is_comment(line) || (!is_old_case && !is_old_list)) {
      wf_buffer_printf(out, "%.*s\n", WF_SPAN_ARGS(line));
    } else if (is_old_case ? !has_case : !has_lists) {
      (is_old_case ? put_case : put_lists)(out, entry);
      *(is_old_case ? &has_case : &has_lists) = true;
    }
  }
  if (entry->has_new_lists && !has_lists) put_lists(out, entry);
}

void wf_baseline_save(const wf_baseline *baseline) {
  const wf_entry *entry = baseline->entries, *end = entry + baseline->count;
  wf_buffer text = {0};
  wf_buffer_text(&text, MARK VERSION "\n");
  for (; entry < end && entry->line_count; entry++)
    if (!entry->is_removed) put_old_entry(&text, entry);
  for (size_t i = 0; i < baseline->ending_count; i++)
    wf_buffer_printf(&text, "%.*s\n", WF_SPAN_ARGS(baseline->ending[i]));
  for (; entry < end; entry++) put_new_entry(&text, entry);
  wf_write_file(baseline->path, wf_buffer_span(&text));
  wf_buffer_free(&text);
}
