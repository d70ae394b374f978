#include "oracles/code/import.h"

#include <stdio.h>
#include <stdlib.h>

#include "isa/source/source.h"
#include "isa/text/lexer.h"
#include "oracles/base/files.h"
#include "oracles/cases/constants.h"
#include "oracles/cases/statement.h"
#include "oracles/code/containers/file_kinds.h"
#include "oracles/code/dumps/dumps.h"
#include "oracles/code/expand.h"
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

typedef struct {
  wf_constants_table constants;
  wf_map macros; // by the hash of a name
  wf_buffer room;
} source_state;

// Such as the heading `Pixel Shader:`.
static bool is_prose(const wf_machine *machine, wf_span statement) {
  wf_span word = wf_first_word(statement);
  return machine->known && wf_family_of(machine->target.gpu)->has_llvm_mc && !wf_looks_like_mnemonic(word) &&
         !wf_meaning(&machine->target, word.data, word.size);
}

// Returns WF_OMISSIONS if the line gives cases.
static wf_omission import_line(wf_importer *to, source_state *state, wf_run_line how, wf_span statement) {
  if (how.verb == WF_DIS) {
    state->room.size = 0;
    if (wf_read_typed_bytes(statement, false, &state->room)) return WF_NO_STATEMENT;
    import_code(to, how.machine, wf_buffer_span(&state->room), true);
    return WF_OMISSIONS;
  }
  if (wf_map_get(&state->macros, wf_hash(wf_first_word(statement), 0))) return WF_IN_MACRO;
  if (!wf_is_one_statement(statement.data, statement.size) ||
      (!to->place.is_lit_test && is_prose(how.machine, statement)))
    return WF_NO_STATEMENT;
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
    are_all_alike &= wf_looks_like_mnemonic(word);
  }
  return are_all_alike;
}

static bool is_other_gpu(const wf_importer *to, const wf_machine *machine) {
  return to->machine && strcmp(wf_gpu_name(machine), wf_gpu_name(to->machine)) != 0;
}

typedef struct {
  const wf_importer *importer;
  const wf_machine *machine;
} program_reader;

static void import_program(void *context, const wf_unit *unit) {
  const program_reader *reader = context;
  uint8_t bytes[WF_MAX_BYTES];
  send(reader->importer, (wf_case){WF_DIS, reader->machine, {(char *)bytes, wf_encode(unit, bytes)}});
}

// A case is a whole program, which has many lines.
static const char *import_programs(wf_importer *to, const wf_machine *machine, wf_span source) {
  wf_source_error fault;
  uint8_t *code = NULL;
  const wf_source_options options = {.listener = import_program, .context = &(program_reader){to, machine}};
  if (!wf_assemble_source(&machine->target, source.data, source.size, &options, &code, &(size_t){0},
                          &fault)) {
    char *text = wf_text("line %zu: %s", fault.line, fault.error.message);
    const char *why = wf_intern(wf_span_of(text));
    free(text);
    return why;
  }
  free(code);
  return NULL;
}

// Source that is no lit test is read as if a RUN line assembled it.
static const char *import_for_machine(wf_importer *to, wf_source_part part, bool counts_lines) {
  wf_run_line whole = {WF_ASM, part.machine ? part.machine : to->machine, .is_assumed = !part.machine,
                       .checks_output = true};
  if (whole.machine->known && wf_family_of(whole.machine->target.gpu)->has_programs)
    return import_programs(to, whole.machine, part.text);
  import_source(to, part.text, &(wf_run_lines){.items = &whole, .count = 1}, counts_lines);
  return NULL;
}

// Conditions may choose among several .amdgcn_target, so the entry is expanded before it is cut at those.
static const char *import_entry(wf_importer *to, wf_source_part entry) {
  const wf_source_setting setting = {entry.machine ? entry.machine : to->machine, to->path, to->symbols};
  if (!setting.machine) return wf_import_no_gpu;
  wf_buffer plain = {0};
  bool is_expanded = setting.machine->known && to->path && wf_needs_expansion(entry.text, &setting);
  const char *why = is_expanded ? wf_expand(entry.text, &setting, &plain)
                    : entry.machine || is_source(entry.text, setting.machine)
                        ? NULL
                        : "it is text, but no line of it is an instruction";
  if (is_expanded) to->place.line = 0;
  for (wf_span rest = is_expanded ? wf_buffer_span(&plain) : entry.text; rest.size && !why;) {
    wf_source_part part = wf_next_source_part(&rest, true);
    // Expanding drops the metadata, which may have told the wave size.
    if (is_expanded && entry.machine && part.machine && !strcmp(part.machine->cpu, entry.machine->cpu))
      part.machine = entry.machine;
    why = part.machine || to->machine ? import_for_machine(to, part, !is_expanded) : wf_import_no_gpu;
  }
  wf_buffer_free(&plain);
  return why;
}

// As with any container, --cpu picks among the entries of a bundle.
static const char *import_entries(wf_importer *to, wf_span text) {
  const char *why = NULL;
  for (wf_span rest = text; rest.size && !why;) {
    wf_source_part entry = wf_next_source_part(&rest, false);
    bool is_bundled = entry.text.size < text.size;
    bool is_skipped = entry.is_for_host || (is_bundled && !entry.machine && !wf_span_trim(entry.text).size);
    if (!is_skipped && is_bundled && entry.machine && is_other_gpu(to, entry.machine))
      to->left_out[WF_OTHER_OBJECTS]++, is_skipped = true;
    for (wf_span lines = entry.text; is_skipped && lines.size; (void)wf_span_cut(&lines, '\n'))
      to->place.line++;
    if (!is_skipped) why = import_entry(to, entry);
  }
  return why;
}

// A test of another tool may be for any GPU, unless it names one in .amdgcn_target.
static const char *import_lit_test(wf_importer *to, wf_span text, const wf_run_lines *runs) {
  to->left_out[WF_UNREAD_RUN_LINES] += runs->unread;
  if (runs->count) return import_source(to, text, runs, true), NULL;
  wf_source_part part = wf_next_source_part(&text, true);
  if (!part.machine)
    return runs->unread  ? "its RUN lines have a substitution that the file does not define"
           : to->machine ? "it is a lit test, but not of llvm-mc for an AMD GPU"
                         : wf_import_no_gpu;
  const char *why = NULL;
  for (; part.text.size && !why; part = wf_next_source_part(&text, true))
    if (part.machine) why = import_for_machine(to, part, true);
  return why;
}

// Source may have comments like those of a listing, as the output of `dis --exact` has.
static bool has_directives(wf_span text) {
  static const char *const directives[] = {".text", ".section", ".set",  ".macro",
                                           ".rept", ".include", ".globl"};
  while (text.size) {
    wf_span word = wf_first_word(wf_span_cut(&text, '\n'));
    for (size_t i = 0; wf_span_starts(word, ".") && i < WF_COUNT(directives); i++)
      if (wf_span_is(word, directives[i])) return true;
  }
  return false;
}

typedef struct {
  wf_importer *importer;
  bool lacks_gpu;
} dump_reader;

static void import_dumped_object(void *context, const wf_code_object *object) {
  dump_reader *reader = context;
  reader->lacks_gpu |= !object->gpu && !reader->importer->machine;
  if (object->gpu || reader->importer->machine) import_object(reader->importer, object);
}

static const char *import_text(wf_importer *to, wf_span text) {
  bool is_declared = wf_span_find(text, ".amdgcn_target") &&
                     wf_next_source_part(&(wf_span){text.data, text.size}, true).machine;
  wf_run_lines runs = wf_read_run_lines(text, is_declared ? NULL : to->machine);
  dump_reader reader = {to, false};
  to->place.is_lit_test = runs.is_lit_test;
  const char *why =
      runs.is_lit_test ? import_lit_test(to, text, &runs)
      : has_directives(text)
          ? wf_no_dump
          : wf_read_dump(text, (wf_object_visitor){import_dumped_object, &reader, to->unread_parts});
  free(runs.items);
  return why == wf_no_dump ? import_entries(to, text) : reader.lacks_gpu ? wf_import_no_gpu : why;
}

static const char *import_raw(wf_importer *to, wf_span file) {
  const char *why = wf_why_not_raw_code(file);
  if (why) return why;
  if (wf_is_incompressible(file)) return "it is compressed or random data, and no code";
  if (to->machine) import_code(to, to->machine, file, false);
  return to->machine ? NULL : wf_import_no_gpu;
}

static const char *import_file(wf_importer *importer, wf_span file) {
  importer->place = (wf_import_place){0};
  importer->is_intact = !wf_is_container(file);
  if (!importer->is_intact)
    return wf_each_code_object(file, (wf_object_visitor){import_object, importer, importer->unread_parts});
  const char *why = wf_foreign_kind(file);
  if (why) return why;
  if (!wf_is_text(file)) return import_raw(importer, file);
  wf_buffer text = {0};
  wf_buffer_add(&text, file);
  wf_normalize_text(&text);
  why = import_text(importer, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return why;
}

const char *wf_import(wf_importer *importer, wf_span file) {
  if (importer->unread_parts) return import_file(importer, file);
  wf_names unread = {0};
  wf_buffer text = {0};
  importer->unread_parts = &unread;
  const char *why = import_file(importer, file);
  importer->unread_parts = NULL;
  wf_put_left_out(&text, &unread);
  if (text.size && importer->path) (void)fprintf(stderr, "In %s:\n%s", importer->path, text.data);
  wf_names_free(&unread), wf_buffer_free(&text);
  return why;
}

void wf_put_omissions(wf_buffer *out, const size_t counts[WF_OMISSIONS]) {
  static const char *const reasons[WF_OMISSIONS][2] = {
      [WF_NEEDS_ADDRESS] = {"line", "with a label, or a symbol that is no constant"},
      [WF_IN_MACRO] = {"line", "in or of a macro, which is not expanded in a lit test"},
      [WF_NO_STATEMENT] = {"line", "with neither one statement nor a list of bytes"},
      [WF_UNREAD_RUN_LINES] = {"RUN line", "with a substitution that its file does not define"},
      [WF_UNDEFINED_WORDS] = {"word", "of code with no instruction, such as data or padding"},
      [WF_OTHER_OBJECTS] = {"code object", "for another GPU than that of --cpu, or for an unknown one"}};
  for (wf_omission why = 0; why < WF_OMISSIONS; why++)
    if (counts[why])
      wf_buffer_printf(out, "Left out %zu %s%s %s\n", counts[why], reasons[why][0],
                       counts[why] == 1 ? "" : "s", reasons[why][1]);
}
