#include "oracles/code/import.h"

#include <stdlib.h>

#include "isa/text/lexer.h"
#include "oracles/base/files.h"
#include "oracles/cases/statement.h"
#include "oracles/code/constants.h"
#include "oracles/code/dumps.h"
#include "oracles/code/expand.h"
#include "oracles/code/file_kinds.h"
#include "oracles/code/source_lines.h"

#define WORD 4

const char wf_import_no_gpu[] = "it names no GPU in a RUN line or in .amdgcn_target; give one with --cpu";

static void send(const wf_importer *to, wf_case one) { to->sink.take(to->sink.context, &one, NULL); }

// ---- Machine code ----

// Data between instructions is no case, unless a test was written about it. An instruction keeps the bytes
// after it, since a decoder sees those too.
static void import_code(wf_importer *to, const wf_machine *machine, wf_span code, bool keeps_undefined) {
  while (code.size) {
    wf_unit unit;
    bool decodes = wf_decode_on(machine, code, &unit) <= WF_ILLEGAL;
    wf_span input = wf_span_first(code, decodes ? unit.size : keeps_undefined ? SIZE_MAX : WORD);
    bool is_followed = decodes && input.size < WF_GCN_BYTES && !wf_part_count(&unit);
    if (decodes || keeps_undefined)
      send(to, (wf_case){WF_DIS, machine, is_followed ? wf_span_first(code, WF_GCN_BYTES) : input});
    else
      to->left_out[WF_UNDEFINED_WORDS]++;
    code = wf_span_after(code, input.size);
  }
}

static void import_object(void *context, const wf_code_object *object) {
  wf_importer *to = context;
  const wf_gpu *gpu = object->gpu ? object->gpu : to->machine ? to->machine->target.gpu : NULL;
  if (!gpu || (to->machine && to->machine->target.gpu != gpu)) {
    to->left_out[WF_OTHER_OBJECTS]++;
    return;
  }
  wf_target modes[WF_MAX_MODES];
  (void)wf_gpu_modes(gpu, modes);
  for (const wf_section *section = object->sections; section < object->sections + object->section_count;
       section++) {
    wf_target target = wf_with_wave_size(to->machine ? &to->machine->target : modes, object->wave_size);
    for (size_t i = 0; i <= section->symbol_count; i++) {
      wf_extent part = wf_extent_before(section, i);
      import_code(to, wf_machine_of(&target),
                  (wf_span){section->bytes.data + part.code, part.end - part.code}, false);
      if (i < section->symbol_count) target = wf_with_wave_size(&target, section->symbols[i].wave_size);
    }
  }
}

// ---- Source ----

// The machine that a source file names in .amdgcn_target, or NULL.
static const wf_machine *declared_machine(wf_span text) {
  const char *directive = wf_span_find(text, ".amdgcn_target");
  wf_span rest = wf_span_after(text, directive ? (size_t)(directive - text.data) : text.size),
          line = wf_span_cut(&rest, '\n');
  const char *cpu = wf_span_find(line, "-gfx");
  if (!cpu) return NULL;
  wf_span name = wf_span_after(line, (size_t)(cpu + 1 - line.data));
  bool wave64 = wf_span_find(text, ".amdhsa_wavefront_size32 0");
  return wf_machine_named(wf_span_cut(&name, '"'), wf_span_of(wave64 ? "+wavefrontsize64" : "-"));
}

// Source that is no lit test is read as if a RUN line assembled it. A test of another tool may be for any
// GPU.
static wf_run_lines find_runs(wf_span text, const wf_machine *wanted) {
  const wf_machine *declared = declared_machine(text);
  wf_run_lines runs = wf_read_run_lines(text, declared ? NULL : wanted);
  wf_run_line whole = {WF_ASM,
                       declared           ? declared
                       : runs.is_lit_test ? NULL
                                          : wanted,
                       .is_assumed = !declared, .checks_output = true};
  if (!runs.count && whole.machine) WF_PUSH(runs.items, runs.count, whole);
  return runs;
}

typedef struct {
  wf_constants_table constants;
  wf_map macros; // by the hash of a name
  wf_buffer room;
} source_state;

// Returns WF_OMISSIONS if the line gives cases.
static wf_omission import_line(wf_importer *to, source_state *state, wf_run_line how, wf_span statement) {
  if (how.verb == WF_DIS) {
    state->room.size = 0;
    if (wf_read_typed_bytes(statement, false, &state->room)) return WF_NO_STATEMENT;
    import_code(to, how.machine, wf_buffer_span(&state->room), true);
    return WF_OMISSIONS;
  }
  if (wf_map_get(&state->macros, wf_hash(wf_first_word(statement), 0))) return WF_IN_MACRO;
  if (!wf_is_one_statement(statement.data, statement.size)) return WF_NO_STATEMENT;
  wf_resolution resolution =
      how.machine->known ? wf_resolve(&state->constants, &how.machine->target, statement, &state->room)
                         : WF_HAS_NO_SYMBOL;
  if (resolution == WF_UNRESOLVED) return WF_NEEDS_ADDRESS;
  send(to,
       (wf_case){WF_ASM, how.machine, resolution == WF_RESOLVED ? wf_buffer_span(&state->room) : statement});
  return WF_OMISSIONS;
}

static void import_for_each_run(wf_importer *to, source_state *state, const wf_run_lines *runs,
                                wf_span part) {
  wf_import_place *place = &to->place;
  wf_omission why = WF_OMISSIONS;
  for (place->run = runs->items; place->run < runs->items + runs->count; place->run++) {
    if (place->run->part && part.size && !wf_span_is(part, place->run->part)) continue;
    wf_omission own = import_line(to, state, *place->run, place->statement);
    if (own < why) why = own;
  }
  place->run = NULL;
  if (why < WF_OMISSIONS) to->left_out[why]++;
}

static void import_source(wf_importer *to, wf_span rest, const wf_run_lines *runs, bool counts_lines) {
  source_state state = {0};
  wf_span part = {0};
  for (bool in_metadata = false, in_macro = false, in_comment = false; rest.size;) {
    wf_span line = wf_span_cut(&rest, '\n'), words = line, first = wf_span_word(&words);
    to->place.line += counts_lines;
    if (wf_is_metadata(line, &in_metadata)) continue;
    wf_span statement = to->place.statement = wf_statement_of(wf_outside_comments(line, &in_comment));
    in_macro = in_macro ? !wf_span_starts(first, ".endm") : wf_span_is(first, ".macro");
    if (wf_span_is(first, ".macro"))
      (void)wf_map_add(&state.macros, wf_hash(wf_first_word(wf_span_cut(&words, ',')), 0));
    if (wf_starts_part(line, &part) || !statement.size ||
        (!in_macro && wf_note_assignment(&state.constants, statement)) || *statement.data == '.')
      continue;
    if (in_macro)
      to->left_out[WF_IN_MACRO]++;
    else
      import_for_each_run(to, &state, runs, part);
  }
  wf_constants_free(&state.constants);
  wf_map_free(&state.macros);
  wf_buffer_free(&state.room);
}

// Text is source if one line starts with a mnemonic of the GPU. Mnemonics may be newer than the core, so it
// also is if every line starts with a word like one.
static bool is_source(wf_span text, const wf_machine *machine) {
  bool are_all_alike = true;
  while (text.size && machine->known) {
    wf_span statement = wf_statement_of(wf_span_cut(&text, '\n')),
            word = wf_without_suffix(wf_first_word(statement));
    if (!word.size || *word.data == '.') continue;
    if (wf_meaning(&machine->target, word.data, word.size)) return true;
    are_all_alike &= wf_span_find(word, "_") != NULL;
  }
  return are_all_alike;
}

static const char *import_text(wf_importer *to, wf_buffer *text) {
  const wf_object_visitor visitor = {import_object, to};
  wf_span given = wf_buffer_span(text);
  wf_run_lines runs = find_runs(given, to->machine);
  const wf_source_setting setting = {runs.count ? runs.items->machine : NULL, to->path, to->symbols};
  const char *why = NULL;
  wf_buffer plain = {0};
  to->place.is_lit_test = runs.is_lit_test;
  bool is_expanded = !runs.is_lit_test && runs.count && runs.items->machine->known && to->path &&
                     wf_needs_expansion(given, &setting);
  if (is_expanded)
    why = wf_expand(given, &setting, &plain);
  else if (!runs.is_lit_test && ((wf_has_objdump_heading(given) && wf_read_objdump(given, visitor)) ||
                                 wf_read_arrays(given, visitor)))
    runs.count = 0, why = to->machine ? NULL : wf_import_no_gpu;
  else if (!runs.count)
    why = to->machine ? "it is a lit test, but not of llvm-mc for an AMD GPU" : wf_import_no_gpu;
  else if (!runs.is_lit_test && !is_source(given, runs.items->machine))
    why = "it is text, but no line of it is an instruction";
  if (!why && runs.count)
    import_source(to, is_expanded ? wf_buffer_span(&plain) : given, &runs, !is_expanded);
  wf_buffer_free(&plain);
  free(runs.items);
  return why;
}

const char *wf_import(wf_importer *importer, wf_span file) {
  importer->place = (wf_import_place){0};
  importer->is_intact = !wf_is_container(file);
  if (!importer->is_intact) return wf_each_code_object(file, (wf_object_visitor){import_object, importer});
  const char *why = wf_foreign_kind(file);
  if (why) return why;
  if (!wf_is_text(file)) {
    if (importer->machine) import_code(importer, importer->machine, file, false);
    return importer->machine ? NULL : wf_import_no_gpu;
  }
  wf_buffer text = {0};
  wf_buffer_add(&text, file);
  wf_normalize_text(&text);
  why = import_text(importer, &text);
  wf_buffer_free(&text);
  return why;
}

void wf_put_omissions(wf_buffer *out, const size_t counts[WF_OMISSIONS]) {
  static const char *const reasons[WF_OMISSIONS][2] = {
      [WF_NEEDS_ADDRESS] = {"line", "with a label, or a symbol that is no constant"},
      [WF_IN_MACRO] = {"line", "in or of a macro, which is not expanded in a lit test"},
      [WF_NO_STATEMENT] = {"line", "with neither one statement nor a list of bytes"},
      [WF_UNDEFINED_WORDS] = {"word", "of code with no instruction, such as data or padding"},
      [WF_OTHER_OBJECTS] = {"code object", "for another GPU than that of --cpu, or for an unknown one"}};
  for (wf_omission why = 0; why < WF_OMISSIONS; why++)
    if (counts[why])
      wf_buffer_printf(out, "Left out %zu %s%s %s\n", counts[why], reasons[why][0],
                       counts[why] == 1 ? "" : "s", reasons[why][1]);
}
