#include "oracles/kernels/metadata.h"

#include <errno.h>
#include <stdlib.h>
#include <yaml.h>

#include "oracles/base/map.h"
#include "oracles/base/message_pack.h"
#include "oracles/kernels/notes.h"

// ---- Scalars ----

// The length of the quoted text at the start, as far as it lies in this line.
static size_t quoted_length(wf_span line) {
  size_t at = 1;
  for (const char quote = *line.data; at < line.size; at++) {
    bool is_escape = quote == '"' ? line.data[at] == '\\' : wf_span_starts(wf_span_after(line, at), "''");
    if (!is_escape && line.data[at] == quote) break;
    at += is_escape;
  }
  return at + 1;
}

// A comment of assembly may stand anywhere outside quotes.
static wf_span without_comment(wf_span line) {
  size_t at = 0;
  while (at < line.size) {
    const wf_span rest = wf_span_after(line, at);
    if (*rest.data == ';' || wf_span_starts(rest, "//")) break;
    bool starts_token = !at || strchr(" \t[{,", rest.data[-1]);
    at += starts_token && (*rest.data == '"' || *rest.data == '\'') ? quoted_length(rest) : 1;
  }
  return wf_span_first(line, at);
}

// As in C. Returns what follows the integer, or NULL if there is none.
static const char *read_integer(const char *text, wf_pack_item *out) {
  bool is_negative = *text == '-';
  char *end = NULL;
  errno = 0;
  const uint64_t magnitude = strtoull(text + is_negative, &end, 0);
  *out = (wf_pack_item){is_negative && magnitude ? WF_PACK_NEGATIVE : WF_PACK_UNSIGNED,
                        .number = is_negative ? 0 - magnitude : magnitude};
  bool fits = !errno && (!is_negative || magnitude <= (uint64_t)INT64_MAX + 1);
  return isdigit((unsigned char)text[is_negative]) && fits ? end : NULL;
}

// Whether an assembler may take the text for a float, or for an integer that C lacks, as 0o17.
static bool looks_like_number(const char *text) {
  char *end = NULL;
  (void)strtod(text, &end);
  return !*end || (end > text && end[-1] == '0' && strchr("bBoO", *end));
}

// The type is that of the tag, or else the one that the text has in JSON. LLVM ignores quotes and a key's
// tag, which YAML heeds. No schema of metadata has floats or nulls. So all of those are unclear.
static bool read_scalar(const yaml_event_t *event, bool is_key, wf_pack_item *out) {
  const char *text = (const char *)event->data.scalar.value, *tag = (const char *)event->data.scalar.tag;
  const wf_pack_item string = {WF_PACK_STRING, .text = {text, event->data.scalar.length}};
  const char *end = read_integer(text, out);
  bool is_plain = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE,
       is_true = wf_span_is(string.text, "true");
  if (is_plain && (strchr(text, ';') || strstr(text, "//") || strstr(text, "/*"))) return false;
  if (is_true || wf_span_is(string.text, "false"))
    *out = (wf_pack_item){WF_PACK_BOOLEAN, .number = is_true};
  else if (end != text + string.text.size)
    *out = string;
  if (!tag) return out->type == WF_PACK_STRING ? !looks_like_number(text) : is_plain;
  if (!strcmp(tag, "!str")) *out = string;
  return !is_key && !strcmp(tag, out->type == WF_PACK_STRING    ? "!str"
                                 : out->type == WF_PACK_BOOLEAN ? "!bool"
                                                                : "!int");
}

// ---- YAML as MessagePack ----

typedef struct {
  yaml_parser_t parser;
  yaml_event_t event; // the one in hand, whose type is YAML_NO_EVENT after an error
  bool is_for_pal;
  wf_buffer *out;
} converter;

static yaml_event_type_t advance(converter *from) {
  yaml_event_delete(&from->event);
  (void)yaml_parser_parse(&from->parser, &from->event);
  return from->event.type;
}

static bool convert_value(converter *from, unsigned depth, bool has_registers);

// The key of a register is its number, and may go on with its name, as in '0x2e12 (COMPUTE_PGM_RSRC1)'.
static bool convert_entry(converter *from, unsigned depth, bool is_register, wf_map *keys) {
  wf_pack_item key;
  if (from->event.type != YAML_SCALAR_EVENT || !read_scalar(&from->event, true, &key)) return false;
  if (is_register && key.type == WF_PACK_STRING) {
    const char *end = read_integer(key.text.data, &key);
    if (!end || *end != ' ') return false;
  }
  bool has_registers = from->is_for_pal && wf_span_is(key.text, ".registers");
  wf_pack_scalar(from->out, key);
  return wf_map_add(keys, wf_hash_pack_scalar(key)) && advance(from) &&
         convert_value(from, depth, has_registers);
}

static bool convert_value(converter *from, unsigned depth, bool has_registers) {
  wf_pack_item scalar;
  if (from->event.type == YAML_SCALAR_EVENT)
    return read_scalar(&from->event, false, &scalar) && (wf_pack_scalar(from->out, scalar), true);
  bool is_map = from->event.type == YAML_MAPPING_START_EVENT,
       is_clear = (is_map || from->event.type == YAML_SEQUENCE_START_EVENT) && depth < WF_DEEPEST_METADATA;
  size_t place = wf_begin_pack(from->out, is_map ? WF_PACK_MAP : WF_PACK_ARRAY), count = 0;
  wf_map keys = {0};
  for (; is_clear && advance(from) != (is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT); count++)
    is_clear =
        is_map ? convert_entry(from, depth + 1, has_registers, &keys) : convert_value(from, depth + 1, false);
  wf_end_pack(from->out, place, count);
  wf_map_free(&keys);
  return is_clear;
}

// It has one map, or nothing.
static bool convert_stream(converter *from) {
  if (advance(from) == YAML_STREAM_END_EVENT) return (void)wf_begin_pack(from->out, WF_PACK_MAP), true;
  return advance(from) == YAML_MAPPING_START_EVENT && convert_value(from, 0, false) &&
         advance(from) == YAML_DOCUMENT_END_EVENT && advance(from) == YAML_STREAM_END_EVENT;
}

static bool convert_block(wf_span block, bool is_for_pal, wf_buffer *out) {
  wf_buffer text = {0};
  converter from = {.is_for_pal = is_for_pal, .out = out};
  while (block.size)
    wf_buffer_add(&text, without_comment(wf_span_cut(&block, '\n'))), wf_buffer_text(&text, "\n");
  if (!yaml_parser_initialize(&from.parser)) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  yaml_parser_set_input_string(&from.parser, wf_bytes_of(wf_buffer_span(&text)), text.size);
  bool is_clear = advance(&from) == YAML_STREAM_START_EVENT && convert_stream(&from);
  yaml_event_delete(&from.event), yaml_parser_delete(&from.parser);
  wf_buffer_free(&text);
  return is_clear;
}

// ---- Notes ----

// Each register is followed by its value.
static bool convert_registers(wf_span list, wf_buffer *out) {
  wf_map registers = {0};
  wf_arena texts = {0};
  bool is_clear = true;
  size_t count = 0;
  for (list = without_comment(list); list.size && is_clear; count++) {
    wf_pack_item item;
    const char *end = read_integer(wf_arena_copy(&texts, wf_span_trim(wf_span_cut(&list, ','))).data, &item);
    is_clear =
        end && !*end && item.number <= UINT32_MAX && (count % 2 || wf_map_add(&registers, item.number));
    wf_buffer_number(out, item.number, sizeof(uint32_t));
  }
  wf_map_free(&registers), wf_arena_free(&texts);
  return is_clear && count && count % 2 == 0;
}

bool wf_put_note_of_source(wf_buffer *notes, wf_metadata_kind kind, wf_span text) {
  wf_buffer content = {0};
  bool is_clear = kind == WF_ISA_NAME        ? (wf_buffer_add(&content, text), true)
                  : kind == WF_PAL_REGISTERS ? convert_registers(text, &content)
                                             : convert_block(text, kind == WF_PAL_METADATA, &content);
  wf_put_note(notes,
              kind == WF_ISA_NAME        ? NT_AMD_HSA_ISA_NAME
              : kind == WF_PAL_REGISTERS ? NT_AMD_PAL_METADATA
                                         : NT_AMDGPU_METADATA,
              wf_buffer_span(&content));
  wf_buffer_free(&content);
  return is_clear;
}
