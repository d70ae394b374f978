#include "oracles/judge/effects.h"

#include <ctype.h>

#include "oracles/base/map.h"
#include "oracles/base/names.h"
#include "oracles/cases/statement.h"
#include "oracles/cases/tokens.h"
#include "oracles/judge/fields.h"
#include "oracles/judge/omissions.h"

#define LONGEST_NAME 40

static const char *const keys[WF_EFFECT_KEYS] = {WF_READS, WF_WRITES, WF_FLOW, WF_TARGET};

typedef struct {
  const wf_unit *unit;
  wf_differences *all;
  size_t earlier; // how many of those are about fields
} comparison;

static bool is_among(wf_span name, const char *const *names, size_t count) {
  while (count && !wf_equal_folded(name, wf_span_of(names[count - 1]))) count--;
  return count;
}

bool wf_is_effect_key(wf_span name) { return is_among(name, keys, WF_COUNT(keys)); }

// Unlike a field, a list may be empty. A `;` needs no blank beside it.
static bool find_value(wf_span reply, const char *key, wf_span *out) {
  while (reply.size)
    for (wf_span word = wf_span_word(&reply); word.size;) {
      *out = wf_span_cut(&word, ';');
      if (wf_span_find(*out, "=") && wf_equal_folded(wf_span_cut(out, '='), wf_span_of(key))) return true;
    }
  return false;
}

bool wf_gives_effects(wf_span reply) {
  for (size_t i = wf_span_find(reply, "=") ? WF_EFFECT_KEYS : 0; i--;)
    if (find_value(reply, keys[i], &(wf_span){0})) return true;
  return false;
}

bool wf_lacks_effects(const wf_judge *judge, const wf_unit *unit, wf_span standard, wf_span reply) {
  for (size_t i = wf_span_find(standard, "=") ? WF_EFFECT_KEYS : 0; i--;)
    if (find_value(standard, keys[i], &(wf_span){0}) && !find_value(reply, keys[i], &(wf_span){0}) &&
        !wf_may_omit(judge, unit, keys[i]))
      return true;
  return false;
}

wf_span wf_without_effects(wf_span reply) {
  wf_span comment = reply, text = wf_span_cut(&comment, ';');
  return wf_gives_effects(comment) ? wf_span_trim(text) : reply;
}

unsigned wf_count_effects(const wf_case *one, wf_span reply) {
  unsigned count = 0;
  wf_unit unit;
  if (wf_case_unit(one, &unit) != WF_VALID) return 0;
  bool has_target = wf_branch_distance(&unit, &(int64_t){0});
  for (size_t i = 0; i < WF_EFFECT_KEYS; i++)
    count +=
        find_value(reply, has_target || strcmp(keys[i], WF_TARGET) != 0 ? keys[i] : WF_FLOW, &(wf_span){0});
  return count;
}

void wf_put_effect(wf_buffer *out, const wf_case *one, wf_span reply, const char *key) {
  char text[WF_MAX_EFFECTS];
  wf_effects right;
  wf_unit unit;
  wf_span value = {0};
  if (!reply.size && wf_case_unit(one, &unit) == WF_VALID && wf_effects_of(&unit, &right))
    reply = (wf_span){text, wf_print_effects(&unit.target, &right, text)};
  if (find_value(reply, key, &value)) wf_buffer_escaped(out, value);
}

// Returns the first word that is no register, or an empty span. State that effects do not list is passed
// over.
static wf_span read_list(const wf_target *target, wf_span list, wf_registers *out) {
  static const char *const unlisted[] = {
      "-", "none", "mode", "pc", "flat_scratch", "flat_scratch_lo", "flat_scratch_hi", "null"};
  wf_span unread = {0};
  *out = (wf_registers){0};
  while (list.size) {
    wf_span word = wf_span_first(wf_span_cut(&list, ','), LONGEST_NAME);
    char lower[LONGEST_NAME];
    for (size_t i = 0; i < word.size; i++) lower[i] = (char)tolower(wf_bytes_of(word)[i]);
    bool is_counter =
        word.size > strlen("cnt") && !memcmp(lower + word.size - strlen("cnt"), "cnt", strlen("cnt"));
    if (!wf_read_registers(target, lower, word.size, out) && !is_among(word, unlisted, WF_COUNT(unlisted)) &&
        !is_counter && !unread.size)
      unread = word;
  }
  return unread;
}

static bool is_misread(const comparison *comparison, const char *field) {
  for (const wf_difference *each = comparison->all->items;
       each < comparison->all->items + comparison->earlier; each++)
    if (each->wrong > WF_WRONG_LENGTH && each->wrong != WF_NOT_GIVEN &&
        (!field || !strcmp(each->field, field) || (each->wrong == WF_SWAPPED && !strcmp(each->text, field))))
      return true;
  return false;
}

// The codes between the scalar registers and the VGPRs. Such an operand has a width, but spans no registers.
static bool is_constant(uint32_t code) { return code >= WF_SCALAR_CODES && code < 2 * WF_SCALAR_CODES; }

// A register goes by the field that names it, so that one fault has one name whichever register it meets. A
// destination comes first among the fields, so what is read is sought from the last.
static const char *name_of_register(const wf_unit *unit, unsigned code, bool is_read) {
  wf_operand operand;
  wf_field field;
  for (size_t i = 0, count = wf_field_count(unit); i < count; i++) {
    size_t index = is_read ? count - 1 - i : i;
    if (wf_operand_get(unit, index, &operand) && code - operand.named < operand.width && code != WF_SCC &&
        !is_constant(operand.named))
      return wf_field_peek(unit, index, &field), field.name;
  }
  char name[WF_MAX_EFFECTS];
  wf_registers alone = {0};
  wf_add_register(&alone, code);
  wf_span own = {name, wf_print_registers(&unit->target, &alone, name)};
  if (wf_register_prefix(own.data, own.size)) return WF_OTHER_REGISTER;
  return wf_intern(wf_span_first(own, own.size - (strchr(name, '_') ? strlen("_lo") : 0)));
}

// There is one difference for each name. It has the first such register, and how many there are.
static void note_register(const comparison *to, const char *key, wf_wrong wrong, unsigned code) {
  const char *name = name_of_register(to->unit, code, !strcmp(key, WF_READS));
  if (is_misread(to, wrong == WF_EXTRA_EFFECT && !strcmp(name, WF_OTHER_REGISTER) ? NULL : name)) return;
  for (wf_difference *each = to->all->items + to->earlier; each < to->all->items + to->all->count; each++)
    if (each->wrong == wrong && !strcmp(each->field, key) && !strcmp(each->text, name)) {
      each->right++;
      return;
    }
  const wf_difference found = {WF_VERDICT_MEANING, wrong, key, name, .right = 1, .given = code};
  WF_PUSH(to->all->items, to->all->count, found);
}

static void note_value(const comparison *to, const char *key, wf_span given) {
  const wf_difference found = {WF_VERDICT_MEANING, WF_WRONG_EFFECT, key,
                               !strcmp(key, WF_TARGET) ? "" : wf_intern(wf_span_first(given, LONGEST_NAME)),
                               .given = wf_hash(given, 0)};
  WF_PUSH(to->all->items, to->all->count, found);
}

static void compare_access(const comparison *to, const char *key, wf_access right, wf_span standard,
                           wf_span reply) {
  wf_registers given, stated;
  wf_span list = {0};
  if (find_value(standard, key, &list)) {
    (void)read_list(&to->unit->target, list, &stated);
    for (size_t i = 0; i < WF_COUNT(stated.words); i++) {
      uint64_t harmless = right.allowed.words[i] & ~right.required.words[i];
      right.required.words[i] = stated.words[i] & ~harmless,
      right.allowed.words[i] = stated.words[i] | harmless;
    }
  }
  if (!find_value(reply, key, &list)) return;
  wf_span unread = read_list(&to->unit->target, list, &given);
  if (unread.size) note_value(to, key, wf_span_of(wf_unreadable_shape(unread)));
  for (size_t i = 0; i < WF_COUNT(given.words); i++) {
    uint64_t missing = right.required.words[i] & ~given.words[i],
             extra = given.words[i] & ~right.allowed.words[i];
    for (uint64_t rest = missing | extra; rest; rest &= rest - 1)
      note_register(to, key, missing & rest & -rest ? WF_MISSING_EFFECT : WF_EXTRA_EFFECT,
                    (unsigned)(64 * i) + (unsigned)__builtin_ctzll(rest));
  }
}

static unsigned flow_bit(wf_span name) {
  static const char *const names[] = WF_FLOW_NAMES;
  for (size_t flow = 0; flow < WF_COUNT(names); flow++)
    if (wf_equal_folded(name, wf_span_of(names[flow]))) return 1U << flow;
  return 0;
}

// A jump with no target of its own adds its operand to the address of the next instruction, as s_add_pc_i64
// does. A tool may work that out for a constant.
static bool is_right_target(const wf_unit *unit, const wf_effects *right, wf_span given) {
  int64_t number = 0;
  if (!given.size) return !right->has_target;
  if (!wf_read_number(given, &number)) return false;
  if (right->has_target) return number == right->to;
  for (size_t i = 0; right->allowed_flows >> WF_FLOW_JUMP & 1 && i < wf_field_count(unit); i++)
    if (wf_is_constant_of(unit, i, (int64_t)((uint64_t)number - unit->size))) return true;
  return false;
}

void wf_compare_effects(const wf_unit *unit, wf_span standard, wf_span reply, wf_differences *all) {
  const comparison state = {unit, all, all->count};
  wf_effects right;
  wf_span value = {0};
  if (is_misread(&state, "op") || !wf_effects_of(unit, &right)) return;
  compare_access(&state, WF_READS, right.reads, standard, reply);
  compare_access(&state, WF_WRITES, right.writes, standard, reply);
  if (find_value(standard, WF_FLOW, &value) && !(flow_bit(value) & right.allowed_flows))
    right.allowed_flows = flow_bit(value);
  if (find_value(reply, WF_FLOW, &value) && !(flow_bit(value) & right.allowed_flows))
    note_value(&state, WF_FLOW, value);
  if (find_value(standard, WF_TARGET, &value)) right.has_target = wf_read_number(value, &right.to);
  if (find_value(reply, WF_TARGET, &value) && !is_misread(&state, "simm16") &&
      !is_right_target(unit, &right, value))
    note_value(&state, WF_TARGET, value);
}
