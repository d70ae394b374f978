// The parts of a listing that name symbols: labels, kernel descriptors and relocations.
#include <inttypes.h>
#include <stdlib.h>

#include "isa/kernel/descriptor.h"
#include "isa/kernel/relocation.h"
#include "isa/text/lexer.h"
#include "oracles/code/listing/listing.h"

static bool is_one_word(const char *name) {
  wf_lexer lexer;
  wf_lex_start(&lexer, name, strlen(name), NULL);
  return lexer.kind == TOKEN_WORD && lexer.length == strlen(name);
}

// A name that starts with a dot is a section's, or may be that of one of the listing's own labels.
static bool is_usable(const char *name) { return is_one_word(name) && *name != '.'; }

// Several code objects become one source, so a name that an earlier one has used gets the object's number.
// The caller frees the name.
static char *name_in_listing(wf_listing *listing, const char *name) {
  uint64_t *owner = wf_map_at(&listing->owners, wf_hash_text(name, 0));
  if (!*owner) *owner = listing->object_number;
  return listing->exact && *owner != listing->object_number ? wf_text("%s.%zu", name, listing->object_number)
                                                            : wf_text("%s", name);
}

static bool is_first_definition(wf_listing *listing, const char *name, const char *suffix) {
  return !listing->exact || wf_map_add(&listing->labels, wf_hash_text(suffix, wf_hash_text(name, 0)));
}

void wf_list_comment(wf_listing *listing, const char *before, const char *name) {
  wf_buffer_printf(&listing->text, "// %s", before);
  wf_buffer_escaped(&listing->text, wf_span_of(name));
  wf_buffer_text(&listing->text, "\n");
}

// A second section of one name, or one with an odd name, needs a number to stand apart.
void wf_list_heading(wf_listing *listing, const wf_section *section) {
  bool plain = is_one_word(section->name),
       first = wf_map_add(&listing->labels, wf_hash_text(section->name, 0));
  wf_buffer_printf(&listing->text, "\n\t.section %s,\"ax\",@progbits", plain ? section->name : ".text");
  if (!plain || !first) wf_buffer_printf(&listing->text, ",unique,%zu", listing->section_count);
  wf_buffer_text(&listing->text, "\n");
}

void wf_list_symbol(wf_listing *listing, const char *name) {
  char *label = name_in_listing(listing, name);
  wf_buffer_text(&listing->text, is_usable(name) && is_first_definition(listing, label, "") ? "\n" : "\n// ");
  wf_buffer_escaped(&listing->text, wf_span_of(label));
  wf_buffer_text(&listing->text, ":\n");
  free(label);
}

// The place counts back from the end of the instruction. The listing has no data to refer to, so a relocation
// against a section is only a comment.
void wf_list_relocation(wf_listing *listing, const wf_section_relocation *relocation, size_t end) {
  const wf_relocation_type *type = wf_relocation_numbered(relocation->type);
  bool is_source = listing->exact && type && is_usable(relocation->symbol);
  wf_buffer_printf(&listing->text, "\t%s.reloc .-%zu, ", is_source ? "" : "// ", end - relocation->offset);
  if (type)
    wf_buffer_printf(&listing->text, "%s, ", type->name);
  else
    wf_buffer_printf(&listing->text, "type %u, ", relocation->type);
  char *name = relocation->is_defined ? name_in_listing(listing, relocation->symbol)
                                      : wf_text("%s", relocation->symbol);
  wf_buffer_escaped(&listing->text, wf_span_of(name));
  if (relocation->addend || !*name) wf_buffer_printf(&listing->text, "%+" PRId64, relocation->addend);
  wf_buffer_text(&listing->text, "\n");
  free(name);
}

// ---- Descriptors ----

static void put_quads(wf_buffer *out, const uint8_t *bytes, size_t from, size_t to) {
  for (size_t at = from; at < to; at += sizeof(uint64_t)) {
    wf_buffer_text(out, at == from ? "\t.quad 0x" : ", 0x");
    for (size_t i = sizeof(uint64_t); i--;) wf_buffer_hex(out, (wf_span){(const char *)bytes + at + i, 1});
  }
  wf_buffer_text(out, "\n");
}

// As data, with the directives that come nearest as comments.
static void put_as_data(wf_buffer *out, const char *name, const uint8_t *bytes, wf_span directives,
                        bool keeps_entry) {
  wf_buffer_printf(out, "\t.globl %1$s.kd\n\t.type %1$s.kd,@object\n\t.size %1$s.kd, %2$d\n%1$s.kd:\n", name,
                   WF_DESCRIPTOR_SIZE);
  put_quads(out, bytes, 0, WF_DESCRIPTOR_ENTRY + (keeps_entry ? sizeof(uint64_t) : 0));
  if (!keeps_entry) wf_buffer_printf(out, "\t.quad %1$s@rel64+%2$d\n", name, WF_DESCRIPTOR_ENTRY);
  put_quads(out, bytes, WF_DESCRIPTOR_ENTRY + sizeof(uint64_t), WF_DESCRIPTOR_SIZE);
  while (directives.size) {
    wf_span line = wf_span_trim(wf_span_cut(&directives, '\n'));
    wf_buffer_printf(out, "\t%s%.*s\n", wf_span_starts(line, ";") ? "" : "; ", WF_SPAN_ARGS(line));
  }
}

// The directives are written for a target that leaves xnack open, and give the same bytes with it on or off.
void wf_list_descriptor(wf_listing *listing, const char *kernel, const uint8_t *bytes, bool is_in_code) {
  const wf_kernel_target target = {.isa = listing->target};
  char text[WF_MAX_DESCRIPTOR_TEXT], *name = name_in_listing(listing, kernel);
  wf_buffer_text(&listing->text, "\n");
  if (!is_usable(kernel) || !is_first_definition(listing, name, ".kd")) {
    wf_list_comment(listing, "the descriptor of ", kernel);
    free(name), name = wf_text("unnamed_kernel.%zu", listing->unnamed_kernels++);
  }
  bool is_exact = true,
       has_entry = memcmp(bytes + WF_DESCRIPTOR_ENTRY, &(uint64_t){0}, sizeof(uint64_t)) != 0;
  size_t length = listing->fields ? wf_descriptor_print_fields(&target, bytes, text)
                                  : wf_descriptor_print(&target, bytes, text, &is_exact);
  if (listing->exact && (!is_exact || (is_in_code && has_entry)))
    put_as_data(&listing->text, name, bytes, (wf_span){text, length}, is_in_code && has_entry);
  else
    wf_buffer_printf(&listing->text,
                     listing->fields ? ".amdhsa_kernel %s\n\t%s\n.end_amdhsa_kernel\n"
                                     : ".amdhsa_kernel %s\n%s.end_amdhsa_kernel\n",
                     name, text);
  free(name);
}

void wf_list_descriptors(wf_listing *listing, const wf_code_object *object) {
  if (!object->descriptor_count || !wf_family_of(listing->target.gpu)->has_llvm_mc) return;
  wf_buffer_text(&listing->text, "\n\t.pushsection .rodata,\"a\",@progbits\n\t.p2align 6\n");
  for (size_t i = 0; i < object->descriptor_count; i++)
    wf_list_descriptor(listing, object->descriptors[i].kernel, object->descriptors[i].bytes, false);
  wf_buffer_text(&listing->text, "\t.popsection\n");
}
