// Finds where a program ends and what each of its slots is, and checks its rules.
#include "isa/family.h"
#include "isa/r600/statement.h"

// A program is packed tight, but for alignment. An address further out than its clauses and this many spare
// slots can reach is out of range; a nearer one that the bytes do not reach is only cut off.
#define SPARE_SLOTS 32
#define VECTOR_UNITS 4
#define TRANS_SWIZZLES 4
#define FIRST_CACHED 128
#define CACHE_SIZE 32

typedef struct {
  const r600_family *family;
  const uint8_t *bytes;
  size_t slots; // that there are bytes for
  wf_r600_mark *marks;
  wf_r600_extent *out;
} surveying;

#define X(name, text) {#name, text},
static const struct { const char *name, *text; } rules[] = {R600_RULES(X)};
#undef X

const char *wf_r600_rule_name(const wf_target *target, unsigned number) {
  (void)target;
  return number && number < R600_RULE_COUNT ? rules[number].name : NULL;
}

const char *wf_r600_text_of_rule(unsigned rule) { return rule ? rules[rule].text : NULL; }

const r600_row *wf_r600_find_row(const r600_family *family, r600_class class, r600_bits bits) {
  for (const r600_row *row = family->rows + family->starts[class];
       row < family->rows + family->starts[class + 1]; row++)
    if (!((bits.half[0] ^ row->value.half[0]) & row->fixed.half[0]) &&
        !((bits.half[1] ^ row->value.half[1]) & row->fixed.half[1]))
      return row;
  return NULL;
}

// A cache that is not locked has no bank and no address.
r600_bits wf_r600_idle_bits(r600_statement statement) {
  r600_bits idle = {{~(statement.row->fixed.half[0] | statement.row->fields.half[0]),
                     statement.row->format->slots > 1
                         ? ~(statement.row->fixed.half[1] | statement.row->fields.half[1])
                         : 0}};
  if (statement.row->format->class != R600_flow) return idle;
  EACH_ITEM(item, statement.row)
  if (item->role == ROLE_cache && !r600_get(item, statement.bits))
    idle.half[0] |= item[PART_BANK].bits.half[0] | item[PART_LINE].bits.half[0];
  return idle;
}

size_t wf_r600_literals_of(r600_statement statement) {
  size_t count = 0;
  EACH_ITEM(item, statement.row) {
    size_t needed = item->role == ROLE_source && r600_get(item, statement.bits) == SOURCE_LITERAL
                        ? r600_get(&item[PART_CHAN], statement.bits) / 2 + 1
                        : 0;
    count = needed > count ? needed : count;
  }
  return count;
}

static void break_rule(surveying *surveying, r600_rule rule, size_t slot) {
  if (!surveying->out->rule && !surveying->out->defect)
    surveying->out->rule = (uint8_t)rule, surveying->out->culprit = slot;
}

static void note_defect(surveying *surveying, wf_defect defect, size_t slot) {
  if (!surveying->out->defect) surveying->out->defect = defect, surveying->out->culprit = slot;
}

static void mark_slot(surveying *surveying, size_t slot, r600_statement as) {
  surveying->marks[slot] = mark_of(surveying->family, as.row);
  if (as.row->format->slots > 1) surveying->marks[slot + 1] = 0;
  surveying->out->has_ignored_bits |= r600_meet(as.bits, wf_r600_idle_bits(as));
}

// For an unassigned opcode the last row of the class stands in, so that the rest can still be told.
static r600_statement read_slot(surveying *surveying, size_t slot, r600_class class) {
  r600_statement next = {.bits =
                             r600_load(surveying->bytes + WF_R600_SLOT * slot, class == R600_fetch ? 2 : 1)};
  if (!(next.row = wf_r600_find_row(surveying->family, class, next.bits))) {
    note_defect(surveying, WF_DEFECT_OPCODE, slot);
    next.row = &surveying->family->rows[surveying->family->starts[class + 1] - 1];
    while (next.row->opens || next.row->jumps) next.row--;
  }
  EACH_ITEM(item, next.row)
  if (item->names && !name_of(item, r600_get(item, next.bits))) note_defect(surveying, WF_DEFECT_FIELD, slot);
  mark_slot(surveying, slot, next);
  return next;
}

static r600_statement flow_word(const surveying *surveying, size_t slot) {
  return statement_at(surveying->family, surveying->marks[slot], surveying->bytes + WF_R600_SLOT * slot);
}

static size_t clause_slots(r600_statement flow) {
  return (key_of(flow, KEY_count) + (size_t)1) * (flow.row->opens == R600_fetch ? 2 : 1);
}

// Control flow goes on to its last word, and from there to the first clause: llc puts CF_END and PAD there,
// and Mesa subroutines. Returns false if the bytes run out; otherwise `*reach` is the furthest that a clause
// can start.
static bool read_flow(surveying *surveying, size_t *reach) {
  size_t first_clause = SIZE_MAX, slot = 0;
  *reach = SPARE_SLOTS;
  for (bool ended = false; slot < first_clause && (!ended || first_clause <= *reach); slot++) {
    if (slot >= surveying->slots) return false;
    r600_statement word = read_slot(surveying, slot, R600_flow);
    size_t address = key_of(word, KEY_addr);
    *reach += (word.row->opens ? clause_slots(word) + 1 : 0) + !ended;
    if (word.row->opens && address > slot && address < first_clause) first_clause = address;
    ended |= word.row->ends || key_of(word, KEY_eop);
    if (slot + 1 == first_clause && !ended) break_rule(surveying, R600_RULE_clause_in_flow, slot);
  }
  surveying->out->slots = surveying->out->flow_slots = slot;
  return true;
}

static void check_caches(surveying *surveying, r600_statement flow, r600_statement alu, size_t slot) {
  EACH_ITEM(item, alu.row) {
    uint32_t cache =
        item->role == ROLE_source ? (r600_get(item, alu.bits) - FIRST_CACHED) / CACHE_SIZE : UINT32_MAX;
    if (cache < 2 && !key_of(flow, KEY_kcache_mode0 + cache))
      break_rule(surveying, R600_RULE_unlocked_cache, slot);
  }
}

// An instruction goes to the unit of its channel, unless that is passed or it needs the transcendental one.
// Returns the next unit that is free.
static size_t take_unit(surveying *surveying, r600_statement alu, size_t free_unit, size_t slot) {
  size_t channel = key_of(alu, KEY_dst_chan);
  if (channel >= free_unit && alu.row->unit != 't') return channel + 1;
  if (!surveying->family->has_trans_unit || alu.row->unit == 'v' || free_unit > VECTOR_UNITS)
    break_rule(surveying, R600_RULE_group_units, slot);
  if (key_of(alu, KEY_bank_swizzle) >= TRANS_SWIZZLES) break_rule(surveying, R600_RULE_trans_swizzle, slot);
  return VECTOR_UNITS + 1;
}

static void read_alu_clause(surveying *surveying, r600_statement flow, size_t slot, size_t end) {
  size_t free_unit = 0, literals = 0;
  for (; slot < end; slot++) {
    if (literals && !free_unit) {
      (void)read_slot(surveying, slot, R600_literal);
      literals--;
      continue;
    }
    r600_statement alu = read_slot(surveying, slot, R600_alu);
    size_t needed = wf_r600_literals_of(alu);
    literals = needed > literals ? needed : literals;
    check_caches(surveying, flow, alu, slot);
    free_unit = take_unit(surveying, alu, free_unit, slot);
    if (key_of(alu, KEY_last)) free_unit = 0;
  }
  if (free_unit || literals) break_rule(surveying, R600_RULE_open_group, end - 1);
}

#define UNCLAIMED 0x7fffU

static bool is_same_clause(const surveying *surveying, size_t start, size_t end, r600_class class) {
  bool same = surveying->marks[start] & STARTS_CLAUSE &&
              row_of(surveying->family, surveying->marks[start])->format->class == class &&
              (end == surveying->out->slots || surveying->marks[end] == UNCLAIMED ||
               surveying->marks[end] & STARTS_CLAUSE);
  for (size_t slot = start + 1; same && slot < end; slot++)
    same = surveying->marks[slot] != UNCLAIMED && !(surveying->marks[slot] & STARTS_CLAUSE);
  return same;
}

// Returns false if the bytes run out.
static bool read_clause(surveying *surveying, size_t flow_slot, size_t reach) {
  r600_statement flow = flow_word(surveying, flow_slot);
  size_t start = key_of(flow, KEY_addr), end = start + clause_slots(flow);
  if (start < surveying->out->flow_slots || start > reach) {
    break_rule(surveying, start > reach ? R600_RULE_clause_range : R600_RULE_clause_in_flow, flow_slot);
    return true;
  }
  if (end > surveying->slots) return false;
  while (surveying->out->slots < end) surveying->marks[surveying->out->slots++] = UNCLAIMED;
  if (flow.row->opens == R600_fetch && start % 2)
    break_rule(surveying, R600_RULE_clause_alignment, flow_slot);
  bool is_free = true;
  for (size_t slot = start; slot < end; slot++) is_free &= surveying->marks[slot] == UNCLAIMED;
  if (!is_free && !is_same_clause(surveying, start, end, flow.row->opens)) {
    break_rule(surveying, R600_RULE_clause_overlap, flow_slot);
    return true;
  }
  for (size_t slot = start; flow.row->opens == R600_fetch && slot < end; slot += 2)
    (void)read_slot(surveying, slot, R600_fetch);
  if (flow.row->opens == R600_alu) read_alu_clause(surveying, flow, start, end);
  surveying->marks[start] |= STARTS_CLAUSE;
  return true;
}

// A slot between clauses is a PAD, of which every bit is ignored.
static void mark_gaps(surveying *surveying) {
  const r600_row *pad = wf_r600_find_row(surveying->family, R600_flow, (r600_bits){{0}});
  for (size_t slot = surveying->out->flow_slots; slot < surveying->out->slots; slot++) {
    if (surveying->marks[slot] != UNCLAIMED) continue;
    surveying->marks[slot] = mark_of(surveying->family, pad);
    surveying->out->has_ignored_bits |= r600_load(surveying->bytes + WF_R600_SLOT * slot, 1).half[0] != 0;
  }
}

wf_outcome wf_r600_survey(const wf_target *target, const uint8_t *bytes, size_t size, wf_r600_mark *marks,
                          wf_r600_extent *out) {
  *out = (wf_r600_extent){0};
  surveying state = {family_of(target), bytes, size / WF_R600_SLOT, marks, out};
  size_t reach = 0;
  if (!read_flow(&state, &reach)) return WF_TRUNCATED;
  for (size_t slot = 0; slot < out->flow_slots; slot++) {
    r600_statement word = flow_word(&state, slot);
    if (word.row->jumps && key_of(word, KEY_addr) >= out->flow_slots)
      break_rule(&state, R600_RULE_jump_range, slot);
    if (word.row->opens && !read_clause(&state, slot, reach)) return WF_TRUNCATED;
  }
  mark_gaps(&state);
  if (out->defect) out->rule = R600_RULE_none;
  return out->defect ? WF_UNDEFINED : out->rule ? WF_ILLEGAL : WF_VALID;
}

wf_reason wf_r600_verify(const wf_target *target, const uint8_t *bytes, const wf_r600_note *notes,
                         size_t slots, wf_r600_mark *marks, wf_r600_extent *out) {
  const r600_family *family = family_of(target);
  wf_outcome outcome = wf_r600_survey(target, bytes, WF_R600_SLOT * slots, marks, out);
  if (outcome == WF_TRUNCATED)
    return out->culprit = slots - 1,
           out->flow_slots ? WF_REASON(program_cut_short, "the program ends before its last clause does")
                           : WF_REASON(program_cut_short, "the program has no CF_END, and no word with EOP");
  if (outcome == WF_ILLEGAL)
    return (wf_reason){wf_r600_rule_name(target, out->rule), wf_r600_text_of_rule(out->rule)};
  for (out->culprit = 0; out->culprit < out->slots; out->culprit++) {
    const wf_r600_note *note = &notes[out->culprit];
    wf_r600_mark mark = marks[out->culprit];
    if (note->heading && (note->heading != out->culprit + 1 || !(mark & STARTS_CLAUSE)))
      return WF_REASON(misplaced_heading, "no clause starts here at the address that the heading gives");
    bool is_gap = mark && out->culprit >= out->flow_slots && row_of(family, mark)->format->class == R600_flow;
    if (!mark != !note->mark || (is_gap && mark != note->mark) ||
        (mark && row_of(family, mark)->format->class != row_of(family, note->mark)->format->class))
      return WF_REASON(misplaced_slot, "the control flow makes this slot another kind of instruction");
  }
  return WF_NO_REASON;
}
