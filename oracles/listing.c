#include "oracles/listing.h"

#include <stdlib.h>

#include "isa/lexer.h"
#include "isa/writer.h"
#include "oracles/base/files.h"
#include "oracles/departures.h"

#define WORD 4
#define COMMENT_COLUMN 60
#define LINE_ROOM 2048

enum { STARTS = 1, IS_TARGET = 2, IS_BRANCH = 4 }; // for each byte of a section

// Steps through a section. No instruction runs across a symbol.
typedef struct {
  const wf_listing *listing;
  const wf_section *section;
  wf_target target;
  size_t offset, size;           // of the current item
  size_t symbol, symbols_passed; // those at the offset
  bool is_instruction;
  bool is_padding; // words of zeros, where those are no valid instruction
  wf_outcome outcome;
  wf_unit unit;
} walk;

static inline bool step(walk *at) {
  const wf_section *section = at->section;
  at->offset += at->size;
  if (at->offset >= section->bytes.size) return false;
  at->symbol = at->symbols_passed;
  for (; at->symbols_passed < section->symbol_count &&
         section->symbols[at->symbols_passed].offset <= at->offset;
       at->symbols_passed++)
    if (at->listing->follows_waves)
      at->target = wf_with_wave_size(&at->target, section->symbols[at->symbols_passed].wave_size);
  size_t room = (at->symbols_passed < section->symbol_count ? section->symbols[at->symbols_passed].offset
                                                            : section->bytes.size) -
                at->offset;
  at->outcome = wf_decode(&at->target, wf_bytes_of(section->bytes) + at->offset, room, &at->unit);
  at->is_instruction = at->outcome <= WF_ILLEGAL;
  at->size = at->is_instruction ? at->unit.size : room < WORD ? room : WORD;
  size_t zeros = 0;
  while (at->outcome != WF_VALID && zeros < room && !section->bytes.data[at->offset + zeros]) zeros++;
  at->is_padding = zeros / WORD > 1;
  if (at->is_padding) at->size = zeros - zeros % WORD;
  return true;
}

static bool branch_target(const walk *at, size_t *out) {
  int64_t distance = 0;
  if (at->outcome != WF_VALID || !wf_branch_distance(&at->unit, &distance)) return false;
  *out = at->offset + (size_t)distance;
  return *out < at->section->bytes.size;
}

static bool assembles_back(const walk *at, wf_span text) {
  if (at->outcome != WF_VALID || wf_inexpressible_bits(&at->unit, NULL) ||
      wf_find_departure(at->target.gpu, text, true))
    return false;
  if (!wf_ignored_bits(&at->unit, NULL)) return true;
  wf_unit again;
  uint8_t bytes[WF_MAX_BYTES];
  return wf_parse(&at->target, text.data, text.size, NULL, &again, NULL) == WF_ASSEMBLED &&
         wf_encode(&again, bytes) == at->size &&
         !memcmp(bytes, at->section->bytes.data + at->offset, at->size);
}

static uint32_t word_at(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline char *put_items(char *to, const walk *at, const char *prefix, const char *separator) {
  const uint8_t *bytes = wf_bytes_of(at->section->bytes) + at->offset;
  size_t width = at->size % WORD ? 1 : WORD;
  for (size_t i = 0; i < at->size; i += width) {
    to = wf_put_text(i ? wf_put_text(to, separator) : to, prefix);
    to = width == WORD ? wf_put_word(to, word_at(bytes + i)) : wf_put_digits(to, bytes[i], 2);
  }
  return to;
}

static char *put_label(char *to, const walk *at, size_t offset) {
  return wf_put_hex(PUT(wf_put_decimal(PUT(to, ".L"), at->listing->section_count), "_"),
                    at->section->address + offset);
}

static char *put_statement(char *to, const walk *at, const uint8_t *marks, wf_span text, bool as_text) {
  if (!as_text) return put_items(at->size % WORD ? PUT(to, ".byte ") : PUT(to, ".long "), at, "0x", ", ");
  size_t target = 0;
  if (!marks || !(marks[at->offset] & IS_BRANCH) || !branch_target(at, &target) || !(marks[target] & STARTS))
    return wf_put(to, text.data, text.size);
  while (text.data[text.size - 1] != ' ') text.size--;
  return put_label(wf_put(to, text.data, text.size), at, target);
}

static char *put_line(char *to, const walk *at, const uint8_t *marks) {
  const wf_listing *listing = at->listing;
  char room[WF_MAX_TEXT], *start = listing->bare ? to : PUT(to, "\t");
  if (at->is_padding) return PUT(wf_put_decimal(PUT(start, ".zero "), at->size), "\n");
  wf_span text = {room, !at->is_instruction ? 0
                        : listing->fields   ? wf_print_fields(&at->unit, room)
                                            : wf_print(&at->unit, room)};
  bool as_text = at->is_instruction && (!listing->exact || assembles_back(at, text));
  to = put_statement(start, at, marks, text, as_text);
  if (!listing->bare) {
    memset(to, ' ', COMMENT_COLUMN);
    if (to < start + COMMENT_COLUMN - 1) to = start + COMMENT_COLUMN - 1;
    uint64_t address = at->section->address + at->offset;
    to = wf_put_word(wf_put_digits(PUT(to, " // "), address >> 32, 4), (uint32_t)address);
    to = put_items(PUT(to, ": "), at, "", " ");
  }
  if (at->is_instruction && !as_text) to = wf_put(PUT(to, " ; "), text.data, text.size);
  if (at->outcome == WF_ILLEGAL && !listing->fields)
    to = wf_put_text(PUT(to, " ; illegal: "), wf_rule_text(&at->unit));
  return PUT(to, "\n");
}

static void put_name(wf_listing *listing, const char *before, const char *name, const char *after) {
  wf_buffer_text(&listing->text, before);
  wf_buffer_escaped(&listing->text, wf_span_of(name));
  wf_buffer_text(&listing->text, after);
}

void wf_list_comment(wf_listing *listing, const char *before, const char *name) {
  wf_buffer_text(&listing->text, "// ");
  put_name(listing, before, name, "\n");
}

static bool is_one_word(const char *name) {
  wf_lexer lexer;
  wf_lex_start(&lexer, name, strlen(name), NULL);
  return lexer.kind == TOKEN_WORD && lexer.length == strlen(name);
}

// A second section of one name, or one with an odd name, needs a number to stand apart.
void wf_list_heading(wf_listing *listing, const wf_section *section) {
  bool plain = is_one_word(section->name),
       first = wf_map_add(&listing->labels, wf_hash_text(section->name, 0));
  wf_buffer_printf(&listing->text, "\n\t.section %s,\"ax\",@progbits", plain ? section->name : ".text");
  if (!plain || !first) wf_buffer_printf(&listing->text, ",unique,%zu", listing->section_count);
  wf_buffer_text(&listing->text, "\n");
}

static void put_symbol(wf_listing *listing, const char *name) {
  bool usable = is_one_word(name) && *name != '.' &&
                (!listing->exact || wf_map_add(&listing->labels, wf_hash_text(name, 0)));
  put_name(listing, usable ? "\n" : "\n// ", name, ":\n");
}

static void flush(wf_listing *listing) {
  wf_output(wf_buffer_span(&listing->text));
  listing->text.size = 0;
}

// An R600 program does not run across a symbol either.
static void list_programs(wf_listing *listing, const wf_section *section) {
  for (size_t i = 0, start = 0; i <= section->symbol_count; i++) {
    size_t end = i < section->symbol_count ? section->symbols[i].offset : section->bytes.size;
    wf_list_programs(listing, (wf_span){section->bytes.data + start, end - start}, section->address + start);
    if (i < section->symbol_count) put_symbol(listing, section->symbols[i].name);
    start = end;
  }
}

void wf_list_section(wf_listing *listing, const wf_section *section) {
  if (wf_is_r600(listing->target.gpu)) {
    list_programs(listing, section);
    listing->section_count++;
    return;
  }
  const walk start = {.listing = listing, .section = section, .target = listing->target};
  uint8_t *marks = listing->bare || listing->fields ? NULL : wf_allocate(section->bytes.size, 1);
  for (walk at = start; marks && step(&at);) {
    size_t target = 0;
    marks[at.offset] |= STARTS;
    if (!branch_target(&at, &target)) continue;
    marks[at.offset] |= IS_BRANCH;
    marks[target] |= IS_TARGET;
  }
  for (walk at = start; step(&at);) {
    for (size_t i = at.symbol; i < at.symbols_passed; i++) put_symbol(listing, section->symbols[i].name);
    char *end = wf_buffer_extend(&listing->text, LINE_ROOM);
    if (marks && marks[at.offset] & IS_TARGET) end = PUT(put_label(end, &at, at.offset), ":\n");
    listing->text.size = (size_t)(put_line(end, &at, marks) - listing->text.data);
    if (listing->text.size > 1 << 16) flush(listing);
  }
  listing->section_count++;
  free(marks);
}

void wf_listing_finish(wf_listing *listing) {
  flush(listing);
  wf_buffer_free(&listing->text);
  wf_map_free(&listing->labels);
}
