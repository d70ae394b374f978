// The text of a signature, which findings store. Its parts are separated by "; ":
//
//   VERB KIND; SYMPTOM; STATE; when CONDITION; when CONDITION; in SCOPE
#include <inttypes.h>
#include <stdlib.h>

#include "oracles/base/names.h"
#include "triage/describe/signature.h"

#define SOME_VALUES "=some"
#define WHEN "when "
#define SCOPE "; in "
#define VARIES " in many ways"
#define NO_STATE "any state"
#define THROUGH ".."

// F is the field, T the text, A the amount as a value of the field, X in hexadecimal, D in decimal, and R the
// right size. The symptoms of WF_WRONG_VALUE come last, one for each relation, and then that of a shifted
// table.
#define SHIFT (WF_WRONG_VALUE + WF_RELATION_COUNT)
static const char *const phrases[SHIFT + 1] = {[WF_AS_VERDICT_SAYS] = "as the kind says",
                                               [WF_DIES] = "dies T",
                                               [WF_BREAKS_LAW] = "breaks the law T",
                                               [WF_IN_KERNEL] = "F is wrong by T",
                                               [WF_WRONG_LENGTH] = "takes D bytes for R",
                                               [WF_WRONG_OPCODE] = "F is taken for T",
                                               [WF_WRONG_FORM] = "takes the form T",
                                               [WF_UNREADABLE] = "prints T for F",
                                               [WF_CUTS_NUMBER] = "cuts the number in T",
                                               [WF_REPLACES_NUMBER] = "replaces the number in T",
                                               [WF_DROPS_MODIFIER] = "drops the modifier T",
                                               [WF_MISSING_EFFECT] = "F lacks T",
                                               [WF_EXTRA_EFFECT] = "F has the extra T",
                                               [WF_WRONG_EFFECT] = "F is wrongly T",
                                               [WF_WRONG_WIDTH] = "F has D registers for R",
                                               [WF_NOT_GIVEN] = "F is not given",
                                               [WF_NOT_EXTENDED] = "F lacks its sign",
                                               [WF_EXTENDED] = "F has a sign",
                                               [WF_SWAPPED] = "F is swapped with T",
                                               [WF_MADE_LITERAL] = "F becomes the literal X",
                                               [WF_MADE_INLINE] = "F becomes an inline constant",
                                               [WF_WRONG_VALUE + WF_LEFT_OUT] = "F is left out",
                                               [WF_WRONG_VALUE + WF_CONSTANT] = "F is read as A",
                                               [WF_WRONG_VALUE + WF_COPIED] = "F has the value of T",
                                               [WF_WRONG_VALUE + WF_CLEARED] = "F loses the bits X",
                                               [WF_WRONG_VALUE + WF_SET] = "F gains the bits X",
                                               [WF_WRONG_VALUE + WF_FLIPPED] = "F has the bits X inverted",
                                               [WF_WRONG_VALUE + WF_ADDED] = "F is off by D",
                                               [WF_WRONG_VALUE + WF_NEGATED] = "F is negated",
                                               [WF_WRONG_VALUE + WF_MULTIPLIED] = "F is shifted left by D",
                                               [WF_WRONG_VALUE + WF_DIVIDED] = "F is shifted right by D",
                                               [SHIFT] = "F is taken for the one at D from it"};

// The same where the symptom varies.
static const char *const loose_phrases[WF_WRONG_VALUE + 1] = {
    [WF_AS_VERDICT_SAYS] = "fails" VARIES,
    [WF_DIES] = "dies" VARIES,
    [WF_BREAKS_LAW] = "breaks laws" VARIES,
    [WF_IN_KERNEL] = "F is wrong" VARIES,
    [WF_WRONG_LENGTH] = "takes other lengths" VARIES,
    [WF_WRONG_OPCODE] = "F is taken for others" VARIES,
    [WF_WRONG_FORM] = "takes other forms" VARIES,
    [WF_UNREADABLE] = "misprints F" VARIES,
    [WF_CUTS_NUMBER] = "cuts numbers" VARIES,
    [WF_REPLACES_NUMBER] = "replaces numbers" VARIES,
    [WF_DROPS_MODIFIER] = "drops modifiers" VARIES,
    [WF_MISSING_EFFECT] = "F lacks registers" VARIES,
    [WF_EXTRA_EFFECT] = "F has extra registers" VARIES,
    [WF_WRONG_EFFECT] = "F is misstated" VARIES,
    [WF_WRONG_WIDTH] = "F has other widths" VARIES,
    [WF_NOT_GIVEN] = "F is not given" VARIES,
    [WF_NOT_EXTENDED] = "F lacks its sign" VARIES,
    [WF_EXTENDED] = "F has a sign" VARIES,
    [WF_SWAPPED] = "F is swapped" VARIES,
    [WF_MADE_LITERAL] = "F becomes a literal" VARIES,
    [WF_MADE_INLINE] = "F becomes inline" VARIES,
    [WF_WRONG_VALUE] = "F is misread" VARIES};

#define SAME_VALUE "=="
#define NO_FIELD "a word"

// ---- Writing ----

// Only the names of operands are not in hexadecimal.
void wf_put_value(wf_buffer *out, const wf_machine *machine, uint64_t value, bool is_operand) {
  char name[WF_MAX_OPERAND_NAME];
  is_operand &= machine->known && value < WF_OPERAND_CODES;
  if (is_operand) wf_operand_name(&machine->target, (uint32_t)value, name);
  if (is_operand) wf_buffer_text(out, name);
  if (!is_operand) wf_buffer_printf(out, "0x%" PRIx64, value);
}

void wf_put_symptom(wf_buffer *out, const wf_machine *machine, const wf_symptom *symptom) {
  const char *phrase =
      symptom->varies ? loose_phrases[symptom->wrong]
      : wf_is_shift(symptom)
          ? phrases[SHIFT]
          : phrases[symptom->wrong + (symptom->wrong == WF_WRONG_VALUE ? symptom->relation : 0)];
  for (const char *at = phrase; *at; at++) switch (*at) {
    case 'F': wf_buffer_text(out, *symptom->field ? symptom->field : NO_FIELD); break;
    case 'T': wf_put_quoted(out, wf_span_of(symptom->text)); break;
    case 'A':
    case 'X': wf_put_value(out, machine, symptom->amount, *at == 'A' && symptom->is_operand); break;
    case 'D': wf_buffer_printf(out, "%" PRId64, (int64_t)symptom->amount); break;
    case 'R': wf_buffer_printf(out, "%" PRIu64, symptom->right); break;
    default: wf_buffer_add(out, (wf_span){at, 1});
    }
}

// Whether two codes are numbered alike, as v1 and v2 are, or -1 and -2.
static bool are_in_series(const wf_machine *machine, uint64_t a, uint64_t b) {
  char names[2][WF_MAX_OPERAND_NAME];
  wf_operand_name(&machine->target, (uint32_t)a, names[0]);
  wf_operand_name(&machine->target, (uint32_t)b, names[1]);
  size_t length = strcspn(names[0], "0123456789");
  return names[0][length] && !strchr(names[0], '.') && !strchr(names[1], '.') &&
         strcspn(names[1], "0123456789") == length && !strncmp(names[0], names[1], length);
}

static void put_ranges(wf_buffer *out, const wf_machine *machine, const wf_condition *condition) {
  const char *before = "=";
  bool is_named = condition->is_operand && machine->known;
  for (const wf_range *range = condition->ranges; range < condition->ranges + condition->count; range++)
    for (uint64_t first = range->first, last = 0;; first = last + 1) {
      for (last = is_named ? first : range->last;
           last < range->last && are_in_series(machine, first, last + 1);)
        last++;
      wf_buffer_text(out, before);
      wf_put_value(out, machine, first, is_named);
      if (last > first) wf_buffer_text(out, THROUGH), wf_put_value(out, machine, last, is_named);
      before = ",";
      if (last == range->last) break;
    }
}

void wf_put_condition(wf_buffer *out, const wf_machine *machine, const wf_condition *condition) {
  wf_buffer_printf(out, "%s%s", condition->name, condition->test == WF_OUTSIDE_RANGES ? "!" : "");
  put_ranges(out, machine, condition);
  if (condition->test == WF_SOME_VALUES) wf_buffer_text(out, SOME_VALUES);
  if (condition->test == WF_SAME_VALUE) wf_buffer_printf(out, SAME_VALUE "%s", condition->other);
  if (condition->test >= WF_WITH_BITS)
    wf_buffer_printf(out, "&0x%" PRIx64 "%s0x%" PRIx64, condition->mask,
                     condition->test == WF_WITH_BITS ? "=" : "!=", condition->bits);
}

const char *wf_signature_text(const wf_signature *signature, const wf_machine *machine) {
  wf_buffer text = {0};
  wf_buffer_printf(&text, "%s %s; ", wf_verb_name(signature->verb), wf_verdict_name(signature->symptom.kind));
  wf_put_symptom(&text, machine, &signature->symptom);
  wf_buffer_printf(&text, "; %s", *signature->state ? signature->state : NO_STATE);
  for (size_t i = 0; i < signature->count; i++) {
    wf_buffer_text(&text, "; " WHEN);
    wf_put_condition(&text, machine, &signature->conditions[i]);
  }
  wf_buffer_printf(&text, SCOPE "%s", signature->scope);
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

// ---- Reading ----

static bool read_integer(wf_span word, int base, uint64_t *out) {
  const char *text = wf_intern(word);
  char *end = NULL;
  *out = strtoull(text, &end, base);
  return word.size && !*end;
}

static bool read_value(wf_span word, const wf_machine *machine, uint64_t *out, bool *is_operand) {
  if (wf_span_starts(word, "0x")) return read_integer(word, 16, out);
  *is_operand = true;
  for (*out = 0; machine->known && *out < WF_OPERAND_CODES; ++*out) {
    char name[WF_MAX_OPERAND_NAME];
    wf_operand_name(&machine->target, (uint32_t)*out, name);
    if (wf_span_is(word, name)) return true;
  }
  return false;
}

static const char *take_quoted(wf_span *rest) {
  wf_buffer text = {0};
  *rest = wf_span_trim(wf_read_quoted(*rest, &text));
  const char *kept = wf_intern(wf_buffer_span(&text));
  wf_buffer_free(&text);
  return kept;
}

static bool read_phrase(wf_span phrase, wf_span text, const wf_machine *machine, wf_symptom *out) {
  bool good = true;
  while (phrase.size && good) {
    wf_span wanted = wf_span_word(&phrase);
    int letter = wanted.size == 1 ? *wanted.data : ' ';
    if (letter == 'T') {
      good = wf_span_starts(text, "'");
      out->text = take_quoted(&text);
    } else if (letter == 'F' && wf_span_starts(text, NO_FIELD)) {
      text = wf_span_trim(wf_span_after(text, strlen(NO_FIELD)));
    } else {
      wf_span word = wf_span_word(&text);
      if (letter == 'F') out->field = wf_intern(word);
      good = letter == 'A' || letter == 'X' ? read_value(word, machine, &out->amount, &out->is_operand)
             : letter == 'D' || letter == 'R'
                 ? read_integer(word, 10, letter == 'D' ? &out->amount : &out->right)
                 : letter == 'F' || wf_span_equal(word, wanted);
    }
  }
  return good && !text.size;
}

static bool read_symptom(wf_span text, const wf_machine *machine, wf_verdict kind, wf_symptom *out) {
  for (size_t i = 0; i < WF_COUNT(phrases) + WF_COUNT(loose_phrases); i++) {
    bool varies = i >= WF_COUNT(phrases);
    size_t number = varies ? i - WF_COUNT(phrases) : i,
           wrong = number < WF_WRONG_VALUE ? number : WF_WRONG_VALUE;
    *out = (wf_symptom){kind, (wf_wrong)wrong, "", "", (wf_relation)(number - wrong), .varies = varies};
    if (i == SHIFT) out->wrong = WF_WRONG_OPCODE, out->relation = WF_ADDED;
    if (read_phrase(wf_span_of(varies ? loose_phrases[number] : phrases[number]), text, machine, out))
      return true;
  }
  return false;
}

static bool read_ranges(wf_span list, const wf_machine *machine, wf_condition *out) {
  out->test = WF_IN_RANGES;
  while (list.size) {
    wf_span item = wf_span_cut(&list, ',');
    const char *dots = wf_span_find(item, THROUGH);
    size_t length = dots ? (size_t)(dots - item.data) : item.size;
    wf_range next;
    if (!read_value(wf_span_first(item, length), machine, &next.first, &out->is_operand) ||
        !read_value(wf_span_after(item, dots ? length + strlen(THROUGH) : 0), machine, &next.last,
                    &out->is_operand))
      return false;
    if (out->count && out->ranges[out->count - 1].last + 1 == next.first)
      out->ranges[out->count - 1].last = next.last;
    else
      WF_PUSH(out->ranges, out->count, next);
  }
  return out->count;
}

static bool read_condition(wf_span text, const wf_machine *machine, wf_signature *to) {
  size_t length = 0;
  for (bool quoted = false; length < text.size && (quoted || !strchr("!=&", text.data[length])); length++)
    quoted ^= text.data[length] == '\'';
  wf_condition next = {.name = wf_intern(wf_span_first(text, length))};
  wf_span test = wf_span_after(text, length);
  bool good = length > 0;
  if (wf_span_is(test, SOME_VALUES))
    next.test = WF_SOME_VALUES;
  else if (wf_span_starts(test, SAME_VALUE))
    next.test = WF_SAME_VALUE, next.other = wf_intern(wf_span_after(test, strlen(SAME_VALUE))),
    good &= *next.other != 0;
  else if (wf_span_starts(test, "="))
    good &= read_ranges(wf_span_after(test, 1), machine, &next);
  if (wf_span_starts(test, "!="))
    good &= read_ranges(wf_span_after(test, 2), machine, &next), next.test = WF_OUTSIDE_RANGES;
  if (wf_span_starts(test, "&")) {
    next.test = wf_span_find(test, "!=") ? WF_WITHOUT_BITS : WF_WITH_BITS;
    wf_span mask = wf_span_after(wf_span_cut(&test, '='), 1);
    good &= read_integer(wf_span_cut(&mask, '!'), 16, &next.mask) && read_integer(test, 16, &next.bits);
  }
  wf_signature_add(to, next);
  return good;
}

bool wf_signature_read(const char *text, const wf_machine *machine, wf_signature *out) {
  wf_span rest = wf_span_of(text), head = wf_span_cut(&rest, ';'), verb = wf_span_word(&head);
  wf_verdict kind = wf_verdict_named(wf_span_trim(head));
  *out = (wf_signature){0};
  bool good = wf_verb_named(verb, &out->verb) && kind != WF_VERDICT_COUNT &&
              read_symptom(wf_span_trim(wf_span_cut(&rest, ';')), machine, kind, &out->symptom);
  wf_span part = wf_span_trim(wf_span_cut(&rest, ';'));
  out->state = wf_span_is(part, NO_STATE) ? "" : wf_intern(part);
  while (good && wf_span_starts(part = wf_span_trim(wf_span_cut(&rest, ';')), WHEN))
    good = read_condition(wf_span_after(part, strlen(WHEN)), machine, out);
  good &= wf_span_is(wf_span_word(&part), "in") && part.size && !rest.size;
  out->scope = wf_intern(part);
  if (!good) wf_signature_free(out);
  return good;
}
