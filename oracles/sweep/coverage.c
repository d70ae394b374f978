#include "oracles/sweep/coverage.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "oracles/base/map.h"
#include "oracles/base/process.h"

#define HEADER "# wavefuzz-coverage 1"
#define MOST_ROWS 8192
#define MOST_GPUS 128
#define MOST_TRIED 512

typedef _Atomic uint32_t classes[WF_PLACES]; // a bit for each

typedef struct {
  atomic_size_t pairs, points;
  atomic_bool counts[MOST_GPUS];
  classes rows[MOST_GPUS][MOST_ROWS];
} reached;

// A row is an opcode and a form of one name, in whatever mode.
typedef struct {
  uint16_t *row_of; // by pair number, from 1
  struct origin {
    wf_target target;
    size_t example;
  } * origins;
  size_t count;
  wf_map by_name;
} layout;

struct wf_coverage {
  reached *shared;
  layout layouts[MOST_GPUS];
  const wf_gpu *latest;
  size_t latest_index;
  wf_map possible; // by shape number and place
};

wf_coverage *wf_coverage_open(void) {
  wf_coverage *coverage = wf_allocate(1, sizeof *coverage);
  coverage->shared = wf_share(sizeof(reached));
  return coverage;
}

void wf_coverage_close(wf_coverage *coverage) {
  if (!coverage) return;
  for (size_t i = 0; i < MOST_GPUS; i++) {
    free(coverage->layouts[i].row_of);
    free(coverage->layouts[i].origins);
    wf_map_free(&coverage->layouts[i].by_name);
  }
  wf_unshare(coverage->shared, sizeof(reached));
  wf_map_free(&coverage->possible);
  free(coverage);
}

static void put_pair(wf_buffer *out, const wf_unit *unit) {
  const char *second = wf_second_mnemonic(unit);
  wf_buffer_printf(out, "%s%s%s %s", wf_mnemonic(unit), *second ? "::" : "", second, wf_form(unit));
}

static void put_row_name(wf_buffer *out, const wf_unit *unit) {
  wf_buffer_printf(out, "%s ", wf_format(unit));
  put_pair(out, unit);
}

static void lay_out(layout *to, const wf_gpu *gpu) {
  wf_target modes[WF_MAX_MODES];
  wf_buffer name = {0};
  to->row_of = wf_allocate(wf_pair_limit(), sizeof *to->row_of);
  for (size_t mode = 0, count = wf_gpu_modes(gpu, modes); mode < count; mode++)
    for (size_t i = 0; i < wf_example_count(&modes[mode]); i++) {
      wf_unit unit;
      if (!wf_example(&modes[mode], i, &unit) || to->row_of[wf_pair_number(&unit)]) continue;
      name.size = 0;
      put_row_name(&name, &unit);
      uint64_t *row = wf_map_at(&to->by_name, wf_hash(wf_buffer_span(&name), 0));
      if (!*row && to->count == MOST_ROWS)
        wf_die(WF_EXIT_CANNOT_RUN, "%s has too many opcodes and forms", gpu->name);
      if (!*row) {
        WF_PUSH(to->origins, to->count, ((struct origin){modes[mode], i}));
        *row = to->count;
      }
      to->row_of[wf_pair_number(&unit)] = (uint16_t)*row;
    }
  wf_buffer_free(&name);
}

static size_t index_of(wf_coverage *coverage, const wf_gpu *gpu) {
  if (gpu == coverage->latest) return coverage->latest_index;
  size_t index = 0;
  while (wf_gpu_at(index) != gpu) index++;
  if (!coverage->layouts[index].row_of) lay_out(&coverage->layouts[index], gpu);
  coverage->shared->counts[index] = true;
  coverage->latest = gpu;
  return coverage->latest_index = index;
}

void wf_coverage_include(wf_coverage *coverage, const wf_gpu *gpu) { (void)index_of(coverage, gpu); }

static bool mark(reached *to, _Atomic uint32_t *row, size_t place, uint32_t bits) {
  if (!(bits & ~atomic_load_explicit(&row[place], memory_order_relaxed))) return false;
  bits &= ~atomic_fetch_or(&row[place], bits);
  *(place ? &to->points : &to->pairs) += (size_t)__builtin_popcount(place ? bits : bits & 1);
  return true;
}

bool wf_coverage_note(wf_coverage *coverage, const wf_unit *unit) {
  size_t gpu = index_of(coverage, unit->target.gpu);
  wf_point points[WF_MAX_POINTS];
  bool is_new = false;
  for (size_t i = 0, count = wf_points(unit, points); i < count; i++) {
    size_t row = coverage->layouts[gpu].row_of[points[i].pair];
    if (row)
      is_new |= mark(coverage->shared, coverage->shared->rows[gpu][row - 1], points[i].place,
                     1U << points[i].class_number);
  }
  return is_new;
}

bool wf_coverage_has(wf_coverage *coverage, const wf_unit *unit) {
  size_t gpu = index_of(coverage, unit->target.gpu);
  wf_point points[WF_MAX_POINTS];
  for (size_t i = 0, count = wf_points(unit, points); i < count; i++) {
    size_t row = coverage->layouts[gpu].row_of[points[i].pair];
    if (!row || !(coverage->shared->rows[gpu][row - 1][points[i].place] >> points[i].class_number & 1))
      return false;
  }
  return true;
}

wf_growth wf_coverage_now(const wf_coverage *coverage) {
  return (wf_growth){0, coverage->shared->pairs, coverage->shared->points};
}

static uint32_t classes_at(const wf_unit *unit, uint32_t pair, size_t place) {
  wf_point points[WF_MAX_POINTS];
  uint32_t found = 0;
  for (size_t i = 0, count = wf_points(unit, points); i < count; i++)
    if (points[i].pair == pair && points[i].place == place) found |= 1U << points[i].class_number;
  return found;
}

// The classes that one field of the plain example can be given.
static uint32_t possible_classes(wf_coverage *coverage, const wf_unit *plain, uint64_t shape, size_t place) {
  uint64_t *known = wf_map_at(&coverage->possible, shape << 8 | place);
  if (*known) return (uint32_t)*known;
  wf_field field;
  wf_field_peek(plain, place - 1, &field);
  *known = UINT64_C(1) << 32;
  for (uint64_t i = 0; i <= MOST_TRIED && i <= field.mask; i++) {
    bool is_plain_scalar = i > 8 && i < 96;
    bool is_plain_vector = i > 264 && i < MOST_TRIED - 130;
    if ((is_plain_scalar || is_plain_vector) && i % 32) continue;
    wf_unit changed;
    wf_copy(&changed, plain);
    uint64_t value = field.mask > MOST_TRIED && i >= MOST_TRIED - 1 ? field.mask - i % 2 : i;
    if (wf_field_set(&changed, place - 1, value) == WF_VALID)
      *known |= classes_at(&changed, wf_pair_number(plain), place);
  }
  return (uint32_t)*known;
}

static void add_points(wf_format_coverage *to, const char *field, uint32_t reached_classes,
                       uint32_t all_classes) {
  size_t at = 0, points = (size_t)__builtin_popcount(reached_classes),
         all = (size_t)__builtin_popcount(all_classes);
  while (at < to->field_count && to->fields[at].name != field && strcmp(to->fields[at].name, field) != 0)
    at++;
  if (at == to->field_count) WF_PUSH(to->fields, to->field_count, ((wf_field_coverage){.name = field}));
  to->points += points, to->fields[at].points += points;
  to->all_points += all, to->fields[at].all_points += all;
}

static void add_row(wf_coverage *coverage, wf_format_coverage *to, const wf_unit *plain,
                    const _Atomic uint32_t *row) {
  wf_buffer name = {0};
  put_pair(&name, plain);
  size_t length = name.size;
  to->all_pairs++;
  to->pairs += row[0] & 1;
  if (!(row[0] & 1)) (void)wf_names_add(&to->missing, name.data);
  for (uint32_t rules = row[0] >> 1; rules; rules &= rules - 1) {
    const char *rule = wf_rule_name(&plain->target, (unsigned)__builtin_ctz(rules) + 1);
    if (rule) (void)wf_names_add(&to->rules, rule);
  }
  uint32_t shape = wf_shape_number(plain);
  for (size_t place = 1, count = wf_field_count(plain); place < WF_PLACES && place <= count; place++) {
    uint32_t have = row[place], all = have | possible_classes(coverage, plain, shape, place);
    wf_field field;
    wf_field_peek(plain, place - 1, &field);
    add_points(to, field.name, have, all);
    if (have == all || !(row[0] & 1) || to->partial.count >= WF_MOST_PARTIAL) continue;
    name.size = length;
    wf_buffer_printf(&name, " %s", field.name);
    (void)wf_names_add(&to->partial, name.data);
  }
  wf_buffer_free(&name);
}

void wf_coverage_visit(wf_coverage *coverage,
                       void (*visit)(void *context, const wf_gpu *gpu, const wf_format_coverage *format),
                       void *context) {
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    if (!coverage->shared->counts[gpu]) continue;
    const layout *rows = &coverage->layouts[index_of(coverage, wf_gpu_at(gpu))];
    wf_format_coverage *formats = NULL;
    size_t count = 0;
    for (size_t row = 0; row < rows->count; row++) {
      wf_unit plain;
      (void)wf_example(&rows->origins[row].target, rows->origins[row].example, &plain);
      size_t at = 0;
      while (at < count && formats[at].name != wf_format(&plain)) at++;
      if (at == count) WF_PUSH(formats, count, ((wf_format_coverage){.name = wf_format(&plain)}));
      add_row(coverage, &formats[at], &plain, coverage->shared->rows[gpu][row]);
    }
    for (size_t i = 0; i < count; i++) {
      visit(context, wf_gpu_at(gpu), &formats[i]);
      wf_names_free(&formats[i].missing);
      wf_names_free(&formats[i].partial);
      wf_names_free(&formats[i].rules);
      free(formats[i].fields);
    }
    free(formats);
  }
}

void wf_coverage_write(wf_coverage *coverage, wf_buffer *out) {
  wf_buffer_text(out, HEADER "\n");
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    if (!coverage->shared->counts[gpu]) continue;
    const layout *rows = &coverage->layouts[index_of(coverage, wf_gpu_at(gpu))];
    wf_buffer_printf(out, "%s\n", wf_gpu_at(gpu)->name);
    for (size_t row = 0; row < rows->count; row++) {
      const _Atomic uint32_t *bits = coverage->shared->rows[gpu][row];
      wf_unit plain;
      if (!bits[0] || !wf_example(&rows->origins[row].target, rows->origins[row].example, &plain)) continue;
      put_row_name(out, &plain);
      for (size_t place = 0; place < WF_PLACES && bits[place]; place++)
        wf_buffer_printf(out, "%c%" PRIx32, place ? ' ' : '\t', (uint32_t)bits[place]);
      wf_buffer_text(out, "\n");
    }
  }
}

// A row that these tables do not have is passed over.
const char *wf_coverage_read(wf_coverage *coverage, wf_span text) {
  if (!wf_span_is(wf_span_cut(&text, '\n'), HEADER))
    return "it is not coverage in a format that this wavefuzz reads";
  size_t gpu = MOST_GPUS;
  while (text.size) {
    wf_span line = wf_span_cut(&text, '\n'), name = wf_span_cut(&line, '\t');
    if (!line.size) {
      const wf_machine *machine = wf_machine_named(name, (wf_span){0});
      gpu = machine->known ? index_of(coverage, machine->target.gpu) : MOST_GPUS;
    }
    uint64_t row = gpu < MOST_GPUS ? wf_map_get(&coverage->layouts[gpu].by_name, wf_hash(name, 0)) : 0;
    for (size_t place = 0; row && line.size && place < WF_PLACES; place++) {
      wf_span word = wf_span_cut(&line, ' ');
      char *end = NULL;
      uint32_t bits = (uint32_t)strtoul(word.data, &end, 16);
      if (end != word.data + word.size) return "it is damaged";
      (void)mark(coverage->shared, coverage->shared->rows[gpu][row - 1], place, bits);
    }
  }
  return NULL;
}
