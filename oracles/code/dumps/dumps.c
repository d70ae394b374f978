#include "oracles/code/dumps/dumps.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "oracles/code/dumps/dump_builder.h"

#define LONGEST_NUMBER 70

void wf_dump_end_section(wf_dump *dump) {
  size_t size = dump->symbol_count * sizeof *dump->symbols;
  wf_section section = {.name = dump->name ? dump->name : ".text",
                        .address = dump->address,
                        .bytes = wf_arena_copy(&dump->arena, wf_buffer_span(&dump->bytes)),
                        .symbols =
                            size ? memcpy(wf_arena_aligned(&dump->arena, size), dump->symbols, size) : NULL,
                        .symbol_count = dump->symbol_count};
  if (section.bytes.size) WF_PUSH(dump->sections, dump->section_count, section);
  free(dump->symbols);
  dump->symbols = NULL, dump->symbol_count = dump->bytes.size = 0;
}

void wf_dump_add_symbol(wf_dump *dump, wf_span name) {
  wf_symbol symbol = {.name = wf_arena_copy(&dump->arena, name).data, .offset = dump->bytes.size};
  WF_PUSH(dump->symbols, dump->symbol_count, symbol);
}

void wf_dump_add_number(wf_dump *dump, uint64_t number, size_t size) {
  for (size_t i = 0; i < size; i++) *wf_buffer_extend(&dump->bytes, 1) = (char)(number >> 8 * i);
}

bool wf_dump_finish(wf_dump *dump, const wf_object_visitor *visitor) {
  wf_dump_end_section(dump);
  wf_code_object object = {.gpu = dump->machine && dump->machine->known ? dump->machine->target.gpu : NULL,
                           .wave_size = dump->wave_size,
                           .sections = dump->sections,
                           .section_count = dump->section_count};
  (void)snprintf(object.id, sizeof object.id, "%s",
                 dump->machine ? dump->machine->cpu : "a GPU that it does not name");
  if (visitor && object.section_count) visitor->visit(visitor->context, &object);
  free(dump->sections);
  wf_buffer_free(&dump->bytes);
  wf_arena_free(&dump->arena);
  *dump = (wf_dump){0};
  return object.section_count;
}

bool wf_dump_read_number(wf_span word, int base, uint64_t *out) {
  char digits[LONGEST_NUMBER + 1] = "", *end = NULL;
  if (!word.size || word.size > LONGEST_NUMBER || !isxdigit(*wf_bytes_of(word))) return false;
  for (size_t i = 0, count = 0; i < word.size; i++)
    if (base || word.data[i] != '\'') digits[count++] = word.data[i];
  bool is_binary = !base && digits[0] == '0' && tolower(digits[1]) == 'b';
  errno = 0;
  *out = strtoull(is_binary ? digits + 2 : digits, &end, is_binary ? 2 : base);
  return !errno && end > digits && !end[base ? 0 : strspn(end, "uUlL")];
}

const char wf_no_dump[] = "it is text, with no array of bytes and no listing in it";

// Text from a terminal may have codes for colours, such as ESC [ 1 ; 3 1 m, and zeros.
static wf_buffer without_terminal_codes(wf_span text) {
  wf_buffer plain = {0};
  char *to = wf_buffer_extend(&plain, text.size);
  for (size_t i = 0; i < text.size; i++) {
    if (text.data[i] == '\033')
      while (i + 1 < text.size && text.data[i + 1] != '\n' && !isalpha(wf_bytes_of(text)[++i])) continue;
    else if (text.data[i])
      *to++ = text.data[i];
  }
  plain.size = (size_t)(to - plain.data);
  return plain;
}

const char *wf_read_dump(wf_span text, wf_object_visitor visitor) {
  wf_buffer plain = without_terminal_codes(text);
  text = wf_buffer_span(&plain);
  const char *why = wf_read_objdump(text, visitor) || wf_read_shader_dump(text, visitor)
                        ? NULL
                        : wf_read_arrays(text, visitor);
  wf_buffer_free(&plain);
  return why;
}
