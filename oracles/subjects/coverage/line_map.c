#include "oracles/subjects/coverage/line_map.h"

#include <stdlib.h>

#include "oracles/subjects/coverage/symbols.h"

void wf_put_source_place(wf_buffer *out, const wf_source_place *place) {
  wf_buffer_tamed(out, wf_span_of(place->file));
  wf_buffer_printf(out, ":%u%s", place->line, *place->function ? " in " : "");
  wf_buffer_tamed(out, wf_span_of(place->function));
}

static int64_t evaluate(const wf_line_map *map, wf_count_term term, const uint64_t *counts) {
  if (term.kind == WF_TERM_ZERO) return 0;
  if (term.kind == WF_TERM_COUNTER) return (int64_t)counts[term.index];
  int64_t left = evaluate(map, map->operands[term.index].left, counts),
          right = evaluate(map, map->operands[term.index].right, counts);
  return term.kind == WF_TERM_SUM ? left + right : left - right;
}

// A crash in the middle of a function can make a difference negative.
uint64_t wf_times_run(const wf_line_map *map, const wf_code_piece *piece, const uint64_t *counts) {
  int64_t times = evaluate(map, piece->count, counts);
  return times > 0 ? (uint64_t)times : 0;
}

static int compare_pieces(const void *a, const void *b) {
  const wf_source_place *first = &((const wf_code_piece *)a)->place,
                        *second = &((const wf_code_piece *)b)->place;
  if (first->file != second->file) return strcmp(first->file, second->file);
  return (first->line > second->line) - (first->line < second->line);
}

void wf_line_map_sort(wf_line_map *map) {
  if (map->piece_count) qsort(map->pieces, map->piece_count, sizeof *map->pieces, compare_pieces);
}

const wf_code_piece *wf_piece_at(const wf_line_map *map, const char *file, unsigned line) {
  const wf_code_piece key = {.place = {file, .line = line}};
  if (!map->piece_count) return NULL;
  const wf_code_piece *piece = bsearch(&key, map->pieces, map->piece_count, sizeof key, compare_pieces);
  while (piece && piece > map->pieces && !compare_pieces(piece - 1, &key)) piece--;
  return piece;
}

size_t wf_pieces_on_line(const wf_line_map *map, const wf_code_piece *first) {
  const wf_code_piece *end = first + 1;
  while (end < map->pieces + map->piece_count && !compare_pieces(first, end)) end++;
  return (size_t)(end - first);
}

bool wf_has_line_run(const wf_line_map *map, const wf_code_piece *first, const uint64_t *counts) {
  for (size_t i = wf_pieces_on_line(map, first); i--;)
    if (wf_times_run(map, &first[i], counts)) return true;
  return false;
}

// An edge in inlined code also stands for each call that it was inlined at.
static void add_edge(void *context, size_t index, wf_source_place place) {
  wf_line_map *map = context;
  if (place.line && !wf_is_system_header(place.file))
    WF_PUSH(map->pieces, map->piece_count,
            ((wf_code_piece){place, {WF_TERM_COUNTER, (uint32_t)index}, false}));
}

wf_line_map wf_map_edges(const char *path, const uint64_t *addresses, size_t count) {
  wf_line_map map = {.is_of_edges = true};
  wf_symbolize(path, addresses, count, add_edge, &map);
  wf_line_map_sort(&map);
  return map;
}

void wf_line_map_free(wf_line_map *map) {
  free(map->pieces);
  free(map->operands);
  *map = (wf_line_map){0};
}
