#include "oracles/kernels/comparison.h"

#include <inttypes.h>

#include "isa/kernel/relocation.h"

#define WORD 4

void wf_compare_descriptors(const wf_machine *machine, const uint8_t *right, const uint8_t *given,
                            wf_step step, wf_breaches *out) {
  if (!memcmp(right, given, WF_DESCRIPTOR_SIZE)) return;
  const wf_kernel_target target = wf_kernel_target_of(machine);
  wf_descriptor_field fields[WF_MAX_DESCRIPTOR_ITEMS];
  for (size_t i = 0, count = wf_descriptor_fields(&target, fields); i < count; i++) {
    uint64_t wanted = wf_descriptor_get(right, &fields[i]), got = wf_descriptor_get(given, &fields[i]);
    if (wanted != got)
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_DESCRIPTOR, fields[i].name, fields[i].directive,
                                     wf_breach_text(out, "%" PRIu64, wanted),
                                     wf_breach_text(out, "%" PRIu64, got)});
  }
}

void wf_compare_kernels(const wf_machine *machine, const wf_object *right, const wf_object *given,
                        wf_step step, wf_breaches *out) {
  for (const wf_object_descriptor *wanted = right->descriptors;
       wanted < right->descriptors + right->descriptor_count; wanted++) {
    const wf_object_descriptor *got = NULL;
    for (size_t i = 0; i < given->descriptor_count && !got; i++)
      if (!strcmp(given->descriptors[i].kernel, wanted->kernel)) got = &given->descriptors[i];
    if (got)
      wf_compare_descriptors(machine, wanted->bytes, got->bytes, step, out);
    else if (right->is_outline ||
             !given->is_outline) // the core takes no label in the code for a descriptor's
      wf_add_breach(out, (wf_breach){step, WF_ABOUT_SYMBOL, "missing",
                                     wf_breach_text(out, "%s" WF_DESCRIPTOR_SUFFIX, wanted->kernel),
                                     "a descriptor", WF_NOTHING});
  }
}

// ---- Code ----

typedef struct {
  wf_unit unit;
  bool is_instruction; // otherwise it is a word of data
  wf_span bytes;
} piece;

// A release may have True16 on by default, and some opcodes exist only in that mode.
static void read_piece(const wf_machine *machine, wf_span code, piece *out) {
  wf_target modes[WF_MAX_MODES];
  out->is_instruction = wf_decode_on(machine, code, &out->unit) <= WF_ILLEGAL;
  for (size_t i = machine->known ? wf_gpu_modes(machine->target.gpu, modes) : 0; i-- && !out->is_instruction;)
    out->is_instruction = modes[i].wave64 == machine->target.wave64 &&
                          wf_decode(&modes[i], wf_bytes_of(code), code.size, &out->unit) == WF_VALID;
  out->bytes = wf_span_first(code, out->is_instruction ? out->unit.size : WORD);
}

static const char *text_of(const piece *one, bool with_bytes, wf_breaches *list) {
  char text[WF_MAX_TEXT] = "";
  wf_buffer hex = {0};
  if (one->is_instruction) (void)wf_print(&one->unit, text);
  if (with_bytes) wf_buffer_hex(&hex, one->bytes);
  const char *kept = wf_breach_text(list, "%s %s", hex.size ? hex.data : with_bytes ? WF_NOTHING : "", text);
  wf_buffer_free(&hex);
  return kept;
}

// The first thing in which two pieces differ.
static const char *cause_of(const piece *right, const piece *given) {
  if (!right->is_instruction || !given->is_instruction)
    return right->bytes.size == given->bytes.size ? "data" : "length";
  if (strcmp(wf_mnemonic(&right->unit), wf_mnemonic(&given->unit)) != 0) return "opcode";
  if (strcmp(wf_form(&right->unit), wf_form(&given->unit)) != 0) return "form";
  if (right->bytes.size != given->bytes.size) return "length";
  for (size_t i = 0; i < wf_field_count(&right->unit) && i < wf_field_count(&given->unit); i++) {
    wf_field wanted, got;
    wf_field_peek(&right->unit, i, &wanted), wf_field_peek(&given->unit, i, &got);
    if (wanted.value != got.value) return wanted.name;
  }
  return "other bits";
}

// An assembler may put an s_nop after any branch whose distance is the one that the GPU mishandles, or is not
// known.
static bool may_pad_branch(const wf_machine *machine, wf_span code) {
  piece each;
  for (bool follows_branch = false; code.size && wf_target_has_branch_bug(&machine->target);
       code = wf_span_after(code, each.bytes.size)) {
    read_piece(machine, code, &each);
    if (follows_branch && each.is_instruction && !strcmp(wf_mnemonic(&each.unit), "s_nop")) return true;
    follows_branch = each.is_instruction && wf_branch_distance(&each.unit, &(int64_t){0});
  }
  return false;
}

// Once an instruction has another length, each branch across it differs too. So the lengths come first.
bool wf_compare_instructions(const wf_machine *machine, wf_span right, wf_span given, wf_step step,
                             wf_breaches *out) {
  bool has_other_size = right.size != given.size, is_in_step = true;
  if (wf_span_equal(right, given)) return true;
  if (has_other_size && step == WF_OF_OBJECT &&
      may_pad_branch(machine, right.size > given.size ? right : given))
    return false;
  piece wanted, got;
  for (; is_in_step && (right.size || given.size);
       right = wf_span_after(right, wanted.bytes.size), given = wf_span_after(given, got.bytes.size)) {
    read_piece(machine, right, &wanted), read_piece(machine, given, &got);
    is_in_step = wanted.bytes.size == got.bytes.size;
    if (is_in_step && (has_other_size || wf_span_equal(wanted.bytes, got.bytes) ||
                       (wanted.is_instruction && got.is_instruction && wf_same(&wanted.unit, &got.unit))))
      continue;
    wf_add_breach(out, (wf_breach){step, WF_ABOUT_CODE, cause_of(&wanted, &got), text_of(&wanted, false, out),
                                   text_of(&wanted, true, out), text_of(&got, true, out)});
  }
  return is_in_step;
}

// ---- What is compared apart from the bytes of a section ----

static void blank(wf_object_section *section, uint64_t offset, size_t size) {
  if (section && offset < section->size)
    memset(section->bytes + offset, 0, size < section->size - offset ? size : section->size - offset);
}

// Blanks the descriptors and the places to relocate that `owner` has, in both objects.
static void blank_places(const wf_object *owner, wf_object *other) {
  const wf_object *const both[] = {owner, other};
  for (size_t side = 0; side < WF_COUNT(both); side++) {
    for (const wf_object_symbol *each = owner->symbols; each < owner->symbols + owner->symbol_count; each++)
      if (wf_names_descriptor(each->name))
        blank(wf_section_of(both[side], each->section), each->value, WF_DESCRIPTOR_SIZE);
    for (const wf_object_relocation *each = owner->relocations;
         each < owner->relocations + owner->relocation_count; each++) {
      const wf_relocation_type *type = wf_relocation_named(each->type, strlen(each->type));
      blank(wf_section_of(both[side], each->section), each->offset, type ? type->size : 0);
    }
  }
}

static bool is_entry_of_descriptor(const wf_object *object, const wf_object_relocation *relocation) {
  for (const wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
    if (wf_names_descriptor(each->name) && !strcmp(each->section, relocation->section) &&
        relocation->offset - each->value == WF_DESCRIPTOR_ENTRY)
      return true;
  return false;
}

// Leaves of a whole object what an outline has, and its symbols. Returns false if it has several sections of
// code, since an outline does not say which of them a relocation is in.
static bool make_outline(wf_object *object) {
  wf_object_section code = {"", true, .size = 0};
  for (const wf_object_section *each = object->sections; each < object->sections + object->section_count;
       each++) {
    if (each->is_code && code.size) return false;
    if (each->is_code) code = *each;
  }
  size_t kept = 0;
  for (wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++)
    if (!strcmp(each->section, code.name) && each->offset < code.size &&
        !is_entry_of_descriptor(object, each))
      object->relocations[kept] = *each, object->relocations[kept++].section = WF_ALL_CODE;
  object->relocation_count = kept;
  for (wf_object_symbol *each = object->symbols; each < object->symbols + object->symbol_count; each++)
    if (code.size && !strcmp(each->section, code.name)) each->section = WF_ALL_CODE;
  code.name = WF_ALL_CODE;
  object->section_count = 0;
  WF_PUSH(object->sections, object->section_count, code);
  return true;
}

static const wf_object_relocation *relocation_at(const wf_object *object, const wf_object_relocation *like) {
  const wf_object_relocation *found = NULL;
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++)
    if (each->offset == like->offset && !strcmp(each->section, like->section) &&
        (!found || !strcmp(each->type, like->type)))
      found = each;
  return found;
}

// An outline's relocations name a label as the source does. The label's address comes from the whole object,
// which has none for a label such as .L1: there it is taken at its word.
static void resolve_labels(wf_object *outline, const wf_object *whole) {
  size_t kept = 0;
  for (wf_object_relocation *each = outline->relocations;
       each < outline->relocations + outline->relocation_count; each++) {
    const wf_object_symbol *symbol = wf_symbol_of(whole, each->symbol);
    const wf_object_relocation *other = relocation_at(whole, each);
    const wf_relocation_type *type = wf_relocation_named(each->type, strlen(each->type));
    wf_object_section *code = outline->sections;
    if (symbol && !strcmp(symbol->section, WF_ALL_CODE) && wf_apply_relocation(code, each, symbol->value))
      continue;
    if (!symbol && !other && type && type->is_relative) {
      blank(code, each->offset, type->size), blank(whole->sections, each->offset, type->size);
      continue;
    }
    if (other && *other->symbol == '(' && (!symbol || *symbol->section)) {
      each->symbol = other->symbol;
      each->addend = symbol ? (int64_t)((uint64_t)each->addend + symbol->value) : other->addend;
    }
    outline->relocations[kept++] = *each;
  }
  outline->relocation_count = kept;
}

// For two outlines. Where `right` has filled in the distance to a label, `given` may have left it to the
// linker, so that relocation is applied here.
static void link_own_labels(wf_object *given, const wf_object *right) {
  size_t kept = 0;
  for (wf_object_relocation *each = given->relocations; each < given->relocations + given->relocation_count;
       each++) {
    const wf_object_symbol *label = wf_symbol_of(right, each->symbol);
    wf_object_section *code = wf_section_of(given, each->section);
    if (!label || !code || relocation_at(right, each) || !wf_apply_relocation(code, each, label->value))
      given->relocations[kept++] = *each;
  }
  given->relocation_count = kept;
}

// ---- The parts of an object ----

typedef struct {
  const wf_machine *machine;
  wf_object *right, *given;
  wf_step step;
  wf_breaches *out;
} comparison;

static void add(const comparison *comparison, wf_topic topic, const char *cause, const char *place,
                const char *right, const char *given) {
  wf_add_breach(comparison->out, (wf_breach){comparison->step, topic, cause, place, right, given});
}

static wf_span bytes_in(const wf_object_section *section) {
  return section ? (wf_span){(char *)section->bytes, section->size} : (wf_span){0};
}

// Returns false if some code lies at other places.
static bool compare_code(const comparison *comparison) {
  bool is_in_step = true;
  for (const wf_object_section *each = comparison->right->sections;
       each < comparison->right->sections + comparison->right->section_count; each++)
    if (each->is_code)
      is_in_step &= wf_compare_instructions(comparison->machine, bytes_in(each),
                                            bytes_in(wf_section_of(comparison->given, each->name)),
                                            comparison->step, comparison->out);
  return is_in_step;
}

static void compare_data(const comparison *comparison) {
  for (const wf_object_section *each = comparison->right->sections;
       each < comparison->right->sections + comparison->right->section_count; each++) {
    wf_span wanted = bytes_in(each), got = bytes_in(wf_section_of(comparison->given, each->name));
    size_t at = 0;
    while (at < wanted.size && at < got.size && wanted.data[at] == got.data[at]) at++;
    if (each->is_code || wf_span_equal(wanted, got)) continue;
    wf_buffer hex[2] = {{0}};
    wf_buffer_hex(&hex[0], wf_span_first(wf_span_after(wanted, at), WORD));
    wf_buffer_hex(&hex[1], wf_span_first(wf_span_after(got, at), WORD));
    add(comparison, WF_ABOUT_DATA,
        wf_breach_text(comparison->out, "%.*s", (int)(1 + strcspn(each->name + !!*each->name, ".#")),
                       each->name),
        wf_breach_text(comparison->out, "%s+0x%zx", each->name, at), hex[0].size ? hex[0].data : WF_NOTHING,
        hex[1].size ? hex[1].data : WF_NOTHING);
    wf_buffer_free(&hex[0]), wf_buffer_free(&hex[1]);
  }
  for (const wf_object_section *each = comparison->given->sections;
       each < comparison->given->sections + comparison->given->section_count; each++)
    if (!wf_section_of(comparison->right, each->name))
      add(comparison, WF_ABOUT_DATA, "another section", each->name, WF_NOTHING,
          wf_breach_text(comparison->out, "%zu bytes", each->size));
}

// The low half of a sum does not depend on the high half of its addend.
static bool has_same_addend(const wf_object_relocation *a, const wf_object_relocation *b) {
  return strstr(a->type, "_LO") ? (uint32_t)a->addend == (uint32_t)b->addend : a->addend == b->addend;
}

static const char *text_of_relocation(const comparison *comparison, const wf_object_relocation *one) {
  return one ? wf_breach_text(comparison->out, "%s %s%+" PRId64, one->type, one->symbol, one->addend)
             : WF_NOTHING;
}

// No document says whether a symbol with no specifier counts from its place, and LLVM's source doubts its own
// choice.
static bool is_bare(const char *type) {
  return !strcmp(type, "R_AMDGPU_REL32") || !strcmp(type, "R_AMDGPU_ABS32");
}

static void compare_relocation(const comparison *comparison, const wf_object_relocation *wanted,
                               const wf_object_relocation *got) {
  const wf_object_relocation *either = wanted ? wanted : got;
  if (!wanted && comparison->step == WF_OF_OBJECT && is_bare(got->type) && *got->symbol == '(' &&
      strcmp(got->symbol, WF_ABSOLUTE) != 0)
    return;
  bool has_type = wanted && got &&
                  (!strcmp(wanted->type, got->type) ||
                   (comparison->step == WF_OF_OBJECT && is_bare(wanted->type) && is_bare(got->type)));
  const char *cause = !wanted && !strcmp(got->symbol, WF_ABSOLUTE) ? "for a constant"
                      : !has_type ? wf_breach_text(comparison->out, "%s for %s", got ? got->type : WF_NOTHING,
                                                   wanted ? wanted->type : WF_NOTHING)
                      : strcmp(wanted->symbol, got->symbol) ? "symbol"
                      : !has_same_addend(wanted, got)       ? "addend"
                                                            : NULL;
  if (cause)
    add(comparison, WF_ABOUT_RELOCATION, cause,
        wf_breach_text(comparison->out, "%s+0x%" PRIx64,
                       strcmp(either->section, WF_ALL_CODE) ? either->section : "code", either->offset),
        text_of_relocation(comparison, wanted), text_of_relocation(comparison, got));
}

static void compare_relocations(const comparison *comparison) {
  for (size_t i = 0; i < comparison->right->relocation_count; i++)
    compare_relocation(comparison, &comparison->right->relocations[i],
                       relocation_at(comparison->given, &comparison->right->relocations[i]));
  for (size_t i = 0; i < comparison->given->relocation_count; i++)
    if (!relocation_at(comparison->right, &comparison->given->relocations[i]))
      compare_relocation(comparison, NULL, &comparison->given->relocations[i]);
}

static const char *text_of_symbol(const comparison *comparison, const wf_object_symbol *one) {
  if (one && !strcmp(one->traits, WF_LABEL))
    return wf_breach_text(comparison->out, "a label at 0x%" PRIx64, one->value);
  return one ? wf_breach_text(comparison->out, "%s at %s+0x%" PRIx64 ", size %" PRIu64, one->traits,
                              *one->section ? one->section : "(undefined)", one->value, one->size)
             : WF_NOTHING;
}

// No linker or loader sees a local constant.
static void compare_symbol(const comparison *comparison, const wf_object_symbol *wanted,
                           const wf_object_symbol *got) {
  const wf_object_symbol *either = wanted ? wanted : got;
  if (!(wanted && got) && !strcmp(either->section, WF_ABSOLUTE) && !strcmp(either->traits, "local")) return;
  const char *cause = !wanted                                                                     ? "added"
                      : !got                                                                      ? "missing"
                      : strcmp(wanted->section, got->section) != 0 || wanted->value != got->value ? "value"
                      : wanted->size != got->size                                                 ? "size"
                      : strcmp(wanted->traits, got->traits)
                          ? wf_breach_text(comparison->out, "%s for %s", got->traits, wanted->traits)
                          : NULL;
  if (cause)
    add(comparison, WF_ABOUT_SYMBOL, cause, either->name, text_of_symbol(comparison, wanted),
        text_of_symbol(comparison, got));
}

static void compare_symbols(const comparison *comparison) {
  const wf_object *const both[] = {comparison->right, comparison->given};
  wf_map numbers[2] = {{0}}; // from 1
  for (size_t side = 0; side < 2; side++)
    for (size_t i = 0; i < both[side]->symbol_count; i++)
      *wf_map_at(&numbers[side], wf_hash_text(both[side]->symbols[i].name, 0)) = i + 1;
  for (const wf_object_symbol *each = comparison->right->symbols;
       each < comparison->right->symbols + comparison->right->symbol_count; each++) {
    uint64_t number = wf_map_get(&numbers[1], wf_hash_text(each->name, 0));
    compare_symbol(comparison, each, number ? &comparison->given->symbols[number - 1] : NULL);
  }
  for (const wf_object_symbol *each = comparison->given->symbols;
       each < comparison->given->symbols + comparison->given->symbol_count; each++)
    if (!wf_map_get(&numbers[0], wf_hash_text(each->name, 0))) compare_symbol(comparison, NULL, each);
  wf_map_free(&numbers[0]), wf_map_free(&numbers[1]);
}

static bool is_in_a_section(const wf_object_symbol *symbol) {
  return *symbol->section && strcmp(symbol->section, WF_ABSOLUTE) != 0;
}

// An outline gives the offset of each label, but does not name its section.
static void compare_labels(const comparison *comparison) {
  bool is_right_whole = !comparison->right->is_outline;
  const wf_object *outline = is_right_whole ? comparison->given : comparison->right,
                  *whole = is_right_whole ? comparison->right : comparison->given;
  for (const wf_object_symbol *label = outline->symbols; label < outline->symbols + outline->symbol_count;
       label++) {
    const wf_object_symbol *symbol = wf_symbol_of(whole, label->name);
    if (!symbol || !is_in_a_section(symbol) || symbol->value != label->value)
      compare_symbol(comparison, is_right_whole ? symbol : label, is_right_whole ? label : symbol);
  }
}

void wf_compare_objects(const wf_machine *machine, wf_object *right, wf_object *given, wf_step step,
                        wf_breaches *out) {
  const comparison state = {machine, right, given, step, out};
  wf_compare_kernels(machine, right, given, step, out);
  if (right->is_outline != given->is_outline) {
    wf_object *whole = right->is_outline ? given : right;
    if (!make_outline(whole)) return;
    resolve_labels(right->is_outline ? right : given, whole);
  } else if (right->is_outline) {
    link_own_labels(given, right);
  }
  blank_places(right, given), blank_places(given, right);
  if (!compare_code(&state)) return;
  compare_relocations(&state);
  if (right->is_outline != given->is_outline) compare_labels(&state);
  if (right->is_outline || given->is_outline) return;
  compare_symbols(&state);
  compare_data(&state);
  if (right->flags != given->flags)
    add(&state, WF_ABOUT_HEADER, (right->flags ^ given->flags) >> 32 ? "ABI version" : "e_flags", "",
        wf_breach_text(out, "0x%" PRIx64, right->flags), wf_breach_text(out, "0x%" PRIx64, given->flags));
}
