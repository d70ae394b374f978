// An object as lines of text. Each has a kind and then columns, with tabs between them.
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/map.h"
#include "oracles/kernels/object.h"
#include "oracles/kernels/traits.h"

#define OUTLINE "outline"
#define OF_CORE "core"
#define WITH_METADATA "metadata"
#define GAP "gap"
#define HEADER "header"
#define SECTION "section"
#define DIGEST_MARK " bytes, xxh3 "
#define WORD 4
#define SHORTEST_RUN 4 // of equal words, that is written with a count

// ---- Writing ----

static void put_column(wf_buffer *out, const char *text) {
  wf_buffer_text(out, "\t");
  wf_buffer_escaped(out, wf_span_of(text));
}

// `000080bf*100 000081bf`
static void put_words(wf_buffer *out, wf_span code) {
  for (const char *before = ""; code.size; before = " ") {
    wf_span word = wf_span_first(code, WORD);
    size_t count = 1;
    while (code.size >= (count + 1) * WORD && !memcmp(code.data + count * WORD, word.data, WORD)) count++;
    if (count < SHORTEST_RUN) count = 1;
    wf_buffer_text(out, before);
    wf_buffer_hex(out, word);
    if (count > 1) wf_buffer_printf(out, "*%zu", count);
    code = wf_span_after(code, count * word.size);
  }
}

static void put_digest(wf_buffer *out, wf_span bytes) {
  wf_buffer_printf(out, "%zu" DIGEST_MARK "%016" PRIx64, bytes.size, wf_hash(bytes, 0));
}

const char *wf_digest_of(wf_object *owner, const wf_object_section *section) {
  wf_buffer text = {0};
  put_digest(&text, wf_bytes_in(section));
  const char *kept = wf_object_keep(owner, wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

bool wf_is_own_digest(const char *digest) { return strstr(digest, DIGEST_MARK); }

static void put_headers(wf_buffer *out, const wf_object *object) {
  wf_buffer_printf(out, HEADER "\t%" PRId64 "\t%" PRIu64 "\n", (int64_t)object->abi_version, object->flags);
  for (const wf_object_header *each = object->headers; each < object->headers + object->header_count;
       each++) {
    const uint64_t members[] = {each->header.type, each->header.flags, each->header.size,
                                each->header.alignment, each->header.entry_size};
    wf_buffer_text(out, SECTION);
    put_column(out, each->name);
    for (size_t i = 0; i < WF_COUNT(members); i++) wf_buffer_printf(out, "\t%" PRId64, (int64_t)members[i]);
    if (each->group || each->link) put_column(out, each->group ? each->group : "");
    if (each->link) put_column(out, each->link);
    wf_buffer_text(out, "\n");
  }
}

static void put_symbols(wf_buffer *out, const char *kind, const wf_object_symbol *symbols, size_t count) {
  for (const wf_object_symbol *each = symbols; each < symbols + count; each++) {
    wf_buffer_text(out, kind);
    put_column(out, each->name), put_column(out, each->section);
    wf_buffer_printf(out, "\t%" PRIu64 "\t%" PRIu64 "\t%s\n", each->value, each->size, each->traits);
  }
}

void wf_describe_object(wf_buffer *out, const wf_object *object) {
  size_t data_size = 0;
  if (object->is_outline) wf_buffer_text(out, OUTLINE "\t" OF_CORE "\t" WITH_METADATA "\n");
  if (object->has_unknown_addend) wf_buffer_text(out, WF_INEXACT "\n");
  for (const wf_object_section *each = object->sections; each < object->sections + object->section_count;
       each++) {
    bool is_too_long = !each->is_code && each->size > WF_MOST_DATA - data_size;
    if (!each->is_code && !is_too_long) data_size += each->size;
    wf_buffer_text(out, each->is_code ? "code" : "data");
    put_column(out, each->name), put_column(out, "");
    (is_too_long ? put_digest : put_words)(out, wf_bytes_in(each));
    wf_buffer_text(out, "\n");
  }
  for (const wf_object_gap *each = object->gaps; each < object->gaps + object->gap_count; each++) {
    wf_buffer_text(out, GAP);
    put_column(out, each->section);
    wf_buffer_printf(out, "\t%" PRIu64 "\t%" PRId64 "\n", each->offset, (int64_t)each->size);
  }
  put_symbols(out, "symbol", object->symbols, object->symbol_count);
  for (const wf_object_relocation *each = object->relocations;
       each < object->relocations + object->relocation_count; each++) {
    wf_buffer_text(out, "relocation");
    put_column(out, each->section);
    wf_buffer_printf(out, "\t%" PRIu64 "\t%s", each->offset, each->type);
    put_column(out, each->symbol);
    wf_buffer_printf(out, "\t%" PRId64 "\n", each->addend);
  }
  for (const wf_object_descriptor *each = object->descriptors;
       each < object->descriptors + object->descriptor_count; each++) {
    wf_buffer_text(out, "descriptor");
    put_column(out, each->kernel), put_column(out, "");
    wf_buffer_hex(out, (wf_span){(const char *)each->bytes, sizeof each->bytes});
    wf_buffer_text(out, "\n");
  }
  put_headers(out, object);
  put_symbols(out, "entry", object->entries, object->entry_count);
}

// ---- Reading ----

typedef struct {
  wf_object *object;
  wf_span line; // what is left of it
  bool is_malformed;
} reader;

static const char *take_text(reader *from) {
  wf_span text = {0};
  from->is_malformed |= !wf_unescape(wf_span_cut(&from->line, '\t'), &from->object->arena, &text);
  return wf_arena_copy(&from->object->arena, text).data;
}

static const char *take_optional_text(reader *from) {
  const char *text = take_text(from);
  return *text ? text : NULL;
}

static uint64_t number_in(reader *from, wf_span text) {
  const char *digits = wf_arena_copy(&from->object->arena, text).data;
  char *end = NULL;
  errno = 0;
  uint64_t number = strtoull(digits, &end, 10);
  from->is_malformed |= !text.size || *end || errno;
  return number;
}

static uint64_t take_number(reader *from) { return number_in(from, wf_span_cut(&from->line, '\t')); }

static wf_span take_bytes(reader *from) {
  wf_buffer all = {0};
  while (from->line.size && !from->is_malformed) {
    wf_span times = wf_span_word(&from->line), hex = wf_span_cut(&times, '*');
    uint64_t count = times.size ? number_in(from, times) : 1;
    size_t start = all.size;
    from->is_malformed |= wf_read_typed_bytes(hex, false, &all) || count > WF_MOST_KERNEL_CODE;
    size_t size = all.size - start;
    from->is_malformed |= start + count * size > WF_MOST_KERNEL_CODE;
    for (uint64_t i = 1; i < count && !from->is_malformed; i++) {
      char *copy = wf_buffer_extend(&all, size);
      memcpy(copy, all.data + start, size);
    }
  }
  wf_span kept = wf_arena_copy(&from->object->arena, wf_buffer_span(&all));
  wf_buffer_free(&all);
  return kept;
}

// A digest has a character that no way of typing bytes has. So broken hex is not taken for one.
static wf_object_section take_data(reader *from, const char *name) {
  const char *text = wf_object_keep(from->object, from->line);
  if (text[strspn(text, "0123456789abcdefABCDEFxX*[], \t\r")])
    return (wf_object_section){name, .size = wf_is_own_digest(text) ? strtoull(text, NULL, 10) : SIZE_MAX,
                               .digest = text};
  wf_span bytes = take_bytes(from);
  return (wf_object_section){name, false, (uint8_t *)bytes.data, bytes.size, NULL};
}

static wf_object_section take_code(reader *from, const char *name) {
  wf_span bytes = take_bytes(from);
  return (wf_object_section){name, true, (uint8_t *)bytes.data, bytes.size, NULL};
}

static void read_section(reader *from, bool is_code) {
  wf_object *to = from->object;
  const wf_object_section next = (is_code ? take_code : take_data)(from, take_text(from));
  bool is_all_code = !strcmp(next.name, WF_ALL_CODE);
  to->is_outline |= is_all_code;
  if (!next.size && !is_all_code) return;
  to->has_namesakes |= is_code && wf_section_of(to, next.name);
  WF_PUSH(to->sections, to->section_count, next);
}

static void read_outline(reader *from) {
  from->object->is_outline = true;
  from->object->is_of_core = wf_span_is(wf_span_cut(&from->line, '\t'), OF_CORE);
  from->object->lacks_metadata = from->object->is_of_core && !wf_span_is(from->line, WITH_METADATA);
}

static void read_gap(reader *from) {
  wf_object_gap next = {.section = take_text(from)};
  next.offset = take_number(from), next.size = take_number(from);
  WF_PUSH(from->object->gaps, from->object->gap_count, next);
}

static void read_header(reader *from) {
  wf_object_header next = {.name = take_text(from)};
  next.header.type = take_number(from), next.header.flags = take_number(from);
  next.header.size = take_number(from), next.header.alignment = take_number(from);
  next.header.entry_size = take_number(from);
  next.group = take_optional_text(from), next.link = take_optional_text(from);
  from->object->has_headers = true;
  if (wf_has_meaning(next.name, &next.header))
    WF_PUSH(from->object->headers, from->object->header_count, next);
}

static wf_object_symbol take_symbol(reader *from) {
  wf_object_symbol next = {.name = take_text(from)};
  next.section = take_text(from), next.value = take_number(from), next.size = take_number(from);
  next.traits = take_text(from);
  if (!strcmp(next.section, WF_NO_SECTION)) next.section = "";
  return next;
}

static void read_relocation(reader *from) {
  wf_object_relocation next = {.section = take_text(from)};
  next.offset = take_number(from), next.type = take_text(from), next.symbol = take_text(from);
  next.addend = (int64_t)take_number(from);
  if (!*next.symbol) next.symbol = WF_ABSOLUTE;
  const wf_relocation_type *numbered = isdigit((unsigned char)*next.type)
                                           ? wf_relocation_numbered((unsigned)strtoul(next.type, NULL, 10))
                                           : NULL;
  if (numbered) next.type = numbered->name;
  WF_PUSH(from->object->relocations, from->object->relocation_count, next);
}

static void read_descriptor(reader *from) {
  wf_span kernel = wf_span_of(take_text(from)), bytes = take_bytes(from);
  from->is_malformed |= bytes.size != WF_DESCRIPTOR_SIZE;
  if (!from->is_malformed) wf_add_descriptor(from->object, kernel, wf_bytes_of(bytes));
}

static bool names_section(const wf_object *object, const char *name) {
  return wf_section_of(object, name) || wf_header_of(object, name) ||
         wf_usual_header(name, strlen(name)).type == WF_NOBITS;
}

// A reply may give the relocations as its ELF file has them, and so with a section for a symbol.
static void resolve_relocations(wf_object *object) {
  wf_object_relocation *given = object->relocations;
  size_t count = object->relocation_count;
  object->relocations = NULL, object->relocation_count = 0;
  for (const wf_object_relocation *each = given; each < given + count; each++) {
    const wf_object_symbol *symbol = wf_symbol_of(object, each->symbol),
                           other = {each->symbol, names_section(object, each->symbol) ? each->symbol : "",
                                    .traits = "local"};
    wf_add_relocation(object, *each, symbol && !*other.section ? symbol : &other);
  }
  free(given);
}

unsigned wf_detail_of(wf_span description) {
  wf_object object;
  wf_traits traits = {0};
  (void)wf_object_of_description(description, &object);
  for (size_t i = 0; i < object.symbol_count && !traits.special_section; i++)
    (void)wf_read_traits(object.symbols[i].traits, &traits);
  unsigned detail = (unsigned)object.has_headers + (traits.special_section != 0);
  wf_object_free(&object);
  return detail;
}

// All of the code must be given.
static void drop_gaps_in_code(wf_object *object) {
  size_t kept = 0;
  for (const wf_object_gap *each = object->gaps; each < object->gaps + object->gap_count; each++) {
    const wf_object_section *section = wf_section_of(object, each->section);
    if (section ? !section->is_code : strcmp(each->section, WF_ALL_CODE) != 0) object->gaps[kept++] = *each;
  }
  object->gap_count = kept;
}

bool wf_object_of_description(wf_span text, wf_object *out) {
  reader state = {.object = out};
  *out = (wf_object){.abi_version = WF_UNKNOWN_OFFSET, .flags = WF_UNKNOWN_OFFSET};
  while (text.size && !state.is_malformed) {
    const wf_span line = state.line = wf_span_cut(&text, '\n');
    wf_span kind = wf_span_cut(&state.line, '\t');
    if (wf_span_is(kind, "code") || wf_span_is(kind, "data")) read_section(&state, wf_span_is(kind, "code"));
    if (wf_span_is(kind, OUTLINE)) read_outline(&state);
    out->has_unknown_addend |= wf_span_is(kind, WF_INEXACT);
    if (wf_span_is(kind, GAP)) read_gap(&state);
    if (wf_span_is(kind, HEADER))
      out->has_headers = true, out->abi_version = take_number(&state), out->flags = take_number(&state);
    if (wf_span_is(kind, SECTION)) read_header(&state);
    if (wf_span_is(kind, "symbol")) WF_PUSH(out->symbols, out->symbol_count, take_symbol(&state));
    if (wf_span_is(kind, "entry")) WF_PUSH(out->entries, out->entry_count, take_symbol(&state));
    if (wf_span_is(kind, "relocation")) read_relocation(&state);
    if (wf_span_is(kind, "descriptor")) read_descriptor(&state);
    if (state.is_malformed) out->malformed_line = wf_object_keep(out, line);
  }
  resolve_relocations(out);
  drop_gaps_in_code(out);
  return !state.is_malformed;
}
