// The findings of a run: one for each signature, with the simplest case that has shown it.
#ifndef WF_FINDINGS_H
#define WF_FINDINGS_H

#include <jansson.h>

#include "oracles/base/names.h"
#include "oracles/judge/backing.h"
#include "oracles/subjects/coverage/line_map.h"
#include "triage/store/rows.h"

#define WF_ID_SIZE 13 // with the terminator

typedef enum { WF_REPEATS, WF_NEEDS_EARLIER, WF_FLAKY } wf_repeat;

// Who was asked, and how. A text that does not apply is empty.
typedef struct {
  const char *subject, *name, *version, *tool; // as in wf_subject
  const char *against, *like;
  bool strict;
  const char *options; // the others that it needs, as words for a shell
} wf_setting;

// What one process has counted. Keeping these apart lets a merge be repeated.
typedef struct {
  const char *run;
  size_t count;
} wf_share_of_count;

// All its text is interned, and empty where there is none.
typedef struct {
  char id[WF_ID_SIZE], family[WF_ID_SIZE];
  const char *signature; // empty if a release without signatures found it
  const char *departure; // the name of one that its answer falls under
  wf_verdict kind;
  wf_impact impact;     // of its example, which is one of its worst cases
  size_t seen;          // how many instructions of real code show it
  wf_standing standing; // the worst among its rows
  unsigned failing;     // a bit for each impact that a new or changed row of it has
  wf_repeat repeat;
  wf_setting setting;
  wf_case example;
  wf_answer answer, expected;
  wf_answer back;        // the subject's, to wf_question_back; WF_STATUS_UNRECORDED if it was not asked
  bool needs_other_mode; // its example does not show it in the subject's default mode
  double usage;          // how many in a million instructions of compiled code are like its cases
  const char *title, *backing;
  const char *detail;  // sentences on the values and conditions
  const char *report;  // of a sanitizer, if it is the sanitized harness that crashes
  const char *earlier; // rows of the cases that must come first
  const char *reason;  // from the baseline, or why that does not accept it
  wf_places location;  // in an instrumented subject, the likeliest first
  wf_names guilty;     // fields
  wf_names gpus, modes, opcodes;
  wf_names sites;   // as OPCODE/FORM, those of `assumed` included
  wf_names assumed; // opcodes that were not asked, as others of their format crash or hang
  wf_names similar; // the statements of some shrunk cases, as given to the subject or printed by it
  bool sampled;     // `opcodes` holds only those that came up
  wf_names entries,
      changed; // the baseline's entries that have some of its cases; and those that had other answers
  wf_share_of_count *shares;
  size_t share_count;
} wf_finding;

typedef struct {
  wf_finding *findings;
  size_t count;
  wf_map numbers; // of the findings, from 1, by id and by signature
} wf_findings;

const char *wf_standing_name(wf_standing standing);
const char *wf_repeat_name(wf_repeat repeat);

static inline bool wf_is_id(const char *name) {
  return strlen(name) == WF_ID_SIZE - 1 && !name[strspn(name, "0123456789abcdef")];
}

// A finding with nothing but empty text and its id, which is made of the hash.
wf_finding wf_finding_blank(uint64_t hash);
wf_answer wf_interned_answer(const wf_answer *answer);
void wf_finding_set_example(wf_finding *finding, const wf_case *one, const wf_judgement *judgement);
size_t *wf_finding_share(wf_finding *finding, const char *run);
size_t wf_finding_count(const wf_finding *finding);
void wf_finding_free(wf_finding *finding);

// The parts of OPCODE/FORM. A name with no slash has no form, which is NULL.
const char *wf_site_opcode(const char *site);
const char *wf_site_form_of(const char *site);

// The finding with this id or this signature, or NULL.
wf_finding *wf_findings_find(const wf_findings *store, const char *name);

// Takes over a finding, or joins it with the one that has its id. The result is good until the next is
// added.
wf_finding *wf_findings_add(wf_findings *store, wf_finding next);

// How many findings have this status or a worse one.
size_t wf_findings_count(const wf_findings *store, wf_standing best);

// How many families have a finding with this status or a worse one. The store must be sorted.
size_t wf_families_count(const wf_findings *store, wf_standing best);

// The number of findings in the family that starts at this index of a sorted store.
size_t wf_family_size(const wf_findings *store, size_t first);

// Whether a finding makes the exit 1, where only those of the impact `least` or worse count.
static inline bool wf_fails_run(const wf_finding *finding, wf_impact least) {
  return finding->failing >> least;
}

size_t wf_count_failing(const wf_findings *store, wf_impact least);

// Whether its input is valid, and so could come from a compiler.
bool wf_is_on_valid_input(const wf_finding *finding);

// The case in the other direction: about the subject's answer, or if that has no instruction, about the
// expected one. Returns false if there is none.
bool wf_question_back(const wf_case *one, const wf_answer *answer, const wf_answer *expected, wf_case *out);

// Whether its own answer in the other direction shows the fault.
static inline bool wf_has_round_trip(const wf_finding *finding) {
  return (finding->kind == WF_VERDICT_UNASSEMBLABLE && wf_has_died(&finding->back)) ||
         wf_contradicts_itself(&finding->example, &finding->answer, &finding->expected, &finding->back);
}

// Orders two findings for a report: those on valid input first, by impact, and then by how often real code
// shows them. Fixed ones come last.
int wf_compare_rank(const wf_finding *first, const wf_finding *second);

// The findings in that order, whatever their families. The caller frees the array.
const wf_finding **wf_findings_by_rank(const wf_findings *store);

// Puts the findings of each family together, and the families in the order of their first findings.
void wf_findings_sort(wf_findings *store);
void wf_findings_free(wf_findings *store);

// ---- finding_file.c ----

// The keys of a setting, in finding.json and summary.json.
void wf_set_setting(json_t *object, const wf_setting *setting);
wf_setting wf_get_setting(const json_t *object);

// `folder` is that of the run, and may be NULL for the JSON.
json_t *wf_finding_json(const char *folder, const wf_finding *finding);
void wf_save_finding(const char *folder, const wf_finding *finding, bool only_if_absent);

// Reads DIR/findings/ID, or returns false if it has no finding.json.
bool wf_load_finding(const char *path, wf_finding *out);

// An id for the run behind a file that does not name its own.
const char *wf_run_named_after(const char *path);

// ---- reproduce.c ----

// A shell command that exits 1 while the fault is there. It is empty where it would need a saved file and
// there is no folder.
wf_buffer wf_reproducer(const char *folder, const wf_finding *finding);

// The same for another machine: it names no folder, and brings its case along.
wf_buffer wf_portable_reproducer(const wf_finding *finding);

// Adds the text with only the last part of each absolute path.
void wf_put_without_folders(wf_buffer *out, wf_span text);

// The case as rows of a case file, after the earlier ones that it needs.
void wf_put_rows(wf_buffer *out, const wf_finding *finding, bool with_reply);

// Whether it was judged against the reply in a case file.
static inline bool wf_is_expectation(const wf_finding *finding) {
  return !strcmp(finding->setting.against, WF_OWN_REPLY);
}

bool wf_is_plain_text(wf_span text); // printable ASCII

// ---- native.c ----

// Commands that show the fault with the subject's own tools, or nothing. `for_anyone` leaves out their paths.
wf_buffer wf_native_command(const wf_finding *finding, bool for_anyone);

// `llvm-mc -triple=amdgcn -mcpu=...`, with this name for the program.
void wf_put_llvm_mc(wf_buffer *out, const char *program, unsigned release, const wf_machine *machine);
void wf_put_byte_list(wf_buffer *out, wf_span bytes); // 0x01,0x02

#endif
