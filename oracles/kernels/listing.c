// The Listing law, for a listing in the layout of llvm-objdump:
//
//   Disassembly of section .text:
//   0000000000000000 <caller>:
//       s_branch 1                 // 000000000004: BFA00001 <caller+0xc>
#include <inttypes.h>
#include <stdlib.h>

#include "isa/gcn/vgpr_msb.h"
#include "oracles/cases/statement.h"
#include "oracles/kernels/laws.h"

#define SECTION_MARK "Disassembly of section "
#define PLACE_MARK "// "
#define BLOCK_START ".amdhsa_kernel"
#define BLOCK_END ".end_amdhsa_kernel"

typedef struct {
  const wf_machine *machine;
  const wf_object *object;
  wf_breaches *out;
  const wf_object_section *section; // NULL in one that the object does not tell from others
  uint64_t *ends;                   // for each section of the object, how far the listing has come
  wf_vgpr_msbs msbs;
  bool knows_msbs; // no branch has come since the start of the section or an instruction that sets them all
} reading;

typedef struct {
  wf_span text, target; // the second is what stands between < and >
  uint64_t offset;
  size_t size;
  uint8_t bytes[WF_GCN_BYTES];
} listed;

static bool read_line(wf_span line, listed *out) {
  const char *mark = wf_span_find(line, PLACE_MARK);
  if (!mark || *line.data != '\t') return false;
  wf_span rest = wf_span_after(line, (size_t)(mark - line.data) + strlen(PLACE_MARK));
  *out = (listed){wf_span_trim(wf_span_first(line, (size_t)(mark - line.data))),
                  .offset = strtoull(wf_span_word(&rest).data, NULL, 16)};
  for (wf_span word; (word = wf_span_word(&rest)).size && !strchr("<;", *word.data);)
    for (size_t i = 0; i < word.size / 2 && i < sizeof(uint32_t) && out->size < sizeof out->bytes; i++)
      out->bytes[out->size++] = (uint8_t)(strtoul(word.data, NULL, 16) >> 8 * i);
  wf_span after = wf_span_after(line, (size_t)(mark - line.data));
  (void)wf_span_cut(&after, '<');
  out->target = wf_span_first(after, after.size - !!after.size);
  return true;
}

// A relocation that the object has applied shows in that the listing has other words.
static bool is_relocated(const reading *reading, const listed *one) {
  if (memcmp(one->bytes, reading->section->bytes + one->offset, one->size) != 0) return true;
  for (const wf_object_relocation *each = reading->object->relocations;
       each < reading->object->relocations + reading->object->relocation_count; each++)
    if (each->offset - one->offset < one->size && !strcmp(each->section, reading->section->name)) return true;
  return false;
}

// Reads NAME or NAME+0x10. Returns false if the name is not one of the section.
static bool offset_named(const reading *reading, wf_span target, uint64_t *out) {
  const char *plus = memrchr(target.data, '+', target.size);
  const char *name = wf_breach_text(reading->out, "%.*s",
                                    (int)(plus ? (size_t)(plus - target.data) : target.size), target.data);
  const wf_object_symbol *symbol = wf_symbol_of(reading->object, name);
  *out = (symbol ? symbol->value : 0) + (plus ? strtoull(plus + 1, NULL, 16) : 0);
  return !strcmp(symbol ? symbol->section : name, reading->section->name);
}

// The target may be named in the comment, or by a label in the operand's place.
static void check_target(const reading *reading, const listed *one, const wf_unit *unit) {
  int64_t distance = 0;
  uint64_t named = 0;
  if (!wf_branch_distance(unit, &distance) || one->offset + (uint64_t)distance >= reading->section->size)
    return;
  wf_words words = wf_split_statement(one->text);
  bool is_named = one->target.size
                      ? offset_named(reading, one->target, &named)
                      : words.count && offset_named(reading, words.items[words.count - 1], &named);
  if (is_named ? named == one->offset + (uint64_t)distance : one->target.size) return;
  wf_add_breach(reading->out,
                (wf_breach){WF_OF_LISTING, WF_ABOUT_TARGET, is_named ? "wrong" : "missing",
                            wf_breach_span(reading->out, one->text),
                            wf_breach_text(reading->out, "%s+0x%" PRIx64, reading->section->name,
                                           one->offset + (uint64_t)distance),
                            wf_breach_span(reading->out, one->target)});
}

// Adds each comment that names a VGPR, as in `v4 /*v260*/`.
static const char *meant_registers(wf_span text, wf_breaches *list) {
  wf_buffer all = {0};
  for (const char *start = NULL; (start = wf_span_find(text, "/*v"));) {
    text = wf_span_after(text, (size_t)(start - text.data) + strlen("/*"));
    wf_buffer_printf(&all, "%.*s ", WF_SPAN_ARGS(wf_span_cut(&(wf_span){text.data, text.size}, '*')));
  }
  const char *kept = wf_breach_span(list, wf_buffer_span(&all));
  wf_buffer_free(&all);
  return kept;
}

static void check_registers(reading *reading, const listed *one, const wf_unit *unit) {
  char room[WF_MAX_TEXT];
  if (!wf_has_vgpr_msbs(&unit->target)) return;
  wf_span right = {room, wf_print_with_msbs(unit, reading->msbs, room)};
  const char *wanted = meant_registers(right, reading->out), *got = meant_registers(one->text, reading->out),
             *text = wf_breach_span(reading->out, one->text);
  if (reading->knows_msbs && strcmp(wanted, got) != 0)
    wf_add_breach(reading->out, (wf_breach){WF_OF_LISTING, WF_ABOUT_REGISTER,
                                            !*got      ? "missing"
                                            : !*wanted ? "added"
                                                       : "wrong",
                                            text, room, text});
  wf_vgpr_msbs after = wf_vgpr_msbs_after(unit, reading->msbs);
  reading->knows_msbs =
      (reading->knows_msbs || after == wf_vgpr_msbs_after(unit, (wf_vgpr_msbs)~reading->msbs)) &&
      wf_falls_through(unit) && !wf_branch_distance(unit, &(int64_t){0});
  reading->msbs = after;
}

// What the core cannot spell exactly is the business of cases of `dis`.
static void check_instruction(reading *reading, const listed *one, wf_buffer *source, wf_buffer *code) {
  wf_unit unit;
  if (one->offset > reading->section->size || one->size > reading->section->size - one->offset) return;
  wf_span bytes = {(char *)reading->section->bytes + one->offset, one->size};
  bool is_plain = wf_decode_on(reading->machine, bytes, &unit) == WF_VALID && unit.size == bytes.size &&
                  *one->text.data != '.' && !wf_ignored_bits(&unit, NULL) &&
                  !wf_inexpressible_bits(&unit, NULL);
  reading->knows_msbs &= is_plain;
  if (!is_plain) return;
  check_registers(reading, one, &unit);
  if (is_relocated(reading, one)) return;
  check_target(reading, one, &unit);
  if (wf_branch_distance(&unit, &(int64_t){0})) return; // its text may name a label
  wf_buffer_printf(source, "%.*s\n", WF_SPAN_ARGS(one->text));
  wf_buffer_add(code, bytes);
}

// Whether the nearest symbol before the offset is data or a header, which need not be listed as code.
static bool is_in_data(const wf_object *object, const wf_object_section *section, uint64_t offset) {
  uint64_t nearest = 0;
  bool is_data = false;
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count;
       each++) {
    if (each->value > offset || each->value < nearest || strcmp(each->section, section->name) != 0) continue;
    is_data = (is_data && each->value == nearest) || wf_names_descriptor(each->name) ||
              strstr(each->traits, " object") || strstr(each->traits, " special");
    nearest = each->value;
  }
  return is_data;
}

// The listing has passed over the bytes of the section up to `end`. It may do so with zeros, with data, and
// with words that are no instruction.
static void check_gap(const reading *reading, const wf_object_section *section, uint64_t end) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  end = end < section->size ? end : section->size;
  for (uint64_t at = reading->ends[section - reading->object->sections]; at + sizeof(uint32_t) <= end;
       at += sizeof(uint32_t)) {
    if (!memcmp(section->bytes + at, &(uint32_t){0}, sizeof(uint32_t)) ||
        wf_decode_on(reading->machine, (wf_span){(char *)section->bytes + at, end - at}, &unit) != WF_VALID ||
        is_in_data(reading->object, section, at))
      continue;
    const char *lost = wf_breach_span(reading->out, (wf_span){text, wf_print(&unit, text)});
    wf_add_breach(reading->out,
                  (wf_breach){WF_OF_LISTING, WF_ABOUT_OMISSION, WF_AN_INSTRUCTION, lost, lost, ""});
    return;
  }
}

// A listing does not tell two sections of one name apart.
static bool has_own_name(const wf_object *object, const char *name, wf_breaches *list) {
  return !strchr(name, '#') && !wf_section_of(object, wf_breach_text(list, "%s#2", name));
}

void wf_check_listed_code(const wf_machine *machine, const wf_object *object, wf_span listing,
                          wf_breaches *out, wf_buffer *source, wf_buffer *code) {
  reading state = {machine, object, out, .ends = wf_allocate(object->section_count, sizeof(uint64_t))};
  while (listing.size) {
    wf_span line = wf_span_cut(&listing, '\n');
    listed one;
    if (wf_span_starts(line, SECTION_MARK)) {
      const char *name = wf_breach_text(out, "%.*s", (int)(line.size - strlen(SECTION_MARK) - 1),
                                        line.data + strlen(SECTION_MARK));
      state.section = has_own_name(object, name, out) ? wf_section_of(object, name) : NULL;
      state.msbs = 0, state.knows_msbs = true;
    } else if (state.section && read_line(line, &one)) {
      check_gap(&state, state.section, one.offset);
      state.ends[state.section - object->sections] = one.offset + one.size;
      check_instruction(&state, &one, source, code);
    } else if (line.size && *line.data != '\t') { // a label, which any branch may lead to
      state.knows_msbs &= !state.msbs;
    }
  }
  for (const wf_object_section *each = object->sections; each < object->sections + object->section_count;
       each++)
    if (each->is_code && has_own_name(object, each->name, out)) check_gap(&state, each, each->size);
  free(state.ends);
}

// ---- Descriptors ----

static void check_directive(const wf_kernel_target *target, wf_span line, wf_breaches *out) {
  wf_directive all[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = wf_descriptor_directives(target, all); i--;)
    if (all[i].is_idle && wf_span_is(wf_first_word(line), all[i].name))
      wf_add_breach(out, (wf_breach){WF_OF_LISTING, WF_ABOUT_DIRECTIVE, all[i].name,
                                     wf_breach_span(out, line), "", ""});
}

// The lines of a kernel's block, with its first and last; or an empty span.
static wf_span block_of(wf_span listing, const char *kernel) {
  char *first = wf_text(BLOCK_START " %s\n", kernel);
  const char *start = wf_span_find(listing, first);
  free(first);
  wf_span rest = start ? wf_span_after(listing, (size_t)(start - listing.data)) : (wf_span){0};
  const char *end = wf_span_find(rest, BLOCK_END);
  return end ? wf_span_first(rest, (size_t)(end - start) + strlen(BLOCK_END)) : (wf_span){0};
}

// What follows `error decoding NAME.kd:`.
static const char *complaint_about(wf_span listing, const char *kernel, wf_breaches *list) {
  const char *name = wf_breach_text(list, " %s" WF_DESCRIPTOR_SUFFIX ": ", kernel),
             *start = wf_span_find(listing, name);
  wf_span rest = start ? wf_span_after(listing, (size_t)(start - listing.data) + strlen(name)) : (wf_span){0};
  return wf_breach_span(list, wf_span_cut(&rest, '\n'));
}

// Whether the descriptor is an aligned object with one name, which an option can give, and no unnamed data
// follows it, which a listing would take for a part of it.
static bool stands_apart(const wf_object *object, const char *kernel, wf_breaches *list) {
  const wf_object_symbol *own = wf_symbol_of(object, wf_breach_text(list, "%s" WF_DESCRIPTOR_SUFFIX, kernel));
  const wf_object_section *section = own ? wf_section_of(object, own->section) : NULL;
  if (!section || own->value % WF_DESCRIPTOR_SIZE || !strstr(own->traits, " object") ||
      strpbrk(kernel, ", \\\""))
    return false;
  uint64_t end = section->size;
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
    if (each != own && each->value >= own->value && each->value < end && !strcmp(each->section, own->section))
      end = each->value;
  return end == own->value + WF_DESCRIPTOR_SIZE;
}

// A descriptor that no directives give need not be listed, and its listing cannot give it back.
void wf_check_listed_kernels(const wf_machine *machine, wf_object *object, wf_span listing, wf_breaches *out,
                             wf_buffer *source) {
  const wf_kernel_target target = wf_kernel_target_of(machine);
  size_t kept = 0;
  for (const wf_object_descriptor *each = object->descriptors;
       each < object->descriptors + object->descriptor_count; each++) {
    char text[WF_MAX_DESCRIPTOR_TEXT];
    bool is_exact = false;
    (void)wf_descriptor_print(&target, each->bytes, text, &is_exact);
    wf_span block = block_of(listing, each->kernel);
    const char *complaint = complaint_about(listing, each->kernel, out);
    if (is_exact && !block.size && stands_apart(object, each->kernel, out))
      wf_add_breach(out,
                    (wf_breach){WF_OF_LISTING, WF_ABOUT_OMISSION, complaint, each->kernel, "", complaint});
    if (!is_exact || !block.size) continue;
    object->descriptors[kept++] = *each;
    wf_buffer_printf(source, "%.*s\n", WF_SPAN_ARGS(block));
    while (block.size) check_directive(&target, wf_span_trim(wf_span_cut(&block, '\n')), out);
  }
  object->descriptor_count = kept;
}

// The number after a directive in a block, or an empty span.
static wf_span value_of(wf_span block, const char *directive) {
  for (wf_span line; block.size;)
    if (line = wf_span_cut(&block, '\n'), wf_span_is(wf_span_word(&line), directive))
      return wf_span_word(&line);
  return block;
}

// A count of registers can be given in several ways, so it is left out.
void wf_check_listed_values(const wf_machine *machine, const wf_object *object, wf_span listing,
                            wf_breaches *out) {
  const wf_kernel_target target = wf_kernel_target_of(machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  size_t count = wf_descriptor_fields(&target, fields);
  for (const wf_object_descriptor *each = object->descriptors;
       each < object->descriptors + object->descriptor_count; each++) {
    char text[WF_MAX_DESCRIPTOR_TEXT];
    wf_span own = {text, wf_descriptor_print(&target, each->bytes, text, &(bool){false})},
            block = block_of(listing, each->kernel);
    for (const wf_descriptor_field *field = fields; field < fields + count; field++) {
      if (!field->directive || !*field->directive || strstr(field->directive, "_next_free_")) continue;
      wf_span right = value_of(own, field->directive), given = value_of(block, field->directive);
      if (right.size && given.size && strtoull(right.data, NULL, 0) != strtoull(given.data, NULL, 0))
        wf_add_breach(out, (wf_breach){WF_OF_LISTING, WF_ABOUT_DESCRIPTOR, field->name, field->directive,
                                       wf_breach_span(out, right), wf_breach_span(out, given)});
    }
  }
}
