// Which lines of a subject's source each of its counters stands for.
#ifndef WF_LINE_MAP_H
#define WF_LINE_MAP_H

#include "oracles/base/memory.h"

// The texts live for ever.
typedef struct {
  const char *file, *function;
  unsigned line;
} wf_source_place;

#define WF_MOST_PLACES 8

typedef struct {
  wf_source_place items[WF_MOST_PLACES];
  size_t count;
} wf_places;

// FILE:LINE in FUNCTION
void wf_put_source_place(wf_buffer *out, const wf_source_place *place);

// How often some code has run, as clang encodes it: nothing, a counter, or a sum or difference of two such
// terms.
typedef struct {
  enum { WF_TERM_ZERO, WF_TERM_COUNTER, WF_TERM_DIFFERENCE, WF_TERM_SUM } kind;
  uint32_t index; // of the counter, or of the two operands in the map
} wf_count_term;

// Code on one line that runs as a whole. The line `return a ? b : c;` has three pieces.
typedef struct {
  wf_source_place place;
  wf_count_term count;
  bool continues; // it only goes on from the line before
} wf_code_piece;

typedef struct {
  wf_code_piece *pieces; // by file and line
  size_t piece_count;
  struct wf_term_operands {
    wf_count_term left, right;
  } * operands;
  size_t operand_count;
  bool is_of_edges; // so a line may also have code that no piece counts, as the condition of `if (a) return`
} wf_line_map;

// How often the piece has run, given the values of the counters.
uint64_t wf_times_run(const wf_line_map *map, const wf_code_piece *piece, const uint64_t *counts);

// The first piece on this line, or NULL. `file` is one of the map's own texts, or interned.
const wf_code_piece *wf_piece_at(const wf_line_map *map, const char *file, unsigned line);

// These two take the first piece of a line.
size_t wf_pieces_on_line(const wf_line_map *map, const wf_code_piece *first);
bool wf_has_line_run(const wf_line_map *map, const wf_code_piece *first, const uint64_t *counts);

// A map with a piece for each line that SanitizerCoverage has an edge on. Counter i counts the edge at
// addresses[i] of the ELF file.
wf_line_map wf_map_edges(const char *path, const uint64_t *addresses, size_t count);

void wf_line_map_sort(wf_line_map *map);
void wf_line_map_free(wf_line_map *map);

#endif
