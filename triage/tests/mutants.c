// A plug-in that is the core with faults in it. WF_MUTANTS describes them, with `;` between them; mutants.py
// draws the descriptions. Each has these words:
//
//   VERB EXAMPLE SCOPE FIELD TEST HARM TARGET ARGUMENT FIX
//
// A fault strikes the instructions of its SCOPE whose FIELD passes the TEST. Both go by the EXAMPLE, which is
// bytes in hexadecimal. FIX says which part of it is mended again.
//
// Most harms change a field. `omit` leaves the field TARGET out of a decoder's reply, and `silence` its whole
// text. `accept` takes invalid input: a statement that ends with the modifier ARGUMENT, or bytes with an
// undefined operand.
//
// It is built once for each INTERFACE: LLVM's text, replies in fields, a dialect with `%` before each
// operand, and an encoder of fields.
//
// If WF_MUTANT_MARKS names a file with a byte for each fault, the faults do no harm: the byte is set when one
// would.
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "isa/isa.h"
#include "oracles/wavefuzz_plugin.h"

#define MOST_MUTANTS 1000
#define WORD 64

enum { TEXT, FIELDS, DIALECT, ENC };
#ifndef INTERFACE
#define INTERFACE TEXT
#endif

typedef struct {
  char verb[WORD], example[WORD], scope[WORD], field[WORD], test[WORD], harm[WORD], target[WORD],
      argument[WORD], fix[WORD];
  wf_unit unit; // the example
} mutant;

static mutant mutants[MOST_MUTANTS];
static size_t count;
static uint8_t *marks;
static wf_target target;
static char machine[2 * WORD];

static bool is(const char *word, const char *other) { return !strcmp(word, other); }

__attribute__((constructor)) static void read_mutants(void) {
  const char *list = getenv("WF_MUTANTS");
  for (int used = 0; list && *list && count < MOST_MUTANTS; list += used + (list[used] == ';')) {
    mutant *next = &mutants[count++];
    if (sscanf(list, "%63s %63s %63s %63s %63s %63s %63s %63s %63[a-z]%n", next->verb, next->example,
               next->scope, next->field, next->test, next->harm, next->target, next->argument, next->fix,
               &used) != 9)
      abort();
  }
  const char *path = getenv("WF_MUTANT_MARKS");
  if (path && *path &&
      (marks = mmap(NULL, count, PROT_READ | PROT_WRITE, MAP_SHARED, open(path, O_RDWR), 0)) == MAP_FAILED)
    abort();
}

static bool open_target(const char *cpu, const char *features) {
  char name[sizeof machine];
  (void)snprintf(name, sizeof name, "%s %s", cpu, features);
  if (is(name, machine)) return true;
  *machine = 0;
  if (!wf_target_open(&target, cpu, features, NULL)) return false;
  for (mutant *each = mutants; each < mutants + count; each++) {
    uint8_t bytes[WORD];
    size_t size = strlen(each->example) / 2;
    for (size_t i = 0; i < size; i++)
      bytes[i] = (uint8_t)strtoul((char[]){each->example[2 * i], each->example[2 * i + 1], 0}, NULL, 16);
    if (wf_decode_nearest(&target, bytes, size, &each->unit) > WF_DEFECT_FIELD) each->unit.size = 0;
  }
  memcpy(machine, name, sizeof name);
  return true;
}

typedef struct {
  size_t index;
  uint64_t value; // for an operand, its code
  bool is_operand;
  wf_field field;
} place;

static bool find(const wf_unit *unit, const char *name, place *out) {
  for (out->index = 0; out->index < wf_field_count(unit); out->index++) {
    wf_operand operand;
    wf_field_peek(unit, out->index, &out->field);
    if (!is(out->field.name, name)) continue;
    out->is_operand = wf_operand_get(unit, out->index, &operand);
    out->value = out->is_operand ? operand.named : out->field.value;
    return true;
  }
  return false;
}

// ---- Where it strikes ----

static bool has_odd_name(const char *name) {
  unsigned hash = 0;
  while (*name) hash = hash * 31 + (unsigned char)*name++;
  return hash >> 3 & 1;
}

// For faults that follow no rule.
static uint64_t scrambled(uint64_t value) {
  value = (value + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return (value ^ value >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32;
}

static uint64_t scrambled_bytes(const wf_unit *unit) {
  uint8_t bytes[WF_MAX_BYTES];
  uint64_t hash = 0;
  for (size_t i = wf_encode(unit, bytes); i--;) hash = scrambled(hash + bytes[i]);
  return hash;
}

static bool is_in_scope(const mutant *mutant, const wf_unit *unit) {
  const wf_unit *own = &mutant->unit;
  bool has_opcode = wf_mnemonic(unit) == wf_mnemonic(own), has_format = wf_format(unit) == wf_format(own);
  if (is(mutant->scope, "site")) return has_opcode && wf_form(unit) == wf_form(own);
  if (is(mutant->scope, "opcode")) return has_opcode;
  if (is(mutant->scope, "some"))
    return has_format && has_odd_name(wf_mnemonic(unit)) == has_odd_name(wf_mnemonic(own));
  if (is(mutant->scope, "form")) return has_format && wf_form(unit) == wf_form(own);
  return has_format || is(mutant->scope, "all");
}

static bool passes(const mutant *mutant, const wf_unit *unit, uint64_t *value) {
  place here, there;
  if (is(mutant->test, "any")) return true;
  if (is(mutant->test, "bytes")) return scrambled_bytes(unit) % 8 == scrambled_bytes(&mutant->unit) % 8;
  if (!find(unit, mutant->field, &here) || !find(&mutant->unit, mutant->field, &there) ||
      here.is_operand != there.is_operand)
    return false;
  *value = here.value;
  if (is(mutant->test, "equal")) return here.value == there.value;
  if (is(mutant->test, "above")) return here.value >= there.value;
  if (is(mutant->test, "near")) return here.value >= there.value && here.value - there.value < 5;
  if (is(mutant->test, "quarter")) return scrambled(here.value) % 4 == scrambled(there.value) % 4;
  if (is(mutant->test, "half")) return scrambled(here.value) % 2 == scrambled(there.value) % 2;
  if (is(mutant->test, "set")) return here.value != 0;
  return here.value & there.value & -there.value; // bit
}

// Each fix but `others` and `scattered` mends the example too.
static bool is_mended(const mutant *mutant, const wf_unit *unit, uint64_t value) {
  uint64_t own = 0;
  (void)passes(mutant, &mutant->unit, &own);
  bool is_like = has_odd_name(wf_mnemonic(unit) + 3) == has_odd_name(wf_mnemonic(&mutant->unit) + 3);
  return is(mutant->fix, "opcode")      ? wf_mnemonic(unit) == wf_mnemonic(&mutant->unit)
         : is(mutant->fix, "opcodes")   ? is_like
         : is(mutant->fix, "others")    ? !is_like
         : is(mutant->fix, "form")      ? wf_form(unit) == wf_form(&mutant->unit)
         : is(mutant->fix, "scattered") ? scrambled_bytes(unit) >> 8 & 1
         : is(mutant->fix, "value")     ? value == own
                                        : is(mutant->fix, "values") && value <= own + 2;
}

static bool strikes(const mutant *mutant, const char *verb, const wf_unit *unit) {
  uint64_t value = 0;
  return is(mutant->verb, verb) && mutant->unit.size && is_in_scope(mutant, unit) &&
         passes(mutant, unit, &value) && !is_mended(mutant, unit, value);
}

// ---- What it does ----

static bool write_value(const wf_unit *unit, const place *at, uint64_t value, uint8_t *bytes) {
  if (at->is_operand)
    return value < WF_OPERAND_CODES && wf_operand_write(unit, at->index, (uint32_t)value, bytes);
  wf_field_write(unit, at->index, value & at->field.mask, bytes);
  return true;
}

// A change that gives no instruction of the same length is not made.
static void change_field(const mutant *mutant, wf_unit *unit) {
  place at = {0}, other = {0};
  uint8_t bytes[WF_MAX_BYTES] = {0};
  uint64_t argument = strtoull(mutant->argument, NULL, 0);
  size_t size = wf_encode(unit, bytes);
  wf_unit changed;
  bool needs_other = is(mutant->harm, "swap") || is(mutant->harm, "copy");
  if (!find(unit, mutant->target, &at) || (needs_other && !find(unit, mutant->argument, &other))) return;
  if (is(mutant->harm, "omit") && !at.field.optional) return;
  uint64_t value = needs_other                                            ? other.value
                   : is(mutant->harm, "drop") || is(mutant->harm, "omit") ? at.field.initial
                   : is(mutant->harm, "flip")                             ? at.value ^ argument
                   : is(mutant->harm, "clear")                            ? at.value & ~argument
                   : is(mutant->harm, "add")                              ? at.value + argument
                   : is(mutant->harm, "double")                           ? 2 * at.value
                   : is(mutant->harm, "scramble") ? at.value ^ scrambled(at.value + argument) % 16
                   : is(mutant->harm, "fix")      ? argument
                                                  : at.value;
  if (write_value(unit, &at, value, bytes) &&
      (!is(mutant->harm, "swap") || write_value(unit, &other, at.value, bytes)) &&
      wf_decode(&target, bytes, WF_GCN_BYTES, &changed) == WF_VALID && changed.size == size &&
      !wf_same(&changed, unit) && !wf_inexpressible_bits(&changed, NULL))
    wf_copy(unit, &changed);
}

static void change_opcode(const mutant *mutant, wf_unit *unit) {
  char own[WF_MAX_TEXT], text[WF_MAX_TEXT + WORD];
  wf_unit changed;
  (void)wf_print(unit, own);
  int length = snprintf(text, sizeof text, "%s%s", mutant->argument, own + strlen(wf_mnemonic(unit)));
  if (wf_parse(&target, text, (size_t)length, NULL, &changed, NULL) == WF_ASSEMBLED &&
      changed.size == unit->size)
    wf_copy(unit, &changed);
}

// The operand that the mutant leaves out, as it is printed; or false. A modifier is left out by change_field.
static bool omitted_operand(const mutant *mutant, const wf_unit *unit, char out[WF_MAX_FIELD_VALUE]) {
  place at;
  wf_operand operand;
  return is(mutant->harm, "omit") && find(unit, mutant->target, &at) &&
         wf_operand_get(unit, at.index, &operand) && operand.width &&
         wf_print_field_value(unit, at.index, out);
}

static void cut_word(char *text, const char *start) {
  char *word = strstr(text, start);
  if (!word) return;
  const char *rest = strchrnul(word + strlen(start), ' ');
  memmove(word, rest, strlen(rest) + 1);
}

// `own` is the instruction without harm.
static void leave_out(const wf_unit *own, const wf_unit *printed, char *text) {
  for (const mutant *each = mutants; !marks && each < mutants + count; each++) {
    char value[WF_MAX_FIELD_VALUE], start[2 * WORD];
    if (!strikes(each, "dis", own)) continue;
    if (is(each->harm, "silence")) *text = 0;
    (void)snprintf(start, sizeof start, " %s=", each->target);
    if (omitted_operand(each, printed, value))
      cut_word(text, INTERFACE == FIELDS ? start : value);
    else if (INTERFACE == FIELDS && is(each->harm, "omit") && !wf_same(own, printed))
      cut_word(text, start);
  }
}

static bool accepts(const char *verb, const wf_unit *unit, const char *modifier) {
  bool does = false;
  for (const mutant *each = mutants; each < mutants + count; each++) {
    if (!is(each->harm, "accept") || !is(each->argument, modifier) || !strikes(each, verb, unit)) continue;
    if (marks) marks[each - mutants] = 1;
    does = !marks;
  }
  return does;
}

static void mark_harm(const char *verb, const wf_unit *own) {
  static size_t left[MOST_MUTANTS], left_count, listed; // those that are not marked yet
  for (; listed < count; listed++) left[left_count++] = listed;
  for (size_t i = left_count; i--;) {
    const mutant *each = &mutants[left[i]];
    wf_unit unit;
    if (*each->verb != *verb || !strikes(each, verb, own)) continue;
    wf_copy(&unit, own);
    (is(each->harm, "rename") ? change_opcode : change_field)(each, &unit);
    bool always_harms = is(each->harm, "crash") || is(each->harm, "refuse") || is(each->harm, "garble") ||
                        is(each->harm, "silence") ||
                        omitted_operand(each, own, (char[WF_MAX_FIELD_VALUE]){0});
    if (!always_harms && !(is(each->harm, "shorten") && own->size > 4) && wf_same(&unit, own)) continue;
    marks[left[i]] = 1;
    left[i] = left[--left_count];
  }
}

// Returns false if the answer is a refusal. `ending` gets what follows the text.
static bool do_harm(const char *verb, wf_unit *unit, wf_plugin_reply *reply, const char **ending) {
  wf_unit own;
  wf_copy(&own, unit);
  reply->size = own.size;
  if (marks) mark_harm(verb, &own);
  for (const mutant *each = mutants; !marks && each < mutants + count; each++) {
    if (!strikes(each, verb, &own)) continue;
    if (is(each->harm, "crash")) abort();
    if (is(each->harm, "refuse")) return false;
    if (is(each->harm, "garble")) *ending = each->argument;
    if (is(each->harm, "shorten") && own.size > 4) reply->size = own.size - 4;
    (is(each->harm, "rename") ? change_opcode : change_field)(each, unit);
  }
  return true;
}

static size_t print(const wf_unit *unit, char *out) {
  char text[WF_MAX_TEXT], *at = out;
  if (INTERFACE != DIALECT) return (INTERFACE == FIELDS ? wf_print_fields : wf_print)(unit, out);
  for (size_t i = 0, length = wf_print(unit, text); i <= length; i++)
    if ((*at++ = text[i]) == ' ') *at++ = '%';
  return (size_t)(at - out) - 1;
}

static wf_assembly parse(const char *text, wf_unit *out) {
  char plain[WF_MAX_TEXT];
  size_t length = 0;
  if (INTERFACE == ENC)
    return wf_parse_fields(&target, text, strlen(text), out, NULL) == WF_VALID ? WF_ASSEMBLED : WF_REFUSED;
  if (INTERFACE == DIALECT && strchr(text, ' ') && !strchr(text, '%')) return WF_REFUSED;
  for (; *text; text++)
    if (INTERFACE != DIALECT || *text != '%') plain[length++] = *text;
  return wf_parse(&target, plain, length, NULL, out, &(wf_error){0});
}

static wf_plugin_status decode(const char *cpu, const char *features, const uint8_t *bytes, size_t size,
                               wf_plugin_reply *reply) {
  wf_unit unit, own;
  const char *ending = "";
  if (!open_target(cpu, features)) return WF_PLUGIN_UNSUPPORTED;
  wf_outcome outcome = wf_decode(&target, bytes, size, &unit);
  if (outcome == WF_UNDEFINED && wf_decode_nearest(&target, bytes, size, &own) == WF_DEFECT_FIELD &&
      accepts("dis", &own, "-") && wf_example_like(&own, &unit) && unit.size <= size)
    outcome = WF_VALID;
  if (outcome > WF_ILLEGAL) return WF_PLUGIN_REJECT;
  reply->size = unit.size;
  wf_copy(&own, &unit);
  if (outcome == WF_VALID && !do_harm("dis", &unit, reply, &ending)) return WF_PLUGIN_REJECT;
  size_t length = print(&unit, reply->text);
  if (*ending)
    (void)snprintf(reply->text + length, reply->text_room - length, INTERFACE == FIELDS ? "_%s" : " %s",
                   ending);
  if (outcome == WF_VALID) leave_out(&own, &unit, reply->text);
  return outcome == WF_VALID ? WF_PLUGIN_OK : WF_PLUGIN_ILLEGAL;
}

static wf_plugin_status assemble(const char *cpu, const char *features, const char *text,
                                 wf_plugin_reply *reply) {
  wf_unit unit;
  if (!open_target(cpu, features)) return WF_PLUGIN_UNSUPPORTED;
  wf_assembly result = parse(text, &unit);
  const char *last = strrchr(text, ' ');
  if (INTERFACE < FIELDS && result == WF_REFUSED && last && count &&
      wf_parse(&target, text, (size_t)(last - text), NULL, &unit, NULL) == WF_ASSEMBLED &&
      accepts("asm", &unit, last + 1))
    result = WF_ASSEMBLED;
  if (result == WF_NEEDS_RELOCATION) return WF_PLUGIN_UNSUPPORTED;
  bool takes = result == WF_ASSEMBLED && do_harm("asm", &unit, reply, &(const char *){NULL});
  if (takes) reply->size = wf_encode(&unit, reply->bytes);
  return takes ? WF_PLUGIN_OK : WF_PLUGIN_REJECT;
}

const wf_plugin wavefuzz_plugin = {INTERFACE >= DIALECT ? WF_PLUGIN_ABI_WITH_OFFERS : WF_PLUGIN_ABI,
                                   "mutants", "1", INTERFACE == ENC ? NULL : decode,
                                   INTERFACE != FIELDS &&INTERFACE != ENC ? assemble : NULL};
const wf_plugin_offers wavefuzz_plugin_offers = {INTERFACE == DIALECT ? "dialect" : NULL,
                                                 INTERFACE == ENC ? assemble : NULL};
