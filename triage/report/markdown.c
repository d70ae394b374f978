// Markdown, for a bug tracker.
#include "triage/report/report.h"

#define SHOWN_NAMES 12
#define SHOWN_MEMBERS 20
#define LONGEST_REPORT 4000 // of a sanitizer

static bool is_in_word(const wf_buffer *text, size_t at) {
  return at < text->size && (((text->data[at] | 0x20) >= 'a' && (text->data[at] | 0x20) <= 'z') ||
                             (text->data[at] >= '0' && text->data[at] <= '9'));
}

// `@` and `#` would notify people and link issues.
void wf_put_markdown(wf_buffer *out, wf_span text) {
  wf_buffer tame = {0};
  wf_buffer_tamed(&tame, text);
  for (size_t i = 0; i < tame.size; i++) {
    char c = tame.data[i];
    bool is_markup =
        strchr("\\`*[]|~$!", c) || (c == '_' && !(is_in_word(&tame, i - 1) && is_in_word(&tame, i + 1)));
    if (strchr("<>&", c))
      wf_buffer_text(out, c == '<' ? "&lt;" : c == '>' ? "&gt;" : "&amp;");
    else
      wf_buffer_printf(out, is_markup ? "\\%c" : c == '@' || c == '#' ? "%c&#8203;" : "%c", c);
  }
  wf_buffer_free(&tame);
}

void wf_put_fenced(wf_buffer *out, const char *language, wf_span text) {
  size_t longest = 2;
  for (size_t i = 0, run = 0; i < text.size; i++) {
    run = text.data[i] == '`' ? run + 1 : 0;
    longest = run > longest ? run : longest;
  }
  memset(wf_buffer_extend(out, longest + 1), '`', longest + 1);
  wf_buffer_printf(out, "%s\n", language);
  wf_put_lines(out, text);
  memset(wf_buffer_extend(out, longest + 1), '`', longest + 1);
  wf_buffer_text(out, "\n\n");
}

static void put_item(wf_buffer *out, const char *label, const char *text) {
  if (!*text) return;
  wf_buffer_printf(out, "- **%s:** ", label);
  wf_put_markdown(out, wf_span_of(text));
  wf_buffer_text(out, "\n");
}

static void put_list(wf_buffer *out, const char *label, const wf_names *names) {
  wf_buffer text = {0};
  wf_buffer_names(&text, names, SHOWN_NAMES);
  put_item(out, label, wf_buffer_span(&text).data);
  wf_buffer_free(&text);
}

static void put_command(wf_buffer *out, const char *heading, wf_buffer command) {
  if (command.size) wf_buffer_printf(out, "%s\n\n", heading);
  if (command.size) wf_put_fenced(out, "sh", wf_buffer_span(&command));
  wf_buffer_free(&command);
}

static void put_impact(wf_buffer *out, const wf_finding *finding) {
  static const char *const meanings[WF_IMPACT_COUNT] = {
      [WF_LENIENT] = "invalid input is accepted, or another encoding with the same effect is given",
      [WF_FRAGILE] = "invalid or unusual input is mishandled",
      [WF_REFUSES] = "valid input is refused, or printed as text that does not assemble",
      [WF_MISREADS] = "valid input is misread, or crashes or hangs the tool",
      [WF_MISCOMPILES] = "accepted input gives wrong code"};
  wf_buffer_printf(out, "- **Impact:** %s (%s)\n", wf_impact_names[finding->impact],
                   meanings[finding->impact]);
  if (finding->seen)
    wf_buffer_printf(out, "- **Seen in real code:** %zu instruction%s\n", finding->seen,
                     wf_plural(finding->seen));
}

static void put_block(wf_buffer *out, wf_span text) {
  wf_buffer plain = {0};
  wf_put_without_folders(&plain, text);
  wf_put_fenced(out, "text", wf_buffer_span(&plain));
  wf_buffer_free(&plain);
}

// What a reader who has never met wavefuzz needs: the fault, how to see it, and who else says that it is one.
static void put_fault(wf_buffer *out, const wf_finding *finding) {
  static const char *const repeats[] = {[WF_REPEATS] = "",
                                        [WF_NEEDS_EARLIER] = "only after certain earlier input",
                                        [WF_FLAKY] = "not every time"};
  wf_buffer text = {0};
  wf_buffer_text(out, "## ");
  wf_put_markdown(out, wf_span_of(finding->title));
  wf_buffer_text(out, "\n\n");
  if (*finding->detail) wf_put_markdown(out, wf_span_of(finding->detail)), wf_buffer_text(out, "\n\n");
  wf_put_without_folders(
      &text, wf_span_of(*finding->setting.name ? finding->setting.name : finding->setting.subject));
  wf_buffer_printf(&text, " %s", finding->setting.version);
  put_item(out, "Tool", text.data);
  if (finding->kind == WF_VERDICT_CRASH && finding->location.count && *finding->setting.tool)
    put_item(out, "Build", "with assertions and sanitizers; a release build may not show this");
  put_impact(out, finding);
  put_list(out, "GPUs", &finding->gpus);
  put_list(out, "Opcodes", &finding->opcodes);
  put_item(out, "Shows", repeats[finding->repeat]);
  wf_buffer_text(out, "\n");
  text.size = 0;
  wf_put_evidence(&text, finding);
  put_block(out, wf_buffer_span(&text));
  if (*finding->report) put_block(out, wf_span_first(wf_span_of(finding->report), LONGEST_REPORT));
  put_command(out, "To reproduce:", wf_native_command(finding, true));
  wf_put_markdown(out, wf_span_of(finding->backing));
  if (*finding->backing) wf_buffer_text(out, "\n\n");
  wf_buffer_free(&text);
}

static void put_lines(wf_buffer *out, const char *heading, wf_buffer *lines) {
  if (lines->size)
    wf_buffer_printf(out, "%s\n\n", heading), wf_put_fenced(out, "text", wf_buffer_span(lines));
  wf_buffer_free(lines);
}

// `size` is that of the family which the finding heads.
static void put_folded_rest(wf_buffer *out, const wf_finding *finding, size_t size) {
  wf_buffer similar = {0}, others = {0};
  wf_buffer_printf(out, "<details><summary>wavefuzz finding %s (%s, %s)", finding->id,
                   wf_verdict_name(finding->kind), wf_standing_name(finding->standing));
  if (size > 1) wf_buffer_printf(out, ", and %zu like it", size - 1);
  wf_buffer_text(out, "</summary>\n\n");
  put_item(out, "Baseline", finding->reason);
  wf_buffer_text(out, "\n");
  put_command(out, "This exits 1 while the fault is there:", wf_portable_reproducer(finding));
  for (size_t i = 0; finding->similar.count > 1 && i < finding->similar.count; i++)
    wf_buffer_printf(&similar, "%s\n", finding->similar.items[i]);
  put_lines(out, "More examples:", &similar);
  for (size_t i = 1; i < size && i <= SHOWN_MEMBERS; i++)
    wf_buffer_printf(&others, "%s %s  %s\n", finding[i].id, wf_standing_name(finding[i].standing),
                     finding[i].title);
  if (size - 1 > SHOWN_MEMBERS) wf_buffer_printf(&others, "and %zu more\n", size - 1 - SHOWN_MEMBERS);
  put_lines(out, "These probably have the same cause:", &others);
  wf_buffer_text(out, "</details>\n\n");
}

void wf_report_markdown(wf_results *results, const char *folder, wf_buffer *out) {
  const wf_findings *store = &results->findings;
  wf_tally total = wf_results_total(results);
  size_t open = wf_findings_count(store, WF_KNOWN);
  size_t families = wf_families_count(store, WF_KNOWN);
  if (families != 1) // a single fault is a bug report by itself
    wf_buffer_printf(out, "# wavefuzz: %zu finding%s in %zu cases\n\n", open, wf_plural(open),
                     total.counters[WF_CASES]);
  if (families > 1) {
    wf_buffer_printf(out, "They have about %zu causes, and the worst come first: ", families);
    wf_put_impacts(out, store);
    wf_buffer_text(out, ".\n\n");
  }
  wf_names gaps = wf_results_gaps(results);
  bool has_heading = false;
  (void)folder;
  for (size_t i = 0; i < gaps.count; i++) put_item(out, "Not complete", gaps.items[i]);
  if (gaps.count) wf_buffer_text(out, "\n");
  for (size_t first = 0, size = 0; first < store->count && store->findings[first].standing != WF_FIXED;
       first += size) {
    size = wf_family_size(store, first);
    if (families > 1 && !has_heading && (has_heading = !wf_is_on_valid_input(&store->findings[first])))
      wf_buffer_text(out, "# " WF_INVALID_HEADING "\n\n");
    put_fault(out, &store->findings[first]);
    put_folded_rest(out, &store->findings[first], size);
  }
  wf_names_free(&gaps);
  wf_tally_free(&total);
}
