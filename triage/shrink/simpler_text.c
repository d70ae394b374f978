#include "triage/shrink/simpler_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#include "oracles/cases/statement.h"
#include "oracles/cases/tokens.h"
#include "triage/shrink/recipe.h"

#define PLAIN_LITERAL "65"
#define PLAIN_REGISTER 4
#define MOST_TOKENS 64
#define MOST_PROPOSALS 160
#define LONGEST_RUN 3 // of tokens, beyond which only some runs are taken away

static void splice(wf_cases *out, const wf_case *one, const char *start, const char *end, wf_span with) {
  wf_buffer text = {0};
  wf_buffer_add(&text, (wf_span){one->input.data, (size_t)(start - one->input.data)});
  wf_buffer_add(&text, with);
  wf_buffer_add(&text, wf_span_after(one->input, (size_t)(end - one->input.data)));
  if (text.size && out->count < MOST_PROPOSALS)
    wf_cases_add(out, (wf_case){one->verb, one->machine, wf_buffer_span(&text)});
  wf_buffer_free(&text);
}

static wf_words words_of_model(const wf_case *statement, char room[WF_MAX_TEXT]) {
  wf_unit model;
  return wf_model_of(statement, &model) ? wf_split_statement((wf_span){room, wf_print(&model, room)})
                                        : (wf_words){0};
}

static const char *end_of(wf_span word) { return word.data + word.size; }

// The first proposal makes plain all the operands but one, for each of them, which is most often enough.
static void propose_plain_operands(const wf_case *one, const wf_words *own, const wf_words *model,
                                   wf_cases *out) {
  for (size_t kept = own->operands == model->operands && model->count ? own->count : 0; kept--;) {
    wf_buffer text = {0};
    for (size_t i = 0; i < model->count; i++) {
      wf_buffer_add(&text, i ? (wf_span){end_of(model->items[i - 1]),
                                         (size_t)(model->items[i].data - end_of(model->items[i - 1]))}
                             : (wf_span){0});
      wf_buffer_add(&text, i == kept && i <= own->operands ? own->items[i] : model->items[i]);
    }
    if (kept > own->operands) wf_buffer_printf(&text, " %.*s", WF_SPAN_ARGS(own->items[kept]));
    if (!wf_has_word(model, own->items[kept]) && !wf_span_equal(wf_buffer_span(&text), one->input))
      splice(out, one, one->input.data, end_of(one->input), wf_buffer_span(&text));
    wf_buffer_free(&text);
  }
}

// A modifier's value, or an operand, that is an expression or a number in another base becomes that number in
// decimal.
static void propose_decimal(const wf_case *one, wf_span word, wf_cases *out) {
  size_t name = 0;
  while (name < word.size && (isalnum(wf_bytes_of(word)[name]) || word.data[name] == '_')) name++;
  wf_span value = name < word.size && word.data[name] == ':' ? wf_span_after(word, name + 1) : word;
  int64_t number = 0;
  char decimal[24];
  bool is_float = wf_span_find(value, ".") || wf_span_find(value, "1e");
  if (wf_read_number(value, &number) && snprintf(decimal, sizeof decimal, "%" PRId64, number) &&
      !wf_span_is(value, decimal))
    splice(out, one, value.data, end_of(value), wf_span_of(decimal));
  if (is_float && isdigit(*wf_bytes_of(value)))
    splice(out, one, value.data, end_of(value), wf_span_of(PLAIN_LITERAL));
}

// A tuple keeps its width, and starts where those of the plain examples do.
static void propose_low_tuple(const wf_case *one, wf_span word, wf_cases *out) {
  wf_span rest = word, ends = (wf_span_cut(&rest, '['), wf_span_cut(&rest, ']')), last = ends;
  int64_t low = 0, high = 0;
  char moved[48];
  if (wf_read_number(wf_span_cut(&last, ':'), &low) && wf_read_number(last, &high) && low > PLAIN_REGISTER &&
      high > low && snprintf(moved, sizeof moved, "%d:%" PRId64, PLAIN_REGISTER, high - low + PLAIN_REGISTER))
    splice(out, one, ends.data, end_of(ends), wf_span_of(moved));
}

void wf_simpler_words(const wf_case *one, wf_cases *out) {
  char rooms[2][WF_MAX_TEXT];
  wf_words own = wf_split_statement(one->input), model = words_of_model(one, rooms[0]), spelled = {0};
  wf_unit unit;
  if (wf_case_unit(one, &unit) == WF_VALID)
    spelled = wf_split_statement((wf_span){rooms[1], wf_print(&unit, rooms[1])});
  propose_plain_operands(one, &own, &model, out);
  for (size_t i = own.count; i--;) {
    const char *start = own.items[i].data, *end = end_of(own.items[i]),
               *before = i ? end_of(own.items[i - 1]) : one->input.data;
    bool is_plain = i < model.count && wf_span_equal(own.items[i], model.items[i]);
    if (!is_plain && i < model.count) splice(out, one, start, end, model.items[i]);
    if (!is_plain && i && !wf_has_word(&model, own.items[i])) splice(out, one, before, end, (wf_span){0});
    if (!is_plain && i < spelled.count && !wf_span_equal(own.items[i], spelled.items[i]))
      splice(out, one, start, end, spelled.items[i]);
    if (!is_plain && i) propose_decimal(one, own.items[i], out), propose_low_tuple(one, own.items[i], out);
    wf_span gap = {before, (size_t)(start - before)}, usual = wf_span_of(!i                       ? ""
                                                                         : wf_span_find(gap, ",") ? ", "
                                                                                                  : " ");
    if (!wf_span_equal(gap, usual)) splice(out, one, before, start, usual);
    usual = wf_span_of(i > 1 && i <= model.operands ? ", " : " ");
    if (i && model.count && !wf_span_equal(gap, usual)) splice(out, one, before, start, usual);
  }
  if (own.count && end_of(own.items[own.count - 1]) < end_of(one->input))
    splice(out, one, end_of(own.items[own.count - 1]), end_of(one->input), (wf_span){0});
}

// A name or a number, or one other character.
static size_t split_tokens(wf_span word, wf_span out[MOST_TOKENS]) {
  size_t count = 0;
  for (; word.size && count < MOST_TOKENS; word = wf_span_after(word, out[count++].size)) {
    size_t size = 0;
    while (size < word.size &&
           (isalnum(wf_bytes_of(word)[size]) || word.data[size] == '_' || word.data[size] == '.'))
      size++;
    out[count] = (wf_span){word.data, size + !size};
  }
  return count;
}

// A token is replaced only by those that come before it here, so that replacing comes to an end.
static void propose_usual_tokens(const wf_case *one, wf_span token, wf_cases *out) {
  static const char *const numbers[] = {"1",   "0",   "2",    "65",    "65536", "4294967296",
                                        "1.0", "1.5", "1e10", "1e100", "01",    "0b1"};
  static const char *const names[] = {"v2", "s2", "vcc_lo", "x"};
  bool is_number = isdigit(*wf_bytes_of(token)) || *token.data == '.';
  if (!is_number && !isalpha(*wf_bytes_of(token))) return;
  const char *const *usual = is_number ? numbers : names;
  for (size_t i = 0; i < (is_number ? WF_COUNT(numbers) : WF_COUNT(names)) && !wf_span_is(token, usual[i]);
       i++)
    splice(out, one, token.data, end_of(token), wf_span_of(usual[i]));
  wf_buffer shape = {0};
  uint64_t value = 0;
  char decimal[24];
  if (wf_put_shape(&shape, token, &value) && wf_span_starts(token, "0x") &&
      snprintf(decimal, sizeof decimal, "%" PRIu64, value))
    splice(out, one, token.data, end_of(token), wf_span_of(decimal));
  wf_buffer_free(&shape);
}

void wf_simpler_tokens(const wf_case *one, wf_cases *out) {
  char room[WF_MAX_TEXT];
  wf_words own = wf_split_statement(one->input), model = words_of_model(one, room);
  for (size_t i = 1; i < own.count; i++) {
    wf_span tokens[MOST_TOKENS];
    size_t count = wf_has_word(&model, own.items[i]) ? 0 : split_tokens(own.items[i], tokens);
    for (size_t run = count ? count - 1 : 0; run; run = run > LONGEST_RUN ? (run + 1) / 2 : run - 1)
      for (size_t first = 0; first + run <= count; first += run > LONGEST_RUN ? run / 2 : 1)
        splice(out, one, tokens[first].data, end_of(tokens[first + run - 1]), (wf_span){0});
    for (size_t first = 0; first + 2 < count; first++) // brackets go in pairs, with the name of a function
      for (size_t last = first + 2; last < count && strchr("([|", *tokens[first].data); last++) {
        if (!strchr(")]|", *tokens[last].data)) continue;
        wf_span inner = {end_of(tokens[first]), (size_t)(tokens[last].data - end_of(tokens[first]))};
        bool is_call = first && isalpha(*wf_bytes_of(tokens[first - 1]));
        splice(out, one, tokens[first - is_call].data, end_of(tokens[last]), inner);
      }
    for (size_t k = 0; k < count; k++) propose_usual_tokens(one, tokens[k], out);
  }
}
