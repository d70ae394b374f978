#include "triage/gate/entries.h"

#include <stdlib.h>
#include <strings.h>

#include "oracles/base/files.h"
#include "triage/gate/old_titles.h"

#define MARK "# wavefuzz-baseline "
#define VERSION '3'

// The keys from SIGNATURE on are those of versions 1 and 2.
typedef enum {
  FINDING,
  EARLIER,
  CASE,
  ANSWER,
  REPLY,
  ROWS,
  FLAKY,
  REASON,
  SIGNATURE,
  KIND,
  FIELDS,
  GPUS,
  MODES,
  OPCODES,
  FORMS,
  EXCEPT,
  KEY_COUNT
} key;

static const char *const keys[KEY_COUNT] = {"finding", "earlier", "case",      "answer", "reply",  "rows",
                                            "flaky",   "reason",  "signature", "kind",   "fields", "gpus",
                                            "modes",   "opcodes", "forms",     "except"};

static bool is_of_example(key which) { return which >= EARLIER && which <= REPLY; }
static bool is_of_old_rule(key which) { return which >= SIGNATURE && which < KEY_COUNT; }
static bool can_go_on(key which) { return which == REASON || (is_of_old_rule(which) && which != KIND); }

static wf_names *list_of(wf_old_rule *rule, key which) {
  return (wf_names *const[]){&rule->fields,  &rule->gpus,  &rule->modes,
                             &rule->opcodes, &rule->forms, &rule->except}[which - FIELDS];
}

wf_entry *wf_entries_add(wf_entries *file) {
  wf_entry next = {.title = "",
                   .reason = "",
                   .signature = "",
                   .earlier = "",
                   .answer.status = WF_STATUS_UNRECORDED,
                   .reply.status = WF_STATUS_UNRECORDED,
                   .old_rule = {"", WF_VERDICT_COUNT}};
  WF_PUSH(file->items, file->count, next);
  return &file->items[file->count - 1];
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
  wf_old_rule *rule = &entry->old_rule;
  wf_case before;
  entry->has_old_rule |= is_of_old_rule(which);
  switch (which) {
  case FINDING:
    entry->name = wf_intern(cut_word(&value)), entry->title = wf_intern(value);
    return *entry->name ? NULL : "the finding has no name";
  case CASE:
    return entry->one.machine ? "this entry has a case already" : wf_read_case(&row, arena, &entry->one);
  case REPLY: return wf_read_answer(with_tabs(value, 3, arena), entry->one.verb, arena, &entry->reply);
  case EARLIER:
    entry->earlier = joined(entry->earlier, "", row, "\n");
    return wf_read_case(&row, arena, &before);
  case ANSWER: return wf_read_answer(with_tabs(value, 3, arena), entry->one.verb, arena, &entry->answer);
  case ROWS: return NULL; // it is only for people to read
  case FLAKY: return read_flag(value, &entry->flaky);
  case REASON: entry->reason = joined(entry->reason, " ", value, ""); return NULL;
  case SIGNATURE: rule->signature = joined(rule->signature, " ", value, ""); return NULL;
  case KIND:
    return (rule->kind = wf_verdict_named(value)) == WF_VERDICT_COUNT ? "this is not the name of a verdict"
                                                                      : NULL;
  default: add_words(list_of(rule, which), value, which == GPUS); return NULL;
  }
}

static void end_entry(wf_entries *file, const char *path) {
  wf_entry *entry = file->count ? &file->items[file->count - 1] : NULL;
  if (entry && !entry->one.machine)
    wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the entry %s has no case", path, entry->line, entry->name);
  if (entry && !wf_old_rule_prepare(&entry->old_rule, entry->one.machine))
    wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the signature of the entry %s is malformed", path, entry->line,
           entry->name);
  if (entry && !wf_has_opinion(&entry->answer) && !*entry->old_rule.signature)
    wf_read_old_title(entry->title, &entry->one, &entry->old_rule.given);
}

// Returns false if the line does not state a version.
static bool read_version(wf_entries *file, wf_span line, const char *path, size_t number) {
  line = wf_span_trim(line);
  if (!wf_span_starts(line, MARK)) return false;
  wf_span version = wf_span_trim(wf_span_after(line, strlen(MARK)));
  if (version.size != 1 || *version.data < '1' || *version.data > VERSION)
    wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: the file's format is newer than this wavefuzz", path, number);
  file->has_rows_beside |= *version.data == VERSION;
  return true;
}

wf_entries wf_entries_read(const char *path) {
  wf_entries file = {.text = wf_read_file(path)};
  key latest = KEY_COUNT;
  wf_span first = {0};
  size_t number = 1;
  wf_normalize_text(&file.text);
  for (wf_span rest = wf_buffer_span(&file.text); rest.size; number++) {
    wf_span line = wf_span_cut(&rest, '\n'), value;
    if (read_version(&file, line, path, number)) continue;
    WF_PUSH(file.ending, file.ending_count, line);
    if (is_comment(line)) continue;
    key which = key_in_entry(line, first, &value);
    if (which == FINDING) {
      end_entry(&file, path);
      wf_entries_add(&file)->line = number;
      first = line;
    }
    if (which != KEY_COUNT || !is_blank(*line.data) || !can_go_on(latest)) latest = which;
    const char *why =
        !file.count ? "a baseline's first entry starts with `finding:`"
        : latest == KEY_COUNT
            ? "expected one of finding, earlier, case, answer, reply, rows, flaky and reason, and a colon"
            : read_value(&file.items[file.count - 1], latest, value, &file.arena);
    if (why) wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: %s", path, number, why);
    wf_entry *entry = &file.items[file.count - 1];
    for (size_t i = 0; i < file.ending_count; i++) WF_PUSH(entry->lines, entry->line_count, file.ending[i]);
    file.ending_count = 0;
  }
  end_entry(&file, path);
  return file;
}

void wf_entries_free(wf_entries *file) {
  for (wf_entry *entry = file->items; entry < file->items + file->count; entry++) {
    wf_old_rule_free(&entry->old_rule);
    free(entry->lines);
  }
  free(file->items);
  free(file->ending);
  wf_buffer_free(&file->text);
  wf_arena_free(&file->arena);
}

// ---- Writing ----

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

static void put_example(wf_buffer *out, const wf_entry *entry) {
  wf_buffer row = {0};
  for (wf_span rest = wf_span_of(entry->earlier); rest.size;) put_row(out, EARLIER, wf_span_cut(&rest, '\n'));
  wf_write_case(&row, &entry->one);
  put_row(out, CASE, wf_buffer_span(&row));
  put_answer(out, ANSWER, &entry->answer);
  put_answer(out, REPLY, &entry->reply);
  wf_buffer_free(&row);
}

static void put_count(wf_buffer *out, const wf_entry *entry) {
  wf_buffer_printf(out, "%s: %zu\n", keys[ROWS], entry->row_count);
}

static void put_new_entry(wf_buffer *out, const wf_entry *entry) {
  wf_buffer_printf(out, "\nfinding: %s ", entry->name);
  wf_buffer_tamed(out, wf_span_of(entry->title));
  wf_buffer_text(out, "\n");
  put_example(out, entry);
  put_count(out, entry);
  wf_buffer_printf(out, "%sreason:\n", entry->flaky ? "flaky: yes\n" : "");
}

// A new example takes the place of the first line of the old one. The count comes after the example.
static void put_entry_as_written(wf_buffer *out, const wf_entry *entry) {
  key latest = KEY_COUNT;
  wf_span first = {0};
  size_t after_example = 0;
  wf_buffer text = {0};
  for (size_t i = 0; i < entry->line_count; i++) {
    wf_span line = entry->lines[i], value;
    key which = is_comment(line) ? KEY_COUNT : key_in_entry(line, first, &value);
    if (which == FINDING) first = line;
    if (which != KEY_COUNT) latest = which;
    bool is_outdated = latest == ROWS || (is_of_example(latest) && entry->has_new_example) ||
                       (is_of_old_rule(latest) && !entry->has_old_rule);
    if (is_comment(line) || !is_outdated)
      wf_buffer_printf(&text, "%.*s\n", WF_SPAN_ARGS(line));
    else if (is_of_example(latest) && !after_example)
      put_example(&text, entry);
    if (is_of_example(which)) after_example = text.size;
  }
  wf_buffer_add(out, wf_span_first(wf_buffer_span(&text), after_example));
  wf_buffer_add(out, (wf_span){first.data, (size_t)(wf_span_trim(first).data - first.data)});
  put_count(out, entry);
  wf_buffer_add(out, wf_span_after(wf_buffer_span(&text), after_example));
  wf_buffer_free(&text);
}

wf_buffer wf_entries_text(const wf_entries *file) {
  const wf_entry *entry = file->items, *end = entry + file->count;
  wf_buffer text = {0};
  wf_buffer_printf(&text, MARK "%c\n", VERSION);
  for (; entry < end && entry->line_count; entry++)
    if (!entry->is_removed) put_entry_as_written(&text, entry);
  for (size_t i = 0; i < file->ending_count; i++)
    wf_buffer_printf(&text, "%.*s\n", WF_SPAN_ARGS(file->ending[i]));
  for (; entry < end; entry++) put_new_entry(&text, entry);
  return text;
}
