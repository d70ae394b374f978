// LLVM's "Code Coverage Mapping Format" and "Instrumentation Profile Format" describe the sections. llvm-cov
// reads them too, but it takes a second for each set of counts, and locating one finding needs dozens.
#include "oracles/subjects/coverage/regions.h"

#include <md5.h>
#include <stdlib.h>
#include <zlib.h>

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/subjects/coverage/symbols.h"

#define LONGEST_FUNCTION 100000  // lines
#define LONGEST_NAMES (1U << 30) // bytes
#define GAP_BIT (1U << 31)       // in the last column of a region

// The kinds of region, where the format names them.
enum { CODE_REGION = 0, SKIPPED_REGION = 2, BRANCH_REGION = 4 };

// ---- Numbers and strings ----

typedef struct {
  wf_span rest;
  bool *is_bad; // set by a read past the end, or by a value that is out of range
} cursor;

static wf_span take_bytes(cursor *from, uint64_t size) {
  *from->is_bad |= size > from->rest.size;
  wf_span bytes = wf_span_first(from->rest, size);
  from->rest = wf_span_after(from->rest, bytes.size);
  return bytes;
}

static uint64_t take_fixed(cursor *from, size_t size) {
  uint64_t number = 0;
  wf_span bytes = take_bytes(from, size);
  for (size_t i = bytes.size; i--;) number = number << 8 | wf_bytes_of(bytes)[i];
  return number;
}

static uint64_t take_leb128(cursor *from) {
  uint64_t number = 0, byte = 0x80;
  for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7)
    number |= ((byte = take_fixed(from, 1)) & 0x7f) << shift;
  return number;
}

static void align_to_8(cursor *from, wf_span section) {
  size_t padding = (8 - (section.size - from->rest.size) % 8) % 8;
  from->rest = wf_span_after(from->rest, wf_span_first(from->rest, padding).size);
}

// Two sizes and then the bytes, which are compressed unless the second size is 0.
static wf_span take_compressed(cursor *from, wf_arena *arena) {
  uLongf size = take_leb128(from), packed_size = take_leb128(from);
  if (!packed_size) return take_bytes(from, size);
  wf_span packed = take_bytes(from, packed_size);
  char *plain = size < LONGEST_NAMES ? wf_arena_take(arena, size) : NULL;
  *from->is_bad |= !plain || uncompress((Bytef *)plain, &size, wf_bytes_of(packed), packed.size) != Z_OK;
  return *from->is_bad ? (wf_span){0} : (wf_span){plain, size};
}

// Records refer to names, and to lists of files, by the first half of their MD5.
static uint64_t md5_of(wf_span bytes) {
  MD5_CTX state;
  uint8_t digest[MD5_DIGEST_LENGTH];
  MD5Init(&state);
  MD5Update(&state, wf_bytes_of(bytes), bytes.size);
  MD5Final(digest, &state);
  return take_fixed(&(cursor){{(const char *)digest, sizeof digest}, &(bool){false}}, sizeof(uint64_t));
}

// ---- What the functions' records refer to ----

typedef struct {
  wf_line_map *map;
  bool is_bad;
  wf_arena arena;
  wf_span *texts; // symbols, and lists of files
  size_t text_count;
  wf_map text_numbers;   // by MD5; from 1
  wf_map first_counters; // by a function's key; from 1
  size_t counter_count;
} reader;

// The MD5 of a function's name, and the hash of its body.
static uint64_t function_key(uint64_t name, uint64_t body) {
  return wf_hash((wf_span){(const char *)&name, sizeof name}, body);
}

static void add_text(reader *state, uint64_t md5, wf_span text) {
  WF_PUSH(state->texts, state->text_count, text);
  *wf_map_at(&state->text_numbers, md5) = state->text_count;
}

static wf_span text_with(reader *state, uint64_t md5) {
  uint64_t number = wf_map_get(&state->text_numbers, md5);
  state->is_bad |= !number;
  return number ? state->texts[number - 1] : (wf_span){0};
}

static void read_names(reader *state, wf_span section) {
  for (cursor from = {section, &state->is_bad}; from.rest.size && !state->is_bad;) {
    for (wf_span names = take_compressed(&from, &state->arena); names.size;) {
      wf_span name = wf_span_cut(&names, '\1');
      add_text(state, md5_of(name), name);
    }
    while (from.rest.size && !*from.rest.data) (void)take_bytes(&from, 1);
  }
}

// Each translation unit has a header of four words, of which the second is the size of its list of files.
static void read_file_lists(reader *state, wf_span section) {
  for (cursor from = {section, &state->is_bad}; from.rest.size && !state->is_bad;
       align_to_8(&from, section)) {
    uint64_t size = take_fixed(&from, 8) >> 32;
    (void)take_bytes(&from, 8);
    cursor list = {take_bytes(&from, size), &state->is_bad};
    uint64_t md5 = md5_of(list.rest);
    (void)take_leb128(&list); // the number of files
    add_text(state, md5, take_compressed(&list, &state->arena));
  }
}

// The size of these records changes between releases. Each starts with the two words of a function's key, and
// then the distance to its counters, so every word is tried as a start.
static void find_counters(reader *state, wf_elf_section records, wf_elf_section counters) {
  state->counter_count = counters.size / sizeof(uint64_t);
  for (size_t at = 0; at + 3 * sizeof(uint64_t) <= records.bytes.size; at += sizeof(uint64_t)) {
    uint64_t words[3];
    memcpy(words, records.bytes.data + at, sizeof words);
    uint64_t offset = records.address + at + words[2] - counters.address;
    if (offset < counters.size)
      *wf_map_at(&state->first_counters, function_key(words[0], words[1])) = offset / sizeof(uint64_t) + 1;
  }
}

// ---- One function ----

typedef struct {
  reader *state;
  cursor from;
  wf_source_place place;
  size_t first_counter, first_operands, operand_count;
} function;

static wf_count_term term_of(const function *owner, uint64_t code) {
  wf_count_term term = {code & 3, 0};
  if (term.kind == WF_TERM_ZERO) return term;
  bool is_counter = term.kind == WF_TERM_COUNTER;
  size_t index = (code >> 2) + (is_counter ? owner->first_counter : owner->first_operands);
  owner->state->is_bad |=
      is_counter ? index >= owner->state->counter_count : code >> 2 >= owner->operand_count;
  term.index = (uint32_t)index;
  return term;
}

// The first of a function's files has its body, and the others have the macros that it uses.
static const char *take_file(function *owner, wf_span file_list) {
  uint64_t count = take_leb128(&owner->from), index = take_leb128(&owner->from);
  for (uint64_t i = 1; i < count && !owner->state->is_bad; i++) (void)take_leb128(&owner->from);
  cursor list = {file_list, &owner->state->is_bad};
  wf_span path = {0};
  for (uint64_t i = 0; i <= index && !owner->state->is_bad; i++) path = take_bytes(&list, take_leb128(&list));
  return wf_plain_path(path);
}

static void take_operands(function *owner) {
  wf_line_map *map = owner->state->map;
  owner->first_operands = map->operand_count;
  owner->operand_count = take_leb128(&owner->from);
  for (size_t i = 0; i < owner->operand_count && !owner->state->is_bad; i++) {
    struct wf_term_operands operands;
    operands.left = term_of(owner, take_leb128(&owner->from));
    operands.right = term_of(owner, take_leb128(&owner->from));
    WF_PUSH(map->operands, map->operand_count, operands);
  }
}

typedef struct {
  enum { CODE, GAP, SKIPPED, UNCOUNTED } kind; // a gap lies between statements, and comments are skipped
  wf_count_term count;
  unsigned first_line, last_line;
} region;

static region take_region(function *owner, unsigned previous_line) {
  uint64_t head = take_leb128(&owner->from);
  region found = {CODE, term_of(owner, head), 0, 0};
  if (found.count.kind == WF_TERM_ZERO) {
    uint64_t kind = head >> 3;
    if (head & 4) { // the use of a macro
      found.kind = UNCOUNTED;
    } else if (kind == BRANCH_REGION) {
      found.kind = UNCOUNTED;
      for (int side = 0; side < 2; side++) (void)take_leb128(&owner->from);
    } else if (kind != CODE_REGION) {
      found.kind = SKIPPED;
      owner->state->is_bad |= kind != SKIPPED_REGION;
    }
  }
  found.first_line = previous_line + (unsigned)take_leb128(&owner->from);
  (void)take_leb128(&owner->from); // the first column
  found.last_line = found.first_line + (unsigned)take_leb128(&owner->from);
  if (take_leb128(&owner->from) & GAP_BIT) found.kind = GAP;
  return found;
}

static void add_piece(function *owner, unsigned line, wf_count_term count, bool continues) {
  wf_code_piece piece = {{owner->place.file, owner->place.function, line}, count, continues};
  WF_PUSH(owner->state->map->pieces, owner->state->map->piece_count, piece);
}

// A line has a piece for each region that starts on it, and one for the innermost that goes on from the line
// before. A region comes before those inside it, and the first is the whole body.
static void take_regions(function *owner) {
  uint64_t count = take_leb128(&owner->from);
  region body = take_region(owner, 0), each = body;
  size_t lines = body.last_line - body.first_line + 1;
  if ((owner->state->is_bad |= lines > LONGEST_FUNCTION)) return;
  region *innermost = wf_allocate(lines, sizeof *innermost);
  for (uint64_t i = 0; i < count && !owner->state->is_bad; i++) {
    if (i) each = take_region(owner, each.first_line);
    if (each.kind == UNCOUNTED || each.last_line > body.last_line) continue;
    if (each.kind == CODE) add_piece(owner, each.first_line, each.count, false);
    for (unsigned line = each.first_line + (each.kind != SKIPPED); line <= each.last_line; line++)
      innermost[line - body.first_line] = each;
  }
  for (unsigned i = 1; i < lines; i++)
    if (innermost[i].kind != SKIPPED) add_piece(owner, body.first_line + i, innermost[i].count, true);
  free(innermost);
}

// A static function's name has its file and a semicolon before it.
static const char *name_of(wf_span symbol) {
  const char *separator = symbol.size ? memrchr(symbol.data, ';', symbol.size) : NULL;
  if (!separator && symbol.size) separator = memrchr(symbol.data, ':', symbol.size); // before clang 18
  return wf_plain_function_name(wf_span_after(symbol, separator ? (size_t)(separator - symbol.data) + 1 : 0));
}

// A function that the compiler has not emitted has a record, and no counters.
static void read_functions(reader *state, wf_span section) {
  for (cursor from = {section, &state->is_bad}; from.rest.size && !state->is_bad;
       align_to_8(&from, section)) {
    uint64_t name = take_fixed(&from, 8), size = take_fixed(&from, 4), body = take_fixed(&from, 8),
             files = take_fixed(&from, 8),
             first = wf_map_get(&state->first_counters, function_key(name, body));
    function owner = {state, {take_bytes(&from, size), &state->is_bad}, .first_counter = first - 1};
    if (!first) continue;
    owner.place =
        (wf_source_place){take_file(&owner, text_with(state, files)), name_of(text_with(state, name)), 0};
    if (wf_is_system_header(owner.place.file)) continue;
    take_operands(&owner);
    take_regions(&owner);
  }
}

bool wf_map_regions(Elf *file, wf_line_map *out) {
  reader state = {.map = out};
  read_names(&state, wf_section_named(file, "__llvm_prf_names").bytes);
  read_file_lists(&state, wf_section_named(file, "__llvm_covmap").bytes);
  find_counters(&state, wf_section_named(file, "__llvm_prf_data"),
                wf_section_named(file, WF_REGION_COUNTERS));
  read_functions(&state, wf_section_named(file, WF_REGION_RECORDS).bytes);
  wf_line_map_sort(out);
  wf_map_free(&state.text_numbers);
  wf_map_free(&state.first_counters);
  wf_arena_free(&state.arena);
  free(state.texts);
  return !state.is_bad && out->piece_count;
}
