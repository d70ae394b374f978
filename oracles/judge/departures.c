#include "oracles/judge/departures.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

#include "oracles/base/files.h"
#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/compare.h"
#include "oracles/subjects/subject.h"

typedef struct {
  wf_departure about;
  const char *gpus, *mnemonics, *refusals, *answers;
  regex_t pattern;
  struct substitution {
    regex_t pattern;
    const char *replacement;
  } * substitutions;
  size_t substitution_count;
} departure;

#define MOST 1024
#define LONGEST 4096 // of a statement that is matched
#define MOST_REWRITES 8

static departure departures[MOST];
static size_t count;

static const char *column(wf_span *line, char separator) { return wf_intern(wf_span_cut(line, separator)); }

static bool compile(regex_t *out, const char *pattern, int flags) {
  return *pattern && !regcomp(out, pattern, REG_EXTENDED | REG_ICASE | flags);
}

static bool read_side(wf_span word, wf_departure_side *out) {
  static const char *const sides[] = {"printed", "written", "harmless", "release", "contested"};
  for (*out = 0; *out < WF_COUNT(sides); ++*out)
    if (wf_span_is(word, sides[*out])) return true;
  return false;
}

// 22, or 22-24.
static bool read_releases(const char *text, wf_departure *out) {
  char *end = NULL;
  out->first_release = (unsigned)strtoul(text, &end, 10);
  out->last_release = *end == '-' ? (unsigned)strtoul(end + 1, &end, 10) : out->first_release;
  return !*end && out->first_release >= WF_OLDEST_LLVM && out->first_release <= out->last_release &&
         out->last_release <= WF_NEWEST_LLVM;
}

static bool read_row(wf_span line, departure *out) {
  out->about.name = column(&line, '\t');
  if (!read_side(wf_span_cut(&line, '\t'), &out->about.side)) return false;
  out->gpus = column(&line, '\t');
  out->mnemonics = column(&line, '\t');
  out->refusals = column(&line, '\t');
  if (!compile(&out->pattern, column(&line, '\t'), REG_NOSUB)) return false;
  out->answers = column(&line, '\t');
  for (wf_span rest = wf_span_of(out->answers); wf_span_starts(rest, "s/");) {
    struct substitution next;
    rest = wf_span_after(rest, 2);
    if (!compile(&next.pattern, column(&rest, '/'), 0)) return false;
    next.replacement = column(&rest, '/');
    WF_PUSH(out->substitutions, out->substitution_count, next);
    rest = wf_span_trim(rest);
  }
  return *out->answers && read_releases(column(&line, '\t'), &out->about);
}

static void load(void) {
  char *path = wf_data_path("departures.tsv");
  wf_buffer file = wf_read_file(path);
  for (wf_span rest = wf_buffer_span(&file); rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n');
    if (!line.size || *line.data == '#') continue;
    if (count == MOST) wf_die(WF_EXIT_CANNOT_RUN, "%s has more than %d rows", path, MOST);
    if (!read_row(line, &departures[count++]))
      wf_die(WF_EXIT_CANNOT_RUN, "%s: the row '%s' is malformed", path, departures[count - 1].about.name);
  }
  wf_buffer_free(&file);
  free(path);
}

// The rows for a mnemonic, ended by NULL. Patterns are slow, so each mnemonic of each ISA remembers its rows.
static const departure *const *candidates(const wf_gpu *gpu, wf_span mnemonic) {
  static wf_map known; // where each list starts, from 1
  static const departure **lists;
  static size_t used;
  if (!count) load();
  uint64_t *start = wf_map_at(&known, wf_hash(mnemonic, wf_hash_text(gpu->isa, 0)));
  if (*start) return lists + *start - 1;
  char *word = wf_text("%.*s", WF_SPAN_ARGS(mnemonic));
  *start = used + 1;
  for (size_t i = 0; i <= count; i++) {
    if (i < count && (fnmatch(departures[i].gpus, gpu->isa, FNM_EXTMATCH) ||
                      fnmatch(departures[i].mnemonics, word, FNM_EXTMATCH | FNM_CASEFOLD)))
      continue;
    lists = wf_grow(lists, used, sizeof(departure *));
    lists[used++] = i < count ? &departures[i] : NULL;
  }
  free(word);
  return lists + *start - 1;
}

// One blank between words and after a comma, and none before one.
static void respace(wf_span text, char out[LONGEST + 3]) {
  char *at = out;
  bool gap = false;
  for (size_t i = 0; i < text.size && at < out + LONGEST; i++) {
    char c = text.data[i];
    if (gap && (unsigned char)c > ' ' && c != ',') *at++ = ' ';
    gap = (unsigned char)c <= ' ' || c == ',';
    if (!gap || c == ',') *at++ = c;
  }
  *at = 0;
}

static bool is_printed(const departure *row) {
  return row->about.side != WF_SIDE_WRITTEN && row->about.side != WF_SIDE_HARMLESS;
}

bool wf_departs_in_print(const wf_target *target, wf_span text) {
  char line[LONGEST + 3] = "";
  unsigned release = wf_target_llvm(target);
  for (const departure *const *row = candidates(target->gpu, wf_first_word(text)); *row; row++) {
    const wf_departure *about = &(*row)->about;
    if (!is_printed(*row) || strcmp((*row)->refusals, "-") != 0 || !strcmp((*row)->answers, "accepts") ||
        release < about->first_release || release > about->last_release)
      continue;
    if (!*line) respace(wf_span_trim(text), line);
    if (!regexec(&(*row)->pattern, line, 0, NULL, 0)) return true;
  }
  return false;
}

bool wf_read_statement(const wf_target *target, wf_span text, wf_unit *out) {
  wf_error error;
  wf_assembly outcome = wf_parse(target, text.data, text.size, NULL, out, &error);
  return outcome == WF_ASSEMBLED || (outcome == WF_REFUSED && error.has_unit && wf_dispute(out));
}

// ---- The answer that LLVM is known to give ----

static bool matches(const char *pattern, const char *word) { return !fnmatch(pattern, word, FNM_EXTMATCH); }

// Makes the first substitution that applies, as sed does. Returns false if none does.
static bool rewrite(const departure *row, wf_buffer *text) {
  regmatch_t groups[10];
  for (size_t i = 0; i < row->substitution_count; i++) {
    if (regexec(&row->substitutions[i].pattern, text->data, WF_COUNT(groups), groups, 0)) continue;
    wf_buffer result = {0};
    wf_buffer_add(&result, (wf_span){text->data, (size_t)groups[0].rm_so});
    for (const char *at = row->substitutions[i].replacement; *at; at++) {
      const regmatch_t *group = *at == '\\' && at[1] >= '1' && at[1] <= '9' ? &groups[*++at - '0'] : NULL;
      if (!group) wf_buffer_add(&result, (wf_span){at, 1});
      if (group && group->rm_so >= 0)
        wf_buffer_add(&result, (wf_span){text->data + group->rm_so, (size_t)(group->rm_eo - group->rm_so)});
    }
    wf_buffer_text(&result, text->data + groups[0].rm_eo);
    wf_buffer_free(text);
    *text = result;
    return true;
  }
  return false;
}

// Whether the core assembles the text to these bytes on this GPU, with the fill of either release.
static bool gives(const char *cpu, const wf_target *mode, wf_span text, wf_span bytes) {
  static const unsigned releases[] = {WF_OLDEST_LLVM, WF_NEWEST_LLVM};
  for (size_t i = 0; i < WF_COUNT(releases); i++) {
    wf_target target;
    wf_unit unit;
    uint8_t own[WF_MAX_BYTES];
    if (wf_target_open_for_llvm(&target, cpu, wf_target_features(mode), releases[i], NULL) &&
        wf_parse(&target, text.data, text.size, NULL, &unit, NULL) == WF_ASSEMBLED &&
        wf_span_equal(bytes, (wf_span){(char *)own, wf_encode(&unit, own)}))
      return true;
  }
  return false;
}

// Whether LLVM has given the bytes that the core gives once the statement is rewritten.
static bool is_rewritten_statement(const departure *row, const wf_case *one, const char *line,
                                   wf_span bytes) {
  const wf_target *target = &one->machine->target;
  wf_buffer text = {0};
  bool is_same = false;
  wf_buffer_text(&text, line);
  for (int i = 0; !is_same && i < MOST_REWRITES && rewrite(row, &text); i++)
    is_same = gives(target->gpu->name, target, wf_buffer_span(&text), bytes);
  wf_buffer_free(&text);
  return is_same;
}

// llc's listing of a program leaves some fields out, so the core reads it with the bytes at hand.
static bool is_rewritten_listing(const departure *row, const wf_case *one, wf_span bytes) {
  wf_buffer text = {0};
  wf_unit unit;
  uint8_t read[WF_MAX_BYTES];
  wf_buffer_add(&text, one->input);
  for (size_t i = 0; i < one->input.size && rewrite(row, &text); i++) continue;
  bool is_same = wf_decode_on(one->machine, bytes, &unit) == WF_VALID &&
                 wf_amend(&unit, text.data, text.size, read) &&
                 wf_span_equal(bytes, (wf_span){(char *)read, unit.size});
  wf_buffer_free(&text);
  return is_same;
}

// The field that differs, or else `form` or `format`.
static const char *name_of(const wf_difference *difference, const wf_unit *core, const wf_unit *llvm) {
  if (difference->wrong == WF_WRONG_FORM) return "form";
  return !*difference->field && strcmp(wf_format(core), wf_format(llvm)) != 0 ? "format" : difference->field;
}

// Whether the unit differs from the core's in nothing but the fields that the pattern names.
static bool differs_only_in(const char *pattern, const wf_unit *core, const wf_unit *llvm) {
  wf_differences all = {0};
  wf_compare_units(core, llvm, &all);
  size_t named = 0;
  while (named < all.count && matches(pattern, name_of(&all.items[named], core, llvm))) named++;
  free(all.items);
  return named == all.count;
}

// `core` is NULL if the core refuses the case.
static bool is_known_answer(const departure *row, const wf_case *one, const char *line, const wf_unit *core,
                            const wf_answer *llvm) {
  const wf_target *target = &one->machine->target;
  wf_span answers = wf_span_of(row->answers), word = wf_first_word(one->input);
  wf_unit given;
  if (!wf_has_instruction(llvm)) return core && wf_span_starts(answers, "refuses");
  if (row->substitution_count)
    return is_rewritten_statement(row, one, line, llvm->bytes) || is_rewritten_listing(row, one, llvm->bytes);
  wf_span bytes = llvm->bytes;
  if (wf_span_starts(answers, "as:")) return gives(row->answers + strlen("as:"), target, one->input, bytes);
  wf_defect defect = wf_decode_nearest(target, wf_bytes_of(bytes), bytes.size, &given);
  if (!core && wf_span_is(answers, "assembles")) return defect >= WF_DEFECT_OPCODE;
  if (defect >= WF_DEFECT_OPCODE) return false;
  if (!core)
    return wf_span_is(answers, "accepts") && wf_mnemonic(&given) == wf_meaning(target, word.data, word.size);
  const char *fields = strstr(row->answers, "differs:");
  if (!fields) return false;
  uint8_t canonical[WF_MAX_BYTES]; // the fill may be that of another release
  if (defect == WF_DEFECT_NONE && !wf_same(core, &given))
    (void)wf_decode(target, canonical, wf_encode_canonical(&given, canonical), &given);
  return differs_only_in(fields + strlen("differs:"), core, &given);
}

static bool has_refusal(const departure *row, const wf_error *error) {
  char *detailed = wf_text("%s:%s", error->code, error->detail);
  bool has = matches(row->refusals, error->code) || matches(row->refusals, detailed);
  free(detailed);
  return has;
}

// Matches a decoder's answer to the rows, which are about statements. A decoding counts as LLVM assembling
// its own text to these bytes, and a refusal as LLVM refusing the core's text.
static const wf_departure *departure_in_decoding(const wf_case *one, const wf_answer *llvm) {
  wf_case statement = wf_reverse_case(one, llvm);
  if (wf_has_instruction(llvm)) return wf_departure_with(&statement, llvm);
  wf_unit unit;
  char text[WF_MAX_TEXT];
  if (llvm->status != WF_STATUS_REJECT || wf_case_unit(one, &unit) != WF_VALID) return NULL;
  statement.input = (wf_span){text, wf_print(&unit, text)};
  const wf_departure *found = wf_departure_with(&statement, llvm);
  return found && found->side == WF_SIDE_PRINTED ? found : NULL;
}

// If `llvm` is NULL, it finds the row that wf_may_depart_harmlessly asks for.
static const wf_departure *departure_in_statement(const wf_case *one, const wf_answer *llvm) {
  const wf_target *target = &one->machine->target;
  const wf_answer refusal = {.status = WF_STATUS_REJECT};
  wf_span text = one->input;
  const departure *const *rows = candidates(target->gpu, wf_first_word(text));
  if (!*rows) return NULL;
  wf_unit core;
  wf_error error = {.code = "", .detail = ""};
  char lines[2][LONGEST + 3] = {"", ""}, printed[WF_MAX_TEXT]; // as it is written, and as the core prints it
  bool takes = wf_parse(target, text.data, text.size, NULL, &core, &error) == WF_ASSEMBLED;
  respace(wf_span_trim(text), lines[0]);
  if (takes) respace((wf_span){printed, wf_print(&core, printed)}, lines[1]);
  for (; *rows; rows++) {
    const departure *row = *rows;
    if (row->about.side == WF_SIDE_CONTESTED ||
        (takes ? !matches(row->refusals, "-") : !has_refusal(row, &error)))
      continue;
    bool applies = !regexec(&row->pattern, lines[0], 0, NULL, 0) ||
                   (is_printed(row) && takes && !regexec(&row->pattern, lines[1], 0, NULL, 0));
    if (applies && (llvm ? is_known_answer(row, one, lines[0], takes ? &core : NULL, llvm)
                         : row->about.side >= WF_SIDE_HARMLESS &&
                               (!takes || is_known_answer(row, one, lines[0], &core, &refusal))))
      return &row->about;
  }
  return NULL;
}

const wf_departure *wf_departure_with(const wf_case *one, const wf_answer *llvm) {
  return one->verb == WF_DIS ? departure_in_decoding(one, llvm) : departure_in_statement(one, llvm);
}

bool wf_may_depart_harmlessly(const wf_case *statement) { return departure_in_statement(statement, NULL); }

const wf_departure *wf_contest_of(const wf_case *one, wf_unit *unit) {
  const wf_target *target = &one->machine->target;
  if (one->verb == WF_DIS ? wf_case_unit(one, unit) != WF_VALID
                          : !wf_read_statement(target, one->input, unit))
    return NULL;
  char line[LONGEST + 3] = "", printed[WF_MAX_TEXT];
  for (const departure *const *row = candidates(target->gpu, wf_span_of(wf_mnemonic(unit))); *row; row++) {
    if ((*row)->about.side != WF_SIDE_CONTESTED ||
        !matches((*row)->refusals, wf_dispute(unit) ? wf_dispute(unit) : "-"))
      continue;
    if (!*line) respace((wf_span){printed, wf_print(unit, printed)}, line);
    if (!regexec(&(*row)->pattern, line, 0, NULL, 0)) return &(*row)->about;
  }
  return NULL;
}
