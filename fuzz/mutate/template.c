#include <string.h>

#include "fuzz/mutate/mutate.h"

static const char *const values[] = {
    "{1;2;3;4;7;8;15;16;31;32;63;64;65;127;128;255;256;1023;1024}",
    "{1;2;3;4;7;8;15;16;31;32;63;64;65;127;128;255;256;1023;1024}",
    "{-1;-16;-17;0xffff;0x10000;-0x8000;0xffffffff;0x100000000;0x7fffffffffffffff}",
    "#",
    "{#+#;(#<<#);-(#);~#;#*#-#;1.0}",
    "{symbol;symbol+#;symbol-other;symbol@{rel32@lo;abs32@hi;gotpcrel32@lo;rel64;abs64}}",
};

typedef struct {
  wf_random *random;
  const wf_target *target;
  char *text;
  size_t length, room;
} writer;

static void put(writer *out, const char *text, size_t length) {
  if (out->length + length >= out->room) return;
  memcpy(out->text + out->length, text, length);
  out->text[out->length += length] = 0;
}

// A target that has no such word gets the prefix alone.
static void put_word(writer *out, const char *prefix, size_t length) {
  const char *word = wf_pick_word(out->random, out->target, prefix, length);
  put(out, word ? word : prefix, word ? strlen(word) : length);
}

// Returns the `;` or `}` that ends the alternative, or the end of the template.
static const char *end_of_alternative(const char *at) {
  for (int depth = 0; *at && (depth || (*at != ';' && *at != '}')); at++)
    depth += (*at == '{') - (*at == '}');
  return at;
}

static void expand(writer *out, const char *at);

// `at` is after a `{`. Returns the `}`.
static const char *expand_choice(writer *out, const char *at) {
  const char *chosen = at;
  for (size_t count = 2; *(at = end_of_alternative(at)) == ';'; count++) {
    at++;
    if (wf_one_in(out->random, count)) chosen = at;
  }
  expand(out, chosen);
  return at;
}

static void expand(writer *out, const char *at) {
  for (const char *end = end_of_alternative(at); at < end; at++) {
    if (*at == '{') {
      at = expand_choice(out, at + 1);
    } else if (*at == '$') {
      size_t length = strcspn(at + 1, "$");
      put_word(out, at + 1, length);
      at += length + 1;
    } else if (*at == '%') {
      expand(out, WF_PICK(out->random, values));
    } else if (*at == '#') {
      put(out, &"01234567"[wf_below(out->random, 8)], 1);
    } else {
      put(out, *at == '`' ? "{" : *at == '\'' ? "}" : at, 1);
    }
  }
}

size_t wf_expand_template(wf_random *random, const wf_target *target, const char *template, char *out,
                          size_t room) {
  writer state = {random, target, out, 0, room};
  *out = 0;
  expand(&state, template);
  return state.length;
}
