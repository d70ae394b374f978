#include "oracles/judge/file_acceptance.h"

#include <stdlib.h>

#include "oracles/base/names.h"
#include "oracles/cases/constants.h"
#include "oracles/cases/state.h"
#include "oracles/cases/statement.h"
#include "oracles/judge/departures.h"
#include "oracles/judge/releases.h"
#include "oracles/kernels/laws.h"
#include "oracles/kernels/object.h"

// Whether all releases of LLVM and all witnesses are with the core on taking or refusing this instruction.
static bool is_undisputed(const wf_case *statement, bool is_taken) {
  wf_readings all = wf_readings_of(statement->machine);
  wf_unit unit;
  for (const wf_machine *each = all.first; each < all.end; each++)
    if (wf_parse(&each->target, statement->input.data, statement->input.size, NULL, &unit, NULL) !=
        (is_taken ? WF_ASSEMBLED : WF_REFUSED))
      return false;
  return !wf_contest_of(statement, &unit) && !wf_may_depart_harmlessly(statement);
}

static bool note_name(void *has_name, const char *name, size_t length, wf_value *out) {
  (void)name, (void)length;
  *out = (wf_value){0};
  return *(bool *)has_name = true;
}

// Whether the core refuses the file for an instruction that is invalid by itself, and has no name in it.
static bool has_invalid_instruction(const wf_case *one, const wf_state *state, wf_span line) {
  const wf_target *target = &one->machine->target;
  wf_span mnemonic = wf_without_suffix(wf_first_word(line));
  wf_error error = {.code = ""};
  bool has_name = wf_span_find(line, "@");
  (void)wf_parse(target, line.data, line.size, &(wf_scope){note_name, &has_name, 0}, &(wf_unit){0}, &error);
  return *state->reason && !has_name && wf_meaning(target, mnemonic.data, mnemonic.size) &&
         !strcmp(state->reason, error.code) && is_undisputed(&(wf_case){WF_ASM, one->machine, line}, false);
}

// The core passes over much that an assembler may check, and lacks some directives. It is sure only of
// descriptors, of the reach of branches, and of plain instructions.
static bool is_sure_of_refusal(const wf_case *one, const wf_state *state, wf_span line) {
  return wf_span_starts(wf_span_of(state->reason), "branch_") ||
         (wf_span_starts(wf_span_of(state->culprit), ".amdhsa_") &&
          strcmp(state->reason, "not_constant") != 0) ||
         has_invalid_instruction(one, state, line);
}

bool wf_is_refusal_sure(const wf_case *one, const wf_answer *expected) {
  wf_unit unit;
  wf_state state = wf_state_of(one, &unit);
  wf_span errors = expected->text;
  return is_sure_of_refusal(one, &state, wf_source_line(one->input, wf_cut_error(&errors, &(wf_span){0})));
}

static size_t line_of_refusal(const wf_answer *answer) {
  wf_span errors = answer->text;
  return answer->status == WF_STATUS_REJECT ? wf_cut_error(&errors, &(wf_span){0}) : 0;
}

bool wf_refuses_for_lack_of_directive(const wf_case *one, const wf_answer *answer,
                                      const wf_answer *expected) {
  wf_unit unit;
  return one->machine->known && line_of_refusal(expected) &&
         line_of_refusal(answer) > line_of_refusal(expected) &&
         !strcmp(wf_state_of(one, &unit).reason, "unknown_directive");
}

// An assembler may check numbers, and not the names that are set later. That is one fault for all directives.
static bool has_name_for_value(wf_span source, const char *directive) {
  for (wf_span line; source.size;)
    if (line = wf_span_cut(&source, '\n'),
        wf_span_is(wf_span_word(&line), directive) && line.size && !strchr("-0123456789", *line.data))
      return true;
  return false;
}

void wf_note_file_taken(const wf_case *one, const wf_answer *expected, wf_breaches *out) {
  wf_unit unit;
  wf_state state = wf_state_of(one, &unit);
  wf_span errors = expected->text, message,
          line = wf_source_line(one->input, wf_cut_error(&errors, &message));
  if (is_sure_of_refusal(one, &state, line))
    wf_add_breach(out, (wf_breach){WF_OF_OBJECT, WF_ABOUT_ACCEPTANCE,
                                   has_name_for_value(one->input, state.culprit)
                                       ? "the value of a name"
                                       : wf_breach_text(out, "%s %s", state.reason, state.culprit),
                                   wf_breach_span(out, line), wf_breach_span(out, message), ""});
}

static void note_relocation(void *has_any, const wf_relocation *relocation) {
  (void)relocation;
  *(bool *)has_any = true;
}

// Whether the file before `end` assembles by itself, and its code needs no linker.
static bool stands_alone(const wf_case *one, const char *end) {
  const wf_kernel_target target = wf_kernel_target_of(one->machine);
  bool needs_linker = false;
  const wf_source_options options = {WF_MOST_KERNEL_CODE, .context = &needs_linker,
                                     .features = &target.features, .relocation_listener = note_relocation};
  uint8_t *code = NULL;
  bool is_taken = wf_assemble_source(&target.isa, one->input.data, (size_t)(end - one->input.data), &options,
                                     &code, &(size_t){0}, &(wf_source_error){0});
  free(code);
  return is_taken && !needs_linker;
}

// Whether the lines before this one set each of its names to a number.
static bool has_only_constants(const wf_case *one, wf_span line) {
  wf_constants_table table = {0};
  wf_buffer resolved = {0};
  for (wf_span rest = wf_span_first(one->input, (size_t)(line.data - one->input.data)); rest.size;)
    (void)wf_note_assignment(&table, wf_span_cut(&rest, '\n'));
  bool has = wf_resolve(&table, &one->machine->target, line, &resolved) == WF_RESOLVED;
  wf_constants_free(&table), wf_buffer_free(&resolved);
  return has;
}

// LLVM means to refuse a branch to `label+4`, and its tests say so.
static bool branches_to_expression(const wf_machine *machine, wf_span line) {
  wf_words words = wf_split_statement(line);
  wf_span target = words.items[words.operands];
  if (!words.operands || strcspn(wf_intern(target), "+-*/|&^<>( ") == target.size) return false;
  char *plain = wf_text("%.*s0", (int)(target.data - line.data), line.data);
  wf_unit unit;
  bool is_branch = wf_case_unit(&(wf_case){WF_ASM, machine, wf_span_of(plain)}, &unit) == WF_VALID &&
                   wf_branch_distance(&unit, &(int64_t){0});
  free(plain);
  return is_branch;
}

// An assembler may refuse a name whose value it does not know yet. So a refusal is wrong only in a descriptor
// or an instruction that needs nothing from the lines after it.
static bool must_take_line(const wf_case *one, size_t number) {
  wf_span rest = one->input, line = wf_source_line(one->input, number), word = wf_first_word(line);
  const wf_case statement = {WF_ASM, one->machine, line};
  wf_unit unit;
  bool is_in_descriptor = wf_span_starts(word, ".amdhsa_") || wf_span_is(word, ".end_amdhsa_kernel");
  if (!is_in_descriptor &&
      (!line.size || *line.data == '.' || wf_span_find(line, "@") ||
       (branches_to_expression(one->machine, line) && !has_only_constants(one, line)) ||
       !wf_meaning(&one->machine->target, wf_without_suffix(word).data, wf_without_suffix(word).size)))
    return false;
  if (wf_case_unit(&statement, &unit) == WF_VALID) return is_undisputed(&statement, true);
  for (size_t i = 1; rest.size; i++) {
    wf_span each = wf_first_word(wf_span_cut(&rest, '\n'));
    if (i >= number && (!is_in_descriptor || wf_span_is(each, ".end_amdhsa_kernel"))) break;
  }
  return stands_alone(one, one->input.data + one->input.size - rest.size) &&
         !wf_span_is(word, ".amdhsa_code_object_version");
}

// A label, or one of the few directives that every assembler has.
static bool is_scaffolding(wf_span line) {
  return !line.size || wf_span_is(line, ".text") || wf_span_is(line, ".rodata") ||
         (line.data[line.size - 1] == ':' && wf_is_plain_name(wf_span_first(line, line.size - 1)));
}

static bool must_take_each_line(const wf_case *one) {
  wf_span rest = one->input;
  for (size_t number = 1; rest.size; number++)
    if (!is_scaffolding(wf_source_line(wf_span_cut(&rest, '\n'), 1)) && !must_take_line(one, number))
      return false;
  return true;
}

// A subject may blame the wrong line, or none.
void wf_note_file_refused(const wf_case *one, const wf_answer *answer, wf_breaches *out) {
  wf_span errors = answer->text, message;
  if (must_take_line(one, wf_cut_error(&errors, &message)) || must_take_each_line(one))
    wf_note_refusals(one->machine, one->input,
                     answer->text.size ? answer->text : wf_span_of("no reason given"), WF_OF_OBJECT, out);
}
