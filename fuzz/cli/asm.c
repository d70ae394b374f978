#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fuzz/cli/cli.h"
#include "isa/kernel/descriptor.h"
#include "isa/kernel/relocation.h"
#include "isa/source/source.h"
#include "isa/text/writer.h"
#include "oracles/base/files.h"
#include "oracles/code/containers/containers.h"
#include "oracles/code/containers/file_kinds.h"
#include "oracles/code/expand.h"
#include "oracles/code/source_lines.h"

#define CONTEXT 200 // bytes of a long line that are shown on each side of a fault

static void show_encoding(void *context, const wf_unit *unit) {
  (void)context;
  static char line[2 * WF_MAX_TEXT];
  char *at = PUT(line + wf_print(unit, line), " ; encoding: [");
  uint8_t bytes[WF_MAX_BYTES];
  for (size_t i = 0, size = wf_encode(unit, bytes); i < size; i++)
    at = PUT(wf_put_digits(PUT(at, "0x"), bytes[i], 2), ",");
  wf_output((wf_span){line, (size_t)(PUT(at - 1, "]\n") - line)});
}

static void show_descriptor(void *context, const char *kernel, size_t length, const uint8_t *bytes) {
  (void)context;
  wf_buffer line = {0};
  wf_buffer_text(&line, "; descriptor of ");
  wf_buffer_escaped(&line, (wf_span){kernel, length});
  wf_buffer_text(&line, ": ");
  wf_buffer_hex(&line, (wf_span){(const char *)bytes, WF_DESCRIPTOR_SIZE});
  wf_buffer_text(&line, "\n");
  print_text(&line);
}

static void show_relocation(void *context, const wf_relocation *relocation) {
  (void)context;
  wf_buffer line = {0};
  wf_buffer_printf(&line, "; relocation at %" PRIu64 ": %s ", relocation->offset, relocation->type->name);
  wf_buffer_escaped(&line, (wf_span){relocation->symbol, relocation->symbol_length});
  wf_buffer_printf(&line, "%+" PRId64 "\n", relocation->addend);
  print_text(&line);
}

// The caret's line copies the tabs of the source line, and counts a character of UTF-8 once.
static void report(const char *path, const wf_source_error *fault) {
  size_t offset = fault->error.offset, first = offset > CONTEXT ? offset - CONTEXT : 0;
  wf_span line = wf_span_first((wf_span){fault->text + first, fault->length - first}, (size_t)2 * CONTEXT);
  wf_buffer shown = {0}, caret = {0};
  for (size_t i = 0; i < line.size; i++) {
    uint8_t c = wf_bytes_of(line)[i];
    wf_buffer_add(&shown,
                  (c < ' ' && c != '\t') || c == 0x7f ? wf_span_of("?") : (wf_span){line.data + i, 1});
    if (first + i < offset && (c & 0xc0) != 0x80) wf_buffer_text(&caret, c == '\t' ? "\t" : " ");
  }
  (void)fprintf(stderr, "%s:%zu:%zu: error: %s\n%.*s\n%.*s^\n", path, fault->line, offset + 1,
                fault->error.message, WF_SPAN_ARGS(shown), WF_SPAN_ARGS(caret));
  wf_buffer_free(&shown);
  wf_buffer_free(&caret);
}

// A listing of `dis --exact` names its release in its first line, and that holds unless --llvm is given.
static wf_target target_for(const wf_machine *machine, wf_span source, bool has_release) {
  wf_span first = wf_span_cut(&source, '\n');
  const char *option = wf_span_starts(first, "// --cpu ") ? wf_span_find(first, " --llvm ") : NULL;
  wf_target target = machine->target;
  if (!option || has_release) return target;
  char *release = wf_text("%.*s", (int)(first.data + first.size - option), option);
  (void)wf_target_open_for_llvm(&target, machine->cpu, machine->features, // the machine is known, so it opens
                                (unsigned)strtoul(release + strlen(" --llvm "), NULL, 10), NULL);
  free(release);
  return target;
}

// Blanks the entries of a text bundle that are not for this GPU, so that lines keep their numbers.
static void keep_entries_for(const wf_gpu *gpu, wf_input *source, const char *path) {
  if (!wf_span_starts(wf_span_trim(source->bytes), WF_TEXT_BUNDLE_MARK)) return;
  wf_span rest = source->bytes = wf_buffer_span(wf_copy_input(source));
  bool has_entry = false;
  while (rest.size) {
    wf_source_part entry = wf_next_source_part(&rest, false);
    bool is_wanted = entry.machine && entry.machine->known && entry.machine->target.gpu == gpu && !has_entry;
    has_entry |= is_wanted;
    for (char *at = (char *)entry.text.data; !is_wanted && at < entry.text.data + entry.text.size; at++)
      if (*at != '\n') *at = ' ';
  }
  if (!has_entry) wf_die(WF_EXIT_BAD_INPUT, "%s is a bundle of source with no entry for %s", path, gpu->name);
}

// The one GPU that the source names.
static const wf_machine *declared_machine(const arguments *given, wf_span source, const char *path) {
  const wf_machine *first = NULL;
  while (source.size) {
    const wf_machine *next = wf_next_source_part(&source, true).machine;
    if (first && next && strcmp(first->cpu, next->cpu) != 0)
      wf_die(WF_EXIT_BAD_INPUT, "%s is source for several GPUs; choose one with --cpu", path);
    if (!first) first = next;
  }
  if (!first) wf_die(WF_EXIT_BAD_INPUT, "asm needs --cpu, since %s has no .amdgcn_target", path);
  if (VALUE(given, MATTR)) first = wf_machine_named(wf_span_of(first->cpu), wf_span_of(VALUE(given, MATTR)));
  if (!first->known) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, first->error.message);
  return first;
}

wf_exit run_asm(const arguments *given) {
  const wf_machine *machine = machine_option(given);
  if (!machine && !given->path_count)
    wf_die(WF_EXIT_BAD_INPUT, "asm needs --cpu, or a file with .amdgcn_target");
  const char *path = given->path_count ? given->paths[0] : "-";
  wf_input source = wf_open_input(path);
  wf_normalize_input(&source);
  const char *foreign =
      wf_is_container(source.bytes) ? "it is machine code, which `dis` reads" : wf_foreign_kind(source.bytes);
  if (foreign) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", path, foreign);
  if (!machine) machine = declared_machine(given, source.bytes, path);
  keep_entries_for(machine->target.gpu, &source, path);
  const wf_kernel_features features = wf_kernel_features_in(machine->cpu, machine->features);
  wf_source_options options = {.features = &features};
  if (!VALUE(given, OUTPUT))
    options.listener = show_encoding, options.descriptor_listener = show_descriptor,
    options.relocation_listener = show_relocation;
  wf_source_error fault = {0};
  uint8_t *code = NULL;
  size_t size = 0;
  wf_target target = target_for(machine, source.bytes, VALUE(given, LLVM));
  const wf_source_setting setting = {machine, path, &given->symbols};
  bool good = !given->symbols.count && wf_assemble_source(&target, source.bytes.data, source.bytes.size,
                                                          &options, &code, &size, &fault);
  char *name = wf_text("%s", strcmp(path, "-") ? path : "<stdin>");
  if (!good && wf_needs_expansion(source.bytes, &setting)) {
    wf_buffer plain = {0};
    const char *why = wf_expand(source.bytes, &setting, &plain);
    wf_close_input(&source), source = (wf_input){wf_buffer_span(&plain), .copy = plain};
    if (why) wf_die(WF_EXIT_BAD_INPUT, "%s: %s", name, why);
    good = wf_assemble_source(&target, source.bytes.data, source.bytes.size, &options, &code, &size, &fault);
    char *expanded = wf_text("%s, as llvm-mc expands it", name);
    free(name), name = expanded;
  }
  if (!good) report(name, &fault);
  free(name);
  if (good && VALUE(given, OUTPUT)) wf_write_file(VALUE(given, OUTPUT), (wf_span){(char *)code, size});
  free(code);
  wf_close_input(&source);
  return good ? WF_EXIT_CLEAN : WF_EXIT_BAD_INPUT;
}
