// The kernel cases of the sweep. A file holds several values where an assembler should take them all, since a
// run of its tools costs as much as a thousand instructions.
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa/gcn/vgpr_msb.h"
#include "isa/kernel/relocation.h"
#include "oracles/base/files.h"
#include "oracles/cases/statement.h"
#include "oracles/kernels/outline.h"
#include "oracles/sweep/generator.h"
#include "oracles/sweep/values.h"

#define USUAL_COUNT 8          // of registers
#define FARTHEST_BRANCH 131068 // the most bytes that a branch can skip

static void send_file(wf_generator *to, const char *format, ...) WF_PRINTF(2, 3);

static void send_file(wf_generator *to, const char *format, ...) {
  char *text = NULL;
  va_list values;
  va_start(values, format);
  if (vasprintf(&text, format, values) < 0) wf_die(WF_EXIT_CANNOT_RUN, "out of memory");
  va_end(values);
  wf_send(to, WF_FILE, wf_span_of(text), NULL);
  free(text);
}

static bool is_taken(const wf_generator *to, const char *before, wf_span source, const char *after) {
  char *text = wf_text("%s%.*s%s", before, WF_SPAN_ARGS(source), after);
  wf_object object;
  bool is = wf_outline_of_source(to->machine, wf_span_of(text), NULL, &object, &(wf_source_error){0});
  wf_object_free(&object);
  free(text);
  return is;
}

// ---- Descriptors ----

typedef struct {
  wf_directive items[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count;
} directives;

static directives directives_of(const wf_kernel_target *target) {
  directives all;
  all.count = wf_descriptor_directives(target, all.items);
  return all;
}

// The block has this directive, and those that are required.
static void put_block(wf_buffer *out, const directives *all, const char *kernel, const char *name,
                      const char *value) {
  wf_buffer_printf(out, ".amdhsa_kernel %s\n", kernel);
  for (const wf_directive *each = all->items; each < all->items + all->count; each++)
    if (each->is_required && strcmp(each->name, name) != 0)
      wf_buffer_printf(out, "  %s %" PRIu64 "\n", each->name,
                       each->least                                                  ? each->least
                       : strstr(name, "accum_offset") && strstr(each->name, "vgpr") ? each->most
                                                                                    : USUAL_COUNT);
  wf_buffer_printf(out, "  %s %s\n.end_amdhsa_kernel\n", name, value);
}

static void emit_edges(wf_generator *to, const directives *all, const wf_directive *directive) {
  uint64_t values[WF_MAX_BOUNDARIES];
  wf_buffer valid = {0}, block = {0};
  for (size_t i = 0, count = wf_directive_boundaries(directive, values); i < count; i++, block.size = 0) {
    char kernel[24], value[24];
    (void)snprintf(kernel, sizeof kernel, "k%zu", i),
        (void)snprintf(value, sizeof value, "%" PRIu64, values[i]);
    put_block(&block, all, kernel, directive->name, value);
    if (values[i] <= directive->most && is_taken(to, "", wf_buffer_span(&block), ""))
      wf_buffer_add(&valid, wf_buffer_span(&block));
    else
      send_file(to, ".rodata\n%s", block.data);
  }
  if (valid.size) send_file(to, ".rodata\n%s", valid.data);
  wf_buffer_free(&valid), wf_buffer_free(&block);
}

// Where releases differ in a limit, the stricter refuses the other's whole file, so each gets its own.
static void emit_boundaries(wf_generator *to, const directives *all, const wf_directive *directive) {
  wf_kernel_target target = wf_kernel_target_of(to->machine);
  target.isa = wf_target_for_llvm(&target.isa, WF_OLDEST_LLVM + WF_NEWEST_LLVM - wf_target_llvm(&target.isa));
  directives other = directives_of(&target);
  emit_edges(to, all, directive);
  for (const wf_directive *each = other.items; each < other.items + other.count; each++)
    if (!strcmp(each->name, directive->name) && each->most != directive->most) emit_edges(to, all, each);
}

// The greatest value and the next, as a name that is set before or after the block.
static void emit_named_values(wf_generator *to, const directives *all, const wf_directive *directive) {
  wf_buffer block = {0};
  put_block(&block, all, "k", directive->name, "n");
  send_file(to, ".rodata\n%sn = %" PRIu64 "\n", block.data, directive->most);
  send_file(to, ".rodata\n%sn = %" PRIu64 "\n", block.data, directive->most + 1);
  if (directive->most > 1) send_file(to, "n = %" PRIu64 "\n.rodata\n%s", directive->most, block.data);
  wf_buffer_free(&block);
}

static void emit_foreign_directives(wf_generator *to, const directives *own) {
  wf_names seen = {0};
  wf_enter_kernels(to, "directives of another GPU");
  for (size_t i = 0; i < own->count; i++) (void)wf_names_add(&seen, own->items[i].name);
  for (size_t gpu = 0; gpu < wf_gpu_count(); gpu++) {
    wf_target modes[WF_MAX_MODES];
    (void)wf_gpu_modes(wf_gpu_at(gpu), modes);
    directives other = wf_family_of(modes->gpu)->has_programs
                           ? (directives){.count = 0}
                           : directives_of(&(wf_kernel_target){.isa = *modes});
    for (const wf_directive *each = other.items; each < other.items + other.count; each++) {
      wf_buffer block = {0};
      if (!wf_names_add(&seen, each->name)) continue;
      put_block(&block, own, "k", each->name, each->least ? "4" : "1");
      send_file(to, ".rodata\n%s", block.data);
      wf_buffer_free(&block);
    }
  }
  wf_names_free(&seen);
}

static void emit_directives(wf_generator *to,
                            void (*emit)(wf_generator *, const directives *, const wf_directive *)) {
  const wf_kernel_target target = wf_kernel_target_of(to->machine);
  directives all = directives_of(&target);
  for (const wf_directive *each = all.items; each < all.items + all.count; each++) {
    wf_enter_kernels(to, each->name);
    if (to->site.is_wanted) emit(to, &all, each);
  }
}

static void send_descriptor(wf_generator *to, const wf_descriptor_field *field, uint64_t value) {
  uint8_t bytes[WF_DESCRIPTOR_SIZE] = {0};
  wf_descriptor_set(bytes, field, value);
  wf_send(to, WF_KD, (wf_span){(char *)bytes, sizeof bytes}, NULL);
}

static void emit_field_edges(wf_generator *to, const wf_descriptor_field *field) {
  uint64_t top = UINT64_C(1) << (field->width - 1);
  send_descriptor(to, field, 1);
  if (top > 1) send_descriptor(to, field, top), send_descriptor(to, field, top | (top - 1));
}

// What the edges leave: the other values of a narrow field, and the other bits of a wide one.
static void emit_field_values(wf_generator *to, const wf_descriptor_field *field) {
  uint64_t top = UINT64_C(1) << (field->width - 1);
  bool is_narrow = field->width <= WF_NARROW_BITS;
  for (uint64_t value = 2; value < (is_narrow ? top | (top - 1) : top); value += is_narrow ? 1 : value)
    if (value != top) send_descriptor(to, field, value);
}

// For a tool that reads descriptors: each field alone.
static void emit_fields(wf_generator *to, void (*emit)(wf_generator *, const wf_descriptor_field *)) {
  const wf_kernel_target target = wf_kernel_target_of(to->machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = 0, count = wf_descriptor_fields(&target, fields); i < count; i++) {
    wf_enter_kernels(to, fields[i].name);
    if (!wf_is_reserved_field(fields[i].name)) emit(to, &fields[i]);
  }
}

// ---- Operands ----

// A statement with a gap for one operand.
typedef struct {
  wf_span before, after;
} gap;

static void put_filled(wf_buffer *out, gap place, const char *word) {
  wf_buffer_printf(out, "%.*s%s%.*s\n", WF_SPAN_ARGS(place.before), word, WF_SPAN_ARGS(place.after));
}

static bool takes_filled(const wf_generator *to, const char *before, gap place, const char *word,
                         const char *after) {
  wf_buffer line = {0};
  put_filled(&line, place, word);
  bool takes = is_taken(to, before, wf_buffer_span(&line), after);
  wf_buffer_free(&line);
  return takes;
}

static void emit_relocations(wf_generator *to, gap place) {
  static const char *const addends[] = {"", "+8", "-4"};
  wf_buffer lines = {0};
  const wf_relocation_type *type = NULL;
  for (size_t i = 0; (type = wf_relocation_at(i)); i++) {
    char *word = wf_text("far%s%s%s", type->specifier ? "@" : "", type->specifier ? type->specifier : "",
                         addends[i % WF_COUNT(addends)]);
    if ((type->specifier || !i) && takes_filled(to, ".globl far\n", place, word, ""))
      put_filled(&lines, place, word);
    free(word);
  }
  if (lines.size) send_file(to, ".globl far\n%s", lines.data);
  wf_buffer_free(&lines);
}

static void emit_names(wf_generator *to, gap place) {
  static const char *const settings[] = {"n = 3\n", "n = 0x1234\n", "n = -2\n"};
  wf_buffer early = {0}, line = {0};
  put_filled(&line, place, "n");
  for (size_t i = 0; i < WF_COUNT(settings); i++) {
    if (takes_filled(to, settings[i], place, "n", ""))
      wf_buffer_printf(&early, "%s%s", settings[i], line.data);
    if (i < 2 && takes_filled(to, "", place, "n", settings[i])) send_file(to, "%s%s", line.data, settings[i]);
  }
  if (early.size) send_file(to, "%s", early.data);
  line.size = 0;
  put_filled(&line, place, "last-first");
  if (takes_filled(to, "first:\n", place, "last-first", "last:\n"))
    send_file(to, "first:\n%slast:\n", line.data);
  wf_buffer_free(&early), wf_buffer_free(&line);
}

// A kind of operand is a place in a format and form. In the formats with one source, and at the full depth in
// all, each type is a kind too.
static void emit_operands(wf_generator *to, const wf_unit *unit) {
  char room[WF_MAX_TEXT];
  const char *type = strrchr(wf_mnemonic(unit), '_');
  bool goes_by_type = type && strlen(type) == strlen("_b32") && !wf_is_extension(unit) &&
                      (to->depth == WF_FULL || (strchr("bf", type[1]) && strstr(wf_format(unit), "OP1") &&
                                                !strchr(wf_form(unit), '6')));
  uint64_t kind =
      wf_hash_text(wf_format(unit), wf_hash_text(wf_form(unit), wf_hash_text(goes_by_type ? type : "", 0)));
  if (!wf_is_first(to, "kernel shape", kind + wf_shape_number(unit))) return;
  const wf_span text = {room, wf_print(unit, room)};
  const wf_words words = wf_split_statement(text);
  for (size_t i = 1; i <= words.operands; i++) {
    size_t start = (size_t)(words.items[i].data - text.data);
    const gap place = {wf_span_first(text, start), wf_span_after(text, start + words.items[i].size)};
    if (!takes_filled(to, "n = 3\n", place, "n", "") || !wf_is_first(to, "kernel operand", kind + i))
      continue;
    wf_enter_kernels(to, "relocations"), emit_relocations(to, place);
    wf_enter_kernels(to, "symbols"), emit_names(to, place);
  }
}

static void emit_data(wf_generator *to) {
  static const char *const directives_of_data[] = {".long ", ".quad "};
  for (size_t i = 0; i < WF_COUNT(directives_of_data); i++) {
    const gap place = {wf_span_of(directives_of_data[i]), {0}};
    wf_enter_kernels(to, "relocations"), emit_relocations(to, place);
    wf_enter_kernels(to, "symbols"), emit_names(to, place);
  }
}

// ---- Branches ----

// The text of a branch ends with the number for which a label can stand.
static void emit_branch(wf_generator *to, const wf_unit *unit, bool is_at_limits) {
  char room[WF_MAX_TEXT];
  (void)wf_print(unit, room);
  *strrchr(room, ' ') = 0;
  wf_enter_kernels(to, "branches");
  send_file(to, "back:\n  s_nop 0\n  %s back\n  %s .Lnext\n  s_nop 1\n.Lnext:\n  s_endpgm\n", room, room);
  if (!is_at_limits) return;
  for (int excess = 0; excess <= 4; excess += 4) {
    send_file(to, "  %s far\n  .zero %d\nfar:\n  s_endpgm\n", room, FARTHEST_BRANCH + excess);
    send_file(to, "far:\n  .zero %d\n  %s far\n", FARTHEST_BRANCH + excess, room);
  }
  send_file(to, "  %s odd\n  .short 0\nodd:\n  .short 0\n", room);
  send_file(to, "  .byte 0\nodd:\n  .byte 0, 0, 0\n  %s odd\n", room);
  send_file(to, "  %s next+4\nnext:\n  s_nop 0\n  s_endpgm\n", room);
  send_file(to, ".globl next\n  %s next\n  s_nop 0\nnext:\n  s_endpgm\n", room);
  send_file(to, "n = 1\n  %s n\n  s_nop 0\n  s_endpgm\n", room);
  send_file(to, "  %s n\n  s_nop 0\n  s_endpgm\nn = 1\n", room);
}

// ---- Sections ----

// A loop that no assembler may refuse, code in two sections, and a relocation to each kind of section.
static void emit_sections(wf_generator *to) {
  wf_enter_kernels(to, "sections");
  send_file(to, "top:\n  s_nop 0\n  s_branch top\n");
  send_file(to, "  s_nop 0\n.section .text.k,\"ax\",@progbits\n  s_nop 1\nk:\n  s_nop 2\n"
                ".text\n  s_mov_b32 s0, k@abs32@lo\n");
  send_file(to,
            "  s_mov_b32 s0, table@rel32@lo+4\n.rodata\n  .byte 1, 2, 3\n  .p2align 4\ntable:\n  .long 4\n");
}

// ---- State ----

// Two settings in which each kind of operand has other bits than each other kind in at least one.
static void emit_high_registers(wf_generator *to, const wf_unit *unit) {
  char room[WF_MAX_TEXT], plain[WF_MAX_TEXT];
  if (wf_print_with_msbs(unit, 0xff, room) == wf_print(unit, plain)) return;
  uint64_t key = to->depth == WF_FULL ? wf_shape_number(unit)
                                      : wf_hash_text(wf_format(unit), wf_hash_text(wf_form(unit), 0));
  wf_enter_kernels(to, "registers");
  if (!wf_dispute(unit) && wf_is_first(to, "kernel registers", key))
    send_file(to, "s_set_vgpr_msb 0x79\n%s\ns_set_vgpr_msb 0x79e6\n%s\n", plain, plain);
}

static void emit_mode_writes(wf_generator *to) {
  static const char *const parts[] = {"0, 32), 0x79000", "12, 8), 0x79", "12, 8), 0x79000", "0, 4), 0x79000",
                                      "14, 2), 0x3"};
  wf_enter_kernels(to, "registers");
  for (size_t i = 0; i < WF_COUNT(parts); i++)
    send_file(to, "s_setreg_imm32_b32 hwreg(1, %s\nv_fma_f32 v4, v8, v12, v16\n", parts[i]);
}

// ---- Programs ----

static void emit_program(void *context, const char *path) {
  wf_generator *to = context;
  wf_buffer program = wf_read_file(path);
  wf_enter_kernels(to, strrchr(path, '/') + 1);
  wf_send(to, WF_LLC, wf_buffer_span(&program), NULL);
  wf_buffer_free(&program);
}

// ---- The depths ----

static void emit_code(wf_generator *to, const wf_target *mode) {
  wf_unit unit;
  bool is_brief = to->depth == WF_BRIEF, has_msbs = wf_has_vgpr_msbs(mode);
  for (size_t i = 0; i < wf_example_count(mode); i++) {
    if (!wf_example(mode, i, &unit)) continue;
    bool is_branch = wf_branch_distance(&unit, &(int64_t){0}),
         is_plain = !strcmp(wf_mnemonic(&unit), is_branch ? "s_branch" : "s_mov_b32");
    if (is_brief ? !is_plain : is_plain && to->depth == WF_BROAD) continue;
    if (is_branch)
      emit_branch(to, &unit,
                  to->depth == WF_FULL || is_brief ||
                      wf_is_first(to, "kernel branch", wf_hash_text(wf_format(&unit), 0)));
    else
      emit_operands(to, &unit);
    if (has_msbs) emit_high_registers(to, &unit);
  }
  if (to->depth == WF_BROAD) emit_data(to);
  if (to->depth == WF_BROAD && has_msbs) emit_mode_writes(to);
}

// The other wave size, and each setting of xnack, changes the descriptor.
static void emit_other_settings(wf_generator *to, const wf_target *targets, size_t count) {
  const wf_machine *first = to->machine;
  const wf_kernel_target target = wf_kernel_target_of(first);
  directives all = directives_of(&target);
  bool has_xnack = false;
  for (size_t i = 0; i < all.count; i++)
    has_xnack |= strstr(all.items[i].name, "xnack") && all.items[i].initial;
  for (size_t i = 1; i < count && targets[i].gpu == targets->gpu; i++)
    if (targets[i].wave64 != targets->wave64 && targets[i].true16 == targets->true16)
      to->machine = wf_machine_of(&targets[i]), emit_directives(to, emit_boundaries);
  for (const char *sign = "+-"; has_xnack && *sign; sign++) {
    bool has_others = strcmp(first->features, "-") != 0;
    char *features = wf_text("%s%s%cxnack", has_others ? first->features : "", has_others ? "," : "", *sign);
    to->machine = wf_machine_named(wf_span_of(first->cpu), wf_span_of(features));
    emit_directives(to, emit_boundaries);
    free(features);
  }
  to->machine = first;
  emit_foreign_directives(to, &all);
}

void wf_emit_kernels(wf_generator *to, const wf_target *targets, size_t count) {
  to->machine = wf_machine_of(targets);
  wf_enter_kernels(to, "");
  if (to->depth == WF_OPCODES || !to->plan->has_kernels || !to->site.is_wanted || to->machine->ahead ||
      wf_family_of(targets->gpu)->has_programs)
    return;
  emit_code(to, targets);
  if (to->depth == WF_BRIEF) emit_directives(to, emit_boundaries), emit_fields(to, emit_field_edges);
  if (to->depth != WF_BROAD) return;
  char *programs = wf_data_path("seeds/programs/gcn");
  emit_sections(to);
  emit_directives(to, emit_named_values);
  emit_fields(to, emit_field_values);
  emit_other_settings(to, targets, count);
  wf_each_file(programs, emit_program, to);
  free(programs);
}
