#include "oracles/code/listing/listing.h"

#include <stdlib.h>

#include "isa/gcn/vgpr_msb.h"
#include "isa/kernel/descriptor.h"
#include "isa/text/writer.h"
#include "oracles/base/files.h"
#include "oracles/judge/departures.h"

#define WORD 4
#define COMMENT_COLUMN 60
#define HEADER_LINE 32 // bytes
#define LINE_ROOM 2048
#define BLOCK (1 << 15) // of text, between writes

// A byte for each word of a section. Code that is not aligned has no labels, and its branches show numbers.
typedef enum { STARTS = 1, IS_TARGET = 2, IS_BRANCH = 4 } mark;

static void set_mark(uint8_t *marks, size_t offset, mark bit) {
  if (offset % WORD == 0) marks[offset / WORD] |= (uint8_t)bit;
}
static bool has_mark(const uint8_t *marks, size_t offset, mark bit) {
  return marks[offset / WORD] & bit && offset % WORD == 0;
}

// Steps through the bytes from one symbol to the next, since no instruction runs across a symbol.
typedef struct {
  const wf_section *section;
  const wf_target *target;
  wf_unit *unit;
  size_t offset, size; // of the current item
  size_t end;
  size_t padding_end; // the next relocation, if any: llvm-mc misplaces a .reloc that counts back over a .zero
  bool is_padding;    // words of zeros, where those are no valid instruction
  wf_outcome outcome;
  wf_vgpr_msbs msbs;
} walk;

__attribute__((always_inline)) static inline bool step(walk *at) {
  at->offset += at->size;
  if (at->offset >= at->end) return false;
  const uint8_t *bytes = wf_bytes_of(at->section->bytes) + at->offset;
  size_t room = at->end - at->offset, zeros = 0;
  at->outcome = wf_decode(at->target, bytes, room, at->unit);
  at->size = at->outcome <= WF_ILLEGAL ? at->unit->size : room < WORD ? room : WORD;
  while (at->outcome != WF_VALID && zeros < room && at->offset + zeros < at->padding_end && !bytes[zeros])
    zeros++;
  at->is_padding = zeros / WORD > 1;
  if (at->is_padding) at->size = zeros - zeros % WORD;
  return true;
}

static inline bool branch_target(const walk *at, size_t *out) {
  int64_t distance = 0;
  if (at->outcome != WF_VALID || !wf_branch_distance(at->unit, &distance)) return false;
  *out = at->offset + (size_t)distance;
  return *out < at->section->bytes.size;
}

static bool assembles_back(const walk *at, wf_span text) {
  if (at->outcome != WF_VALID || wf_inexpressible_bits(at->unit, NULL) ||
      wf_departs_in_print(at->target, text))
    return false;
  if (!wf_ignored_bits(at->unit, NULL)) return true;
  wf_unit again;
  uint8_t bytes[WF_MAX_BYTES];
  return wf_parse(at->target, text.data, text.size, NULL, &again, NULL) == WF_ASSEMBLED &&
         wf_encode(&again, bytes) == at->size &&
         !memcmp(bytes, at->section->bytes.data + at->offset, at->size);
}

static uint32_t word_at(const uint8_t *bytes) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline char *put_items(char *to, const walk *at, const char *prefix, const char *separator) {
  const uint8_t *bytes = wf_bytes_of(at->section->bytes) + at->offset;
  size_t size = at->size;
  for (size_t i = 0; size % WORD && i < size; i++)
    to = wf_put_digits(wf_put_text(i ? wf_put_text(to, separator) : to, prefix), bytes[i], 2);
  if (size % WORD) return to;
  to = wf_put_word(wf_put_text(to, prefix), word_at(bytes));
  for (size_t i = WORD; i < size; i += WORD)
    to = wf_put_word(wf_put_text(wf_put_text(to, separator), prefix), word_at(bytes + i));
  return to;
}

static char *put_label(char *to, const wf_listing *listing, const wf_section *section, size_t offset) {
  return wf_put_hex(PUT(wf_put_decimal(PUT(to, ".L"), listing->section_count), "_"),
                    section->address + offset);
}

static inline char *put_place(char *to, char *start, const walk *at) {
  memset(to, ' ', COMMENT_COLUMN);
  to = to < start + COMMENT_COLUMN - 1 ? start + COMMENT_COLUMN - 1 : to;
  uint64_t address = at->section->address + at->offset;
  to = address >> 32 ? wf_put_digits(PUT(to, " // "), address >> 32, 4) : PUT(to, " // 0000");
  return put_items(PUT(wf_put_word(to, (uint32_t)address), ": "), at, "", " ");
}

// The text of an instruction, if there is one, has been written from `start` to `end`.
static char *put_as_data(char *start, const char *end, const wf_listing *listing, const walk *at) {
  char text[LINE_ROOM];
  size_t length = (size_t)(wf_put(text, start, (size_t)(end - start)) - text);
  char *to = put_items(at->size % WORD ? PUT(start, ".byte ") : PUT(start, ".long "), at, "0x", ", ");
  if (!listing->bare) to = put_place(to, start, at);
  return length ? wf_put(PUT(to, " ; "), text, length) : to;
}

static char *put_effects(char *to, const walk *at) {
  wf_effects effects;
  if (wf_has_vgpr_msbs(at->target))
    wf_effects_with_msbs(at->unit, at->msbs, &effects);
  else if (!wf_effects_of(at->unit, &effects))
    return to;
  return to + wf_print_effects(at->target, &effects, to);
}

// `to` has room for WF_MAX_TEXT and a line.
static inline char *put_line(char *to, const wf_listing *listing, const walk *at, const uint8_t *marks) {
  char *start = listing->bare ? to : PUT(to, "\t");
  if (at->is_padding) return PUT(wf_put_decimal(PUT(start, ".zero "), at->size), "\n");
  size_t length = at->outcome > WF_ILLEGAL ? 0
                  : listing->fields        ? wf_print_fields(at->unit, start)
                  : at->msbs               ? wf_print_with_msbs(at->unit, at->msbs, start)
                                           : wf_print(at->unit, start);
  size_t target = 0;
  to = start + length;
  if (!length || (listing->exact && !assembles_back(at, (wf_span){start, length}))) {
    to = put_as_data(start, to, listing, at);
  } else {
    if (marks && has_mark(marks, at->offset, IS_BRANCH) && branch_target(at, &target) &&
        has_mark(marks, target, STARTS))
      to = put_label((char *)memrchr(start, ' ', length) + 1, listing, at->section, target);
    if (listing->effects && listing->fields) to = put_effects(PUT(to, " "), at);
    if (!listing->bare) to = put_place(to, start, at);
  }
  if (listing->effects && !listing->fields && at->outcome == WF_VALID) to = put_effects(PUT(to, " ; "), at);
  if (at->outcome == WF_ILLEGAL && !listing->fields)
    to = wf_put_text(PUT(to, " ; illegal: "), wf_rule_text(at->unit));
  return PUT(to, "\n");
}

static void flush(wf_listing *listing) {
  wf_output(wf_buffer_span(&listing->text));
  listing->text.size = 0;
}

static void mark_code(walk at, uint8_t *marks) {
  for (size_t target = 0; step(&at);) {
    set_mark(marks, at.offset, STARTS);
    if (branch_target(&at, &target))
      set_mark(marks, at.offset, IS_BRANCH), set_mark(marks, target, IS_TARGET);
  }
}

// Code that no instruction falls into has the VGPR bits of a branch before it that leads there, or else 0.
static void follow_msbs(walk *at, wf_map *at_targets) {
  size_t target = 0;
  if (at->outcome > WF_ILLEGAL) return;
  at->msbs = wf_vgpr_msbs_after(at->unit, at->msbs);
  if (at->msbs && branch_target(at, &target)) *wf_map_at(at_targets, target) = at->msbs;
  if (!wf_falls_through(at->unit)) at->msbs = (wf_vgpr_msbs)wf_map_get(at_targets, at->offset + at->size);
}

// What a listing carries from one symbol of a section to the next.
typedef struct {
  const uint8_t *marks;
  size_t relocations; // how many are listed
  wf_map msbs;        // by the offset of a branch's target
  wf_vgpr_msbs last_msbs;
} progress;

static size_t next_relocation(const wf_section *section, const progress *done) {
  return done->relocations < section->relocation_count ? section->relocations[done->relocations].offset
                                                       : SIZE_MAX;
}

static void list_relocations(wf_listing *listing, const wf_section *section, progress *done, size_t end) {
  while (next_relocation(section, done) < end)
    wf_list_relocation(listing, &section->relocations[done->relocations++], end);
}

// Lines are written straight into the buffer, until a block is full or a relocation is due.
static void list_code(wf_listing *listing, walk at, progress *done) {
  const uint8_t *marks = done->marks;
  bool has_msbs = wf_has_vgpr_msbs(at.target);
  at.msbs = done->last_msbs;
  for (bool is_left = true; is_left;) {
    if (listing->text.size > BLOCK) flush(listing);
    char *to = wf_buffer_extend(&listing->text, BLOCK + LINE_ROOM + WF_MAX_TEXT);
    size_t relocation = at.padding_end = next_relocation(at.section, done);
    for (const char *full = to + BLOCK;
         to < full && at.offset + at.size <= relocation && (is_left = step(&at));) {
      if (marks && has_mark(marks, at.offset, IS_TARGET))
        to = PUT(put_label(to, listing, at.section, at.offset), ":\n");
      to = put_line(to, listing, &at, marks);
      if (has_msbs) follow_msbs(&at, &done->msbs);
    }
    listing->text.size = (size_t)(to - listing->text.data);
    if (is_left) list_relocations(listing, at.section, done, at.offset + at.size);
  }
  done->last_msbs = at.msbs;
}

// Whether the symbol is a descriptor, with no other symbol inside it.
static bool is_whole_descriptor(const wf_listing *listing, const wf_symbol *symbol, wf_extent part) {
  return symbol && symbol->kernel && part.code - part.start == WF_DESCRIPTOR_SIZE &&
         wf_family_of(listing->target.gpu)->has_llvm_mc;
}

static void list_header(wf_listing *listing, const wf_section *section, const wf_symbol *symbol,
                        wf_extent part) {
  if (part.start < part.code)
    wf_list_comment(listing, "", symbol->kernel ? "a part of a descriptor" : "amd_kernel_code_t");
  for (walk at = {section, .offset = part.start}; at.offset < part.code; at.offset += at.size) {
    char line[LINE_ROOM];
    at.size = part.code - at.offset < HEADER_LINE ? part.code - at.offset : HEADER_LINE;
    char *end = put_items(at.size % WORD ? PUT(line, "\t.byte ") : PUT(line, "\t.long "), &at, "0x", ", ");
    wf_buffer_add(&listing->text, (wf_span){line, (size_t)(PUT(end, "\n") - line)});
  }
}

size_t wf_count_inexact(const wf_target *target, const wf_section *section) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  size_t count = 0;
  for (size_t i = 0; i <= section->symbol_count && !wf_family_of(target->gpu)->has_programs; i++) {
    wf_extent part = wf_extent_before(section, i);
    walk at = {section, target, &unit, part.code, .end = part.end, .padding_end = SIZE_MAX};
    while (step(&at))
      count += at.outcome != WF_VALID || !assembles_back(&at, (wf_span){text, wf_print(&unit, text)});
  }
  return count;
}

// Lists a symbol, which may be NULL, and what it starts with. A descriptor makes its own relocation.
static void list_start(wf_listing *listing, const wf_section *section, const wf_symbol *symbol,
                       wf_extent part, progress *done) {
  if (is_whole_descriptor(listing, symbol, part)) {
    wf_list_descriptor(listing, symbol->kernel, wf_bytes_of(section->bytes) + part.start, true);
    while (next_relocation(section, done) < part.code) done->relocations++;
  } else if (symbol) {
    wf_list_symbol(listing, symbol->name);
    list_header(listing, section, symbol, part);
    list_relocations(listing, section, done, part.code);
  }
}

// The first pass finds the labels, and the second writes.
void wf_list_section(wf_listing *listing, const wf_section *section) {
  bool has_programs = wf_family_of(listing->target.gpu)->has_programs;
  uint8_t *marks = has_programs || listing->bare || listing->fields
                       ? NULL
                       : wf_allocate(section->bytes.size / WORD + 1, 1);
  progress done = {.marks = marks};
  for (int pass = marks ? 1 : 2; pass <= 2; pass++) {
    wf_target target = listing->target;
    wf_unit unit;
    for (size_t i = 0; i <= section->symbol_count; i++) {
      const wf_symbol *symbol = i ? &section->symbols[i - 1] : NULL;
      wf_extent part = wf_extent_before(section, i);
      if (symbol && !has_programs && listing->follows_waves)
        target = wf_with_wave_size(&target, symbol->wave_size);
      if (symbol && symbol->wave_size) done.last_msbs = 0; // a kernel starts here
      walk at = {section, &target, &unit, part.code, .end = part.end, .padding_end = SIZE_MAX};
      if (pass == 2) list_start(listing, section, symbol, part, &done);
      if (has_programs) {
        wf_list_programs(listing, (wf_span){section->bytes.data + part.code, part.end - part.code},
                         section->address + part.code);
        list_relocations(listing, section, &done, part.end);
      } else if (pass == 1) {
        mark_code(at, marks);
      } else {
        list_code(listing, at, &done);
      }
    }
  }
  listing->section_count++;
  wf_map_free(&done.msbs);
  free(marks);
}

void wf_listing_finish(wf_listing *listing) {
  flush(listing);
  wf_buffer_free(&listing->text);
  wf_map_free(&listing->labels), wf_map_free(&listing->owners);
}
