// Making programs: a draft lists each control-flow word with the statements of its clause after it, and
// laying it out gives the addresses, the counts, the padding and the literal slots.
#include "isa/family.h"
#include "isa/r600/statement.h"

#define MOST_SLOTS (WF_MAX_BYTES / WF_R600_SLOT)
#define MOST_STATEMENTS 96 // of a program that can be changed in these ways

typedef struct {
  const r600_family *family;
  r600_statement statements[MOST_STATEMENTS];
  size_t slots[MOST_STATEMENTS]; // where each was
  size_t count;
} draft;

static r600_class class_of(r600_statement one) { return one.row->format->class; }

static bool add(draft *to, r600_statement next, size_t slot) {
  if (to->count == MOST_STATEMENTS) return false;
  to->slots[to->count] = slot;
  to->statements[to->count++] = next;
  return true;
}

static r600_statement plain_of(const r600_row *row) {
  r600_statement plain = {row, row->value};
  EACH_ITEM(item, row) r600_set(item, &plain.bits, item->plain);
  return plain;
}

// The row of a class that holds examples together; for control flow, the one that opens this class or none.
static r600_statement scaffold(const r600_family *family, r600_class class, r600_class opens) {
  const r600_row *row = &family->rows[family->starts[class]];
  while (!row->is_plain || row->opens != opens) row++;
  return plain_of(row);
}

static bool ends_program(r600_statement word) { return word.row->ends || key_of(word, KEY_eop); }

// What ends the program, and all control flow after it, is left out: laying out puts an end back.
static bool add_program(draft *to, const wf_unit *unit) {
  bool fits = !unit->r600.rule && !unit->r600.culprit;
  for (size_t flow = 0; fits && flow < unit->r600.flow_slots; flow++) {
    r600_statement word = wf_r600_statement_of(unit, flow);
    bool is_last = ends_program(word);
    if (is_last && (word.row->ends || word.row->is_plain) && !word.row->opens) break;
    set_key(&word, KEY_eop, 0);
    fits = add(to, word, flow);
    size_t step = word.row->opens == R600_fetch ? 2 : 1, start = key_of(word, KEY_addr);
    for (size_t i = 0; fits && word.row->opens && i <= key_of(word, KEY_count); i++)
      fits = add(to, wf_r600_statement_of(unit, start + step * i), start + step * i);
    if (is_last) break;
  }
  return fits;
}

typedef struct {
  uint8_t bytes[WF_MAX_BYTES];
  size_t next; // the slot after the last clause so far
} image;

static bool put(image *to, r600_statement one) {
  if (to->next + one.row->format->slots > MOST_SLOTS) return false;
  r600_store(one.bits, one.row->format->slots, to->bytes + WF_R600_SLOT * to->next);
  to->next += one.row->format->slots;
  return true;
}

// Each group gets the literals that it needs: those that follow it, or plain ones.
static bool put_clause(image *to, const draft *from, size_t first, size_t end) {
  bool fits = true;
  for (size_t i = first, literals = 0; fits && i < end; i++) {
    r600_statement one = from->statements[i];
    if (class_of(one) == R600_literal) continue;
    bool closes = class_of(one) == R600_alu && (key_of(one, KEY_last) || i + 1 == end ||
                                                class_of(from->statements[i + 1]) == R600_literal);
    if (closes) set_key(&one, KEY_last, 1);
    fits = put(to, one);
    literals = wf_r600_literals_of(one) > literals ? wf_r600_literals_of(one) : literals;
    for (size_t given = i + 1; fits && closes && literals; literals--) {
      bool has = given < end && class_of(from->statements[given]) == R600_literal;
      fits = put(to, has ? from->statements[given++] : scaffold(from->family, R600_literal, 0));
    }
  }
  return fits;
}

static wf_outcome lay_out(const draft *from, const wf_target *target, wf_unit *out) {
  size_t flow_count = 0, flow = 0;
  bool has_end = false;
  for (size_t i = 0; i < from->count; i++)
    flow_count += class_of(from->statements[i]) == R600_flow, has_end |= ends_program(from->statements[i]);
  flow_count += !has_end;
  image made;
  made.next = flow_count;
  for (size_t i = 0, end = 0; i < from->count; i = end, flow++) {
    r600_statement word = from->statements[i];
    for (end = i + 1; end < from->count && class_of(from->statements[end]) != R600_flow;) end++;
    if (word.row->opens == R600_fetch && made.next % 2 && made.next < MOST_SLOTS)
      r600_store((r600_bits){{0}}, 1, made.bytes + WF_R600_SLOT * made.next++);
    size_t start = made.next;
    if (word.row->opens && (!put_clause(&made, from, i + 1, end) || made.next == start)) return WF_UNDEFINED;
    if (word.row->opens)
      set_key(&word, KEY_addr, start),
          set_key(&word, KEY_count, (made.next - start) / (word.row->opens == R600_fetch ? 2 : 1) - 1);
    if (word.row->jumps && key_of(word, KEY_addr) >= flow_count) set_key(&word, KEY_addr, flow_count - 1);
    r600_store(word.bits, 1, made.bytes + WF_R600_SLOT * flow);
  }
  if (!has_end) r600_store(scaffold(from->family, R600_flow, 0).bits, 1, made.bytes + WF_R600_SLOT * flow);
  wf_unit laid;
  wf_outcome outcome = wf_r600_decode(target, made.bytes, WF_R600_SLOT * made.next, &laid);
  if (outcome <= WF_ILLEGAL) wf_r600_copy(out, &laid);
  return outcome;
}

static void start_draft(draft *own, const wf_target *target) {
  own->family = family_of(target), own->count = 0;
}

wf_outcome wf_r600_replace(wf_unit *unit, size_t slot, r600_statement with) {
  draft own;
  start_draft(&own, &unit->target);
  if (!add_program(&own, unit)) return WF_UNDEFINED;
  for (size_t i = 0; i < own.count; i++)
    if (own.slots[i] == slot) own.statements[i] = with;
  return lay_out(&own, &unit->target, unit);
}

// Where the last clause of one and the first of the other are alike, they become one, and may share a group.
bool wf_join(wf_unit *unit, const wf_unit *other, bool in_one_group) {
  if (!wf_is_r600(unit->target.gpu)) return false;
  draft own;
  start_draft(&own, &unit->target);
  if (!add_program(&own, unit)) return false;
  size_t seam = own.count;
  if (!add_program(&own, other)) return false;
  bool continues = seam && seam + 1 < own.count && own.statements[seam].row->is_plain &&
                   own.statements[seam].row->opens == class_of(own.statements[seam - 1]) &&
                   own.statements[seam].row->opens;
  if (continues)
    memmove(own.statements + seam, own.statements + seam + 1, (--own.count - seam) * sizeof *own.statements);
  if (continues && in_one_group) set_key(&own.statements[seam - 1], KEY_last, 0);
  return lay_out(&own, &unit->target, unit) <= WF_ILLEGAL;
}

size_t wf_part_count(const wf_unit *unit) {
  draft own;
  start_draft(&own, &unit->target);
  return wf_is_r600(unit->target.gpu) && add_program(&own, unit) ? own.count : 0;
}

// A control-flow word goes with its clause, and a clause's only instruction with its word.
bool wf_drop(wf_unit *unit, size_t part) {
  draft own;
  start_draft(&own, &unit->target);
  if (!wf_is_r600(unit->target.gpu) || !add_program(&own, unit) || part >= own.count ||
      class_of(own.statements[part]) == R600_literal)
    return false;
  size_t end = part + 1;
  while (class_of(own.statements[part]) == R600_flow && end < own.count &&
         class_of(own.statements[end]) != R600_flow)
    end++;
  if (key_of(own.statements[part], KEY_last) && part && class_of(own.statements[part - 1]) == R600_alu)
    set_key(&own.statements[part - 1], KEY_last, 1);
  memmove(own.statements + part, own.statements + end, (own.count - end) * sizeof *own.statements);
  own.count -= end - part;
  return own.count && lay_out(&own, &unit->target, unit) <= WF_ILLEGAL;
}

// ---- Examples: each row has two, of which the second reads literals ----

size_t wf_r600_example_count(const wf_target *target) {
  return 2 * (size_t)family_of(target)->starts[R600_CLASS_COUNT];
}

bool wf_r600_example(const wf_target *target, size_t index, wf_unit *out) {
  draft own;
  start_draft(&own, target);
  r600_statement subject = plain_of(&own.family->rows[index / 2]);
  r600_class class = class_of(subject);
  size_t channel = 0;
  EACH_ITEM(item, subject.row) {
    if (item->role != ROLE_source || index % 2 == 0) continue;
    r600_set(item, &subject.bits, SOURCE_LITERAL);
    r600_set(&item[PART_CHAN], &subject.bits, channel++);
  }
  if (class == R600_literal || (index % 2 && (!channel || *subject.row->tag))) return false;
  if (subject.row->jumps) set_key(&subject, KEY_addr, 1);
  if (class != R600_flow) (void)add(&own, scaffold(own.family, R600_flow, class), 0);
  (void)add(&own, subject, 0);
  if (subject.row->opens) (void)add(&own, scaffold(own.family, subject.row->opens, 0), 0);
  return lay_out(&own, target, out) == WF_VALID &&
         wf_r600_statement_of(out, wf_r600_principal(out)).row == subject.row;
}

// The same statements, with each field plain unless the program's structure hangs on it.
bool wf_r600_example_like(const wf_unit *unit, wf_unit *out) {
  uint8_t bytes[WF_MAX_BYTES];
  for (size_t slot = 0; slot < unit->size / WF_R600_SLOT; slot++) {
    if (!unit->r600.marks[slot]) continue;
    r600_statement own = wf_r600_statement_of(unit, slot), plain = plain_of(own.row);
    bool is_alone = key_of(own, KEY_last) && (unit->r600.marks[slot] & STARTS_CLAUSE ||
                                              key_of(wf_r600_statement_of(unit, slot - 1), KEY_last));
    const bool keeps[] = {[KEY_addr] = own.row->opens || own.row->jumps,
                          [KEY_count] = own.row->opens,
                          [KEY_eop] = true,
                          [KEY_last] = true,
                          [KEY_dst_chan] = !is_alone};
    for (r600_key key = 0; key < sizeof keeps; key++)
      if (keeps[key]) set_key(&plain, key, key_of(own, key));
    EACH_ITEM(item, own.row) {
      if (item->role != ROLE_source || r600_get(item, own.bits) != SOURCE_LITERAL) continue;
      r600_set(item, &plain.bits, SOURCE_LITERAL);
      r600_set(&item[PART_CHAN], &plain.bits, r600_get(&item[PART_CHAN], own.bits));
    }
    r600_store(plain.bits, own.row->format->slots, bytes + WF_R600_SLOT * slot);
  }
  size_t size = unit->size;
  if (wf_r600_decode(&unit->target, bytes, size, out) > WF_ILLEGAL || out->size != size) return false;
  if (memcmp(out->r600.marks, unit->r600.marks, size / WF_R600_SLOT * sizeof *out->r600.marks) != 0)
    return false;
  out->r600.culprit = unit->r600.culprit; // so that the fields are in the same order
  return true;
}
