// The line of input and the check of each case.
#include "triage/report/lit.h"

#include <ctype.h>
#include <stdlib.h>

#include "isa/text/lexer.h"
#include "oracles/cases/statement.h"
#include "oracles/subjects/llvm/triples.h"

#define COMMENT_COLUMN 40 // of llvm-mc, after its tab

unsigned wf_llvm_release(const char *name, const char *version) {
  return strcmp(name, "llvm") != 0 ? 0 : (unsigned)strtoul(version, NULL, 10);
}

// lit and FileCheck look for their directives anywhere in a line.
bool wf_lit_is_harmless(wf_span text) {
  static const char *const directives[] = {
      "RUN:", "XFAIL:", "REQUIRES:", "UNSUPPORTED:", "DEFINE:", "RETRIES:",
      "END.", "COM:",   "GFX",       "{{",           "[["};
  for (size_t i = 0; i < WF_COUNT(directives); i++) {
    const char *found = wf_span_find(text, directives[i]);
    bool is_prefix = !strcmp(directives[i], "GFX"); // which needs a colon too, unlike UC_VERSION_GFX11
    if (found && (!is_prefix || wf_span_find(wf_span_after(text, (size_t)(found - text.data)), ":")))
      return false;
  }
  return wf_is_plain_text(text);
}

// What llvm-mc -disassemble prints as the encoding is not its input, but the instruction encoded again. That
// is known only where the text is that of the instruction which the core reads.
static wf_span encoded_again(const wf_target *target, const wf_answer *expected, uint8_t room[WF_MAX_BYTES]) {
  wf_unit unit;
  char text[WF_MAX_TEXT];
  if (wf_decode(target, wf_bytes_of(expected->bytes), expected->bytes.size, &unit) != WF_VALID ||
      wf_inexpressible_bits(&unit, NULL) || wf_ignored_bits(&unit, NULL) ||
      !wf_same_words(expected->text, (wf_span){text, wf_print(&unit, text)}))
    return (wf_span){0};
  return (wf_span){(char *)room, wf_encode_canonical(&unit, room)};
}

void wf_lit_check_output(wf_lit *tests, wf_lit_case *one, wf_span text, wf_span bytes) {
  wf_buffer check = {0};
  if (text.size) wf_buffer_printf(&check, "%-*.*s ; ", COMMENT_COLUMN - 1, WF_SPAN_ARGS(text));
  wf_buffer_text(&check, "encoding: [");
  wf_put_byte_list(&check, bytes);
  if (bytes.size) wf_buffer_text(&check, "]");
  one->check = wf_arena_copy(&tests->texts, wf_buffer_span(&check)).data;
  one->is_exact = text.size && bytes.size;
  wf_buffer_free(&check);
}

// The wording and column of an assembler's error are not checked, since whoever fixes the fault chooses them.
static void set_check(wf_lit *tests, wf_lit_case *to, const wf_answer *expected) {
  wf_target target = wf_target_for_llvm(&to->machine->target, to->release);
  uint8_t room[WF_MAX_BYTES];
  to->check = "";
  if (to->demand == WF_LIT_REFUSES) {
    to->is_exact = to->verb == WF_DIS;
    to->check = to->is_exact ? ":[[@LINE-1]]:2: warning: invalid instruction encoding"
                             : ":[[@LINE-1]]:{{[0-9]+}}: error:";
  } else if (to->demand == WF_LIT_TAKES) {
    to->text = wf_arena_copy(&tests->texts, wf_is_fields(expected->text) ? wf_span_of("") : expected->text);
    to->bytes = wf_arena_copy(&tests->texts, expected->bytes);
    wf_lit_check_output(tests, to, to->text,
                        to->verb == WF_DIS ? encoded_again(&target, expected, room) : expected->bytes);
  }
}

// Without brackets, llvm-mc would join bytes that are no instruction to those of the next line.
static void put_line(wf_buffer *out, const wf_case *one, wf_lit_demand demand, const wf_answer *expected) {
  bool has_brackets = one->verb == WF_DIS && demand == WF_LIT_REFUSES;
  wf_buffer_text(out, has_brackets ? "[" : "");
  if (one->verb == WF_DIS)
    wf_put_byte_list(out, demand == WF_LIT_TAKES ? expected->bytes : one->input);
  else
    wf_buffer_add(out, wf_span_trim(one->input));
  wf_buffer_text(out, has_brackets ? "]" : "");
}

static bool can_be_shown(const wf_case *one, wf_lit_demand demand, const wf_answer *expected) {
  if (one->verb == WF_ENC || !one->machine->known || !wf_llvm_assembles(one->machine->target.gpu) ||
      !one->input.size)
    return false;
  if (demand == WF_LIT_TAKES && (!expected->bytes.size || !wf_lit_is_harmless(expected->text))) return false;
  if (one->verb == WF_DIS)
    return wf_llvm_disassembles(wf_gpu_name(one->machine)) &&
           (demand != WF_LIT_TAKES || (expected->text.size && !wf_is_fields(expected->text)));
  wf_span line = wf_span_trim(one->input);
  return demand != WF_LIT_SURVIVES && wf_lit_is_harmless(line) && wf_is_one_statement(line.data, line.size);
}

// Directives are in capitals.
static const char *harmless_note(wf_lit *tests, const char *note) {
  wf_buffer text = {0};
  wf_buffer_tamed(&text, wf_span_of(note));
  for (size_t i = 0; i < text.size; i++) text.data[i] = (char)tolower((unsigned char)text.data[i]);
  const char *kept = wf_arena_copy(&tests->texts, wf_buffer_span(&text)).data;
  wf_buffer_free(&text);
  return kept;
}

void wf_lit_add(wf_lit *tests, const wf_case *one, const wf_answer *expected, const char *note) {
  wf_lit_case next = {one->machine, tests->release, one->verb,
                      .demand = expected->status == WF_STATUS_OK       ? WF_LIT_TAKES
                                : expected->status == WF_STATUS_REJECT ? WF_LIT_REFUSES
                                                                       : WF_LIT_SURVIVES};
  if (!can_be_shown(one, next.demand, expected)) {
    tests->left_out++;
    return;
  }
  wf_target target = wf_target_for_llvm(&one->machine->target, tests->release);
  next.release = wf_target_llvm(&target);
  wf_buffer line = {0};
  put_line(&line, one, next.demand, expected);
  set_check(tests, &next, expected);
  uint64_t key = wf_hash_text(wf_gpu_name(one->machine), 0);
  if (wf_map_add(&tests->seen, wf_hash_text(next.check, wf_hash(wf_buffer_span(&line), key)))) {
    wf_unit unit;
    bool has_unit =
        next.demand == WF_LIT_TAKES && wf_decode_on(one->machine, expected->bytes, &unit) <= WF_ILLEGAL;
    next.format = has_unit ? wf_format(&unit) : "", next.form = has_unit ? wf_form(&unit) : "";
    next.line = wf_arena_copy(&tests->texts, wf_buffer_span(&line)).data;
    next.note = harmless_note(tests, note);
    WF_PUSH(tests->cases, tests->count, next);
  }
  wf_buffer_free(&line);
}

void wf_lit_add_unit(wf_lit *tests, const wf_unit *unit) {
  char text[WF_MAX_TEXT];
  uint8_t bytes[WF_MAX_BYTES];
  const wf_machine *machine = wf_machine_of(&unit->target);
  wf_answer both = {WF_STATUS_OK, {(char *)bytes, wf_encode(unit, bytes)}, {text, wf_print(unit, text)}};
  wf_lit_add(tests, &(wf_case){WF_ASM, machine, both.text}, &both, "");
  if (wf_llvm_disassembles(unit->target.gpu->name))
    wf_lit_add(tests, &(wf_case){WF_DIS, machine, both.bytes}, &both, "");
}
