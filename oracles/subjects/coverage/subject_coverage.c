#include "oracles/subjects/coverage/subject_coverage.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "oracles/base/process.h"
#include "oracles/subjects/coverage/regions.h"
#include "oracles/subjects/coverage/symbols.h"

static void *share_in_file(int descriptor, size_t size) {
  void *memory = ftruncate(descriptor, (off_t)size)
                     ? MAP_FAILED
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory == MAP_FAILED) wf_die(WF_EXIT_CANNOT_RUN, "cannot get shared memory: %s", strerror(errno));
  return memory;
}

// Each job opens its subject anew, and finds here what its parent has made.
static void share_totals(wf_subject_coverage *coverage) {
  static struct totals {
    const char *subject;
    pid_t owner;
    int descriptor;
    const wf_run_totals *counts;
  } * all;
  static size_t count;
  size_t index = 0;
  while (index < count && all[index].subject != coverage->path) index++;
  if (index == count) {
    int descriptor = wf_scratch_file();
    const wf_run_totals *counts = share_in_file(descriptor, sizeof *counts);
    WF_PUSH(all, count, ((struct totals){coverage->path, getpid(), descriptor, counts}));
  }
  coverage->totals = all[index].counts;
  (void)snprintf(coverage->monitor->totals_path, sizeof coverage->monitor->totals_path, "/proc/%d/fd/%d",
                 (int)all[index].owner, all[index].descriptor);
}

static wf_elf_array array_in(Elf *file, const char *name, size_t item_size) {
  wf_elf_section section = wf_section_named(file, name);
  return (wf_elf_array){section.address, section.size / item_size};
}

wf_subject_coverage *wf_subject_coverage_open(const char *path, double timeout) {
  Elf *file = wf_map_elf(path);
  wf_elf_array edges = array_in(file, "__sancov_cntrs", 1),
               places = array_in(file, "__sancov_pcs", 2 * sizeof(uintptr_t)), regions = {0};
  if (wf_section_named(file, WF_REGION_RECORDS).size)
    regions = array_in(file, WF_REGION_COUNTERS, sizeof(uint64_t));
  (void)elf_end(file);
  if (!edges.count || edges.count != places.count) return NULL;
  if (edges.count > WF_MOST_COUNTERS || regions.count > WF_MOST_COUNTERS)
    wf_die(WF_EXIT_CANNOT_RUN, "%s has more than %d coverage counters", path, WF_MOST_COUNTERS);

  wf_subject_coverage *coverage = wf_allocate(1, sizeof *coverage);
  coverage->path = wf_intern(wf_span_of(path));
  coverage->descriptor = wf_scratch_file();
  coverage->setting = wf_text(WF_MONITOR_VARIABLE "=/proc/%d/fd/%d", (int)getpid(), coverage->descriptor);
  wf_monitor *monitor = coverage->monitor = share_in_file(coverage->descriptor, sizeof *monitor);
  monitor->edges = edges;
  monitor->edge_places = places;
  monitor->region_counts = regions;
  monitor->timeout = timeout;
  share_totals(coverage);
  return coverage;
}

void wf_subject_coverage_close(wf_subject_coverage *coverage) {
  if (!coverage) return;
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
    wf_forget_discoveries(&coverage->discoveries[verb]);
  wf_cases_free(&coverage->failed_warm_ups);
  wf_line_map_free(&coverage->lines);
  wf_map_free(&coverage->address_numbers);
  wf_unshare(coverage->monitor, sizeof *coverage->monitor);
  (void)close(coverage->descriptor);
  free(coverage->frames_at);
  free(coverage->setting);
  free(coverage);
}

const wf_line_map *wf_subject_lines(wf_subject_coverage *coverage) {
  const wf_monitor *monitor = coverage->monitor;
  if (coverage->has_lines) return &coverage->lines;
  coverage->has_lines = true;
  if (!monitor->region_counts.count) {
    coverage->lines = wf_map_edges(coverage->path, monitor->edge_addresses, monitor->edges.count);
    return &coverage->lines;
  }
  Elf *file = wf_map_elf(coverage->path);
  if (!wf_map_regions(file, &coverage->lines))
    wf_die(WF_EXIT_CANNOT_RUN, "cannot read the coverage mapping of %s; build it with clang 14 to 22",
           coverage->path);
  (void)elf_end(file);
  return &coverage->lines;
}

void wf_monitor_whole_run(wf_subject_coverage *coverage, double timeout) {
  coverage->monitor->run = (wf_monitored_run){0};
  coverage->monitor->timeout = timeout;
  *coverage->monitor->last_line = 0;
}

size_t wf_edges_reached(const wf_subject_coverage *coverage) {
  size_t count = 0;
  for (size_t i = 0; i < coverage->monitor->edges.count; i++) count += coverage->totals->is_taken[i];
  return count;
}

// ---- One case ----

// No breaker may spare it.
static void ask_one(wf_subject *subject, const wf_case *one, wf_answer *answer, wf_arena *arena) {
  subject->ask(subject, (wf_limits){subject->timeout, &(wf_breaker){0}}, one, 1, answer, arena);
}

uint64_t *wf_profile_case(wf_subject *subject, const wf_case *one) {
  const wf_line_map *map = wf_subject_lines(subject->coverage);
  wf_monitor *monitor = subject->coverage->monitor;
  size_t counters = monitor->region_counts.count ? monitor->region_counts.count : monitor->edges.count;
  memset(monitor->counts, 0, counters * sizeof *monitor->counts);
  wf_arena arena = {0};
  if (subject->coverage->run_bare && !wf_is_kernel_case(one))
    subject->coverage->run_bare(subject, one);
  else
    ask_one(subject, one, &(wf_answer){0}, &arena);
  wf_arena_free(&arena);
  uint64_t *times = wf_allocate(map->piece_count, sizeof *times);
  for (size_t i = 0; i < map->piece_count; i++)
    times[i] = wf_times_run(map, &map->pieces[i], subject->coverage->monitor->counts);
  return times;
}

// Line tables give inlined functions no class, and the regions do.
static wf_source_place with_full_name(wf_subject_coverage *coverage, wf_source_place place) {
  const wf_code_piece *piece = coverage->monitor->region_counts.count
                                   ? wf_piece_at(wf_subject_lines(coverage), place.file, place.line)
                                   : NULL;
  if (piece) place.function = piece->place.function;
  return place;
}

static void add_frame(void *context, size_t index, wf_source_place place) {
  wf_places *frames = (wf_places *)context + index;
  bool is_runtime = strstr(place.file, "compiler-rt/") || !strcmp(place.function, "__ubsan_on_report");
  if (!place.line || is_runtime || wf_is_system_header(place.file)) return;
  frames->count += frames->count < WF_MOST_PLACES;
  frames->items[frames->count - 1] = place; // the last is the function that the others are inlined into
}

// Starting the symbolizer takes longer than twenty crashes do, so each address is looked up once.
static void look_up_addresses(wf_subject_coverage *coverage, const uint64_t *addresses, size_t count) {
  uint64_t unknown[WF_MOST_FRAMES];
  size_t first = coverage->address_count, total = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t *number = wf_map_at(&coverage->address_numbers, addresses[i]);
    if (*number) continue;
    unknown[total++] = addresses[i];
    WF_PUSH(coverage->frames_at, coverage->address_count, (wf_places){0});
    *number = coverage->address_count;
  }
  if (total) wf_symbolize(coverage->path, unknown, total, add_frame, coverage->frames_at + first);
}

wf_places wf_name_stack(wf_subject_coverage *coverage, const wf_raw_stack *raw) {
  size_t depth = raw->depth < WF_MOST_FRAMES ? raw->depth : WF_MOST_FRAMES;
  wf_places stack = {0};
  for (size_t i = 0; i < depth && stack.count < WF_MOST_PLACES; i++) {
    if (!wf_map_get(&coverage->address_numbers, raw->frames[i]))
      look_up_addresses(coverage, raw->frames, depth);
    const wf_places *frames =
        &coverage->frames_at[wf_map_get(&coverage->address_numbers, raw->frames[i]) - 1];
    bool drops_inlined = raw->is_of_loop && !i && frames->count;
    for (size_t k = drops_inlined ? frames->count - 1 : 0; k < frames->count && stack.count < WF_MOST_PLACES;
         k++)
      stack.items[stack.count++] = with_full_name(coverage, frames->items[k]);
  }
  return stack;
}

// The optimizer may give several checks of a function one call, so the check's own line is the better one.
wf_places wf_stack_of_case(wf_subject *subject, const wf_case *one, wf_answer *answer, wf_arena *arena) {
  wf_subject_coverage *coverage = subject->coverage;
  wf_monitored_run *run = &coverage->monitor->run;
  *run = (wf_monitored_run){0};
  coverage->failed_check = (wf_source_place){0};
  ask_one(subject, one, answer, arena);
  if (!wf_has_died(answer) || (!run->has_failed && !run->warm_up_has_failed)) return (wf_places){0};
  wf_places stack = wf_name_stack(coverage, run->has_failed ? &run->stack : &run->warm_up_stack);
  if (!coverage->failed_check.line) return stack;
  wf_source_place check = with_full_name(coverage, coverage->failed_check);
  bool is_first_frame = stack.count && stack.items->file == check.file &&
                        (!*check.function || stack.items->function == check.function);
  if (is_first_frame) {
    stack.items->line = check.line;
    return stack;
  }
  stack.count += stack.count < WF_MOST_PLACES;
  memmove(stack.items + 1, stack.items, (stack.count - 1) * sizeof *stack.items);
  *stack.items = check;
  return stack;
}

// ---- Discoveries ----

void wf_add_discovery(wf_subject_coverage *coverage, const wf_case *one,
                      const struct wf_raw_discovery *found) {
  if (!coverage->keeps_discoveries) return;
  wf_discoveries *list = &coverage->discoveries[one->verb];
  wf_discovery discovery = {*one, found->edge, found->is_new_edge};
  discovery.question.input = wf_arena_copy(&list->inputs, one->input);
  WF_PUSH(list->items, list->count, discovery);
}

void wf_forget_discoveries(wf_discoveries *list) {
  free(list->items);
  wf_arena_free(&list->inputs);
  *list = (wf_discoveries){0};
}
