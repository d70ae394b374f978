#include "triage/describe/title.h"

#include <inttypes.h>

#include "oracles/judge/field_names.h"
#include "triage/describe/place.h"

#define LONGEST_QUOTE 100
#define MOST_RANGES 4

typedef struct {
  wf_buffer out;
  const wf_signature *signature;
  const wf_symptom *symptom;
  const wf_trial *example;
  const wf_machine *machine;
  const wf_difference *difference;
  const char *place;
  bool decodes;         // it is the decoder that is wrong, and not an assembler
  bool has_place;       // the sentence names the place already
  bool has_statement;   // it quotes the statement, which makes conditions on its words needless
  bool has_wrong_field; // it has said enough of the values that the wrong field needs
} sentence;

static void say(sentence *to, const char *text) { wf_buffer_text(&to->out, text); }

static void put_quote(sentence *to, const char *before, wf_span text) {
  if (!text.size) return;
  wf_buffer_printf(&to->out, "%s'%.*s%s'", before,
                   WF_SPAN_ARGS(wf_span_first(wf_span_trim(text), LONGEST_QUOTE)),
                   text.size > LONGEST_QUOTE ? "..." : "");
}

static void put_place(sentence *to) {
  say(to, *to->place ? to->place : "bytes");
  to->has_place = true;
}

static void put_statement(sentence *to, const char *before) {
  put_quote(to, before, to->example->properties.one.input);
  to->has_statement = to->has_place = true;
}

// ---- Values ----

static void put_value(sentence *to, uint64_t value, bool is_operand) {
  wf_buffer name = {0};
  wf_put_value(&name, to->machine, value, is_operand);
  const char *known = is_operand && to->machine->known && wf_span_starts(wf_buffer_span(&name), "code")
                          ? wf_register_name(&to->machine->target, (uint32_t)value, 1)
                          : NULL;
  if (is_operand && strchr("-0123456789", *name.data) && !strchr(name.data, 'x')) say(to, "inline constant ");
  say(to, known ? known : !strcmp(name.data, WF_LITERAL) ? "a literal" : name.data);
  wf_buffer_free(&name);
}

// Adds the words of one text that the other lacks.
static void put_own_words(wf_buffer *out, wf_span text, wf_span other) {
  wf_words own = wf_split_statement(text), others = wf_split_statement(other);
  for (size_t i = 1; i < own.count; i++)
    if (!wf_has_word(&others, own.items[i]))
      wf_buffer_printf(out, "%s%.*s", out->size ? " " : "", WF_SPAN_ARGS(own.items[i]));
}

// The words of the right text that go, and those that come, when the wrong field alone has its wrong value.
static void find_changed_words(const sentence *of, wf_buffer *gone, wf_buffer *come) {
  wf_unit unit;
  char rooms[2][WF_MAX_TEXT];
  if (wf_case_unit(&of->example->properties.one, &unit) != WF_VALID || wf_part_count(&unit)) return;
  wf_named_field field = wf_field_named(&unit, wf_span_of(of->difference->field));
  wf_span right = {rooms[0], wf_print(&unit, rooms[0])};
  if (field.index == SIZE_MAX || wf_field_set(&unit, field.index, of->difference->given) > WF_ILLEGAL) return;
  wf_span given = {rooms[1], wf_print(&unit, rooms[1])};
  put_own_words(gone, right, given);
  put_own_words(come, given, right);
}

static const char *verb_for_value(const sentence *of) {
  wf_span text = of->example->judgement->answer.text;
  return !of->decodes ? "encodes " : wf_is_fields(text) ? "reads " : "prints ";
}

// Those who write text know a field by the words that stand for it. Returns false if there are none.
static bool put_changed_words(sentence *to) {
  wf_buffer gone = {0}, come = {0};
  if (to->signature->verb != WF_ENC && !to->difference->is_operand &&
      !wf_is_fields(to->example->judgement->answer.text))
    find_changed_words(to, &gone, &come);
  if (gone.size && come.size)
    wf_buffer_printf(&to->out, "%s%s as %s", verb_for_value(to), gone.data, come.data);
  else if (gone.size || come.size)
    wf_buffer_printf(&to->out, "%s %s", gone.size ? "drops" : "adds", gone.size ? gone.data : come.data);
  bool is_said = gone.size || come.size;
  wf_buffer_free(&gone), wf_buffer_free(&come);
  return is_said;
}

static void put_wrong_value(sentence *to) {
  const wf_symptom *symptom = to->symptom;
  const wf_difference *own = to->difference;
  const wf_claim *field = wf_property(&to->example->properties, own->field);
  bool is_dropped = symptom->relation == WF_LEFT_OUT && !symptom->varies;
  bool follows_rule =
      !is_dropped && (symptom->relation != WF_CONSTANT || symptom->varies) && (!field || field->mask != 1);
  if (wf_is_other_field(own->field)) {
    wf_buffer_printf(&to->out, "gives 0x%" PRIx64 " for unused bits", own->given ^ own->right);
  } else if (!put_changed_words(to)) {
    wf_buffer_printf(&to->out, "%s%s", is_dropped ? "drops " : verb_for_value(to), own->field);
    if (!is_dropped) {
      say(to, " "), put_value(to, own->right, own->is_operand);
      say(to, " as "), put_value(to, own->given, own->is_operand);
    }
  }
  if (!follows_rule || wf_is_other_field(own->field)) return;
  say(to, " (");
  wf_put_symptom(&to->out, to->machine, symptom);
  say(to, ")");
}

static void put_other_constant(sentence *to) {
  const wf_difference *own = to->difference;
  const wf_claim *literal = wf_property(&to->example->properties, WF_LITERAL);
  say(to, verb_for_value(to));
  if (own->wrong == WF_MADE_LITERAL) {
    put_value(to, own->right, true);
    wf_buffer_printf(&to->out, " as the literal 0x%" PRIx64, own->given);
  } else {
    wf_buffer_printf(&to->out, "the literal 0x%" PRIx64 " as ", literal ? literal->value : 0);
    put_value(to, own->given, true);
  }
  to->has_wrong_field = true;
}

// ---- Whole instructions ----

static void put_accepted(sentence *to) {
  const wf_answer *answer = &to->example->judgement->answer;
  wf_unit unit;
  if (to->decodes) {
    say(to, "takes invalid bytes");
    put_quote(to, " for ", answer->text);
    to->has_place = answer->text.size && !strcmp(to->place, to->example->properties.opcode);
    return;
  }
  put_statement(to, "accepts ");
  if (to->difference->impact != WF_MISCOMPILES) return;
  if (wf_decode_on(to->machine, answer->bytes, &unit) > WF_ILLEGAL)
    say(to, " but emits too few bytes, which swallow the next instruction");
  else if (unit.size != answer->bytes.size)
    wf_buffer_printf(&to->out, " but emits %zu bytes too many", answer->bytes.size - unit.size);
  else
    wf_buffer_printf(&to->out, " but emits %s", wf_mnemonic(&unit));
}

static void put_verdict(sentence *to) {
  const wf_judgement *judgement = to->example->judgement;
  switch (to->symptom->kind) {
  case WF_VERDICT_HANG: say(to, "hangs on "), put_place(to); break;
  case WF_VERDICT_UNSUPPORTED:
    say(to, wf_has_opinion(&judgement->answer) ? "now says less of " : "no longer answers "), put_place(to);
    break;
  case WF_VERDICT_ILLEGAL: say(to, "takes an illegal instruction"); break;
  case WF_VERDICT_CONTESTED:
    say(to, wf_has_instruction(&judgement->answer) ? "takes" : "refuses"),
        say(to, " an instruction on which LLVM and AMD disagree");
    break;
  case WF_VERDICT_ACCEPTS: put_accepted(to); break;
  case WF_VERDICT_REJECTS:
    if (to->signature->verb == WF_ASM)
      put_statement(to, "refuses the valid ");
    else
      say(to, "refuses valid "), put_place(to);
    break;
  case WF_VERDICT_UNASSEMBLABLE: put_quote(to, "prints ", judgement->answer.text); break;
  case WF_VERDICT_IGNORED_BITS: say(to, "heeds bits that the GPU ignores"); break;
  case WF_VERDICT_EQUIVALENT: say(to, "chooses another encoding that does the same"); break;
  case WF_VERDICT_RENAMED:
    wf_buffer_printf(&to->out, "has its own names for opcodes, such as %s for %s", to->difference->text,
                     to->example->properties.opcode);
    to->has_place = true;
    break;
  case WF_VERDICT_SPELLING: put_quote(to, "has another spelling: ", judgement->answer.text); break;
  default: say(to, "gives another instruction");
  }
}

static void put_death(sentence *to) {
  wf_span detail = wf_span_of(to->difference->text);
  bool has_stack = wf_span_starts(detail, WF_STACK_PREFIX);
  say(to, to->symptom->kind == WF_VERDICT_CRASH ? "crashes" : "prints text that crashes the assembler");
  if (has_stack) wf_buffer_printf(&to->out, " %.*s", WF_SPAN_ARGS(wf_span_first(detail, LONGEST_QUOTE)));
  if (!has_stack && detail.size)
    wf_buffer_printf(&to->out, " (%.*s)", WF_SPAN_ARGS(wf_span_first(detail, LONGEST_QUOTE)));
  say(to, " on ");
  if (to->signature->verb == WF_ASM)
    put_statement(to, "");
  else
    put_place(to);
}

static void put_wrong_opcode(sentence *to) {
  const wf_properties *own = &to->example->properties;
  if (wf_is_shift(to->symptom))
    wf_buffer_printf(&to->out, "has its table of %s opcodes shifted by %+" PRId64 ", and ", own->format,
                     (int64_t)to->symptom->amount);
  wf_buffer_printf(&to->out, "%s%s%s as %s", to->decodes ? "reads " : "encodes ",
                   strcmp(to->difference->field, "op") ? "the second half of " : "",
                   *own->opcode == '(' ? "an unassigned opcode" : own->opcode, to->difference->text);
  to->has_place = wf_is_shift(to->symptom) || !strcmp(to->place, own->opcode);
}

// `$` stands for a number in the shape of a word.
static void put_shape(sentence *to, wf_span shape) {
  for (size_t i = 0; i < shape.size; i++)
    *wf_buffer_extend(&to->out, 1) = (char)(shape.data[i] == '$' ? 'N' : shape.data[i]);
}

static void put_symptom(sentence *to) {
  const wf_difference *own = to->difference;
  wf_buffer *out = &to->out;
  switch (own->wrong) {
  case WF_DIES: put_death(to); return;
  case WF_WRONG_LENGTH:
    say(to, to->decodes ? "reads " : "encodes "), put_place(to);
    wf_buffer_printf(out, " as %" PRIu64 " bytes, not %" PRIu64, own->given, own->right);
    break;
  case WF_WRONG_OPCODE: put_wrong_opcode(to); break;
  case WF_WRONG_FORM:
    wf_buffer_printf(out, "%sthe %s form as %s", verb_for_value(to), to->example->properties.form, own->text);
    break;
  case WF_UNREADABLE:
    say(to, *own->text ? "prints '" : "cuts its text short");
    if (*own->text) put_shape(to, wf_span_of(own->text)), say(to, "'");
    if (*own->field) wf_buffer_printf(out, " for %s", own->field);
    break;
  case WF_WRONG_WIDTH:
    wf_buffer_printf(out, "reads %s as %" PRIu64 " register%s, not %" PRIu64, own->field, own->given,
                     own->given == 1 ? "" : "s", own->right);
    break;
  case WF_CUTS_NUMBER:
  case WF_REPLACES_NUMBER:
    wf_buffer_printf(out, "turns %" PRId64 " into %" PRId64, (int64_t)own->right, (int64_t)own->given);
    put_statement(to, " in ");
    break;
  case WF_DROPS_MODIFIER:
    wf_buffer_printf(out, "drops the modifier %s", own->text), put_statement(to, " in ");
    break;
  case WF_NOT_GIVEN: wf_buffer_printf(out, "does not give %s", own->field); break;
  case WF_NOT_EXTENDED: wf_buffer_printf(out, "does not extend the sign of %s", own->field); break;
  case WF_EXTENDED: wf_buffer_printf(out, "gives %s with a sign", own->field); break;
  case WF_SWAPPED: wf_buffer_printf(out, "swaps %s and %s", own->field, own->text); break;
  case WF_MADE_LITERAL:
  case WF_MADE_INLINE: put_other_constant(to); break;
  case WF_WRONG_VALUE: put_wrong_value(to); break;
  default: put_verdict(to);
  }
}

// ---- When ----

// The value of the wrong field is named already, if the fault needs just that one.
static bool is_needless(const sentence *of, const wf_condition *condition) {
  bool has_one_value = condition->test == WF_IN_RANGES && condition->count == 1 &&
                       condition->ranges->first == condition->ranges->last;
  bool is_wrong_field = !strcmp(condition->name, of->symptom->field);
  if (wf_is_spelling(condition->name)) return of->has_statement || !strcmp(condition->name, WF_OPERAND_COUNT);
  if (of->has_statement || (of->has_wrong_field && !strcmp(condition->name, WF_LITERAL)))
    return has_one_value;
  return is_wrong_field && has_one_value && of->symptom->wrong >= WF_MADE_LITERAL;
}

static bool is_on_following_bytes(const wf_condition *condition) {
  return !strcmp(condition->name, WF_FOLLOWING) || wf_span_starts(wf_span_of(condition->name), "word");
}

static void put_condition(sentence *to, const wf_condition *condition) {
  wf_condition shown = *condition;
  wf_buffer text = {0};
  if (wf_is_spelling(condition->name)) {
    (void)wf_read_quoted(wf_span_of(condition->name), &text);
    wf_buffer_printf(&to->out, "%.*s is written ", WF_SPAN_ARGS(wf_first_word(wf_span_of(condition->name))));
    put_shape(to, wf_buffer_span(&text));
    wf_buffer_free(&text);
    return;
  }
  if (wf_is_other_field(condition->name)) {
    say(to, "certain unused bits are set");
    return;
  }
  shown.name = "";
  shown.count = shown.count < MOST_RANGES ? shown.count : MOST_RANGES;
  wf_put_condition(&text, to->machine, &shown);
  say(to, !strcmp(condition->name, WF_MISSING) ? "the number of missing bytes" : condition->name);
  if (condition->test == WF_ANY_VALUE) say(to, " is there");
  if (condition->test == WF_SOME_VALUES) say(to, " has certain values");
  if (condition->test == WF_SAME_VALUE) wf_buffer_printf(&to->out, " is the same as %s", condition->other);
  if (condition->count)
    wf_buffer_printf(&to->out, " is %s%s%s", condition->test == WF_IN_RANGES ? "" : "not ",
                     strchr(text.data, '=') + 1, shown.count < condition->count ? ",..." : "");
  if (condition->test >= WF_WITH_BITS)
    wf_buffer_printf(&to->out, " & 0x%" PRIx64 " is %s0x%" PRIx64, condition->mask,
                     condition->test == WF_WITH_BITS ? "" : "not ", condition->bits);
  wf_buffer_free(&text);
}

// Why the case is not valid, if it is not.
static void put_state(sentence *to) {
  const wf_case *one = &to->example->properties.one;
  wf_span rest = wf_span_of(to->example->properties.state), state = wf_span_word(&rest);
  wf_buffer *out = &to->out;
  wf_unit unit;
  wf_error error;
  if (wf_span_is(state, "illegal") && !wf_state_of(one, &unit).defect)
    wf_buffer_printf(out, " (%s)", wf_rule_text(&unit));
  else if (wf_span_is(state, "refused") && one->machine->known && !to->example->judgement->in_dialect &&
           wf_parse(&one->machine->target, one->input.data, one->input.size, NULL, &unit, &error))
    wf_buffer_printf(out, " (%s)", error.message);
  else if (wf_span_is(state, "undefined"))
    wf_buffer_printf(out, " (%.*s has no such value)",
                     WF_SPAN_ARGS(rest.size ? rest : wf_span_of("a field")));
  else if (wf_span_is(state, "overlong"))
    wf_buffer_printf(out, " (%.*s runs past the last register)", WF_SPAN_ARGS(rest));
  else if (wf_span_is(state, "truncated"))
    say(to, " (the instruction is cut short)");
  else if (wf_span_is(state, "unassigned") && to->symptom->wrong != WF_WRONG_OPCODE)
    say(to, " (the opcode is unassigned)");
}

static const char *culprit_of(const sentence *of) {
  const wf_judgement *judgement = of->example->judgement;
  if (of->signature->verb == WF_ENC) return "encoder ";
  if (of->symptom->kind == WF_VERDICT_ROUNDTRIP && !judgement->text_is_right && of->signature->verb == WF_DIS)
    return "disassembling and reassembling ";
  if (!of->decodes) return "assembler ";
  return wf_is_fields(judgement->answer.text) ? "decoder " : "disassembler ";
}

const char *wf_fit_title(wf_span sentence) {
  wf_buffer title = {0};
  wf_buffer_escaped(&title, sentence);
  const char *kept = wf_intern(wf_buffer_span(&title));
  wf_buffer_free(&title);
  return kept;
}

const char *wf_title(const wf_reach *reach, const wf_trial *example) {
  const wf_signature *signature = &reach->signature;
  sentence state = {.signature = signature,
                    &signature->symptom,
                    example,
                    example->properties.one.machine,
                    wf_shown(&signature->symptom, example),
                    wf_place_of(reach, &example->properties),
                    .decodes = signature->verb == WF_DIS && signature->symptom.kind != WF_VERDICT_ROUNDTRIP};
  if (state.difference->wrong == WF_BREAKS_LAW)
    wf_buffer_printf(&state.out, "wavefuzz's own ISA code breaks the %s law", state.difference->text);
  else
    say(&state, culprit_of(&state)), put_symptom(&state);
  if (!state.has_place && *state.place) say(&state, " in "), put_place(&state);
  if (state.symptom->kind == WF_VERDICT_UNASSEMBLABLE && state.difference->wrong != WF_DIES)
    say(&state, ", which the assembler refuses");
  const char *before = ", when ";
  bool needs_following = false;
  for (const wf_condition *each = signature->conditions; each < signature->conditions + signature->count;
       each++)
    if (example->properties.has_unit && is_on_following_bytes(each))
      needs_following = true;
    else if (!is_needless(&state, each))
      say(&state, before), put_condition(&state, each), before = " and ";
  if (needs_following) say(&state, before), say(&state, "certain bytes follow it");
  if (*signature->state && state.difference->impact != WF_MISCOMPILES) put_state(&state);
  const char *kept = wf_fit_title(wf_buffer_span(&state.out));
  wf_buffer_free(&state.out);
  return kept;
}
