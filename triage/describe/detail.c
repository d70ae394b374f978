#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/names.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/effects.h"
#include "triage/describe/title.h"

#define MOST_RANGES 6
#define NUMBERED_CODE "code" // as wf_operand_name has it

// Returns NULL if the code names no register on this GPU.
static const char *register_name(const wf_target *target, unsigned code) {
  char name[WF_MAX_EFFECTS];
  wf_registers alone = {0};
  wf_operand read;
  if (code >= WF_SCALAR_CODES) return wf_register_name(target, code, 1);
  wf_add_register(&alone, code);
  size_t length = wf_print_registers(target, &alone, name);
  return wf_operand_read(target, name, length, &read) && read.named == code
             ? wf_intern((wf_span){name, length})
             : NULL;
}

// An operand that a signature knows by its code gets the name that it has on this GPU.
static void put_with_register_names(wf_buffer *out, const wf_machine *machine, const char *text) {
  for (const char *code = NULL; (code = strstr(text, NUMBERED_CODE));) {
    char *end = NULL;
    unsigned long number = strtoul(code + strlen(NUMBERED_CODE), &end, 10);
    bool is_code = machine->known && isdigit((unsigned char)code[strlen(NUMBERED_CODE)]);
    const char *name = is_code ? register_name(&machine->target, (unsigned)number) : NULL;
    wf_buffer_add(out, (wf_span){text, (size_t)(code - text)});
    if (is_code && !name) wf_buffer_text(out, "operand code "), code += strlen(NUMBERED_CODE);
    wf_buffer_add(out, name ? wf_span_of(name) : (wf_span){code, (size_t)(end - code)});
    text = end;
  }
  wf_buffer_text(out, text);
}

// A single wrong value, or a missing one, is in the answers. A rule for many is not.
static void put_rule(wf_buffer *out, const wf_machine *machine, const wf_symptom *symptom) {
  bool has_rule =
      symptom->wrong == WF_WRONG_VALUE
          ? symptom->relation > WF_CONSTANT && !wf_is_other_field(symptom->field)
          : wf_is_shift(symptom) || (symptom->wrong >= WF_WRONG_WIDTH && symptom->wrong <= WF_SWAPPED);
  if (!has_rule) return;
  wf_buffer_text(out, "The field "), wf_put_symptom(out, machine, symptom), wf_buffer_text(out, ". ");
}

static bool is_on_following_bytes(const wf_condition *condition) {
  return !strcmp(condition->name, WF_FOLLOWING) || wf_span_starts(wf_span_of(condition->name), "word");
}

// `$` stands for a number in the shape of a word.
static void put_spelling(wf_buffer *out, const wf_condition *condition) {
  wf_buffer shape = {0};
  (void)wf_read_quoted(wf_span_of(condition->name), &shape);
  wf_buffer_printf(out, "%.*s is written ", WF_SPAN_ARGS(wf_first_word(wf_span_of(condition->name))));
  for (size_t i = 0; i < shape.size; i++)
    *wf_buffer_extend(out, 1) = (char)(shape.data[i] == '$' ? 'N' : shape.data[i]);
  wf_buffer_free(&shape);
}

static void put_values(wf_buffer *out, const wf_machine *machine, const wf_condition *condition) {
  wf_condition shown = *condition;
  wf_buffer text = {0};
  shown.name = "";
  shown.count = shown.count < MOST_RANGES ? shown.count : MOST_RANGES;
  wf_put_condition(&text, machine, &shown);
  wf_buffer_text(out, !strcmp(condition->name, WF_MISSING) ? "the number of missing bytes" : condition->name);
  if (condition->test == WF_ANY_VALUE) wf_buffer_text(out, " is there");
  if (condition->test == WF_SOME_VALUES) wf_buffer_text(out, " has certain values");
  if (condition->test == WF_SAME_VALUE) wf_buffer_printf(out, " is the same as %s", condition->other);
  if (condition->count) {
    wf_buffer_text(out, condition->test == WF_IN_RANGES ? " is " : " is not ");
    put_with_register_names(out, machine, strchr(text.data, '=') + 1);
    wf_buffer_text(out, shown.count < condition->count ? " or certain others" : "");
  }
  if (condition->test >= WF_WITH_BITS)
    wf_buffer_printf(out, " & 0x%" PRIx64 " is %s0x%" PRIx64, condition->mask,
                     condition->test == WF_WITH_BITS ? "" : "not ", condition->bits);
  wf_buffer_free(&text);
}

static void put_conditions(wf_buffer *out, const char *first, const wf_signature *signature,
                           const wf_properties *example) {
  const char *before = first;
  bool needs_following = false;
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++) {
    needs_following |= example->has_unit && is_on_following_bytes(each);
    if ((example->has_unit && is_on_following_bytes(each)) || !strcmp(each->name, WF_OPERAND_COUNT)) continue;
    wf_buffer_text(out, before), before = " and ";
    if (wf_is_spelling(each->name))
      put_spelling(out, each);
    else if (wf_is_other_field(each->name))
      wf_buffer_text(out, "certain unused bits are set");
    else
      put_values(out, example->one.machine, each);
  }
  if (needs_following) wf_buffer_printf(out, "%scertain bytes follow it", before);
  if (needs_following || before != first) wf_buffer_text(out, ". ");
}

// Says why the case is not valid. Returns false if there is nothing to say.
static bool put_state(wf_buffer *out, const wf_trial *example) {
  const wf_case *one = &example->properties.one;
  wf_span rest = wf_span_of(example->properties.state), state = wf_span_word(&rest);
  wf_buffer why = {0};
  wf_unit unit;
  wf_error error;
  if (!rest.size) rest = wf_span_of("a field");
  if (wf_span_is(state, "illegal") && !wf_state_of(one, &unit).defect)
    wf_buffer_text(&why, wf_rule_text(&unit));
  else if (wf_span_is(state, "refused") && one->machine->known && !example->judgement->in_dialect &&
           wf_parse(&one->machine->target, one->input.data, one->input.size, NULL, &unit, &error))
    wf_buffer_text(&why, error.message);
  else if (wf_span_is(state, "undefined"))
    wf_buffer_printf(&why, "%.*s has no such value", WF_SPAN_ARGS(rest));
  else if (wf_span_is(state, "overlong"))
    wf_buffer_printf(&why, "%.*s runs past the last register", WF_SPAN_ARGS(rest));
  else if (wf_span_is(state, "truncated"))
    wf_buffer_text(&why, "the instruction is cut short");
  else if (wf_span_is(state, "unassigned") && wf_opcode_of_undefined(one))
    wf_buffer_printf(&why, "%s has no encoding with these bits", wf_opcode_of_undefined(one));
  else if (wf_span_is(state, "unassigned"))
    wf_buffer_text(&why, "the opcode is unassigned");
  bool has_reason = why.size;
  if (has_reason) wf_buffer_printf(out, "The input is invalid: %s. ", why.data);
  wf_buffer_free(&why);
  return has_reason;
}

const char *wf_detail(const wf_signature *signature, const wf_trial *example) {
  wf_buffer text = {0}, plain = {0};
  put_rule(&text, example->properties.one.machine, &signature->symptom);
  if (wf_is_about_effects(signature->symptom.wrong) && !wf_gives_effects(example->judgement->expected.text)) {
    wf_buffer_printf(&text, "The right answer has %s=", signature->symptom.field);
    wf_put_effect(&text, &example->properties.one, (wf_span){0}, signature->symptom.field),
        wf_buffer_text(&text, ". ");
  }
  bool is_invalid = *signature->state && put_state(&text, example);
  put_conditions(&text, is_invalid ? "Among such inputs, it shows when " : "It shows when ", signature,
                 &example->properties);
  wf_buffer_escaped(&plain, wf_span_trim(wf_buffer_span(&text)));
  const char *kept = wf_intern(wf_buffer_span(&plain));
  wf_buffer_free(&text), wf_buffer_free(&plain);
  return kept;
}
