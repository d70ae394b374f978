#include "triage/diff/pattern.h"

#include <ctype.h>
#include <stdlib.h>

#include "oracles/cases/statement.h"
#include "oracles/judge/compare.h"

// The next word after the mnemonic, as the class that it is of: numbers, registers and halves are each one.
static wf_span cut_token(wf_span *rest) {
  while (rest->size && !wf_is_in_word(*rest->data) && !strchr(".|", *rest->data))
    *rest = wf_span_after(*rest, 1);
  wf_span token = wf_span_first(*rest, 1);
  bool is_number = token.size && isdigit(*wf_bytes_of(token));
  while (token.size < rest->size && *token.data != '|' &&
         (wf_is_in_word(rest->data[token.size]) || (is_number && rest->data[token.size] == '.')))
    token.size++;
  *rest = wf_span_after(*rest, token.size);
  if (is_number)
    return wf_span_of(wf_span_find(token, ".") ? "FLOAT" : wf_span_starts(token, "0x") ? "HEX" : "DECIMAL");
  if (wf_span_is(token, ".l") || wf_span_is(token, ".h")) return wf_span_of(".l/.h");
  return wf_register_prefix(token.data, token.size) ? wf_span_of("REGISTER") : token;
}

static wf_names tokens_of(wf_span text) {
  wf_names set = {0};
  (void)wf_span_word(&text);
  for (wf_span token; (token = cut_token(&text)).size;)
    (void)wf_names_add(&set, wf_intern(wf_span_first(token, 40)));
  return set;
}

static void put_missing(wf_buffer *out, const char *sign, const wf_names *these, const wf_names *those) {
  for (size_t i = 0; i < these->count; i++)
    if (!wf_names_has(those, these->items[i]) &&
        (*sign == '-' || strcmp(these->items[i], "DECIMAL") != 0 || !out->size))
      wf_buffer_printf(out, "%s%s%s", out->size ? " " : "", sign, these->items[i]);
}

static wf_buffer without_comments(wf_span text) {
  wf_buffer kept = {0};
  for (const char *start = NULL, *end = NULL;
       (start = wf_span_find(text, "/*")) && (end = wf_span_find(text, "*/")) > start;) {
    wf_buffer_add(&kept, wf_span_first(text, (size_t)(start - text.data)));
    text = wf_span_after(text, (size_t)(end - text.data) + strlen("*/"));
  }
  wf_buffer_add(&kept, text);
  return kept;
}

static bool differ_only_in_comments(wf_span old, wf_span new) {
  wf_buffer before = without_comments(old), after = without_comments(new);
  bool are_equal = wf_span_equal(wf_buffer_span(&before), wf_buffer_span(&after));
  wf_buffer_free(&before), wf_buffer_free(&after);
  return are_equal;
}

// `are_alike` says that neither text is wrong.
static void put_text_pattern(wf_buffer *out, wf_span old, wf_span new, bool are_alike) {
  if (differ_only_in_comments(old, new)) {
    wf_buffer_text(out, "only in comments");
    return;
  }
  wf_span old_rest = old, new_rest = new, old_name = wf_span_word(&old_rest),
          new_name = wf_span_word(&new_rest);
  if (!wf_span_equal(old_name, new_name)) {
    wf_buffer_text(out, wf_span_equal(wf_without_suffix(old_name), wf_without_suffix(new_name))
                            ? "another suffix"
                            : "another mnemonic");
    return;
  }
  wf_names before = tokens_of(old), after = tokens_of(new);
  bool had_halves = wf_names_has(&before, ".l/.h"), has_halves = wf_names_has(&after, ".l/.h");
  if (had_halves != has_halves) { // with all that comes of it
    wf_buffer_text(out, has_halves ? "registers gain .l and .h" : "registers lose .l and .h");
  } else {
    put_missing(out, "-", &before, &after);
    put_missing(out, "+", &after, &before);
    if (wf_span_find(wf_buffer_span(out), "HEX") || wf_span_find(wf_buffer_span(out), "FLOAT")) {
      out->size = 0;
      wf_buffer_text(out, wf_names_has(&after, "lit") != wf_names_has(&before, "lit") ? "lit() comes or goes"
                          : are_alike ? "a number is spelled otherwise"
                                      : "another number");
    }
  }
  if (!out->size) wf_buffer_text(out, wf_same_words(old, new) ? "spacing" : "other values");
  wf_names_free(&before);
  wf_names_free(&after);
}

static void put_bytes_pattern(wf_buffer *out, const wf_case *one, const wf_answer *old,
                              const wf_answer *new) {
  wf_unit a, b;
  wf_differences all = {0};
  if (old->bytes.size != new->bytes.size)
    wf_buffer_text(out, new->bytes.size > old->bytes.size ? "longer" : "shorter");
  else if (wf_decode_on(one->machine, old->bytes, &a) <= WF_ILLEGAL &&
           wf_decode_on(one->machine, new->bytes, &b) <= WF_ILLEGAL)
    wf_compare_units(&a, &b, &all);
  for (const wf_difference *each = all.items; each < all.items + all.count; each++) {
    wf_buffer_printf(out, " %s",
                     each->wrong == WF_WRONG_OPCODE ? "opcode"
                     : each->wrong == WF_WRONG_FORM ? "form"
                     : !*each->field || wf_span_starts(wf_span_of(each->field), wf_other_fields[0])
                         ? "bits outside the operands"
                         : each->field);
    if (each->wrong == WF_SWAPPED) wf_buffer_printf(out, " %s", each->text);
    if (each->wrong == WF_WRONG_OPCODE || each->wrong == WF_WRONG_FORM) break;
  }
  if (one->verb == WF_ASM && wf_span_find(one->input, "lit("))
    wf_buffer_text(out, out->size ? ", with lit()" : "with lit()");
  free(all.items);
}

static void put_reason(wf_buffer *out, const wf_answer *answer) {
  const char *advice = wf_span_find(answer->text, ", did you mean");
  wf_span text = wf_span_first(answer->text, advice ? (size_t)(advice - answer->text.data) : 120);
  if (!text.size) wf_buffer_text(out, wf_status_name(answer->status));
  while (text.size) { // each number becomes N, but a name such as e32 stays
    size_t length = 0;
    while (length < text.size && wf_is_in_word(text.data[length])) length++;
    wf_span word = wf_span_first(text, length + !length);
    wf_buffer_add(out, isdigit(*wf_bytes_of(word)) ? wf_span_of("N") : word);
    text = wf_span_after(text, word.size);
  }
}

// A decoder gives no reason, so the core says what is special about the bytes.
static void put_state(wf_buffer *out, wf_defect defect, const wf_unit *unit) {
  static const char *const defects[] = {[WF_DEFECT_CUT] = "cut short",
                                        [WF_DEFECT_FIELD] = "a field that names nothing",
                                        [WF_DEFECT_TUPLE] = "a tuple that runs out of its registers",
                                        [WF_DEFECT_OPCODE] = "an unassigned opcode",
                                        [WF_DEFECT_FORMAT] = "an unassigned format"};
  wf_buffer_text(out, defect                        ? defects[defect]
                      : wf_rule(unit)               ? wf_rule_text(unit)
                      : wf_ignored_bits(unit, NULL) ? "with ignored bits set"
                                                    : "valid");
}

const char *wf_pattern_of(const wf_change *change, wf_defect defect, const wf_unit *unit) {
  wf_buffer text = {0};
  bool is_refusal = change->kind == WF_NEWLY_ACCEPTED || change->kind == WF_NEWLY_REFUSED;
  if (change->kind == WF_TEXT_CHANGED) {
    put_text_pattern(&text, change->old.text, change->new.text, change->direction == WF_NEUTRAL);
  } else if (change->kind == WF_BYTES_CHANGED) {
    put_bytes_pattern(&text, &change->example, &change->old, &change->new);
  } else if (change->kind == WF_DIAGNOSTIC_CHANGED) {
    wf_buffer_text(&text, "now: ");
    put_reason(&text, &change->new);
  } else if (is_refusal && change->example.verb != WF_DIS) {
    wf_buffer_text(&text, change->kind == WF_NEWLY_ACCEPTED ? "was: " : "now: ");
    put_reason(&text, change->kind == WF_NEWLY_ACCEPTED ? &change->old : &change->new);
  } else if (change->example.verb == WF_DIS) {
    put_state(&text, defect, unit);
    if (is_refusal && (change->old.status == WF_STATUS_ILLEGAL || change->new.status == WF_STATUS_ILLEGAL))
      wf_buffer_text(&text, "; marked as invalid");
  }
  const char *kept = wf_intern(wf_span_trim(wf_buffer_span(&text)));
  wf_buffer_free(&text);
  return kept;
}
