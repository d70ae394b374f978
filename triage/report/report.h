// Results for people and for other programs. Whatever a subject has printed stays text in each.
#ifndef WF_REPORT_H
#define WF_REPORT_H

#include "oracles/judge/judge.h"
#include "triage/store/results.h"

#define WF_REPORT_FILE "report.html"
#define WF_INVALID_HEADING "On invalid input"

// `folder` is where the results are saved, and may be NULL.
typedef void wf_reporter(wf_results *results, const char *folder, wf_buffer *out);

wf_reporter wf_report_terminal; // a screenful, for the end of a run
wf_reporter wf_report_text;     // the same with every family, and the coverage of each GPU
wf_reporter wf_report_json, wf_report_html, wf_report_junit, wf_report_markdown, wf_report_csv;

// For each opcode, what differs on valid input: the rows of wf_report_csv as objects.
json_t *wf_fixes_json(const wf_results *results);

// Saves the results and report.html, with the findings sorted into families.
void wf_publish(wf_results *results, const char *folder, bool has_ended);

// `ok 01050a02  v_add_f32_e32 v5, v1, v2`, on one line.
void wf_put_answer(wf_buffer *out, const wf_answer *answer);

// The text of the instruction that an assembler's wrong bytes are. It adds nothing if they are none, or if
// the finding is a decoder's.
void wf_put_meaning(wf_buffer *out, const wf_finding *finding);

// What a finding of a kernel case is about, in text that lives for ever, and is empty where there is none.
typedef struct {
  const char *place, *given, *right;
} wf_sides;

wf_sides wf_sides_of_kernel(const wf_finding *finding);

// The first lines of a case that is a file or a program; nothing for any other.
void wf_put_file(wf_buffer *out, const char *indent, const wf_case *one);

// Lines with the wrong and the right answer, in plain ASCII; and the same after a line with the case.
void wf_put_answers(wf_buffer *out, const char *indent, const wf_finding *finding);
void wf_put_evidence(wf_buffer *out, const wf_finding *finding);

// If the subject has its own names for opcodes, writes them and those of `given` to aliases.txt in the
// folder, and adds a line that says so.
void wf_write_aliases(const wf_results *results, const wf_aliases *given, const char *folder,
                      wf_buffer *advice);

// The verdict of a case that is no finding, with its reason and both answers.
void wf_put_explanation(wf_buffer *out, const wf_case *one, const wf_judgement *judgement);

// The lines of the text, with no control character but the tab, which commands and case files need.
void wf_put_lines(wf_buffer *out, wf_span text);

// Text in Markdown; and a block of it, for which no fence is too short.
void wf_put_markdown(wf_buffer *out, wf_span text);
void wf_put_fenced(wf_buffer *out, const char *language, wf_span text);

// `2 miscompiles, 14 lenient`: how many families have each impact. The store must be sorted.
void wf_put_impacts(wf_buffer *out, const wf_findings *store);

// One line on the ISA coverage of all the GPUs; or lines for each, with what it lacks.
void wf_put_coverage(wf_buffer *out, wf_results *results, bool by_gpu);

static inline const char *wf_plural(size_t count) { return count == 1 ? "" : "s"; }

// Lines on how far the replies could be compared: by which fields, or as a dialect. There are none for text
// in LLVM's syntax.
void wf_put_extent(wf_buffer *out, const wf_tally *total);

// A line that names the files, if there are any.
void wf_put_passed_over(wf_buffer *out, const wf_names *files);

// A sentence on the cases that a sweep has left out, if there are any.
void wf_put_spared(wf_buffer *out, size_t cases);

// Whether standard output is a terminal whose user wants colour.
bool wf_wants_colour(void);

// ---- source_lines.c: it adds nothing for a black box ----

void wf_put_source_coverage(wf_buffer *out, const wf_source_coverage *coverage, bool is_whole);

#endif
