// A wrong answer is located by its spectrum (Jones and Harrold, 2005): code is suspect if the wrong case and
// its wrong neighbours run it, and its right neighbours do not. So is code that only right neighbours run, in
// a function that the wrong case enters: that is how a missing check shows. Where wrong and right take the
// same path, as with a wrong mask, what is left to go by is that few other instructions run the code.
#include "triage/describe/location.h"

#include <math.h>
#include <stdlib.h>

#include "oracles/base/process.h"
#include "triage/describe/near_cases.h"

#define MOST_RIGHT 16 // neighbours that are profiled
#define MOST_WRONG 4
#define USUAL_CASES 24
#define SIZE_OF_A_FUNCTION 8   // in pieces, beyond which size adds nothing
#define SECONDS_FOR_DEATHS 1.0 // of neighbours
#define WEIGHT_OF_ABSENCE 0.5  // for code that only right cases run
#define WEIGHT_OF_RARITY 0.1   // for code that tells no right neighbour from the wrong case

// ---- Profiles ----

typedef struct {
  const wf_line_map *map;
  uint64_t *own, *right[MOST_RIGHT], *wrong[MOST_WRONG];
  size_t right_count, wrong_count;
  const struct wf_usual_paths *usual;
} spectrum;

// Valid instructions of many formats, and the same cut short, for the paths of a refusal.
static const struct wf_usual_paths *usual_paths(wf_locator *locator, wf_subject *subject,
                                                const wf_case *like) {
  struct wf_usual_paths *usual = &locator->by_verb[like->verb];
  size_t pieces = wf_subject_lines(subject->coverage)->piece_count;
  if (usual->cases) return usual;
  usual->cases = wf_allocate(pieces, sizeof *usual->cases);
  wf_cases probes = like->machine->known ? wf_probes(like->machine, like->verb) : (wf_cases){0};
  for (size_t i = 0; i < probes.count; i += 1 + probes.count / USUAL_CASES) {
    wf_case one = probes.cases[i];
    if (++usual->total % 4 == 0) one.input.size -= one.input.size / 4;
    uint64_t *times = wf_profile_case(subject, &one);
    for (size_t piece = 0; piece < pieces; piece++) usual->cases[piece] += times[piece] > 0;
    free(times);
  }
  wf_cases_free(&probes);
  return usual;
}

static bool is_alike(const wf_judgement *a, const wf_judgement *b) {
  return a->is_finding == b->is_finding && a->verdict == b->verdict;
}

// A longer case than the subject has read would run code for the rest.
static uint64_t *profile(wf_subject *subject, wf_case one, const wf_answer *answer) {
  if (one.verb == WF_DIS && wf_has_instruction(answer) && answer->bytes.size)
    one.input = wf_span_first(one.input, answer->bytes.size);
  return wf_profile_case(subject, &one);
}

static void profile_neighbours(spectrum *paths, wf_judge *judge, const wf_case *one,
                               const wf_judgement *own) {
  wf_cases near = wf_near_cases(one);
  wf_judgement *judged = wf_allocate(near.count, sizeof *judged);
  wf_judge_cases(judge, near.cases, near.count, WF_REASSEMBLE_ALL, NULL, judged, &near.inputs);
  for (size_t i = 0; i < near.count && !wf_is_stopping(); i++) {
    if (judged[i].verdict == WF_VERDICT_AGREE && paths->right_count < MOST_RIGHT)
      paths->right[paths->right_count++] = profile(judge->subject, near.cases[i], &judged[i].answer);
    else if (is_alike(&judged[i], own) && paths->wrong_count < MOST_WRONG)
      paths->wrong[paths->wrong_count++] = profile(judge->subject, near.cases[i], &judged[i].answer);
  }
  free(judged);
  wf_cases_free(&near);
}

// ---- Scores ----

static uint64_t function_key(const wf_source_place *place) {
  return (uintptr_t)place->function * 31 + (uintptr_t)place->file; // both are interned
}

// 1 for code that no usual case runs, and near 0 for code that all do.
static double rarity(const spectrum *paths, size_t piece) {
  double total = (double)paths->usual->total + 2;
  return log(total / (paths->usual->cases[piece] + 1.0)) / log(total);
}

// The share of these profiles that treat the piece as the wrong case does, with that case counted among them.
static double agreement(const spectrum *paths, uint64_t *const *profiles, size_t count, size_t piece) {
  size_t same = 1;
  for (size_t i = 0; i < count; i++) same += !profiles[i][piece] == !paths->own[piece];
  return (double)same / (double)(count + 1);
}

// Each right neighbour has one vote, which the functions in which it differs share. So the nearest count
// most. One that takes the very same path votes for all that the case runs.
static double *count_votes(const spectrum *paths) {
  double *votes = wf_allocate(paths->map->piece_count, sizeof *votes);
  for (size_t i = 0; i < paths->right_count; i++) {
    wf_map functions = {0};
    for (size_t piece = 0; piece < paths->map->piece_count; piece++)
      if (!paths->own[piece] != !paths->right[i][piece])
        (void)wf_map_add(&functions, function_key(&paths->map->pieces[piece].place));
    for (size_t piece = 0; piece < paths->map->piece_count; piece++)
      if (!paths->own[piece] != !paths->right[i][piece])
        votes[piece] += (paths->own[piece] ? 1 : WEIGHT_OF_ABSENCE) / (double)functions.count;
      else if (paths->own[piece] && !functions.count)
        votes[piece] += WEIGHT_OF_RARITY;
    wf_map_free(&functions);
  }
  return votes;
}

typedef struct {
  wf_source_place place;
  double score;
} suspect;

static int compare_suspects(const void *a, const void *b) {
  const suspect *first = a, *second = b;
  if (first->score != second->score) return first->score > second->score ? -1 : 1;
  int order = strcmp(first->place.file, second->place.file);
  return order ? order : (first->place.line > second->place.line) - (first->place.line < second->place.line);
}

static double score_of(const spectrum *paths, double votes, size_t piece) {
  double in_wrong = agreement(paths, paths->wrong, paths->wrong_count, piece),
         in_right = agreement(paths, paths->right, paths->right_count, piece), rare = rarity(paths, piece);
  return (votes + (paths->own[piece] ? WEIGHT_OF_RARITY : 0)) * rare * rare * in_wrong * in_wrong /
         sqrt(in_right);
}

// A function that runs more code has more room for a fault than a one-line predicate has.
static wf_places rank(const spectrum *paths) {
  const wf_line_map *map = paths->map;
  wf_map sizes = {0}, listed = {0}; // by function; the first counts the pieces that the case runs
  for (size_t piece = 0; piece < map->piece_count; piece++)
    if (paths->own[piece]) ++*wf_map_at(&sizes, function_key(&map->pieces[piece].place));
  double *votes = count_votes(paths);
  suspect *all = NULL;
  size_t count = 0;
  for (size_t piece = 0; piece < map->piece_count; piece++) {
    const wf_source_place *place = &map->pieces[piece].place;
    double size = fmin((double)wf_map_get(&sizes, function_key(place)), SIZE_OF_A_FUNCTION),
           score = map->pieces[piece].continues ? 0 : score_of(paths, votes[piece], piece) * sqrt(size);
    if (score > 0) WF_PUSH(all, count, ((suspect){*place, score}));
  }
  if (count) qsort(all, count, sizeof *all, compare_suspects);
  wf_places places = {0};
  for (size_t i = 0; i < count && places.count < WF_MOST_PLACES; i++)
    if (wf_map_add(&listed, function_key(&all[i].place))) places.items[places.count++] = all[i].place;
  wf_map_free(&sizes);
  wf_map_free(&listed);
  free(all);
  free(votes);
  return places;
}

static wf_places locate_wrong_answer(wf_locator *locator, wf_judge *judge, const wf_case *one,
                                     const wf_judgement *own) {
  spectrum paths = {wf_subject_lines(judge->subject->coverage), profile(judge->subject, *one, &own->answer),
                    .usual = usual_paths(locator, judge->subject, one)};
  profile_neighbours(&paths, judge, one, own);
  wf_places places = wf_is_stopping() ? (wf_places){0} : rank(&paths);
  free(paths.own);
  while (paths.right_count) free(paths.right[--paths.right_count]);
  while (paths.wrong_count) free(paths.wrong[--paths.wrong_count]);
  return places;
}

// A decoder's case also dies when the assembler dies of its text.
static wf_places locate_death(wf_subject *subject, const wf_case *one) {
  wf_arena arena = {0};
  wf_answer answer;
  wf_places places = wf_stack_of_case(subject, one, &answer, &arena);
  wf_case reverse = wf_reverse_case(one, &answer);
  if (wf_has_instruction(&answer) && !wf_is_kernel_case(one))
    places = wf_stack_of_case(subject, &reverse, &answer, &arena);
  wf_arena_free(&arena);
  return places;
}

wf_places wf_locate(wf_locator *locator, const wf_judge *judge, const wf_case *one, wf_verdict kind) {
  wf_subject *subject = judge->subject;
  if (!subject->coverage || !wf_subject_lines(subject->coverage)->piece_count) return (wf_places){0};
  if (kind == WF_VERDICT_HANG &&
      !(subject->coverage->has_stacks_of_hangs && wf_has_time_for(subject->timeout)))
    return (wf_places){0};
  if (kind == WF_VERDICT_CRASH || kind == WF_VERDICT_HANG) return locate_death(subject, one);
  wf_breaker breaker = {.allowance = SECONDS_FOR_DEATHS};
  wf_judge own_judge = *judge;
  own_judge.limits = (wf_limits){fmin(subject->timeout, SECONDS_FOR_DEATHS), &breaker};
  wf_arena arena = {0};
  wf_judgement judgement;
  wf_case blamed = *one;
  wf_judge_cases(&own_judge, &blamed, 1, WF_REASSEMBLE_ALL, NULL, &judgement, &arena);
  if (blamed.verb == WF_DIS && judgement.text_is_right) { // the round trip has failed in its second step
    blamed = wf_reverse_case(one, &judgement.answer);
    wf_judge_cases(&own_judge, &blamed, 1, WF_REASSEMBLE_ALL, NULL, &judgement, &arena);
  }
  wf_places places = locate_wrong_answer(locator, &own_judge, &blamed, &judgement);
  wf_breaker_free(&breaker);
  wf_arena_free(&arena);
  return places;
}

void wf_locator_free(wf_locator *locator) {
  for (wf_verb verb = WF_DIS; verb < WF_VERB_COUNT; verb++) free(locator->by_verb[verb].cases);
  *locator = (wf_locator){0};
}
