#include "triage/describe/place.h"

#include <ctype.h>

#include "triage/store/findings.h"

#define LONGEST_FORM 32
#define LONGEST_ACRONYM 5 // dpp16
#define MANY_OPCODES 12   // from this many on, their common form says more than their names

// What a form adds to the plain encoding: `dpp8` for `e64+dpp8`.
static const char *last_part(const char *form) { return strrchr(form, '+') ? strrchr(form, '+') + 1 : form; }

// The form that all the sites have, or the last part of it; or an empty text.
static const char *common_form(const wf_names *sites, const char *own) {
  bool has_same_form = true, has_same_part = true;
  for (size_t i = 0; i < sites->count; i++) {
    const char *form = wf_site_form_of(sites->items[i]);
    has_same_form &= !strcmp(form, own);
    has_same_part &= !strcmp(last_part(form), last_part(own));
  }
  return has_same_form ? own : has_same_part ? last_part(own) : "";
}

// Whether the example's opcode has another form, without which there is no need to name this one.
static bool has_other_form(const wf_properties *properties) {
  wf_unit other;
  for (size_t next = 0;
       properties->one.machine->known && wf_next_example(&properties->one.machine->target, properties->opcode,
                                                         strlen(properties->opcode), &next, &other);)
    if (strcmp(wf_site_form(&other), properties->form) != 0) return true;
  return false;
}

// Manuals write acronyms such as DPP8 in capitals, and assemblers the suffixes _e32 and _e64 in small
// letters.
static void put_form(wf_buffer *out, const char *form) {
  for (wf_span rest = wf_span_first(wf_span_of(form), LONGEST_FORM); rest.size;) {
    wf_span part = wf_span_cut(&rest, '+');
    bool is_small = part.size > LONGEST_ACRONYM || wf_span_is(part, "off") ||
                    (part.size > 1 && *part.data == 'e' && isdigit(wf_bytes_of(part)[1]));
    for (size_t i = 0; i < part.size; i++)
      *wf_buffer_extend(out, 1) = (char)(is_small ? part.data[i] : toupper(wf_bytes_of(part)[i]));
    if (rest.size) wf_buffer_text(out, " ");
  }
}

// The length of the words that all the opcodes start with, if those are two or more; otherwise 0.
static size_t common_start(const wf_names *opcodes) {
  const char *first = *opcodes->items, *last = opcodes->items[opcodes->count - 1];
  size_t length = 0, words = 0;
  for (size_t i = 0; first[i] && first[i] == last[i]; i++)
    if (first[i] == '_') length = i + 1, words++;
  return words > 1 ? length : 0;
}

const char *wf_place_of(const wf_reach *reach, const wf_properties *example) {
  if (*example->opcode == '(') return example->format;
  wf_names sites = {0}, opcodes = {0};
  wf_buffer text = {0};
  wf_names_add_all(&sites, &reach->sites), wf_names_add_all(&sites, &reach->assumed);
  (void)wf_names_add(&opcodes, example->opcode);
  for (size_t i = 0; i < sites.count; i++) (void)wf_names_add(&opcodes, wf_site_opcode(sites.items[i]));
  bool has_form = example->has_unit && strcmp(example->form, "plain") != 0 && has_other_form(example);
  const char *form = has_form ? common_form(&sites, example->form) : "";
  size_t start = common_start(&opcodes);
  bool has_one_format = !strcmp(reach->signature.scope, example->format);
  if (opcodes.count == 1)
    wf_buffer_text(&text, example->opcode);
  else if (start)
    wf_buffer_printf(&text, "%.*s*", (int)start, example->opcode);
  else if (has_one_format)
    wf_buffer_printf(&text, "%s instructions", example->format);
  else if (!*form || opcodes.count < MANY_OPCODES)
    wf_buffer_printf(&text, "%s and %zu more", example->opcode, opcodes.count - 1);
  bool is_named = text.size;
  if (*form) {
    wf_buffer_text(&text, is_named ? " (" : "");
    put_form(&text, form);
    wf_buffer_text(&text, is_named ? ")" : islower((unsigned char)*text.data) ? " forms" : "");
  }
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  wf_names_free(&sites), wf_names_free(&opcodes);
  return kept;
}
