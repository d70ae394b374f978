#include "oracles/kernels/laws.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/cases/state.h"
#include "oracles/kernels/comparison.h"
#include "oracles/kernels/options.h"
#include "oracles/kernels/outline.h"
#include "oracles/kernels/well_formed.h"

#define STATED_SIZE "; codeLenInByte = "

// ---- Refusals ----

wf_span wf_source_line(wf_span source, size_t number) {
  wf_span line = {0};
  for (; number && source.size; number--) line = wf_span_cut(&source, '\n');
  return number ? (wf_span){0} : wf_span_trim(wf_span_cut(&line, ';'));
}

size_t wf_cut_error(wf_span *errors, wf_span *message) {
  *message = wf_span_cut(errors, '\n');
  if (!wf_span_starts(*message, WF_LINE_MARK)) return 0;
  size_t number = 0;
  for (wf_span digits = wf_span_after(wf_span_cut(message, ':'), strlen(WF_LINE_MARK)); digits.size;
       digits = wf_span_after(digits, 1))
    number = 10 * number + (size_t)(*digits.data - '0');
  *message = wf_span_trim(*message);
  return number;
}

// One message can have many causes. A directive tells them apart, and for an instruction, what the core makes
// of it.
static const char *cause_of_refusal(const wf_machine *machine, wf_span message, wf_span line,
                                    wf_breaches *list) {
  wf_buffer text = {0};
  wf_unit unit;
  bool is_quoted = false;
  for (size_t i = 0; i < message.size; i++) {
    is_quoted ^= message.data[i] == '\'';
    if (!is_quoted && !isdigit(wf_bytes_of(message)[i])) wf_buffer_add(&text, (wf_span){message.data + i, 1});
  }
  wf_span word = wf_first_word(line);
  wf_state state = wf_state_of(&(wf_case){WF_ASM, machine, line}, &unit);
  if (wf_span_starts(word, ".") && !wf_span_find(word, ":"))
    wf_buffer_printf(&text, " (%.*s)", WF_SPAN_ARGS(word));
  else if (line.size)
    wf_buffer_printf(&text, " (%s)", *state.reason ? state.reason : state.kind);
  const char *kept = wf_breach_span(list, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

// After an error in a block, the assembler takes the rest of the block for unknown directives.
void wf_note_refusals(const wf_machine *machine, wf_span source, wf_span errors, wf_step step,
                      wf_breaches *out) {
  for (bool continues = true; errors.size && continues;) {
    wf_span message, line = wf_source_line(source, wf_cut_error(&errors, &message));
    wf_add_breach(out, (wf_breach){step, WF_ABOUT_REFUSAL, cause_of_refusal(machine, message, line, out),
                                   wf_breach_span(out, line), "", wf_breach_span(out, message)});
    continues = line.size && *line.data != '.';
  }
}

// ---- Steps ----

typedef struct {
  const wf_toolchain *tools;
  wf_span elf; // of the object that the others are held against
  wf_breaches breaches;
  wf_answer death; // `ok` while there is none
} checkup;

// Once a tool has died, no other is run.
static wf_answer run(checkup *checkup, wf_step step, wf_tool_job job, wf_span input, const char *names) {
  if (checkup->death.status != WF_STATUS_OK) return checkup->death;
  wf_answer answer = checkup->tools->run(checkup->tools->context, job, input, names);
  if (!wf_has_died(&answer)) return answer;
  char *text = wf_text("%s: %.*s", wf_step_names[step], WF_SPAN_ARGS(answer.text));
  checkup->death =
      (wf_answer){answer.status, .text = wf_arena_copy(checkup->tools->scratch, wf_span_of(text))};
  free(text);
  return checkup->death;
}

wf_step wf_step_of_death(const wf_answer *answer) {
  wf_span text = answer->text, name = wf_span_cut(&text, ':');
  wf_step step = WF_STEP_COUNT - 1;
  while (step > WF_OF_OBJECT && !wf_span_is(name, wf_step_names[step])) step--;
  return step;
}

// Assembles text that the subject has printed. Returns whether `out` is filled; it must be freed either way.
static bool assemble_again(checkup *checkup, wf_step step, wf_span source, wf_object *out) {
  wf_answer answer = run(checkup, step, WF_TO_OBJECT, source, NULL);
  *out = (wf_object){0};
  if (answer.status == WF_STATUS_REJECT)
    wf_note_refusals(checkup->tools->machine, source, answer.text, step, &checkup->breaches);
  return answer.status == WF_STATUS_OK && wf_object_of_elf(answer.text, out);
}

static void check_same_object(checkup *checkup, wf_step step, wf_span source) {
  wf_object first = {0}, second;
  if (assemble_again(checkup, step, source, &second) && wf_object_of_elf(checkup->elf, &first))
    wf_compare_objects(checkup->tools->machine, &first, &second, step, &checkup->breaches);
  wf_object_free(&first), wf_object_free(&second);
}

// Whether the object has code besides its descriptors.
static bool has_code(const wf_object *object) {
  size_t size = 0, of_descriptors = 0;
  for (size_t i = 0; i < object->section_count; i++)
    size += object->sections[i].is_code ? object->sections[i].size : 0;
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count;
       each++) {
    const wf_object_section *section =
        wf_names_descriptor(each->name) ? wf_section_of(object, each->section) : NULL;
    of_descriptors += section && section->is_code ? WF_DESCRIPTOR_SIZE : 0;
  }
  return size > of_descriptors;
}

// Each of these two returns false if the subject has no tool for it.
static bool check_code_listing(checkup *checkup, const wf_object *object) {
  if (!has_code(object)) return true;
  wf_answer listing = run(checkup, WF_OF_LISTING, WF_TO_LISTED_CODE, checkup->elf, NULL);
  if (listing.status != WF_STATUS_OK) return false;
  wf_buffer source = {0}, code = {0};
  wf_object again = {0};
  wf_check_listed_code(checkup->tools->machine, object, listing.text, &checkup->breaches, &source, &code);
  if (source.size && assemble_again(checkup, WF_OF_LISTING, wf_buffer_span(&source), &again) &&
      again.section_count)
    (void)wf_compare_instructions(checkup->tools->machine, wf_buffer_span(&code),
                                  (wf_span){(char *)again.sections->bytes, again.sections->size},
                                  WF_OF_LISTING, &checkup->breaches);
  wf_object_free(&again);
  wf_buffer_free(&source), wf_buffer_free(&code);
  return true;
}

static bool check_kernel_listing(checkup *checkup, wf_object *object) {
  if (!object->descriptor_count) return true;
  wf_buffer names = {0}, source = {0};
  wf_object again = {0};
  for (size_t i = 0; i < object->descriptor_count; i++)
    wf_buffer_printf(&names, "%s%s" WF_DESCRIPTOR_SUFFIX, i ? "," : "", object->descriptors[i].kernel);
  wf_answer listing = run(checkup, WF_OF_LISTING, WF_TO_LISTED_KERNELS, checkup->elf, names.data);
  if (listing.status == WF_STATUS_OK)
    wf_check_listed_kernels(checkup->tools->machine, object, listing.text, &checkup->breaches, &source);
  if (source.size && assemble_again(checkup, WF_OF_LISTING, wf_buffer_span(&source), &again))
    wf_compare_kernels(checkup->tools->machine, object, &again, WF_OF_LISTING, &checkup->breaches);
  else if (source.size)
    wf_check_listed_values(checkup->tools->machine, object, listing.text, &checkup->breaches);
  wf_object_free(&again);
  wf_buffer_free(&names), wf_buffer_free(&source);
  return listing.status == WF_STATUS_OK;
}

// The sizes of inline assembly and of alignment are guesses, and a header of the oldest ABI is not counted as
// code.
static void check_stated_sizes(checkup *checkup, const wf_object *object, wf_span source) {
  wf_span function = {0};
  for (bool is_exact = true, is_in_body = false; source.size;) {
    wf_span line = wf_span_trim(wf_span_cut(&source, '\n')), rest = line, word = wf_span_word(&rest);
    if (wf_span_is(word, ".size")) function = wf_span_cut(&rest, ',');
    is_exact &= !wf_span_is(word, ";;#ASMSTART") && !wf_span_is(word, ".amd_kernel_code_t") &&
                !(is_in_body && wf_span_is(word, ".p2align"));
    is_in_body = wf_span_starts(line, "; %bb.") || (is_in_body && !wf_span_is(word, ".size"));
    if (!wf_span_starts(line, STATED_SIZE)) continue;
    const wf_object_symbol *symbol = wf_symbol_of(object, wf_breach_span(&checkup->breaches, function));
    uint64_t stated = strtoull(line.data + strlen(STATED_SIZE), NULL, 10);
    if (is_exact && symbol && symbol->size != stated)
      wf_add_breach(&checkup->breaches,
                    (wf_breach){WF_OF_COMPILED, WF_ABOUT_SIZE,
                                stated < symbol->size ? "too small" : "too large", symbol->name,
                                wf_breach_text(&checkup->breaches, "%" PRIu64, symbol->size),
                                wf_breach_text(&checkup->breaches, "%" PRIu64, stated)});
    is_exact = true;
  }
}

// Frees the text.
static wf_answer conclude(checkup *checkup, wf_buffer *text) {
  wf_write_breaches(text, &checkup->breaches);
  wf_answer answer = {WF_STATUS_OK, .text = wf_arena_copy(checkup->tools->scratch, wf_buffer_span(text))};
  wf_breaches_free(&checkup->breaches);
  wf_buffer_free(text);
  return checkup->death.status == WF_STATUS_OK ? answer : checkup->death;
}

static void read_object(checkup *checkup, wf_span elf, wf_object *out) {
  checkup->elf = elf;
  if (!wf_object_of_elf(elf, out))
    checkup->death = (wf_answer){WF_STATUS_CRASH, .text = wf_span_of("object: it writes no ELF file")};
}

wf_answer wf_answer_file(const wf_toolchain *tools, wf_span source) {
  checkup state = {.tools = tools};
  wf_answer first = run(&state, WF_OF_OBJECT, WF_TO_OBJECT, source, NULL);
  if (first.status == WF_STATUS_REJECT)
    first.text = wf_span_cut(&(wf_span){first.text.data, first.text.size}, '\n');
  if (first.status != WF_STATUS_OK) return first;
  wf_buffer text = {0};
  wf_object object;
  read_object(&state, first.text, &object);
  wf_describe_object(&text, &object);
  wf_check_well_formed(first.text, wf_system_of(source), &state.breaches);
  wf_answer printed = run(&state, WF_OF_PRINTED, WF_TO_SOURCE, source, NULL);
  if (printed.status == WF_STATUS_OK) check_same_object(&state, WF_OF_PRINTED, printed.text);
  bool lists_code = check_code_listing(&state, &object),
       lists_kernels = check_kernel_listing(&state, &object);
  if (!lists_code || !lists_kernels) wf_buffer_text(&text, WF_UNLISTED "\n");
  wf_object_free(&object);
  return conclude(&state, &text);
}

// A program that does not compile to text says nothing of the MC layer. The answer has no object, since
// nobody else can say what that should be.
wf_answer wf_answer_program(const wf_toolchain *tools, wf_span program) {
  checkup state = {.tools = tools};
  wf_answer printed = tools->run(tools->context, WF_COMPILE_TO_SOURCE, program, NULL);
  if (printed.status != WF_STATUS_OK)
    return (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_cut(&printed.text, '\n')};
  wf_answer written = run(&state, WF_OF_OBJECT, WF_COMPILE_TO_OBJECT, program, NULL);
  if (written.status == WF_STATUS_REJECT)
    written = (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_cut(&written.text, '\n')};
  if (written.status != WF_STATUS_OK) return written;
  wf_buffer text = {0};
  wf_object object;
  read_object(&state, written.text, &object);
  check_same_object(&state, WF_OF_COMPILED, printed.text);
  check_stated_sizes(&state, &object, printed.text);
  wf_object_free(&object);
  return conclude(&state, &text);
}

// ---- The core ----

wf_answer wf_core_kernel_answer(const wf_case *one, const wf_object *like, wf_arena *arena) {
  const wf_machine *machine = one->machine;
  if (one->verb == WF_LLC || wf_family_of(machine->target.gpu)->has_programs)
    return (wf_answer){
        WF_STATUS_UNSUPPORTED,
        .text = wf_span_of(one->verb == WF_LLC ? "the core has no compiler" : "this GPU has no such files")};
  if (one->verb == WF_KD) {
    const wf_kernel_target target = wf_kernel_target_of(machine);
    char fields[WF_MAX_DESCRIPTOR_TEXT];
    if (one->input.size != WF_DESCRIPTOR_SIZE)
      return (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of("a descriptor has 64 bytes")};
    return (wf_answer){
        WF_STATUS_OK,
        .text = wf_arena_copy(
            arena, (wf_span){fields, wf_descriptor_print_fields(&target, wf_bytes_of(one->input), fields)})};
  }
  if (wf_mixes_systems(one->input))
    return (wf_answer){WF_STATUS_UNSUPPORTED,
                       .text = wf_span_of("it has directives of two operating systems")};
  wf_object object;
  wf_source_error error;
  wf_buffer text = {0};
  bool is_taken = wf_outline_of_source(machine, one->input, like, &object, &error);
  if (is_taken) wf_describe_object(&text, &object);
  if (!is_taken) wf_buffer_printf(&text, WF_LINE_MARK "%zu: %s", error.line, error.error.message);
  wf_answer answer = {is_taken ? WF_STATUS_OK : WF_STATUS_REJECT,
                      .text = wf_arena_copy(arena, wf_buffer_span(&text))};
  if (!is_taken && !strcmp(error.error.code, "needs_preprocessing")) answer.status = WF_STATUS_UNSUPPORTED;
  if (object.has_misfit_addend && wf_system_of(one->input) != WF_HSA)
    answer =
        (wf_answer){WF_STATUS_UNSUPPORTED, .text = wf_span_of("nothing says where such an addend is kept")};
  wf_buffer_free(&text);
  wf_object_free(&object);
  return answer;
}
