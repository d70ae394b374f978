#include "triage/describe/title.h"

#include <inttypes.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/backing.h"
#include "oracles/judge/effects.h"
#include "triage/describe/place.h"
#include "triage/describe/wording.h"

#define LONGEST_WHOLE_TEXT 56 // that is quoted; of a longer one, only the unusual words are
#define LONGEST_FUNCTION 50
#define CUT_MARK " ..."

typedef struct {
  wf_buffer out;
  const wf_signature *signature;
  const wf_trial *example;
  const wf_case *one;
  const wf_judgement *judgement;
  const wf_difference *difference;
  const char *place;
  bool has_place;     // the sentence names the opcode already
  const char *ending; // is added if there is room
} sentence;

static void say(sentence *to, const char *text) { wf_buffer_text(&to->out, text); }

static void put_quote(sentence *to, const char *before, wf_span text) {
  text = wf_span_trim(text);
  wf_buffer_printf(&to->out, "%s'%.*s'", before, WF_SPAN_ARGS(text));
}

static void put_place(sentence *to, const char *before) {
  wf_buffer_printf(&to->out, "%s%s", before, *to->place ? to->place : "bytes");
  to->has_place = true;
}

// An instruction as text: whole if it is short, or else what sets it apart.
static void put_instruction(sentence *to, const char *before, wf_span text) {
  wf_buffer words = {0};
  if (text.size > LONGEST_WHOLE_TEXT) wf_put_unusual_words(&words, to->one, text);
  if (words.size && words.size < LONGEST_WHOLE_TEXT)
    put_quote(to, before, wf_buffer_span(&words));
  else if (text.size > LONGEST_WHOLE_TEXT && !to->signature->count && !strcmp(to->signature->state, "valid"))
    put_place(to, before);
  else
    put_quote(to, before, text), to->has_place = true;
  wf_buffer_free(&words);
}

// The case, for a fault that takes all of it. Bytes go by their right text.
static void put_input(sentence *to, const char *before) {
  const wf_answer *expected = &to->judgement->expected;
  bool is_any_of_place = !to->signature->count && !strcmp(to->signature->state, "valid") && *to->place;
  if (is_any_of_place) {
    put_place(to, before);
  } else if (to->one->verb != WF_DIS) {
    put_instruction(to, before, to->one->input);
  } else if (wf_has_instruction(expected) && expected->text.size) {
    wf_unit unit;
    say(to, before), put_instruction(to, "the bytes of ", expected->text);
    if (wf_case_unit(to->one, &unit) <= WF_ILLEGAL && wf_ignored_bits(&unit, NULL))
      say(to, " with unused bits set");
  } else {
    say(to, before), say(to, wf_has_opinion(expected) && !wf_has_instruction(expected) ? "invalid bytes"
                                                                                       : "certain bytes");
  }
}

// ---- Decoders ----

static void put_misprint(sentence *to) {
  const wf_difference *own = to->difference;
  wf_wording words = wf_wording_of_decoding(to->example, own);
  wf_span right = wf_buffer_span(&words.right), given = wf_buffer_span(&words.given),
          text = to->judgement->answer.text;
  const char *prints = wf_is_fields(text) ? "gives " : "prints ";
  if (!wf_span_trim(text).size)
    say(to, "prints nothing"), put_place(to, " for ");
  else if (own->wrong == WF_SWAPPED && wf_is_fields(text))
    wf_buffer_printf(&to->out, "swaps %s and %s", own->field, own->text);
  else if (own->wrong == WF_WRONG_FORM && wf_is_fields(text))
    wf_buffer_printf(&to->out, "gives '" WF_FORM_FIELD "=%s'", own->text);
  else if (right.size && given.size)
    put_quote(to, prints, given), put_quote(to, " for ", right);
  else if (right.size || given.size)
    put_quote(to,
              right.size           ? "drops "
              : wf_is_fields(text) ? "wrongly gives "
                                   : "adds ",
              right.size ? right : given);
  else if (wf_is_fields(text) && *own->field)
    wf_buffer_printf(&to->out, "does not give %s", own->field);
  else
    put_instruction(to, prints, text), say(to, " for another instruction");
  if (own->wrong == WF_WRONG_FORM && right.size) to->has_place = true;
  wf_wording_free(&words);
}

static void put_wrong_effect(sentence *to) {
  const wf_difference *own = to->difference;
  bool is_other = !strcmp(own->text, WF_OTHER_REGISTER);
  if (own->wrong != WF_WRONG_EFFECT)
    wf_buffer_printf(&to->out,
                     own->wrong == WF_MISSING_EFFECT ? "misses the %.*s of %s" : "invents a %.*s of %s",
                     (int)strlen(own->field) - 1, own->field, is_other ? "a register" : own->text);
  else if (!strcmp(own->field, WF_FLOW))
    wf_buffer_printf(&to->out, "gives 'flow=%s'", own->text);
  else
    say(to, strcmp(own->field, WF_TARGET) ? "lists an unknown register" : "gives a wrong target");
}

// In a dialect, nothing says which of the two steps goes wrong.
static void put_changed_by_round_trip(sentence *to) {
  wf_wording words = wf_wording_of_statement(
      &(wf_case){WF_ASM, to->one->machine, to->judgement->expected.text}, to->difference);
  if (words.right.size)
    put_quote(to, "changes ", wf_buffer_span(&words.right));
  else
    put_instruction(to, "changes ", to->judgement->answer.text);
  wf_wording_free(&words);
}

// ---- Assemblers and encoders ----

static void put_misencoding(sentence *to, const wf_case *statement) {
  const wf_difference *own = to->difference;
  wf_wording words = wf_wording_of_statement(statement, own);
  wf_span word = wf_buffer_span(&words.right);
  bool is_dropped = own->wrong == WF_WRONG_VALUE && !own->is_operand && own->given == own->initial;
  if (!word.size && own->wrong == WF_WRONG_VALUE && own->right == own->initial &&
      !wf_is_other_field(own->field))
    wf_buffer_printf(&to->out, "sets %s unasked", own->field);
  else if (!word.size)
    put_instruction(to, "gives wrong bytes for ", statement->input);
  else if (own->wrong == WF_SWAPPED)
    put_quote(to, "swaps ", word), say(to, " with another operand");
  else if (is_dropped)
    put_quote(to, wf_without_modifiers(word).size < word.size ? "drops the modifier of " : "drops ", word);
  else
    put_quote(to, "encodes ", word), say(to, own->wrong == WF_MADE_LITERAL  ? " as a literal"
                                             : own->wrong == WF_MADE_INLINE ? " as an inline constant"
                                             : own->is_operand              ? " as another operand"
                                                                            : " with another value");
  wf_wording_free(&words);
}

static void put_accepted_statement(sentence *to) {
  const wf_answer *answer = &to->judgement->answer;
  wf_unit unit;
  put_instruction(to, "accepts the invalid ", to->one->input);
  if (to->difference->impact != WF_MISCOMPILES) return;
  to->ending = wf_decode_on(to->one->machine, answer->bytes, &unit) > WF_ILLEGAL ? ", and emits too few bytes"
               : unit.size != answer->bytes.size ? ", and emits too many bytes"
                                                 : ", and emits another opcode";
}

// ---- Either ----

void wf_put_crashing_function(wf_buffer *out, const wf_difference *death) {
  wf_span frames = wf_span_of(death->text);
  if (!wf_span_starts(frames, WF_STACK_PREFIX)) return;
  frames = wf_span_after(frames, strlen(WF_STACK_PREFIX));
  wf_span function = wf_span_word(&frames);
  for (const char *scope = NULL; function.size > LONGEST_FUNCTION && (scope = wf_span_find(function, "::"));)
    function = wf_span_after(function, (size_t)(scope - function.data) + strlen("::"));
  wf_buffer_printf(out, " in %.*s", WF_SPAN_ARGS(function));
}

static void put_death(sentence *to) {
  say(to, "crashes");
  wf_put_crashing_function(&to->out, to->difference);
  if (to->difference->kind == WF_VERDICT_CRASH)
    put_input(to, " on ");
  else
    put_instruction(to, " on the disassembler's ", to->judgement->answer.text);
}

static void put_wrong_opcode(sentence *to, bool decodes) {
  const wf_properties *own = &to->example->properties;
  bool is_assigned = *own->opcode != '('; // otherwise a bit that is not decoded would look like a shift
  bool is_shift = is_assigned && wf_is_shift(&to->signature->symptom);
  if (is_shift) wf_buffer_printf(&to->out, "has its table of %s opcodes shifted, and ", own->format);
  wf_buffer_printf(&to->out, "%s%s%s as %s", decodes ? "reads " : "encodes ",
                   strcmp(to->difference->field, "op") ? "the second half of " : "",
                   is_assigned                       ? own->opcode
                   : wf_opcode_of_undefined(to->one) ? "invalid bytes"
                                                     : "an unassigned opcode",
                   to->difference->text);
  to->has_place = is_shift || !strcmp(to->place, own->opcode);
}

// Returns false for a verdict that says only that the instruction is another.
static bool put_verdict(sentence *to) {
  const wf_answer *answer = &to->judgement->answer;
  switch (to->difference->kind) {
  case WF_VERDICT_HANG: put_input(to, "hangs on "); break;
  case WF_VERDICT_UNSUPPORTED:
    put_place(to, answer->status == WF_STATUS_UNSUPPORTED ? "no longer answers " : "now says less of ");
    break;
  case WF_VERDICT_ILLEGAL: say(to, "takes an illegal instruction"); break;
  case WF_VERDICT_CONTESTED:
    say(to, wf_has_instruction(answer) ? "takes" : "refuses"),
        say(to, " an instruction on which LLVM and AMD disagree");
    break;
  case WF_VERDICT_ACCEPTS:
    if (to->one->verb != WF_DIS)
      put_accepted_statement(to);
    else if (answer->text.size)
      put_instruction(to, wf_is_fields(answer->text) ? "gives " : "prints ", answer->text),
          say(to, " for invalid bytes");
    else
      say(to, "takes invalid bytes");
    break;
  case WF_VERDICT_REJECTS:
    put_input(to, answer->status == WF_STATUS_ILLEGAL ? "marks as invalid " : "refuses ");
    break;
  case WF_VERDICT_IGNORED_BITS: say(to, "heeds bits that the GPU ignores"); break;
  case WF_VERDICT_EQUIVALENT: say(to, "chooses another encoding that does the same"); break;
  case WF_VERDICT_RENAMED:
    wf_buffer_printf(&to->out, "has its own names for opcodes, such as %s for %s", to->difference->text,
                     to->example->properties.opcode);
    to->has_place = true;
    break;
  default: return false;
  }
  return true;
}

typedef enum { DECODER, ENCODER, ROUND_TRIP } culprit;

// Where a decoder's text is right, a round trip that fails is the assembler's fault.
static culprit find_culprit(const sentence *sentence) {
  wf_verdict kind = sentence->difference->kind;
  if (sentence->one->verb != WF_DIS ||
      (kind == WF_VERDICT_UNASSEMBLABLE && sentence->difference->wrong == WF_DIES))
    return ENCODER;
  if (kind != WF_VERDICT_ROUNDTRIP &&
      (kind != WF_VERDICT_UNASSEMBLABLE || sentence->difference->wrong != WF_AS_VERDICT_SAYS))
    return DECODER;
  if (sentence->judgement->text_is_right) return ENCODER;
  return sentence->judgement->in_dialect || sentence->one->machine->ahead || kind == WF_VERDICT_ROUNDTRIP
             ? ROUND_TRIP
             : DECODER;
}

static void put_fault(sentence *to, culprit blamed) {
  const wf_difference *own = to->difference;
  const wf_case statement =
      to->one->verb == WF_DIS ? wf_reverse_case(to->one, &to->judgement->answer) : *to->one;
  if (own->wrong == WF_DIES) {
    put_death(to);
  } else if (own->wrong == WF_WRONG_OPCODE) {
    put_wrong_opcode(to, blamed == DECODER);
  } else if (own->wrong == WF_WRONG_LENGTH) {
    if (to->signature->count && blamed == DECODER)
      put_input(to, "reads ");
    else
      put_place(to, blamed == DECODER ? "reads " : "encodes ");
    wf_buffer_printf(&to->out, " as %" PRIu64 " bytes, not %" PRIu64, own->given, own->right);
  } else if (own->wrong == WF_CUTS_NUMBER || own->wrong == WF_REPLACES_NUMBER) {
    put_instruction(to, own->wrong == WF_CUTS_NUMBER ? "cuts a number in " : "changes a number in ",
                    statement.input);
  } else if (own->wrong == WF_DROPS_MODIFIER) {
    put_instruction(to, "ignores a modifier in ", statement.input);
  } else if (wf_is_about_effects(own->wrong)) {
    put_wrong_effect(to);
  } else if (put_verdict(to)) {
    return;
  } else if (blamed == DECODER) {
    put_misprint(to);
  } else if (own->kind == WF_VERDICT_UNASSEMBLABLE) {
    put_instruction(to,
                    blamed != ENCODER           ? "fails on "
                    : to->judgement->text_hangs ? "hangs on the disassembler's "
                                                : "refuses the disassembler's ",
                    statement.input);
  } else if (blamed == ROUND_TRIP) {
    put_changed_by_round_trip(to);
  } else {
    put_misencoding(to, &statement);
  }
}

static const char *name_of_culprit(const sentence *sentence, culprit blamed) {
  if (blamed == ROUND_TRIP) return "disassembling and reassembling ";
  if (blamed == ENCODER) return sentence->one->verb == WF_ENC ? "encoder " : "assembler ";
  return wf_is_fields(sentence->judgement->answer.text) ? "decoder " : "disassembler ";
}

// A quotation starts after a blank, unlike an apostrophe.
static bool ends_in_quotation(wf_span text) {
  bool is_open = false;
  for (size_t i = 1; i < text.size; i++)
    if (text.data[i] == '\'') is_open = !is_open && text.data[i - 1] == ' ';
  return is_open;
}

const char *wf_fit_title(wf_span sentence) {
  wf_buffer title = {0};
  wf_buffer_escaped(&title, sentence);
  if (title.size > WF_LONGEST_TITLE) {
    size_t most = WF_LONGEST_TITLE - strlen("'" CUT_MARK), end = most;
    while (end && title.data[end] != ' ') end--;
    title.size = end > most / 2 ? end : most;
    wf_buffer_text(&title, ends_in_quotation(wf_buffer_span(&title)) ? "'" CUT_MARK : CUT_MARK);
  }
  const char *kept = wf_intern(wf_buffer_span(&title));
  wf_buffer_free(&title);
  return kept;
}

static void add_if_it_fits(sentence *to, const char *before, const char *text) {
  if (*text && to->out.size + strlen(before) + strlen(text) <= WF_LONGEST_TITLE)
    say(to, before), say(to, text);
}

const char *wf_title(const wf_reach *reach, const wf_trial *example, const wf_answer *back) {
  const wf_judgement *judgement = example->judgement;
  sentence state = {.signature = &reach->signature,
                    example,
                    &example->properties.one,
                    judgement,
                    wf_shown(&reach->signature.symptom, example),
                    wf_place_of(reach, &example->properties),
                    .ending = ""};
  culprit blamed = find_culprit(&state);
  if (state.difference->wrong == WF_BREAKS_LAW)
    wf_buffer_printf(&state.out, "wavefuzz's own ISA code breaks the %s law", state.difference->text);
  else
    say(&state, name_of_culprit(&state, blamed)), put_fault(&state, blamed);
  bool is_misprint = blamed == DECODER && judgement->answer.status == WF_STATUS_OK &&
                     state.difference->wrong > WF_WRONG_OPCODE;
  if (is_misprint && state.difference->kind == WF_VERDICT_UNASSEMBLABLE)
    state.ending = ", which does not assemble";
  else if (is_misprint && state.difference->kind == WF_VERDICT_MEANING && back->status == WF_STATUS_OK &&
           wf_contradicts_itself(state.one, &judgement->answer, &judgement->expected, back))
    state.ending = ", which assembles to other bytes";
  if (!state.has_place) add_if_it_fits(&state, " in ", state.place);
  add_if_it_fits(&state, "", state.ending);
  const char *kept = wf_fit_title(wf_buffer_span(&state.out));
  wf_buffer_free(&state.out);
  return kept;
}
