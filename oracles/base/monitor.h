// The monitor runs inside an instrumented subject, which is an llvm-mc or a plug-in. It reads the subject's
// counters and the stack of a crash, and passes them to the driver in shared memory.
#ifndef WF_MONITOR_H
#define WF_MONITOR_H

#include <stdbool.h>

#include "oracles/instrument/hooks.h"

#define WF_MONITOR_VARIABLE "WAVEFUZZ_MONITOR" // the path of a file that holds a wf_monitor
#define WF_MOST_COUNTERS (1 << 22)
#define WF_MOST_DISCOVERIES 8192 // in one run
#define WF_MOST_FRAMES 64

// Each address is one in the subject's ELF file, wherever that is loaded.
typedef struct {
  uint64_t address, count;
} wf_elf_array;

typedef struct {
  uint32_t depth;
  bool is_of_loop;                 // its first frame is any point in the loop of a hang
  uint64_t frames[WF_MOST_FRAMES]; // those in the subject's own file, the innermost first
} wf_raw_stack;

// What has happened in one run of the subject. The driver clears it.
typedef struct {
  uint32_t cases_ended;
  bool has_failed, has_hung; // in the case in hand
  bool warm_up_has_failed;   // UBSan has reported in the first case, and the run has gone on
  wf_raw_stack stack, warm_up_stack;
  uint32_t discovery_count;
} wf_monitored_run;

// All the jobs of a run add to these, and nobody clears them.
typedef struct {
  uint64_t counts[WF_MOST_COUNTERS]; // as in wf_monitor
  bool is_taken[WF_MOST_COUNTERS];   // by edge
} wf_run_totals;

typedef struct {
  // The driver writes these.
  wf_elf_array edges;         // SanitizerCoverage's 8-bit counters
  wf_elf_array edge_places;   // its table of addresses, with two words for each edge
  wf_elf_array region_counts; // the 64-bit counters of source-based coverage, if the subject has those
  char totals_path[64];       // of a file that holds a wf_run_totals
  char last_line[32];         // empty if a run is one case; else a case ends as llvm-mc quotes this line,
  char echo[64];              // and the monitor then adds this to its standard output
  double timeout;             // processor seconds for one case

  // The monitor writes the rest.
  bool is_attached;
  wf_monitored_run run;
  struct wf_raw_discovery {
    uint32_t case_number, edge;
    bool is_new_edge; // and not only a new count of a known one
  } discoveries[WF_MOST_DISCOVERIES];
  wf_comparisons comparisons;
  uint8_t seen[WF_MOST_COUNTERS];    // for each edge, a bit for each of libFuzzer's eight ranges of counts
  uint64_t counts[WF_MOST_COUNTERS]; // of the regions, or without those of the edges
  uint64_t edge_addresses[WF_MOST_COUNTERS]; // only without regions
} wf_monitor;

// ---- In the subject's process ----

// `library` is the path of the subject if that is a loaded library, and NULL if it is the program. Returns
// NULL if the shared memory cannot be mapped.
wf_monitor *wf_monitor_attach(const char *path, const char *library);

// For a plug-in: takes the counts of the case that has just ended.
void wf_monitor_end_case(void);

// For each run of llvm-mc: watches for crashes, hangs, reports and the end of the process.
void wf_monitor_start_run(void);

// Must be told of each write to standard error. If that ends a case, it returns the echo.
const char *wf_monitor_see_error(const void *bytes, size_t size);

#endif
