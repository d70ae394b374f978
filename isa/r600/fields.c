// The fields of a program are those of its statements, the principal one's first.
#include "isa/family.h"
#include "isa/r600/statement.h"

#define X(name) #name,
static const char *const kind_names[] = {R600_KINDS(X) "nothing"};
#undef X

typedef struct {
  size_t slot;
  r600_statement statement;
  const r600_item *item;
} place;

// Returns the number of fields before the one that is wanted, which is all of them if there is no such one.
static size_t find_field(const wf_unit *unit, size_t index, place *out) {
  size_t slots = unit->size / WF_R600_SLOT, first = wf_r600_principal(unit), count = 0;
  for (size_t i = 0; i < slots; i++) {
    out->slot = (first + i) % slots;
    if (!unit->r600.marks[out->slot]) continue;
    out->statement = wf_r600_statement_of(unit, out->slot);
    EACH_ITEM(item, out->statement.row) {
      out->item = item;
      if (count++ == index) return index;
    }
  }
  return count;
}

static place field_at(const wf_unit *unit, size_t index) {
  static const r600_item none = {.name = ""};
  place found = {.item = &none};
  if (find_field(unit, index, &found) != index || !found.statement.row)
    found = (place){0, wf_r600_statement_of(unit, 0), &none};
  return found;
}

size_t wf_r600_field_count(const wf_unit *unit) { return find_field(unit, SIZE_MAX, &(place){0}); }

void wf_r600_field_get(const wf_unit *unit, size_t index, wf_field *out) {
  place own = field_at(unit, index);
  out->name = own.item->name;
  out->value = r600_get(own.item, own.statement.bits);
  out->optional = own.item->optional;
  out->initial = own.item->initial;
  out->mask = (UINT64_C(1) << own.item->width) - 1;
  r600_store(own.item->bits, own.statement.row->format->slots, out->bits + WF_R600_SLOT * own.slot);
}

void wf_r600_field_write(const wf_unit *unit, size_t index, uint64_t value, uint8_t *bytes) {
  place own = field_at(unit, index);
  size_t slots = own.statement.row->format->slots;
  r600_bits bits = r600_load(bytes + WF_R600_SLOT * own.slot, slots);
  r600_set(own.item, &bits, value);
  r600_store(bits, slots, bytes + WF_R600_SLOT * own.slot);
}

wf_outcome wf_r600_field_set(wf_unit *unit, size_t index, uint64_t value) {
  place own = field_at(unit, index);
  size_t literals = wf_r600_literals_of(own.statement);
  r600_set(own.item, &own.statement.bits, value);
  if (!unit->r600.rule && wf_r600_literals_of(own.statement) != literals)
    return wf_r600_replace(unit, own.slot, own.statement);
  uint8_t bytes[WF_MAX_BYTES];
  wf_unit changed;
  size_t size = wf_r600_encode(unit, bytes);
  wf_r600_field_write(unit, index, value, bytes);
  wf_outcome outcome = wf_r600_decode(&unit->target, bytes, size, &changed);
  if (outcome <= WF_ILLEGAL) wf_r600_copy(unit, &changed);
  return outcome;
}

void wf_r600_opcode_bits(const wf_unit *unit, uint8_t *mask) {
  size_t slot = wf_r600_principal(unit);
  const r600_format *format = wf_r600_statement_of(unit, slot).row->format;
  r600_store(format->opcode, format->slots, mask + WF_R600_SLOT * slot);
}

static uint8_t kind_of(const r600_item *item, uint32_t value) {
  const r600_name *name = name_of(item, value);
  return name ? name->kind : R600_KIND_COUNT;
}

bool wf_r600_operand_get(const wf_unit *unit, size_t index, wf_operand *out) {
  place own = field_at(unit, index);
  uint32_t value = r600_get(own.item, own.statement.bits);
  if (own.item->role == ROLE_source)
    *out = (wf_operand){value, kind_names[kind_of(own.item, value)], value, 1};
  return own.item->role == ROLE_source;
}

bool wf_r600_operand_value(const wf_unit *unit, size_t index, uint32_t code, uint64_t *out) {
  const r600_item *item = field_at(unit, index).item;
  *out = code;
  return item->role == ROLE_source && !(code >> item->width);
}

bool wf_r600_operand_write(const wf_unit *unit, size_t index, uint32_t named, uint8_t *bytes) {
  uint64_t value = 0;
  if (!wf_r600_operand_value(unit, index, named, &value)) return false;
  wf_r600_field_write(unit, index, value, bytes);
  return true;
}

// Their numbers come after those of GCN.
static uint32_t pair_of(const wf_unit *unit, r600_statement own) {
  const r600_family *family = family_of(&unit->target);
  return wf_gcn_variant_count + family->first_pair + 2 * (uint32_t)(own.row - family->rows) +
         (wf_r600_literals_of(own) && !*own.row->tag);
}

uint32_t wf_r600_pair_number(const wf_unit *unit) {
  return pair_of(unit, wf_r600_statement_of(unit, wf_r600_principal(unit)));
}
// Outside ALU clauses, what a field may hold depends on the program around the opcode.
static bool are_alike(const r600_row *a, const r600_row *b) {
  return a->format == b->format && a->format->class == R600_alu && a->unit == b->unit && !*a->tag &&
         !*b->tag && !memcmp(&a->fields, &b->fields, sizeof a->fields);
}

// The number of the first pair that differs from this one in its opcode alone.
uint32_t wf_r600_shape_number(const wf_unit *unit) {
  r600_statement own = wf_r600_statement_of(unit, wf_r600_principal(unit));
  const r600_row *first = family_of(&unit->target)->rows;
  while (first < own.row && !are_alike(first, own.row)) first++;
  return pair_of(unit, (r600_statement){.row = first, .bits = own.bits});
}

size_t wf_r600_points(const wf_unit *unit, wf_point *out) {
  size_t slots = unit->size / WF_R600_SLOT, first = wf_r600_principal(unit), count = 0;
  for (size_t i = 0; i < slots && count + WF_PLACES <= WF_MAX_POINTS; i++) {
    if (!unit->r600.marks[(first + i) % slots]) continue;
    r600_statement own = wf_r600_statement_of(unit, (first + i) % slots);
    wf_point point = out[count++] = (wf_point){pair_of(unit, own), 0, unit->r600.rule};
    if (unit->r600.rule) break;
    EACH_ITEM(item, own.row) {
      uint32_t value = r600_get(item, own.bits);
      point.class_number = item->role == ROLE_source
                               ? kind_of(item, value)
                               : wf_value_class(value, (uint32_t)((UINT64_C(1) << item->width) - 1));
      if (++point.place < WF_PLACES) out[count++] = point;
    }
  }
  return count;
}
