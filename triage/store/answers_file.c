// The file of answers: sorted lines of tab-separated columns, compressed with zstd. A line starts with its
// kind:
//
//   wrong, expected, differs   a case with its reply; the reference's, unless that is the core; and each
//                              difference, with its finding or entry
//   also                the reply of another build to that case
//   part                the sweep's cases for one site, depth and mode: their digest, and for each verb, runs
//                       of those answered (a; b to e with effects; b and c as in parts.h for kernels), partly
//                       (p) or not (u), left out after hangs (h) or not asked (-)
//   pass                a depth that a sweep finished, with its filter and shard
//   right, unanswered   other cases that were asked, except the engines'
//   entry               the signature of a baseline's entry
//   overflow            how many wrong answers were beyond those that a job keeps
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/compression.h"
#include "triage/store/answers.h"

#define MARK "# wavefuzz-answers "
#define VERSION "3" // version 2 lacks `also` and the flag `m`, and version 1 the extent `n` too
#define NONE "-"

static const char *const standings[WF_FIXED] = {"changed", "new", "undecided", "similar", "known"};
static const char extent_letters[] = "-hunpabcde";

static const char *name_of_wrong(wf_wrong wrong) {
  switch (wrong) {
  case WF_AS_VERDICT_SAYS: return "verdict";
  case WF_DIES: return "dies";
  case WF_BREAKS_LAW: return "law";
  case WF_IN_KERNEL: return "kernel";
  case WF_WRONG_LENGTH: return "length";
  case WF_WRONG_OPCODE: return "opcode";
  case WF_WRONG_FORM: return "form";
  case WF_UNREADABLE: return "unreadable";
  case WF_CUTS_NUMBER: return "cuts-number";
  case WF_REPLACES_NUMBER: return "replaces-number";
  case WF_DROPS_MODIFIER: return "drops-modifier";
  case WF_MISSING_EFFECT: return "missing-effect";
  case WF_EXTRA_EFFECT: return "extra-effect";
  case WF_WRONG_EFFECT: return "effect";
  case WF_WRONG_WIDTH: return "width";
  case WF_NOT_GIVEN: return "not-given";
  case WF_NOT_EXTENDED: return "not-extended";
  case WF_EXTENDED: return "extended";
  case WF_SWAPPED: return "swapped";
  case WF_MADE_LITERAL: return "made-literal";
  case WF_MADE_INLINE: return "made-inline";
  case WF_WRONG_VALUE: return "value";
  }
  return NULL;
}

// A column of flags has the letter of each that is set.
typedef struct {
  const char *letters;
  bool *values[8];
} flags;

static flags flags_of_row(wf_answer_row *row) {
  return (flags){"rtpcvdam",
                 {&row->is_random, &row->is_trial, &row->has_previous, &row->ends_core, &row->is_vague,
                  &row->judgement.in_dialect, &row->judgement.text_is_right, &row->judgement.is_masked}};
}

static flags flags_of_difference(wf_difference *difference, wf_label *label) {
  return (flags){"osp", {&difference->is_operand, &difference->does_the_same, &label->is_in_previous}};
}

static flags flags_of_filter(wf_filter *filter) {
  return (flags){"vc", {&filter->valid_only, &filter->canonical}};
}

// ---- Writing ----

static void put_text(wf_buffer *out, const char *text) {
  wf_buffer_text(out, "\t");
  wf_buffer_escaped(out, wf_span_of(text ? text : ""));
}

static void put_flags(wf_buffer *out, flags all) {
  wf_buffer_text(out, "\t");
  for (size_t i = 0; all.letters[i]; i++)
    if (*all.values[i]) wf_buffer_add(out, (wf_span){&all.letters[i], 1});
}

static void put_row(wf_buffer *out, wf_answer_row row) {
  const wf_judgement *judgement = &row.judgement;
  wf_buffer_text(out, "wrong");
  put_flags(out, flags_of_row(&row));
  put_text(out, judgement->verdict == WF_VERDICT_COUNT ? "" : wf_verdict_name(judgement->verdict));
  put_text(out, row.against), put_text(out, judgement->departure);
  wf_buffer_text(out, "\t"), wf_write_case(out, &row.one);
  if (judgement->answer.status != WF_STATUS_UNRECORDED)
    wf_buffer_text(out, "\t"), wf_write_answer(out, &judgement->answer);
  if (wf_has_opinion(&judgement->expected) && strcmp(row.against, WF_CORE_NAME) != 0)
    wf_buffer_text(out, "\nexpected\t"), wf_write_answer(out, &judgement->expected);
  for (size_t i = 0; i < row.other_count; i++)
    wf_buffer_text(out, "\nalso\t"), wf_write_answer(out, &row.other_answers[i]);
  for (size_t i = 0; i < judgement->differences.count; i++) {
    wf_difference each = judgement->differences.items[i];
    wf_buffer_text(out, "\ndiffers");
    put_flags(out, flags_of_difference(&each, &row.labels[i]));
    const char *const texts[] = {row.labels[i].finding,
                                 standings[row.labels[i].standing],
                                 each.kind == WF_VERDICT_COUNT ? "" : wf_verdict_name(each.kind),
                                 name_of_wrong(each.wrong),
                                 wf_impact_names[each.impact],
                                 each.field,
                                 each.text};
    for (size_t k = 0; k < WF_COUNT(texts); k++) put_text(out, texts[k]);
    wf_buffer_printf(out, "\t%" PRIx64 "\t%" PRIx64 "\t%" PRIx64, each.right, each.given, each.initial);
  }
  wf_buffer_text(out, "\n");
}

static void put_machine(wf_buffer *out, const wf_machine *machine) {
  put_text(out, machine->cpu), put_text(out, machine->features);
}

static bool was_asked(const wf_part *part) {
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++)
    if (part->by_verb[verb].count) return true;
  return false;
}

static void put_part(wf_buffer *out, const wf_part *part) {
  wf_buffer_text(out, "part");
  put_machine(out, part->machine);
  put_text(out, wf_depth_names[part->depth]), put_text(out, part->site);
  wf_buffer_printf(out, part->is_whole ? "\t%" PRIx32 : "\t" NONE, part->digest);
  for (const wf_extents *extents = part->by_verb; extents < part->by_verb + WF_VERB_COUNT; extents++) {
    wf_buffer_text(out, "\t");
    for (size_t i = 0; i < extents->count; i++)
      wf_buffer_printf(out, "%" PRIu32 "%c", extents->items[i].end - (i ? extents->items[i - 1].end : 0),
                       extent_letters[extents->items[i].extent]);
  }
  wf_buffer_text(out, "\n");
}

static void put_pass(wf_buffer *out, wf_pass pass) {
  wf_buffer_text(out, "pass");
  put_machine(out, pass.machine);
  put_text(out, wf_depth_names[pass.depths - 1]);
  wf_buffer_printf(out, "\t%zx\t%zx", pass.shard, pass.shards);
  put_flags(out, flags_of_filter(&pass.filter));
  put_text(out, pass.filter.only), put_text(out, pass.filter.skip);
  wf_buffer_text(out, "\n");
}

// Records of one or more lines, which are sorted before they are written. Each ends with a terminator.
typedef struct {
  wf_buffer text;
  size_t *starts, count;
} records;

static wf_buffer *next_record(records *to) {
  if (to->count) *wf_buffer_extend(&to->text, 1) = 0;
  WF_PUSH(to->starts, to->count, to->text.size);
  return &to->text;
}

static int compare_records(const void *a, const void *b, void *text) {
  return strcmp((char *)text + *(const size_t *)a, (char *)text + *(const size_t *)b);
}

wf_buffer wf_answers_file(const wf_answers *answers, int level) {
  records all = {0};
  for (size_t i = 0; i < answers->wrong.count; i++) put_row(next_record(&all), answers->wrong.items[i]);
  for (size_t i = 0; i < answers->parts.count; i++)
    if (was_asked(&answers->parts.items[i])) put_part(next_record(&all), &answers->parts.items[i]);
  for (size_t i = 0; i < answers->pass_count; i++) put_pass(next_record(&all), answers->passes[i]);
  for (const struct wf_map_entry *each = answers->right.entries;
       each < answers->right.entries + answers->right.capacity; each++)
    if (each->value)
      wf_buffer_printf(next_record(&all), "right\t%016" PRIx64 "\t%c\n", each->key,
                       extent_letters[each->value]);
  for (size_t i = 0; i < answers->unanswered.count; i++) {
    wf_buffer_text(next_record(&all), "unanswered\t");
    wf_write_case(&all.text, &answers->unanswered.cases[i]);
    wf_buffer_text(&all.text, "\n");
  }
  for (const wf_entry_record *each = answers->entries; each < answers->entries + answers->entry_count;
       each++) {
    wf_buffer_printf(next_record(&all), "entry\t%" PRIx64, each->example);
    put_text(&all.text, each->name), put_text(&all.text, each->signature);
    wf_buffer_text(&all.text, "\n");
  }
  if (answers->overflow) wf_buffer_printf(next_record(&all), "overflow\t%zx\n", answers->overflow);
  if (all.count) qsort_r(all.starts, all.count, sizeof *all.starts, compare_records, all.text.data);
  wf_buffer text = {0};
  wf_buffer_text(&text, MARK VERSION "\n");
  for (size_t i = 0; i < all.count; i++)
    if (!i || compare_records(&all.starts[i - 1], &all.starts[i], all.text.data))
      wf_buffer_text(&text, all.text.data + all.starts[i]);
  wf_buffer_free(&all.text);
  free(all.starts);
  wf_buffer file = wf_compress(wf_buffer_span(&text), level);
  wf_buffer_free(&text);
  return file;
}

// ---- Reading ----

typedef struct {
  wf_answers *answers;
  wf_span line; // what is left of it
  bool is_damaged;
  wf_answer_row row; // that `expected`, `also` and `differs` add to; it has no machine before the first
  wf_arena arena;
} reader;

static wf_span take_column(reader *from) { return wf_span_cut(&from->line, '\t'); }

static const char *take_text(reader *from) {
  wf_span text;
  if (wf_unescape(take_column(from), &from->arena, &text)) return wf_intern(text);
  from->is_damaged = true;
  return "";
}

static uint64_t hexadecimal(reader *from, wf_span column) {
  char *end = NULL;
  uint64_t number = column.size ? strtoull(column.data, &end, 16) : 0;
  from->is_damaged |= !column.size || end != column.data + column.size;
  return number;
}

static uint64_t take_number(reader *from) { return hexadecimal(from, take_column(from)); }

static size_t take_name(reader *from, const char *const *names, size_t count) {
  wf_span column = take_column(from);
  for (size_t i = 0; i < count; i++)
    if (wf_span_is(column, names[i])) return i;
  from->is_damaged = true;
  return 0;
}

static wf_verdict take_verdict(reader *from) {
  wf_span column = take_column(from);
  wf_verdict verdict = wf_verdict_named(column);
  from->is_damaged |= column.size && verdict == WF_VERDICT_COUNT;
  return verdict;
}

static wf_wrong take_wrong(reader *from) {
  wf_span column = take_column(from);
  for (wf_wrong each = 0; name_of_wrong(each); each++)
    if (wf_span_is(column, name_of_wrong(each))) return each;
  from->is_damaged = true;
  return WF_AS_VERDICT_SAYS;
}

static wf_answer_extent extent_named(reader *from, char letter) {
  const char *at = letter ? strchr(extent_letters, letter) : NULL;
  from->is_damaged |= !at;
  return at ? (wf_answer_extent)(at - extent_letters) : WF_NOT_ASKED;
}

static void take_flags(reader *from, flags all) {
  wf_span column = take_column(from);
  for (size_t i = 0; all.letters[i]; i++)
    *all.values[i] = column.size && memchr(column.data, all.letters[i], column.size);
}

static const wf_machine *take_machine(reader *from) {
  wf_span cpu = take_column(from);
  return wf_machine_named(cpu, take_column(from));
}

static void end_row(reader *from) {
  from->is_damaged |= from->row.one.machine && !from->row.judgement.differences.count;
  if (from->row.one.machine && !from->is_damaged) (void)wf_rows_add(&from->answers->wrong, &from->row);
  free(from->row.judgement.differences.items);
  free(from->row.labels), free(from->row.other_answers);
  wf_arena_free(&from->arena);
  from->row = (wf_answer_row){0};
}

static void read_row(reader *from) {
  wf_judgement *judgement = &from->row.judgement;
  end_row(from);
  judgement->is_finding = true;
  judgement->answer.status = judgement->expected.status = WF_STATUS_UNRECORDED;
  take_flags(from, flags_of_row(&from->row));
  judgement->verdict = take_verdict(from);
  from->row.against = take_text(from);
  judgement->departure = take_text(from);
  if (!*judgement->departure) judgement->departure = NULL;
  from->is_damaged |=
      wf_read_case(&from->line, &from->arena, &from->row.one) ||
      (from->line.size && wf_read_answer(from->line, from->row.one.verb, &from->arena, &judgement->answer));
}

static void read_expected(reader *from) {
  from->is_damaged |= !from->row.one.machine || wf_read_answer(from->line, from->row.one.verb, &from->arena,
                                                               &from->row.judgement.expected);
}

static void read_other_answer(reader *from) {
  wf_answer next = {0};
  from->is_damaged |=
      !from->row.one.machine || wf_read_answer(from->line, from->row.one.verb, &from->arena, &next);
  WF_PUSH(from->row.other_answers, from->row.other_count, next);
}

static void read_difference(reader *from) {
  wf_differences *all = &from->row.judgement.differences;
  wf_difference next = {0};
  wf_label label = {.entry = ""};
  take_flags(from, flags_of_difference(&next, &label));
  label.finding = take_text(from);
  label.standing = (wf_standing)take_name(from, standings, WF_COUNT(standings));
  next.kind = take_verdict(from);
  next.wrong = take_wrong(from);
  next.impact = (wf_impact)take_name(from, wf_impact_names, WF_IMPACT_COUNT);
  next.field = take_text(from), next.text = take_text(from);
  next.right = take_number(from), next.given = take_number(from), next.initial = take_number(from);
  from->is_damaged |= !from->row.one.machine;
  from->row.labels = wf_grow(from->row.labels, all->count, sizeof label);
  from->row.labels[all->count] = label;
  WF_PUSH(all->items, all->count, next);
}

static wf_extents take_extents(reader *from) {
  wf_extents extents = {0};
  uint64_t end = 0;
  for (wf_span rest = take_column(from); rest.size && !from->is_damaged;) {
    char *letter = NULL;
    uint64_t length = strtoull(rest.data, &letter, 10);
    size_t digits = (size_t)(letter - rest.data);
    from->is_damaged |= digits >= rest.size || !length || length >= UINT32_MAX - end;
    if (from->is_damaged) break;
    WF_PUSH(extents.items, extents.count,
            ((wf_stretch){(uint32_t)(end += length), extent_named(from, *letter)}));
    rest = wf_span_after(rest, digits + 1);
  }
  return extents;
}

static void read_part(reader *from) {
  wf_part part = {.machine = take_machine(from)};
  part.depth = (wf_depth)take_name(from, wf_depth_names, WF_DEPTH_COUNT);
  part.site = take_text(from);
  wf_span digest = take_column(from);
  if ((part.is_whole = !wf_span_is(digest, NONE))) part.digest = (uint32_t)hexadecimal(from, digest);
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++) part.by_verb[verb] = take_extents(from);
  (void)wf_parts_add(&from->answers->parts, &part);
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++) free(part.by_verb[verb].items);
}

static const char *take_patterns(reader *from) {
  const char *patterns = take_text(from);
  return *patterns ? patterns : NULL;
}

static void read_pass(reader *from) {
  wf_pass pass = {.machine = take_machine(from)};
  pass.depths = 1 + take_name(from, wf_depth_names, WF_DEPTH_COUNT);
  pass.shard = take_number(from), pass.shards = take_number(from);
  take_flags(from, flags_of_filter(&pass.filter));
  pass.filter.only = take_patterns(from), pass.filter.skip = take_patterns(from);
  wf_answers_add_pass(from->answers, pass);
}

static void read_right(reader *from) {
  uint64_t key = take_number(from);
  wf_answers_note_right(from->answers, key,
                        extent_named(from, (char)(from->line.size ? *from->line.data : 0)));
}

static void read_unanswered(reader *from) {
  wf_case one;
  from->is_damaged |= wf_read_case(&from->line, &from->arena, &one) != NULL;
  if (!from->is_damaged) wf_cases_add(&from->answers->unanswered, one);
}

static void read_entry(reader *from) {
  wf_entry_record next = {.example = take_number(from)};
  next.name = take_text(from), next.signature = take_text(from);
  WF_PUSH(from->answers->entries, from->answers->entry_count, next);
}

static void read_overflow(reader *from) {
  size_t count = take_number(from);
  if (from->answers->overflow < count) from->answers->overflow = count;
}

void wf_answers_read(wf_answers *answers, wf_span file, const char *path) {
  static const char *const kinds[] = {"wrong", "expected",   "differs", "part",     "pass",
                                      "right", "unanswered", "entry",   "overflow", "also"};
  static void (*const readers[WF_COUNT(kinds)])(reader *) = {
      read_row,   read_expected,   read_difference, read_part,     read_pass,
      read_right, read_unanswered, read_entry,      read_overflow, read_other_answer};
  wf_buffer text = {0};
  const char *why = wf_decompress(file, &text);
  wf_span rest = wf_buffer_span(&text), first = wf_span_cut(&rest, '\n');
  if (!why && !wf_span_is(first, MARK VERSION) && !wf_span_is(first, MARK "2") &&
      !wf_span_is(first, MARK "1"))
    why = wf_span_starts(first, MARK) ? "its format is newer than this wavefuzz" : "it is no file of answers";
  if (why) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, why);
  reader state = {.answers = answers};
  size_t number = 1;
  for (; rest.size && !state.is_damaged; number++) {
    state.line = wf_span_cut(&rest, '\n');
    size_t kind = take_name(&state, kinds, WF_COUNT(kinds));
    if (!state.is_damaged) readers[kind](&state);
  }
  end_row(&state);
  if (state.is_damaged) wf_die(WF_EXIT_BAD_INPUT, "%s: it is damaged at line %zu", path, number);
  wf_buffer_free(&text);
}
