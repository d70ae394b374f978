#include "oracles/kernels/breach.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MARK "breach"
#define LONGEST_TEXT 400
#define MOST_UNSHOWN 16 // parts of one breach; the last is the sum of all further ones

const char *const wf_step_names[WF_STEP_COUNT] = {"object", "reading", "printed", "listing", "compiled"};
const char *const wf_topic_names[WF_TOPIC_COUNT] = {
    "refusal", "acceptance", "descriptor", "code",      "relocation", "symbol",   "data", "section",
    "header",  "metadata",   "omission",   "directive", "target",     "register", "size"};

const char *wf_breach_text(wf_breaches *list, const char *format, ...) {
  char text[LONGEST_TEXT];
  va_list values;
  va_start(values, format);
  (void)vsnprintf(text, sizeof text, format, values);
  va_end(values);
  return wf_arena_copy(&list->arena, wf_span_of(text)).data;
}

bool wf_is_full(const wf_breaches *list) { return list->count >= WF_MOST_BREACHES; }

// A part that comes again, as one of two equal instructions, counts as another.
static uint64_t count_part(wf_breaches *list, uint64_t given) {
  return given + (*wf_map_at(&list->repeats, given + list->latest))++;
}

void wf_add_unshown(wf_breaches *to, uint64_t given) {
  struct wf_part_tally *own = &to->tallies[to->latest];
  if (own->count == MOST_UNSHOWN) {
    to->unshown[own->last].given += given;
    return;
  }
  own->count++, own->last = (uint16_t)to->unshown_count;
  WF_PUSH(to->unshown, to->unshown_count, ((wf_unshown_part){to->items[to->latest], count_part(to, given)}));
}

static void add_as_it_is(wf_breaches *to, wf_breach next) {
  uint64_t key =
      wf_hash(wf_first_word(wf_span_of(next.place)), wf_hash_text(next.cause, next.step << 8 | next.topic));
  const uint64_t number = wf_map_get(&to->numbers, key), given = wf_hash_given(next.place, next.given);
  if (number || wf_is_full(to)) {
    to->latest = (number ? number : to->count) - 1;
    wf_add_unshown(to, given);
    return;
  }
  to->latest = to->count;
  WF_PUSH(to->items, to->count, next);
  *wf_map_at(&to->numbers, key) = to->count;
  (void)count_part(to, given);
}

static const char *tidy(wf_breaches *list, const char *text) {
  wf_buffer plain = {0};
  for (wf_span rest = wf_span_trim(wf_span_first(wf_span_of(text ? text : ""), LONGEST_TEXT)); rest.size;) {
    if (plain.size) wf_buffer_text(&plain, " ");
    wf_buffer_escaped(&plain, wf_span_word(&rest));
  }
  const char *kept = wf_arena_copy(&list->arena, wf_buffer_span(&plain)).data;
  wf_buffer_free(&plain);
  return kept;
}

void wf_add_breach(wf_breaches *to, wf_breach next) {
  add_as_it_is(to, (wf_breach){next.step, next.topic, tidy(to, next.cause), tidy(to, next.place),
                               tidy(to, next.right), tidy(to, next.given)});
}

bool wf_keep_topic(wf_breaches *list, wf_topic topic) {
  wf_breaches all = *list;
  *list = (wf_breaches){
      .is_partial = all.is_partial, .is_partly_unchecked = all.is_partly_unchecked, .arena = all.arena};
  all.arena = (wf_arena){0};
  for (size_t i = 0; i < all.count; i++)
    if (all.items[i].topic == topic) add_as_it_is(list, all.items[i]);
  for (size_t i = 0; i < all.unshown_count; i++)
    if (all.unshown[i].shown.topic == topic) WF_PUSH(list->unshown, list->unshown_count, all.unshown[i]);
  wf_breaches_free(&all);
  return list->count;
}

void wf_write_breaches(wf_buffer *out, const wf_breaches *list) {
  for (const wf_breach *each = list->items; each < list->items + list->count; each++)
    wf_buffer_printf(out, MARK "\t%s\t%s\t%s\t%s\t%s\t%s\n", wf_step_names[each->step],
                     wf_topic_names[each->topic], each->cause, each->place, each->right, each->given);
}

static size_t take_name(wf_span *line, const char *const *names, size_t count) {
  wf_span word = wf_span_cut(line, '\t');
  size_t index = 0;
  while (index < count && !wf_span_is(word, names[index])) index++;
  return index;
}

void wf_read_breaches(wf_span text, wf_breaches *to) {
  while (text.size) {
    wf_span line = wf_span_cut(&text, '\n');
    if (!wf_span_is(wf_span_cut(&line, '\t'), MARK)) continue;
    wf_breach next = {.step = (wf_step)take_name(&line, wf_step_names, WF_STEP_COUNT)};
    next.topic = (wf_topic)take_name(&line, wf_topic_names, WF_TOPIC_COUNT);
    const char **const columns[] = {&next.cause, &next.place, &next.right, &next.given};
    for (size_t i = 0; i < WF_COUNT(columns); i++)
      *columns[i] =
          wf_arena_copy(&to->arena, wf_span_first(wf_span_cut(&line, '\t'), 4 * (size_t)LONGEST_TEXT)).data;
    if (next.step < WF_STEP_COUNT && next.topic < WF_TOPIC_COUNT) add_as_it_is(to, next);
  }
}

void wf_breaches_free(wf_breaches *list) {
  free(list->items), free(list->unshown);
  wf_map_free(&list->numbers), wf_map_free(&list->repeats);
  wf_arena_free(&list->arena);
  *list = (wf_breaches){0};
}
