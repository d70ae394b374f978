// The summary at the end of a run, and the report as text.
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "triage/report/report.h"

#define SCREEN_FAMILIES 10
#define SHOWN_NAMES 4
#define SHOWN_GPUS 4
#define SHOWN_FILES 10
#define SHOWN_UNKNOWN 200
#define TITLE_COLUMN 57
#define SEEN_COLUMN 9 // wide

bool wf_wants_colour(void) {
  const char *off = getenv("NO_COLOR"), *terminal = getenv("TERM");
  return isatty(STDOUT_FILENO) && !(off && *off) && terminal && strcmp(terminal, "dumb") != 0;
}

typedef struct {
  wf_buffer *out;
  const wf_results *results;
  const char *folder;
  bool is_whole; // otherwise it is a screenful, and the folder has the rest
  bool has_seen; // real code was tried
} listing;

static size_t title_room(const listing *listing) {
  struct winsize size;
  size_t start = TITLE_COLUMN + (listing->has_seen ? SEEN_COLUMN : 0);
  return listing->is_whole || ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) || size.ws_col < start + 50
             ? SIZE_MAX
             : size.ws_col - start - 1;
}

// A family is shown as its first finding, with the opcodes of them all.
static void put_row(const listing *to, const wf_finding *finding, size_t size) {
  static const char *const colours[] = {"\033[1;31m", "\033[1;31m", "\033[1;33m",
                                        "\033[33m",   "\033[2m",    "\033[32m"};
  bool colour = wf_wants_colour();
  wf_names opcodes = {0};
  wf_buffer what = {0};
  for (size_t i = 0; i < size; i++)
    wf_names_add_all(&opcodes, &finding[i].opcodes), wf_names_add_all(&opcodes, &finding[i].assumed);
  wf_buffer_printf(to->out, "%s  %s%-7s%s %-11s %-13s %7zu  ", finding->id,
                   colour ? colours[finding->standing] : "", wf_standing_name(finding->standing),
                   colour ? "\033[0m" : "", wf_impact_names[finding->impact], wf_verdict_name(finding->kind),
                   opcodes.count);
  if (to->has_seen) wf_buffer_printf(to->out, "%7zu  ", finding->seen);
  if (size > 1) wf_buffer_printf(&what, "[+%zu] ", size - 1);
  if (finding->repeat) wf_buffer_printf(&what, "[%s] ", wf_repeat_name(finding->repeat));
  if (finding->standing <= WF_NEW && *finding->reason) wf_buffer_printf(&what, "[%s] ", finding->reason);
  wf_buffer_text(&what, finding->title);
  wf_buffer_tamed(to->out, wf_span_first(wf_buffer_span(&what), title_room(to)));
  wf_buffer_text(to->out, "\n");
  wf_buffer_free(&what);
  wf_names_free(&opcodes);
}

static void put_details(const listing *to, const wf_finding *finding) {
  wf_buffer *out = to->out;
  wf_buffer_printf(out, "\n%s on ", finding->id);
  wf_buffer_names(out, &finding->gpus, SHOWN_GPUS);
  if (finding->opcodes.count > 1) wf_buffer_text(out, ": ");
  if (finding->opcodes.count > 1) wf_buffer_names(out, &finding->opcodes, SHOWN_NAMES);
  wf_buffer_text(out, "\n");
  wf_put_answers(out, "    ", finding);
  if (*finding->detail) wf_buffer_text(out, "    "), wf_put_lines(out, wf_span_of(finding->detail));
  if (*finding->backing) wf_buffer_text(out, "    "), wf_put_lines(out, wf_span_of(finding->backing));
  wf_buffer command = wf_reproducer(to->folder, finding);
  if (command.size || finding->example.verb < WF_FILE) { // a file is shown above
    wf_buffer_text(out, "    ");
    if (command.size)
      wf_buffer_tamed(out, wf_buffer_span(&command));
    else
      wf_write_case(out, &finding->example);
    wf_buffer_text(out, "\n");
  }
  wf_buffer_free(&command);
}

static void put_counts_of_findings(wf_buffer *out, const wf_findings *store) {
  size_t open = wf_findings_count(store, WF_KNOWN), families = wf_families_count(store, WF_KNOWN);
  if (!open) return;
  wf_buffer_printf(out, "%zu famil%s of findings: ", families, families == 1 ? "y" : "ies");
  wf_put_impacts(out, store);
  wf_buffer_text(out, "\n\n");
}

// Where there is no room for all, those that are beyond the baseline get it first.
static void put_findings(const listing *to) {
  const wf_findings *store = &to->results->findings;
  if (!store->count) return;
  put_counts_of_findings(to->out, store);
  wf_buffer_printf(to->out, "%-12s  %-7s %-11s %-13s %7s  %sWHAT\n", "FINDING", "STATUS", "IMPACT", "KIND",
                   "OPCODES", to->has_seen ? "   SEEN  " : "");
  size_t fresh = wf_families_count(store, WF_UNDECIDED), most = to->is_whole ? SIZE_MAX : SCREEN_FAMILIES,
         hidden = 0;
  bool has_heading = false;
  size_t room[] = {most > fresh ? most - fresh : 0, most}; // for the others, and for those
  for (size_t i = 0; i < store->count; i += wf_family_size(store, i)) {
    size_t *left = &room[store->findings[i].standing <= WF_UNDECIDED];
    if (*left && !has_heading && store->findings[i].standing != WF_FIXED &&
        (has_heading = !wf_is_on_valid_input(&store->findings[i])))
      wf_buffer_text(to->out, WF_INVALID_HEADING ":\n");
    if (*left) put_row(to, &store->findings[i], wf_family_size(store, i));
    *left ? --*left : hidden++;
  }
  if (hidden) wf_buffer_printf(to->out, "and %zu more famil%s\n", hidden, hidden == 1 ? "y" : "ies");
  for (size_t i = 0, left = to->is_whole ? fresh : 1; i < store->count && left; i += wf_family_size(store, i))
    if (store->findings[i].standing <= WF_UNDECIDED && left--) put_details(to, &store->findings[i]);
  wf_buffer_text(to->out, "\n");
}

void wf_put_passed_over(wf_buffer *out, const wf_names *files) {
  if (!files->count) return;
  wf_buffer_printf(out, "Passed over %zu file%s with no cases: ", files->count, wf_plural(files->count));
  wf_buffer_names(out, files, SHOWN_FILES);
  wf_buffer_text(out, "\n");
}

void wf_put_spared(wf_buffer *out, size_t cases) {
  if (cases)
    wf_buffer_printf(out, " But %zu case%s left out, at sites that had hung several times.", cases,
                     cases == 1 ? " was" : "s were");
}

static void put_counts(wf_buffer *out, const wf_results *results, const wf_tally *total) {
  const size_t *counters = total->counters;
  const char *against = results->setting.against ? results->setting.against : "";
  wf_buffer_printf(out, "%zu case%s in %.1f s: %zu compared with ", counters[WF_CASES],
                   wf_plural(counters[WF_CASES]), total->seconds, counters[WF_COMPARED]);
  wf_buffer_tamed(out, wf_span_of(!*against                       ? "the reference"
                                  : strcmp(against, WF_OWN_REPLY) ? against
                                                                  : "their own replies"));
  wf_buffer_printf(out, ", %zu unrecorded, %zu unsupported\n", total->verdicts[WF_VERDICT_UNRECORDED],
                   total->verdicts[WF_VERDICT_UNSUPPORTED]);
  const char *before = "Verdicts: ";
  for (wf_verdict verdict = WF_VERDICT_COUNT; verdict--;) {
    if (!total->verdicts[verdict] || verdict == WF_VERDICT_UNRECORDED || verdict == WF_VERDICT_UNSUPPORTED)
      continue;
    wf_buffer_printf(out, "%s%s %zu", before, wf_verdict_name(verdict), total->verdicts[verdict]);
    before = ", ";
  }
  if (*before == ',') wf_buffer_text(out, "\n");
  if (counters[WF_FILTERED])
    wf_buffer_printf(out, "%zu more cases were filtered out.\n", counters[WF_FILTERED]);
  if (counters[WF_SPARED_CASES])
    wf_buffer_printf(out, "%zu cases were not asked, since others like them crash or hang.\n",
                     counters[WF_SPARED_CASES]);
  if (counters[WF_REAL_INSTRUCTIONS]) {
    size_t seen = 0;
    for (size_t i = 0; i < results->findings.count; i++) seen += results->findings.findings[i].seen > 0;
    wf_buffer_printf(out, "Real code: %zu instructions, which show %zu finding%s.\n",
                     counters[WF_REAL_INSTRUCTIONS], seen, wf_plural(seen));
  }
  wf_put_extent(out, total);
  if (counters[WF_UNTRIAGED])
    wf_buffer_printf(out, "%zu wrong answers were not shrunk, and have one finding for each kind.\n",
                     counters[WF_UNTRIAGED]);
  wf_put_passed_over(out, &total->names[WF_PASSED_OVER]);
  if (!total->names[WF_UNKNOWN].count) return;
  wf_buffer_printf(out, "%zu instruction%s unknown to the core: ", total->names[WF_UNKNOWN].count,
                   wf_plural(total->names[WF_UNKNOWN].count));
  wf_buffer_names(out, &total->names[WF_UNKNOWN], SHOWN_UNKNOWN);
  wf_buffer_text(out, "\n");
}

static void put_step(wf_buffer *out, const char *purpose, const char *before, const char *folder,
                     const char *after) {
  wf_buffer word = {0};
  wf_buffer_quoted(&word, wf_span_of(folder));
  wf_buffer_printf(out, "    %-16s", purpose);
  wf_buffer_tamed(out, wf_span_of(before));
  wf_buffer_tamed(out, wf_buffer_span(&word));
  wf_buffer_printf(out, "%s\n", after);
  wf_buffer_free(&word);
}

static void put_outcome(wf_buffer *out, const wf_results *results, const char *folder) {
  const wf_findings *store = &results->findings;
  size_t open = wf_findings_count(store, WF_KNOWN), fresh = wf_findings_count(store, WF_NEW),
         similar = wf_findings_count(store, WF_SIMILAR) - fresh;
  if (results->other_parts)
    wf_buffer_printf(
        out,
        "%zu part%s of the sweep had other cases when the baseline was made, as with another release "
        "of wavefuzz or another --mattr. Those count as never asked.\n",
        results->other_parts, wf_plural(results->other_parts));
  if (results->stale.count) {
    wf_buffer_printf(out, "%zu baseline entr%s: ", results->stale.count,
                     results->stale.count == 1 ? "y no longer reproduces" : "ies no longer reproduce");
    wf_buffer_names(out, &results->stale, 20);
    wf_buffer_text(out, ". Remove with `wavefuzz baseline --prune`, or mark as flaky.\n");
  }
  if (open) wf_buffer_printf(out, "%zu finding%s, %zu new", open, wf_plural(open), fresh);
  if (similar) wf_buffer_printf(out, ", %zu similar", similar);
  size_t families = wf_families_count(store, WF_KNOWN);
  if (families < open) wf_buffer_printf(out, ", in %zu famil%s", families, families == 1 ? "y" : "ies");
  if (!open) wf_buffer_text(out, "No findings");
  if (store->count > open) wf_buffer_printf(out, "; %zu fixed", store->count - open);
  wf_names gaps = wf_results_gaps(results);
  wf_buffer_text(out, gaps.count ? ", but the run is not complete.\n" : ".\n");
  wf_names_free(&gaps);
  size_t mild = fresh - wf_count_failing(store, results->fail_on);
  if (mild)
    wf_buffer_printf(
        out,
        "%zu of the new ones showed only with less impact than --fail-on %s, and do%s not fail the run.\n",
        mild, wf_impact_names[results->fail_on], mild == 1 ? "es" : "");
  if (!fresh || !folder) return;
  put_step(out, "To read them:", "open ", folder, "/" WF_REPORT_FILE);
  put_step(out, "To file them:", "wavefuzz report --format markdown ", folder, "");
  wf_buffer command = {0};
  wf_buffer_text(&command, "wavefuzz baseline ");
  wf_buffer_quoted(&command, wf_span_of(results->baseline ? results->baseline : "known.txt"));
  wf_buffer_text(&command, " ");
  put_step(out, "To accept them:", command.data, folder, "");
  wf_buffer_free(&command);
}

static void put_report(wf_results *results, const char *folder, bool is_whole, wf_buffer *out) {
  wf_tally total = wf_results_total(results);
  put_findings(&(listing){out, results, folder, is_whole, total.counters[WF_REAL_INSTRUCTIONS]});
  put_counts(out, results, &total);
  wf_put_coverage(out, results, is_whole);
  wf_put_source_coverage(out, &results->source, is_whole && folder);
  put_outcome(out, results, folder);
  wf_tally_free(&total);
}

// A run that keeps no folder has no other place for its findings, so it prints them all.
void wf_report_terminal(wf_results *results, const char *folder, wf_buffer *out) {
  put_report(results, folder, !folder, out);
}

void wf_report_text(wf_results *results, const char *folder, wf_buffer *out) {
  put_report(results, folder, true, out);
}
