#include "oracles/cases/inputs.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/names.h"
#include "oracles/cases/packed.h"
#include "oracles/cases/patterns.h"
#include "oracles/cases/recording.h"

#define LONGEST_LINE ((size_t)1 << 20)
#define LONGEST_KERNEL_LINE ((size_t)64 << 20)

bool wf_unpack_cases(wf_span packed, wf_case_sink sink) {
  wf_packed cursor;
  if (!wf_packed_open(&cursor, wf_bytes_of(packed), packed.size)) return false;
  wf_case one = {cursor.kind == WF_PACKED_BYTES ? WF_DIS : WF_ASM, wf_machine_of(&cursor.target), {0}};
  while (wf_packed_next(&cursor)) {
    one.input = (wf_span){(const char *)cursor.input, cursor.size};
    if (cursor.size) sink.take(sink.context, &one, NULL);
  }
  return true;
}

bool wf_pack_case(wf_buffer *packed, const wf_case *one) {
  if (one->verb > WF_ASM || (one->verb == WF_ASM && wf_span_find(one->input, "\n"))) return false;
  if (!packed->size)
    wf_packed_header(one->verb == WF_DIS ? WF_PACKED_BYTES : WF_PACKED_TEXT, &one->machine->target,
                     (uint8_t *)wf_buffer_extend(packed, WF_PACKED_HEADER));
  else if (one->verb == WF_ASM)
    wf_buffer_text(packed, "\n");
  wf_buffer_add(packed, one->input);
  return true;
}

// Whether the words at the start of `rest` are a status, and then bytes or a dash.
static bool starts_with_reply(wf_span rest) {
  wf_span status = wf_span_word(&rest), bytes = wf_span_word(&rest);
  wf_status each = WF_STATUS_OK;
  while (each < WF_STATUS_UNRECORDED && !wf_span_is(status, wf_status_name(each))) each++;
  size_t digits = 0;
  while (digits < bytes.size && isxdigit(wf_bytes_of(bytes)[digits])) digits++;
  return each < WF_STATUS_UNRECORDED && bytes.size && (digits == bytes.size || wf_span_is(bytes, "-"));
}

// A row that was typed with blanks between its columns.
static wf_span with_tabs(wf_span row, wf_arena *arena) {
  wf_buffer text = {0};
  for (int i = 0; i < 3; i++)
    wf_buffer_printf(&text, "%.*s\t", WF_SPAN_ARGS(wf_first_word(row))), (void)wf_span_word(&row);
  wf_span rest = row;
  while (rest.size && !starts_with_reply(rest)) (void)wf_span_word(&rest);
  wf_buffer_add(&text, wf_span_trim(wf_span_first(row, row.size - rest.size)));
  for (int i = 0; i < 2 && rest.size; i++)
    wf_buffer_printf(&text, "\t%.*s", WF_SPAN_ARGS(wf_first_word(rest))), (void)wf_span_word(&rest);
  if (rest.size) wf_buffer_printf(&text, "\t%.*s", WF_SPAN_ARGS(rest));
  wf_span kept = wf_arena_copy(arena, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

// Whether a row starts with a verb, and goes on with what could be a GPU and its features.
static bool starts_like_case(wf_span row) {
  wf_span verb = wf_span_word(&row), cpu = wf_span_word(&row);
  return wf_verb_named(verb, &(wf_verb){WF_DIS}) && cpu.size && row.size && strchr("+-", *row.data);
}

static const char *read_row(wf_span row, wf_arena *arena, wf_case_sink sink) {
  wf_case one;
  wf_answer expected;
  bool is_kernel = wf_verb_named(wf_first_word(row), &one.verb) && wf_is_kernel_case(&one);
  if (row.size > (is_kernel ? LONGEST_KERNEL_LINE : LONGEST_LINE))
    return is_kernel ? "the line is longer than 64 MiB" : "the line is longer than 1 MiB";
  if (!wf_span_find(wf_span_trim(row), "\t") && starts_like_case(row)) row = with_tabs(row, arena);
  const char *why = wf_read_case(&row, arena, &one);
  bool has_reply = wf_span_trim(row).size > 0;
  if (!why && has_reply) {
    while (row.data[row.size - 1] == '\t') row.size--; // as spreadsheets leave them
    why = wf_read_answer(row, one.verb, arena, &expected);
  }
  if (!why) sink.take(sink.context, &one, has_reply ? &expected : NULL);
  return why;
}

const char *wf_read_rows(wf_span text, wf_case_sink sink, size_t *line) {
  wf_arena arena = {0};
  const char *why = NULL;
  for (*line = 0; text.size && !why;) {
    wf_span row = wf_span_cut(&text, '\n'), content = wf_span_trim(row);
    if (++*line % 1024 == 0) wf_arena_free(&arena);
    if (wf_span_starts(content, WF_CASE_FILE_MARK) &&
        !wf_reads_version(wf_span_after(content, strlen(WF_CASE_FILE_MARK))))
      why = "the file's format is newer than this wavefuzz";
    if (content.size && *content.data != '#')
      why = read_row(wf_span_after(row, (size_t)(content.data - row.data)), &arena, sink);
  }
  wf_arena_free(&arena);
  return why;
}

typedef struct {
  wf_case_reader reader;
  bool in_folder;
} reading;

static bool has_ending(const char *path, const char *ending) {
  return strlen(path) >= strlen(ending) && !strcmp(path + strlen(path) - strlen(ending), ending);
}

static bool is_own_output(const char *path) {
  static const char *const names[] = {"/summary.json", "/finding.json", "/report.html", "/report.txt",
                                      "/coverage.txt", "/answers.zst",  "/answered.txt"};
  for (size_t i = 0; i < WF_COUNT(names); i++)
    if (has_ending(path, names[i])) return true;
  return false;
}

char *wf_kernel_file_name(const wf_case *one) { return wf_text("%016" PRIx64 ".tsv", wf_case_hash(one)); }

// A file with any row that is meant for a case is held to the format, so that a mistake in it is not passed
// over.
bool wf_is_meant_for_cases(const char *path, wf_span text) {
  while (text.size) {
    wf_span row = wf_span_trim(wf_span_cut(&text, '\n'));
    if (starts_like_case(row) || wf_span_starts(row, "dis\tgfx") || wf_span_starts(row, "asm\tgfx") ||
        wf_span_starts(row, WF_CASE_FILE_MARK))
      return true;
  }
  return has_ending(path, ".tsv");
}

static void start_file(const wf_case_reader *reader, const char *recorded_subject) {
  if (reader->start_file) reader->start_file(reader->sink.context, recorded_subject);
}

typedef struct {
  wf_case_sink sink;
  bool has_case;
} watched_sink;

static void pass_on(void *context, const wf_case *one, const wf_answer *expected) {
  watched_sink *watched = context;
  watched->has_case = true;
  watched->sink.take(watched->sink.context, one, expected);
}

// A file with no case is named, unless it is one of the empty files that the engines leave in a corpus.
static void read_text(const reading *reading, const char *path, wf_buffer *file) {
  const wf_case_reader *to = &reading->reader;
  watched_sink watched = {to->sink, false};
  size_t line = 0;
  wf_normalize_text(file);
  bool is_for_cases = !reading->in_folder || wf_is_meant_for_cases(path, wf_buffer_span(file));
  const char *why =
      is_for_cases ? wf_read_rows(wf_buffer_span(file), (wf_case_sink){pass_on, &watched}, &line) : NULL;
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s:%zu: %s", path, line, why);
  if (!watched.has_case && to->take_other && (is_for_cases || file->size))
    to->take_other(to->sink.context, path);
}

static void read_file(void *context, const char *path) {
  const reading *reading = context;
  const wf_case_reader *to = &reading->reader;
  if (reading->in_folder && is_own_output(path)) return;
  if (to->take_whole && to->take_whole(to->sink.context, path, reading->in_folder)) return;
  wf_buffer file = wf_read_file(path);
  if (wf_is_recording(wf_buffer_span(&file)) || has_ending(path, ".zst")) {
    wf_recording recording;
    size_t line = 0;
    const char *why = wf_recording_open(wf_buffer_span(&file), &recording);
    if (!why) start_file(to, wf_intern(recording.name));
    if (why || (why = wf_read_rows(recording.rows, to->sink, &line)))
      wf_die(WF_EXIT_BAD_INPUT, "cannot use the recording %s: %s", path, why);
    wf_buffer_free(&recording.text);
  } else {
    start_file(to, NULL);
    wf_packed packed;
    if (!wf_packed_open(&packed, (uint8_t *)file.data, file.size))
      read_text(reading, path, &file);
    else if (packed.kind == WF_PACKED_BYTES || !to->skips_packed_text)
      (void)wf_unpack_cases(wf_buffer_span(&file), to->sink);
  }
  wf_buffer_free(&file);
}

void wf_read_case_files(const char *path, wf_case_reader reader) {
  wf_each_file(path, read_file, &(reading){reader, wf_is_folder(path)});
}

void wf_read_cases(const char *path, wf_case_sink sink) {
  wf_read_case_files(path, (wf_case_reader){.sink = sink});
}
